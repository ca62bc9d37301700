package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/berth-dev/berth/internal/finding"
)

// widgetDefinition takes the largest size.
const widgetDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.example}, spec: {group: a.example,
  scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: %d}}}}}]}}`

// versions are the texts that each file of a repository of charts may have. Some are at fault, alone or with others.
func versions() map[string][]string {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec:\n  type: {{ include \"type\" . }}\n  %s: [{port: 80}]\n"
	files := map[string][]string{
		"library/Chart.yaml":       {"{apiVersion: v2, name: library, version: 1.0.0, type: library}"},
		"library/templates/_a.tpl": {`{{ define "type" }}{{ .Values.type }}{{ end }}`, `{{ define "type" }}{{ .Values.type | replace "Node" "Host" }}{{ end }}`},
		"crds/widget.yaml":         {fmt.Sprintf(widgetDefinition, 9), fmt.Sprintf(widgetDefinition, 1)},
		"a/templates/_a.tpl":       {`{{ define "type" }}{{ .Values.type }}{{ end }}`},
		"b/templates/_a.tpl":       {`{{ define "type" }}{{ .Values.type }}{{ end }}`},
		"c/Chart.yaml":             {"{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: library, version: 1.0.0, repository: file://../library}]}"},
	}
	for _, chart := range []string{"a", "b", "c"} {
		if chart != "c" {
			files[chart+"/Chart.yaml"] = []string{"{apiVersion: v2, name: " + chart + ", version: 1.0.0}"}
		}
		files[chart+"/values.yaml"] = []string{"type: ClusterIP\nsize: 1\n"}
		files[chart+"/values-prod.yaml"] = []string{"type: NodePort\nsize: 5\n", "type: NodePort\nsize: 1\n", "type: Open" + chart + "\n"}
		files[chart+"/templates/service.yaml"] = []string{fmt.Sprintf(service, chart, "ports"), fmt.Sprintf(service, chart, "prots")}
		files[chart+"/templates/widget.yaml"] = []string{"apiVersion: a.example/v1\nkind: Widget\nmetadata: {name: " + chart + "}\nsize: {{ .Values.size }}\n"}
	}
	return files
}

func TestBaseGivesWhatTwoWholeChecksDifferIn(t *testing.T) {
	files := versions()
	names := slices.Sorted(maps.Keys(files))
	changeable := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(files[name]) == 1 })
	random, news := rand.New(rand.NewPCG(1, 1)), 0
	write := func(name string, version int) { writeVersion(t, name, files[name][version]) }
	for range 3 * len(changeable) {
		t.Chdir(t.TempDir())
		for _, name := range names {
			write(name, random.IntN(len(files[name]))*random.IntN(2))
		}
		commitAll(t)
		before, name := errorsOf(t), changeable[random.IntN(len(changeable))]
		write(name, random.IntN(len(files[name])))
		want := slices.DeleteFunc(errorsOf(t), func(fault string) bool { return slices.Contains(before, fault) })
		if diff := cmp.Diff(want, errorsOf(t, "--base", "HEAD"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("after a change of %s (-want +got):\n%s", name, diff)
		}
		news += len(want)
	}
	if news == 0 {
		t.Error("no change has brought an error")
	}
}

// writeVersion removes the file for an empty text.
func writeVersion(t *testing.T, name, text string) {
	t.Helper()
	err := os.RemoveAll(name)
	if text != "" {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func commitAll(t *testing.T) {
	t.Helper()
	const script = "git init -q && git add . && git -c user.name=a -c user.email=a@a.example commit -qm a"
	if output, err := exec.CommandContext(t.Context(), "sh", "-c", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func errorsOf(t *testing.T, flags ...string) (faults []string) {
	t.Helper()
	var out, errs bytes.Buffer
	var report struct{ Findings []finding.Finding }
	if runBerth(t, &out, &errs, append([]string{"check", "-o", "json"}, flags...)) == exitTrouble || json.Unmarshal(out.Bytes(), &report) != nil {
		t.Fatal(errs.String())
	}
	for _, found := range report.Findings {
		if found.Severity == finding.Error {
			faults = append(faults, fmt.Sprint(found.Rule, " ", found.Object, " ", found.Location))
		}
	}
	return faults
}
