package content

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestParseFileNamesTheLine(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "broken")
	if err := os.WriteFile(outside, []byte(". {\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, text string
		// line is 0 for a file that is left alone.
		line int
	}{
		{"a.yaml", "a: 1\n---\nb: 1\n c: 2\n", 4},
		{"a.yaml", "\ufeffa: 1\r\nb: c: d\r\n", 2},
		{"a.yml", "a: \"open\nb: 1\n", 1},
		{"a.yaml", "a: ${A}\nb: 1\nc: 1\n d: 2\n", 4},
		{"a.yaml", "a: 1\nsummary: {{ $labels.job }} is down\n", 2},
		{"a.yaml", "a: !include b.yaml\na: twice\n", 0},
		{"a.yaml", "url: {{ .Host }}:80\n", 0},
		{"a.yaml", "{% if a %}\na: 1\n{% endif %}\n", 0},
		{"a.yaml", "a: 1\n${MORE}\nb: 1\n", 0},
		{"a.example.yaml", "a: b: c", 0},
		{"a.txt", "a: b: c", 0},
		{"a.json", "{\n\"a\": 1\n\"b\": 2\n}", 3},
		{"a.json", "{\n\"a\": [1,\n]}", 2},
		{"a.json", "{\"a\": 1}\n{\"a\": b}\n", 2},
		{"a.json", "{\n\"a\": 1\n\n", 2},
		{"a.json", "\ufeff{\"a\": 1}\n{\"a\": 2}\n", 0},
		{"a.json", "{\n// why\n\"a\": 1}", 0},
		{"a.json", "{\"mtu\": __MTU__}", 0},
		{"a.json", "{\"port\": $PORT}", 0},
		{"a.json", "", 0},
		{"a.json", "ENC[AES256_GCM,data:abc]", 0},
		{"appsettings.json", "{\"a\": 1,}", 0},
		{"cache-mcrouter/config.json", "{\"a\": 1,}", 0},
		{"web-settings/config.json", "{\"a\": 1,}", 1},
		{"a.toml", "[a]\nb = 1\n[a]\n", 3},
		{"a.toml", "[a]\nb = text\n", 2},
		{"a.toml", "[a]\nb = ${B}\n", 0},
		{"Corefile", ".:53 {\n  cache 30\n  forward . /etc/resolv.conf\n", 3},
		{"Corefile", ".:53 {\n  forward . {$UPSTREAM}\n  import " + outside + "\n}\nimport /missing\n", 0},
	} {
		broken, line := ParseFile(c.name, c.text), 0
		if broken != nil {
			line = max(broken.Span.Line, -1)
		}
		if line != c.line || (broken == nil) != (c.line == 0) {
			t.Errorf("%s %q: got %+v, want line %d", c.name, c.text, broken, c.line)
		}
	}
}

func TestParsePromQLLeavesDialectsAlone(t *testing.T) {
	for expression, fix := range map[string]string{
		`sum(rate(a[5m]) > 1`:                        "add the missing )",
		`up{job="a} == 0`:                            "close the quote",
		`rate(a) > 1`:                                "correct the expression",
		`a{namespace="default"} > `:                  "correct the expression",
		`histogram_quantlie(0.9, a)`:                 "did you mean histogram_quantile?",
		`rate({app="a"} |= "b" [5m]`:                 "add the missing )",
		`sum by (a) (rate(b{c=~"[(]"}[5m])) # it's`:  "",
		`rate({app="a"} | json | level="error"[5m])`: "",
		`count_over_time({app="a"} != "b" [5m])`:     "",
		`a default 0`:                                "",
		`xrate(a[5m])`:                               "",
		`range_median(a)`:                            "",
		`a > ${LIMIT}`:                               "",
	} {
		got := ""
		if broken := ParsePromQL(expression, false); broken != nil {
			got = broken.Fix
		}
		if got != fix {
			t.Errorf("%s: got the fix %q, want %q", expression, got, fix)
		}
	}
}

func TestMisprints(t *testing.T) {
	for text, want := range map[string][]string{
		"1e+06":                             {"1e+06"},
		"--size=8.388608e+06":               {"8.388608e+06"},
		"client_max_body_size 1e+07;":       {"1e+07"},
		"-Xmx1e+06k\ntimeout = 3.6e+06ms":   {"1e+06", "3.6e+06"},
		"a = [b c]\nd: \"map[e:[f] g:h]\"":  {"[b c]", "map[e:[f] g:h]"},
		"http://<nil>:80\n<no value>":       {"<nil>", "<no value>"},
		"%!s(<nil>)-a\n%!d(float64=80)":     {"%!s(<nil>)", "%!d(float64=80)"},
		"rate(a[5m]) > 1e+06":               nil,
		"1.5e+03, 1.2345678e+06, 10e+06":    nil,
		"MIIB3e+12AbCdEf/1e+06":             nil,
		"var a map[string]int":              nil,
		"[ -f a ]\na = [b, c]\nrun [a b] c": nil,
		`if [ "$a" = "<no value>" ]; then`:  nil,
		"# prints <nil>":                    nil,
		"100%!":                             nil,
	} {
		var got []string
		for found := range Misprints(text) {
			if start, end := found.Span.Bounds(text); text[start:end] != found.Text {
				t.Errorf("%q: the span of %s is %q", text, found.Text, text[start:end])
			}
			got = append(got, found.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
