package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

var update = flag.Bool("update", false, "rewrite the reports in testdata/golden")

// These tests are not parallel: they change the working directory, and a process acts as one Kubernetes release at a time.

func TestEveryRuleHasAFailingExampleAndASoundTwin(t *testing.T) {
	for _, r := range rule.All() {
		t.Run(r.Name, func(t *testing.T) {
			example, found := rule.ExampleOf(r)
			if !found {
				t.Fatal("the rule has no example")
			}
			if len(example.Settings("needs")) > 0 {
				t.Skip("the end-to-end tests run it")
			}
			if findings := runExample(t, example, "examples/"+r.Name); !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == r.Name }) {
				t.Error("the example does not raise its rule")
			}
		})
	}
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			runExample(t, rule.Example{Archive: archive}, "cases/"+name)
		})
	}
}

// runExample checks both twins, and returns the findings of the broken one.
func runExample(t *testing.T, example rule.Example, name string) []finding.Finding {
	t.Helper()
	golden, err := filepath.Abs(filepath.Join("testdata", "golden", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	want := append(writeTwin(t, example, true), example.Settings("want")...)
	findings, text, asJSON := checkExample(t, example)
	output := text + asJSON
	compareWithGolden(t, golden, text)
	compareFindings(t, "broken", want, findings, output)
	for _, text := range example.Settings("says") {
		if !strings.Contains(output, text) {
			t.Errorf("the report does not say %q:\n%s", text, output)
		}
	}
	for _, text := range example.Settings("hides") {
		if strings.Contains(output, text) {
			t.Errorf("the report shows %q:\n%s", text, output)
		}
	}
	if hasTwin.Match(txtar.Format(example.Archive)) {
		writeTwin(t, example, false)
		twin, text, _ := checkExample(t, example)
		compareFindings(t, "sound", nil, twin, text)
	}
	return findings
}

// compareWithGolden pins a whole report: its words, severities and order.
func compareWithGolden(t *testing.T, path, report string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(report), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(path) // a file that is missing shows in the diff
	if diff := cmp.Diff(string(want), report); diff != "" {
		t.Errorf("the report has changed; if that is meant, run make golden (-want +got):\n%s", diff)
	}
}

var hasTwin = regexp.MustCompile(`(?m)^[<>]`)

// compareFindings passes over the notes of rules that the example does not ask for.
func compareFindings(t *testing.T, twin string, want []string, findings []finding.Finding, output string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		if f.Severity != finding.Note || slices.ContainsFunc(want, func(line string) bool { return strings.HasSuffix(line, " "+f.Rule) }) {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Location.File, f.Location.Line, f.Rule))
			got = append(got, repeatsOf(f)...)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings of the %s twin (-want +got):\n%s\n%s", twin, diff, output)
	}
}

// repeatsOf returns the other places that a finding stands for.
func repeatsOf(f finding.Finding) (places []string) {
	for _, related := range f.Related {
		if strings.HasSuffix(f.Message, "more like it)") && strings.HasPrefix(related.Message, "also ") && related.Location.File != "" {
			places = append(places, fmt.Sprintf("%s:%d %s", related.Location.File, related.Location.Line, f.Rule))
		}
	}
	return places
}

// writeTwin writes one twin into a new working directory, and returns the findings that its comments ask for.
func writeTwin(t *testing.T, example rule.Example, isBroken bool) (want []string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range example.Twin(isBroken) {
		var lines []string
		for line := range strings.Lines(string(file.Data)) {
			if match := rule.Expectation.FindStringSubmatch(line); match != nil {
				for name := range strings.FieldsSeq(match[1]) {
					want = append(want, fmt.Sprintf("%s:%d %s", file.Name, len(lines)+1, name))
				}
			}
			lines = append(lines, filler.ReplaceAllStringFunc(rule.Expectation.ReplaceAllString(line, ""), fill))
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.Name), 0o750), os.WriteFile(file.Name, []byte(strings.Join(lines, "")), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return want
}

var filler = regexp.MustCompile(`\((\d+) KiB of text\)`)

// fill returns text that does not compress.
func fill(request string) string {
	size, _ := strconv.Atoi(filler.FindStringSubmatch(request)[1])
	random := rand.New(rand.NewPCG(1, 1))
	text := make([]byte, size<<10)
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
	}
	return string(text)
}

// runBerth runs a command in this process, and returns its exit status.
func runBerth(t *testing.T, stdout, stderr io.Writer, arguments []string) int {
	t.Helper()
	root := newRoot()
	root.SetArgs(arguments)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return execute(t.Context(), root, arguments)
}

// checkExample returns the findings, and the report both as text and as JSON.
func checkExample(t *testing.T, example rule.Example) (_ []finding.Finding, text, asJSON string) {
	t.Helper()
	run := func(format string) []byte {
		var out bytes.Buffer
		var errs bytes.Buffer
		if runBerth(t, &out, &errs, append(example.Command(), "-o", format)) == exitTrouble {
			t.Fatal(errs.String())
		}
		return out.Bytes()
	}
	var report struct{ Findings []finding.Finding }
	data := run("json")
	if err := json.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Fix == "" && f.Severity != finding.Note {
			t.Errorf("%s has no fix", f.Message)
		}
	}
	if len(report.Findings) == 0 {
		return nil, "", string(data)
	}
	return report.Findings, string(run("text")), string(data)
}
