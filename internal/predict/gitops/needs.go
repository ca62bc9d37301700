package gitops

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// HelmChart is what helm-controller makes of a HelmRelease's chart.
var HelmChart = schema.GroupKind{Group: anySource.Group, Kind: "HelmChart"}

// A Need is an object that Flux waits for, and the field that names it.
type Need struct {
	Key   manifest.Key
	Field manifest.Path
	// IsOwn means that the controller makes it, so that it may not be there yet.
	IsOwn bool
}

// Needs returns what a Kustomization, a HelmRelease or a HelmChart waits for.
func Needs(object *manifest.Object) []Need {
	var needs []Need
	add := func(pattern string, kind schema.GroupKind) {
		for _, block := range object.Expand(pattern) {
			if key := referent(object, block, kind); key.Name != "" && !object.IsTrue(block.Child("optional")) {
				needs = append(needs, Need{Key: key, Field: block.Child("name")})
			}
		}
	}
	add("spec.dependsOn.*", object.GroupKind())
	for _, pattern := range []string{"spec.sourceRef", "spec.chartRef", "spec.chart.spec.sourceRef"} {
		add(pattern, anySource)
	}
	add("spec.valuesFrom.*", kube.ConfigMap)
	add("spec.postBuild.substituteFrom.*", kube.ConfigMap)
	if namespace, name, hasChart := strings.Cut(object.Text(manifest.Field("status", "helmChart")), "/"); hasChart {
		needs = append(needs, Need{Key: kube.Key(HelmChart, namespace, name), Field: spec("chart"), IsOwn: true})
	}
	return needs
}

// IsAtHome reports whether a GitOps object's objects go to the cluster that it lies in.
func IsAtHome(gitOpsObject *manifest.Object) bool { return destinationOf(gitOpsObject) == "" }
