package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

func TestFixMakesNoExampleWorse(t *testing.T) {
	examples := map[string]rule.Example{}
	for _, r := range rule.All() {
		examples["examples/"+r.Name], _ = rule.ExampleOf(r)
	}
	paths, _ := filepath.Glob("testdata/cases/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		examples["cases/"+strings.TrimSuffix(filepath.Base(path), ".txtar")] = rule.Example{Archive: archive}
	}
	var broken, changed, whole int
	for name, example := range examples {
		command := example.Command()
		if len(example.Settings("needs")) > 0 || command[0] != "check" || slices.Contains(command, "--explore") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			writeTwin(t, example, true)
			before, _, _ := checkExample(t, example)
			if faults(before) > 0 {
				broken++
			}
			if !slices.ContainsFunc(before, func(found finding.Finding) bool { return found.Edits != nil }) {
				return
			}
			original, fixed := filesHere(t), fixHere(t, command)
			after, text, _ := checkExample(t, example)
			if cmp.Equal(original, fixed) {
				return
			}
			if changed++; faults(after) == 0 {
				whole++
			} else if faults(after) >= faults(before) {
				t.Errorf("it has %d faults, and had %d:\n%s\n%s", faults(after), faults(before), cmp.Diff(original, fixed), text)
			}
			if diff := cmp.Diff(fixed, fixHere(t, command)); diff != "" {
				t.Errorf("a second run has changed more:\n%s", diff)
			}
		})
	}
	t.Logf("of %d broken examples, --fix changes %d and mends %d whole", broken, changed, whole)
}

func faults(findings []finding.Finding) (n int) {
	for _, found := range findings {
		if found.Severity != finding.Note {
			n += 1 + len(repeatsOf(found))
		}
	}
	return n
}

func fixHere(t *testing.T, command []string) map[string]string {
	t.Helper()
	var output bytes.Buffer
	if runBerth(t, &output, &output, append(slices.Clip(command), "--fix")) == exitTrouble {
		t.Fatal(output.String())
	}
	return filesHere(t)
}

func filesHere(t *testing.T) map[string]string {
	t.Helper()
	files, here := map[string]string{}, os.DirFS(".")
	err := fs.WalkDir(here, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(here, name)
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
