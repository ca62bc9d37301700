package edit

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

func move(from, to string) finding.Correction {
	return finding.MoveKey(manifest.ParsePath(from, nil), manifest.ParsePath(to, nil))
}

var quote, unquote = finding.Correction{Kind: finding.Quote}, finding.Correction{Kind: finding.Unquote}

// In each text, ^ marks the location of the finding. No result means no edit.
var corrections = []struct {
	name       string
	correction finding.Correction
	text, want string
}{
	{"a key", move("spec.replica", "spec.replicas"), "spec:\n  ^replica: 2 # replica\n", "spec:\n  replicas: 2 # replica\n"},
	{"a key in JSON", move("replica", "replicas"), `{"é": 1, ^"replica": 2}`, `{"é": 1, "replicas": 2}`},
	{"a part of a name", finding.Replace("shop-confg", "shop-config"), "name: ^{{ .Release.Name }}-confg\n", "name: {{ .Release.Name }}-config\n"},
	{"a word in an action", finding.Replace("confg", "config"), "name: ^{{ .Values.confg }} # confg\n", ""},
	{"a key that becomes two", finding.Replace("serviceName", "service:\n  name"), "- ^serviceName: web\n", "- service:\n    name: web\n"},
	{"a key that becomes two in flow style", finding.Replace("serviceName", "service:\n  name"), "a: {^serviceName: web}\n", ""},
	{"a number", quote, "value: ^1.10 # new\n", "value: \"1.10\" # new\n"},
	{"an item", quote, "args: [a, ^80]\n", "args: [a, \"80\"]\n"},
	{"an action", quote, "value: {{ ^.Values.port }}\n", "value: {{ .Values.port | quote }}\n"},
	{"an alias", quote, "value: ^*port\n", ""},
	{"quotes", unquote, "port: ^'80'\n", "port: 80\n"},
	{"quotes around a leading zero", unquote, "mode: ^\"010\"\n", ""},
	{"down, in place", move("limits", "resources.limits"), "resources:\n^limits:\n  cpu: 1\nimage: a\n", "resources:\n  limits:\n    cpu: 1\nimage: a\n"},
	{"up, in place", move("a.b.c", "a.c"), "a:\n  b:\n    x: 1\n    ^c:\n    - 1\n  z: 2\n", "a:\n  b:\n    x: 1\n  c:\n  - 1\n  z: 2\n"},
	{
		"with its comments", move("tag", "image.tag"),
		"# pinned\n^tag: |\n  a\n\n  b\nimage:\n    name: a # ours\n\nother: 1\n", "image:\n    name: a # ours\n    # pinned\n    tag: |\n      a\n\n      b\n\nother: 1\n",
	},
	{"out of a map that is then empty", move("old.a.x", "new.y"), "old: # note\n  a:\n    ^x: 1\nz: 2\n", "# note\nnew:\n  y: 1\nz: 2\n"},
	{"to a last line without an end", move("b", "a.b"), "^b: 1\na:\n  x: 1", "a:\n  x: 1\n  b: 1"},
	{"in a second document", move("b", "a[0].b"), "b: 0\n---\na:\n- x: 1\n^b: 1\n", "b: 0\n---\na:\n- x: 1\n  b: 1\n"},
	{"to one of several items", move("b", "a[0].b"), "a:\n- x: 1\n- x: 2\n^b: 1\n", ""},
	{"to a key that is there", move("b", "a.b"), "a:\n  b: 0\n^b: 1\n", ""},
	{"into flow style", move("b", "a.b"), "a: {x: 1}\n^b: 1\n", ""},
}

func TestCorrectionsKeepAllElse(t *testing.T) {
	ways := map[string]struct {
		encoding encoding.Encoding
		lineEnd  string
	}{
		"plain": {encoding.Nop, "\n"}, "Windows": {unicode.UTF8BOM, "\r\n"},
		"UTF-16LE": {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n"}, "UTF-16BE": {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\n"},
	}
	for _, c := range corrections {
		for name, way := range ways {
			t.Run(c.name+"/"+name, func(t *testing.T) {
				saved := func(text string) []byte {
					data, _ := way.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", way.lineEnd)))
					return data
				}
				clean := strings.Replace(c.text, "^", "", 1)
				if way.lineEnd != "\n" && !strings.Contains(clean, "\n") {
					t.Skip("one line has no line end")
				}
				text := NewText(saved(clean))
				found := finding.Finding{Location: manifest.NewFile("f", []byte(clean)).AtOffset(strings.Index(c.text, "^"), 1)}
				edits := For(found.CorrectedBy(c.correction), func(string) *Text { return text })
				got, err := text.Apply(edits)
				if c.want == "" && edits != nil || err != nil {
					t.Fatalf("got %q, %v", got, err)
				}
				if diff := cmp.Diff(string(saved(c.want)), string(got)); c.want != "" && diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

func TestBytesThatAreNotUTF8Stay(t *testing.T) {
	got, err := NewText([]byte("# caf\xe9\na: 1\n")).Apply(finding.Edits{{Line: 2, Column: 1, EndLine: 2, EndColumn: 2, Text: "b"}})
	if string(got) != "# caf\xe9\nb: 1\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
