package why

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func collect(text string) *dump.Collection {
	return &dump.Collection{Files: []*manifest.File{manifest.NewFile("report", []byte(text))}}
}

func TestABinaryFileIsCalledSo(t *testing.T) {
	read, err := dump.Read("-", strings.NewReader("\x89PNG\r\n\x1a\n\x00"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := FromFiles(t.Context(), read, Scope{}); !errors.Is(err, errNoText) {
		t.Errorf("got %v", err)
	}
}

// FuzzRun goes through every reader of pasted text, and through the diagnosis of what they make of it.
func FuzzRun(f *testing.F) {
	for _, pattern := range []string{"../rule/examples/*.txtar", "../cli/testdata/cases/report-*.txtar"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				f.Fatal(err)
			}
			if files := (rule.Example{Archive: archive}).Twin(true); len(files) > 0 && files[0].Name == rule.Report {
				f.Add(rule.Expectation.ReplaceAllString(string(files[0].Data), ""))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := collect(text)
		result, _ := FromFiles(t.Context(), read, Scope{Selector: labels.Everything()}) // it may refuse a text
		for _, found := range result.Findings {
			if found.Message == "" || found.Location.Line > strings.Count(read.Files[0].Text, "\n")+1 {
				t.Errorf("%+v has no message, or is past the end", found)
			}
		}
	})
}

// BenchmarkLogs shows that the time for a byte does not grow with the text.
func BenchmarkLogs(b *testing.B) {
	line := `{"level":"error","ts":"2026-03-01T10:00:00Z","msg":"Reconciler error","controllerKind":"Zone","name":"eu","error":"dial tcp 10.0.0.1:53: i/o timeout"}` + "\n" +
		"I0301 10:00:00.000000       1 sync.go:40] synced 12 records\nthe zone has no changes\n"
	for _, megabytes := range []int{5, 50} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			read := collect("```\n" + strings.Repeat(line, megabytes<<20/len(line)))
			b.SetBytes(int64(len(read.Files[0].Text)))
			for b.Loop() {
				if _, err := FromFiles(b.Context(), read, Scope{Selector: labels.Everything()}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
