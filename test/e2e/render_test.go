//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// printed returns the objects that a program prints in a folder.
func printed(t *testing.T, folder, program string, args ...string) []*unstructured.Unstructured {
	t.Helper()
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = folder, &complaint
	output, err := command.Output()
	if err != nil {
		t.Fatal(program, args, err, complaint.String())
	}
	return parse(t, string(output))
}

func unpacked(t *testing.T, path string) (folder string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	folder = t.TempDir()
	for _, file := range archive.Files {
		write(t, filepath.Join(folder, file.Name), file.Data)
	}
	return folder
}

func expectSameObjects(t *testing.T, theirs, ours []*unstructured.Unstructured) {
	t.Helper()
	byName := func(objects []*unstructured.Unstructured) map[string]map[string]any {
		named := map[string]map[string]any{}
		for _, object := range objects {
			named[withoutFluxLabels(object)] = object.Object
		}
		return named
	}
	if diff := cmp.Diff(byName(theirs), byName(ours)); diff != "" || len(ours) == 0 || len(ours) != len(theirs) {
		t.Errorf("%d objects for %d (-theirs +berth):\n%s", len(ours), len(theirs), diff)
	}
}

func TestRenderPrintsWhatHelmTemplates(t *testing.T) {
	folder := unpacked(t, "testdata/helm-template.txtar")
	for _, variable := range []string{"E2E_HELM3", "E2E_HELM4"} {
		for _, values := range [][]string{nil, {"-f", "production.yaml"}, {"--set", "cache.enabled=false,replicas=3", "--set-string", "text=010"}} {
			t.Run(variable+" "+strings.Join(values, " "), func(t *testing.T) {
				theirs := printed(t, folder, helmProgram(t, variable), append([]string{"template", "shop", "chart", "--include-crds"}, values...)...)
				ours := printed(t, folder, os.Getenv("E2E_BERTH"), append([]string{"render", "chart", "--release", "shop", "--show-secrets"}, values...)...)
				expectSameObjects(t, theirs, ours)
			})
		}
	}
}

func TestRenderPrintsWhatFluxBuilds(t *testing.T) {
	folder := unpacked(t, "testdata/flux-build.txtar")
	write(t, filepath.Join(folder, ".git", "HEAD"), []byte("ref: refs/heads/main\n"))
	files, err := filepath.Glob(filepath.Join(folder, "sync", "*.yaml"))
	must(t, err)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			kustomization := parse(t, string(data))[0]
			name := kustomization.GetName()
			path, _, _ := unstructured.NestedString(kustomization.Object, "spec", "path")
			theirs := flux(t, "build", "kustomization", name, "--dry-run", "--kustomization-file", file, "--path", filepath.Join(folder, path), "--ignore-paths", ",")
			expectSameObjects(t, theirs, printed(t, folder, os.Getenv("E2E_BERTH"), "render", file, "--only-install", "Kustomization/"+name, "--show-secrets"))
		})
	}
}
