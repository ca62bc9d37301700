//go:build linux

// Package bench times bin/berth beside bin/kubeconform. "make bench" builds both.
package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func berth(folder string) []string {
	return []string{"../../bin/berth", "check", "--fail-on=note", folder}
}

// race runs two commands in turn, and reports the ratio of their times and the first one's memory.
func race(b *testing.B, unit string, first, second []string) {
	b.Helper()
	var times [2]time.Duration
	var peak int64
	for b.Loop() {
		for i, words := range [][]string{first, second} {
			command, start := exec.CommandContext(b.Context(), words[0], words[1:]...), time.Now()
			// Real input may have findings.
			if output, err := command.CombinedOutput(); err != nil && (slices.Contains(words, "--fail-on=note") || command.ProcessState.ExitCode() != 1) {
				b.Fatalf("%v: %v: %.1000s", words, err, output)
			}
			times[i] += time.Since(start)
			if usage, isKnown := command.ProcessState.SysUsage().(*syscall.Rusage); isKnown && i == 0 {
				peak = max(peak, usage.Maxrss)
			}
		}
	}
	b.ReportMetric(times[0].Seconds()/float64(b.N), "berth-s")
	b.ReportMetric(times[0].Seconds()/times[1].Seconds(), unit)
	b.ReportMetric(float64(peak)/1024, "peak-MB")
}

func BenchmarkBesideKubeconform(b *testing.B) {
	location := filepath.Join(schemas(b), "{{.ResourceKind}}.json")
	for _, shops := range []int{1, 292} {
		b.Run(fmt.Sprint(37*shops, " objects"), func(b *testing.B) {
			folder := generate(b, shops, false)
			race(b, "berth/kubeconform", berth(folder), []string{"../../bin/kubeconform", "-strict", "-schema-location", location, folder})
		})
	}
}

func BenchmarkTenTimesTheInput(b *testing.B) {
	for _, inOneNamespace := range []bool{false, true} {
		b.Run(fmt.Sprint("one namespace=", inOneNamespace), func(b *testing.B) {
			race(b, "large/small", berth(generate(b, 3000, inOneNamespace)), berth(generate(b, 300, inOneNamespace)))
		})
	}
}

// schemas writes strict ones that stand alone, as kubeconform's users have them, from the OpenAPI document of Kubernetes.
func schemas(b *testing.B) string {
	b.Helper()
	module, err := exec.CommandContext(b.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes").Output()
	must(b, err)
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "api/openapi-spec/swagger.json"))
	must(b, err)
	var document struct{ Definitions map[string]any }
	must(b, json.Unmarshal(data, &document))
	folder := b.TempDir()
	for _, kind := range []string{"apps.v1.Deployment", "core.v1.Service", "core.v1.ServiceAccount", "core.v1.Namespace"} {
		data, err := json.Marshal(standalone(document.Definitions["io.k8s.api."+kind], document.Definitions))
		must(b, err)
		must(b, os.WriteFile(filepath.Join(folder, strings.ToLower(filepath.Ext(kind)[1:])+".json"), data, 0o600))
	}
	return folder
}

func standalone(schema any, definitions map[string]any) any {
	fields, isMap := schema.(map[string]any)
	if reference, isReference := fields["$ref"].(string); isReference {
		return standalone(definitions[strings.TrimPrefix(reference, "#/definitions/")], definitions)
	} else if !isMap {
		return schema
	} else if fields["format"] == "int-or-string" {
		return map[string]any{"type": []string{"string", "integer"}}
	}
	whole := map[string]any{}
	for key, value := range fields {
		if _, isText := value.(string); key != "description" || !isText {
			whole[key] = standalone(value, definitions)
		}
	}
	if fields["type"] == "object" && fields["properties"] != nil {
		whole["additionalProperties"] = false
	}
	return whole
}
