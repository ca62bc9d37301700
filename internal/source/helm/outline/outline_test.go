package outline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"github.com/berth-dev/berth/internal/manifest"
)

const file = "c/templates/a.yaml"

func read(text, helpers string) *Outline {
	return Read(Chart{Name: "c", Templates: map[string]string{file: text, "c/templates/_helpers.tpl": helpers}})
}

func describe(c *Condition) string {
	var parts []string
	for _, part := range c.Of {
		parts = append(parts, describe(part))
	}
	switch c.Test {
	case All:
		return "(" + strings.Join(parts, " and ") + ")"
	case Any:
		return "(" + strings.Join(parts, " or ") + ")"
	case Not:
		return "not " + parts[0]
	case IsSet:
		return c.Key.String()
	case Unknown:
		return "?"
	default:
		return strings.TrimSpace(fmt.Sprint(c.Key, " ~ ", c.Operand))
	}
}

func TestWhatOpensTheLastBranch(t *testing.T) {
	const helpers = `{{ define "on" }}{{ if .Values.on }}true{{ end }}{{ end }}{{ define "port" }}{{ if .of.port }}1{{ end }}{{ end }}` +
		`{{ define "self" }}{{ include "self" . }}{{ end }}`
	for text, want := range map[string]string{
		`{{ with .Values.a }}{{ if .b }}x{{ end }}{{ end }}`:                         "(a and a.b)",
		`{{ $v := index .Values "a-b" }}{{ if not $v.c }}x{{ end }}`:                 "not a-b.c",
		`{{ range .Values.hosts }}{{ if .tls }}x{{ end }}{{ end }}`:                  "(hosts and hosts[0].tls)",
		`{{ if .Values.a }}x{{ else if eq .Values.b "c" }}y{{ end }}`:                "(not a and b ~ c)",
		`{{ if include "on" . }}x{{ end }}`:                                          "on",
		`{{ include "port" (dict "of" .Values.web) }}`:                               "web.port",
		`{{ if .Capabilities.APIVersions.Has "a.io/v1" }}x{{ end }}`:                 "~ a.io/v1",
		`{{ $_ := set . "mode" .Values.mode }}{{ if .mode }}x{{ end }}`:              "mode",
		`{{ if lookup "v1" "Secret" "" .Values.name }}x{{ end }}`:                    "?",
		`{{ if include "self" . }}x{{ end }}`:                                        "?",
		`{{ range list "a" }}{{ if index $.Values . "on" }}x{{ end }}{{ end }}`:      "a.on",
		`{{ $x := 0 }}{{ if .Values.a }}{{ $x = 1 }}{{ end }}{{ if $x }}x{{ end }}`:  "a",
		`{{ if semverCompare "<1.25" .Capabilities.KubeVersion.Version }}x{{ end }}`: "~ <1.25",
	} {
		branches := read(text, helpers).Branches
		if got := describe(branches[len(branches)-1].Approaches[0].Guard); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestWhereAValueLands(t *testing.T) {
	for text, want := range map[string]Landing{
		"spec:\n  port: {{ .Values.a }}":                                          {Field: "port", Within: []string{"spec"}, IsInline: true},
		"spec:\n  name: x-{{ .Values.a }}":                                        {PartOf: "name", Within: []string{"spec"}, IsInline: true},
		"spec:\n  env:\n  {{- toYaml .Values.a | nindent 0 }}":                    {Field: "env", Within: []string{"spec"}},
		"volumes:\n- name: a\n  secret:\n    b: c\n{{ toYaml .Values.a }}":        {Within: []string{"volumes"}},
		"args:\n- {{ .Values.a }}":                                                {Within: []string{"args"}, IsInline: true, IsItem: true},
		"data:\n  a.yaml: |\n    port: {{ .Values.a }}":                           {Field: "port", Within: []string{"a.yaml", "data"}, IsInline: true, IsInText: true},
		"env: {{- include \"render\" (dict \"value\" .Values.a) | nindent 2 }}\n": {Field: "env", Within: []string{}},
	} {
		uses := read(text, `{{ define "render" }}{{ toYaml .value }}{{ end }}`).Uses
		if diff := cmp.Diff(want, uses[0].Landing); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestWhatATemplateReads(t *testing.T) {
	read := Read(Chart{
		Name:      "c",
		Templates: map[string]string{file: `{{ $a := .Values.a }}{{ $a.b }}{{ range .Values.list }}{{ .x }}{{ end }}{{ tpl .Values.text . }}`},
		Values:    map[string]any{"text": "{{ .Values.inner }}"},
	}).Templates[file]
	for key, want := range map[string]bool{"a": true, "a.b": true, "a.b.c": true, "a.c": false, "list[2].x": true, "inner": true, "other": false} {
		if got := read.Reads(manifest.ParsePath(key, nil)); got != want {
			t.Errorf("it reads %s: got %t, want %t", key, got, want)
		}
	}
}

func TestInstrumentingKeepsTheOutput(t *testing.T) {
	const text = "a {{- if .on -}}\n b {{ else if .off }} {{- /* c */ -}}\n d {{ else }}\n {{- .n }} {{ end }}|" +
		"{{ range .items }}{{ . }} {{ else }}{{ end }}|{{ with .n }}{ {{- . }}}{{ end }}"
	o := read(text, "")
	var reached []int
	render := func(text string, data map[string]any) string {
		var out strings.Builder
		reach := func(branch int) string {
			reached = append(reached, branch)
			return ""
		}
		if err := template.Must(template.New("").Funcs(template.FuncMap{ReachFunction: reach}).Parse(text)).Execute(&out, data); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for _, data := range []map[string]any{{"on": true, "items": []int{1, 2}}, {"off": true}, {"n": 3}} {
		if got, want := render(o.Instrument(file, text), data), render(text, data); got != want {
			t.Errorf("with %v: got %q, want %q", data, got, want)
		}
	}
	if got := slices.Compact(slices.Sorted(slices.Values(reached))); len(got) != 6 || len(o.Branches) != 6 {
		t.Errorf("reached %v of %d branches, want all of 6", got, len(o.Branches))
	}
}
