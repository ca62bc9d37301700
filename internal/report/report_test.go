package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

func written(t *testing.T, options Options, findings ...finding.Finding) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, finding.Result{Findings: findings}, options); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var sample = finding.Finding{
	Rule: "wrong-type", Severity: finding.Error,
	Message:  "ConfigMap shop/settings is refused: data.port must be a string",
	Fix:      "quote the value, so that YAML reads it as a string",
	Location: manifest.Location{File: "a.yaml", Line: 3, Text: "data: {port: 80, host: shop.example.test, path: /}"},
	Related:  []manifest.Related{{Message: "the value port is rendered here", Location: manifest.Location{File: "../b.yaml", Line: 6}}},
}

func TestTextWrapsProseAndKeepsExcerpts(t *testing.T) {
	const want = `error[wrong-type]: ConfigMap shop/settings
     is refused: data.port must be a string
  --> a.yaml:3
   |
 3 | data: {port: 80, host: shop.example.test, path: /}
   = the value port is rendered here
     (../b.yaml:6)
fix: quote the value, so that YAML reads it
     as a string

1 error. Read 0 objects.
`
	if got := written(t, Options{Format: Text, Width: 44}, sample); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPathsForGitHubStartAtTheRepository(t *testing.T) {
	for format, wants := range map[Format][]string{
		GitHub: {"file=deploy/shop/a.yaml,", "(deploy/b.yaml:6)"},
		SARIF:  {`"deploy/shop/a.yaml"`, `"deploy/b.yaml"`},
		Text:   {"--> a.yaml:3"},
	} {
		got := written(t, Options{Format: format, Folder: "deploy/shop"}, sample)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", format, want, got)
			}
		}
	}
}

func TestEverySARIFResultHasAFile(t *testing.T) {
	got := written(t, Options{Format: SARIF}, finding.Finding{Rule: "not-checked", Severity: finding.Note, Message: "Secrets may not be listed"})
	if !strings.Contains(got, `"uri": "."`) {
		t.Errorf("the result has no physical location:\n%s", got)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	got := written(t, Options{Format: Markdown}, slices.Repeat([]finding.Finding{sample}, 1000)...)
	if len(got) > 65536 || !strings.HasPrefix(got, "## Berth: 1000 errors") || !strings.Contains(got, "more do not fit") {
		t.Errorf("the page has %d bytes, and ends in:\n%s", len(got), got[len(got)-200:])
	}
}
