//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	berthcluster "github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/source"
)

func flux(t *testing.T, args ...string) []*unstructured.Unstructured {
	t.Helper()
	if os.Getenv("E2E_FLUX") == "" {
		t.Skip("E2E_FLUX is not set")
	}
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), os.Getenv("E2E_FLUX"), args...)
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		t.Fatal(err, complaint.String())
	}
	return parse(t, string(output))
}

func TestWhyFollowsFlux(t *testing.T) {
	t.Parallel()
	definitions := slices.DeleteFunc(flux(t, "install", "--export"), func(object *unstructured.Unstructured) bool { return object.GetKind() != kube.CRD.Kind })
	connect(t).install(t, definitions...)
	runScripts(t, "flux")
}

func TestRendersWhatFluxBuilds(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/flux-build.txtar")
	must(t, err)
	root := t.TempDir()
	for _, file := range archive.Files {
		write(t, filepath.Join(root, file.Name), file.Data)
	}
	server, err := apiserver.New(apiserver.Version{})
	must(t, err)
	gitOpsObjects, err := filepath.Glob(filepath.Join(root, "sync", "*.yaml"))
	must(t, err)
	for _, gitOpsObject := range gitOpsObjects {
		t.Run(filepath.Base(gitOpsObject), func(t *testing.T) {
			read, err := source.Load(t.Context(), []string{gitOpsObject}, source.Options{})
			must(t, err)
			checkout := func() gitops.Checkout { return gitops.Checkout{Root: root} }
			plan, err := gitops.Make(t.Context(), read.Installs, gitops.Options{
				Server: server, View: berthcluster.Any(), Checkout: checkout,
				IsNamed: func(string) bool { return true }, Below: func(string) string { return "." },
			})
			must(t, err)
			defer plan.Close()
			unit := plan.Clusters[0].Units[0]
			ours, theirs := map[string]map[string]any{}, map[string]map[string]any{}
			for _, object := range unit.Objects {
				ours[object.String()] = object.Object
			}
			for _, object := range flux(t, "build", "kustomization", unit.GitOpsObject.GetName(), "--dry-run", "--kustomization-file", gitOpsObject, "--path", unit.Path, "--ignore-paths", ",") {
				theirs[withoutFluxLabels(object)] = object.Object
			}
			if diff := cmp.Diff(theirs, ours); diff != "" || len(ours) == 0 || unit.Incomplete {
				t.Errorf("(-flux +berth):\n%s%v", diff, unit.Findings)
			}
		})
	}
}

// withoutFluxLabels removes those by which Flux knows its objects, and returns the object's name.
func withoutFluxLabels(object *unstructured.Unstructured) string {
	labels := object.GetLabels()
	delete(labels, "kustomize.toolkit.fluxcd.io/name")
	delete(labels, "kustomize.toolkit.fluxcd.io/namespace")
	if len(labels) == 0 {
		labels = nil
	}
	object.SetLabels(labels)
	return (&manifest.Object{Unstructured: *object}).String()
}
