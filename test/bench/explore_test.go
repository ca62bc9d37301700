//go:build linux

package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// chart returns the folder in BENCH_CHART, or writes a chart of eight components.
func chart(b *testing.B) string {
	b.Helper()
	if folder := os.Getenv("BENCH_CHART"); folder != "" {
		return folder
	}
	folder := b.TempDir()
	must(b, os.CopyFS(folder, os.DirFS("testdata/chart")))
	templates, values := filepath.Join(folder, "templates"), filepath.Join(folder, "values.yaml")
	component, err := os.ReadFile(filepath.Join(templates, "component.yaml"))
	must(b, cmp.Or(err, os.Remove(filepath.Join(templates, "component.yaml"))))
	defaults, err := os.ReadFile(values)
	must(b, err)
	var all strings.Builder
	for i := range 8 {
		name := fmt.Sprint("part", i)
		all.WriteString(strings.ReplaceAll(string(defaults), "component", name))
		must(b, os.WriteFile(filepath.Join(templates, name+".yaml"), []byte(strings.ReplaceAll(string(component), "component", name)), 0o600))
	}
	must(b, os.WriteFile(values, []byte(all.String()), 0o600))
	return folder
}

// BenchmarkExplore charges each try with its share of the whole run, in processor time as well, since tries run side by side.
func BenchmarkExplore(b *testing.B) {
	folder := chart(b)
	var report struct {
		Summary struct{ Tries, Branches, BranchesReached int }
	}
	var wall, processor [2]time.Duration
	for b.Loop() {
		for i, words := range [][]string{{"../../bin/berth", "check", folder, "--explore", "-o", "json"}, {"helm", "template", folder}} {
			command, start := exec.CommandContext(b.Context(), words[0], words[1:]...), time.Now()
			output, err := command.Output()
			if i == 0 {
				err = json.Unmarshal(output, &report) // a published chart may have bugs
			}
			must(b, err)
			wall[i] += time.Since(start)
			processor[i] += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
	}
	tries := float64(report.Summary.Tries)
	b.ReportMetric(wall[0].Seconds()/float64(b.N), "berth-s")
	b.ReportMetric(float64(report.Summary.Branches), "branches")
	b.ReportMetric(100*float64(report.Summary.BranchesReached)/float64(report.Summary.Branches), "%reached")
	b.ReportMetric(wall[0].Seconds()/tries/wall[1].Seconds(), "try/helm")
	b.ReportMetric(processor[0].Seconds()/tries/processor[1].Seconds(), "try/helm-cpu")
}
