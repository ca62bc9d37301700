package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// operatorGroup is the API group of the Flux Operator, and the prefix of its annotations.
const operatorGroup = "fluxcd.controlplane.io"

var (
	resourceSetKind   = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSet"}
	inputProviderKind = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSetInputProvider"}

	gitOpsKinds = []schema.GroupKind{kube.Kustomization, kube.FluxRelease, resourceSetKind, kube.Application, kube.ApplicationSet}
)

// IsGitOpsObject reports whether a controller makes an install of an object.
func IsGitOpsObject(object *manifest.Object) bool {
	return slices.Contains(gitOpsKinds, object.GroupKind()) && object.GetName() != ""
}

// IsLeaf reports whether an object neither leads to a kustomization nor changes how another is found or judged.
func IsLeaf(object *manifest.Object) bool {
	kind := object.GroupKind()
	if kind == kube.CRD || kind == generatorKind || kind.Group == anySource.Group && kind.Kind != "HelmRepository" {
		return false
	}
	if _, isInstance := fluxInstanceIn(object); isInstance {
		return false
	}
	return kind == kube.FluxRelease && !mayNameLocalChart(object) || !slices.Contains(gitOpsKinds, kind)
}

// mayNameLocalChart reports whether a folder above a HelmRelease has its chart, which is a sign of where its source is.
func mayNameLocalChart(release *manifest.Object) bool {
	chart := release.Text(spec("chart", "spec", "chart"))
	if chart == "" || release.Text(spec("chart", "spec", "sourceRef", "kind")) == "HelmRepository" {
		return false
	}
	for folder := disk.Identity(release.File()); folder != filepath.Dir(folder); {
		if folder = filepath.Dir(folder); disk.Exists(filepath.Join(folder, fixedPart(chart))) {
			return true
		}
	}
	return false
}

// isOfController is true of kinds that have a namespace, which is known without their CRD.
func isOfController(object *manifest.Object) bool {
	group := object.GroupKind().Group
	return strings.HasSuffix(group, ".fluxcd.io") || group == operatorGroup || IsGitOpsObject(object)
}

// ownSource is the name and the namespace of what "flux bootstrap" creates.
const ownSource = "flux-system"

func spec(keys ...string) manifest.Path { return manifest.Field("spec").Child(keys...) }

// referent returns the key that a block with a name, and perhaps a kind and a namespace, stands for.
func referent(holder *manifest.Object, block manifest.Path, kind schema.GroupKind) manifest.Key {
	kind.Kind = cmp.Or(holder.Text(block.Child("kind")), kind.Kind)
	return kube.Key(kind, cmp.Or(holder.Text(block.Child("namespace")), holder.GetNamespace()), holder.Text(block.Child("name")))
}

// destinationOf is empty for the cluster that the controller runs on.
func destinationOf(gitOpsObject *manifest.Object) string {
	named := gitOpsObject.Text(spec("destination", "name")) + gitOpsObject.Text(spec("destination", "server")) +
		gitOpsObject.Text(spec("kubeConfig", "secretRef", "name")) + gitOpsObject.Text(spec("kubeConfig", "configMapRef", "name"))
	if named == "in-cluster" || strings.HasPrefix(named, "https://kubernetes.default.svc") {
		return ""
	}
	return named
}
