package lifetime

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// An API is one version of a built-in kind that has a REST path of its own.
type API struct {
	schema.GroupVersionKind
	Resource   string
	Namespaced bool
	Span
	// OffByDefault means that an API server serves it only if its flags say so.
	OffByDefault bool
}

// All returns every API that any release has served, sorted by kind, group and version.
func All() []API { return slices.Clone(apis) }

// Versions returns every group and version that has served a kind of this name.
func Versions(kind string) []API { return slices.Clone(named(kind)) }

// Lookup finds an API, whether or not it is still served.
func Lookup(gvk schema.GroupVersionKind) (API, bool) {
	for _, api := range named(gvk.Kind) {
		if api.GroupVersionKind == gvk {
			return api, true
		}
	}
	return API{}, false
}

// Replacement returns the best version of a kind that a release serves by
// default, which may be gvk itself. The version in gvk need not have existed.
func Replacement(gvk schema.GroupVersionKind, minor int) (schema.GroupVersionKind, bool) {
	group := gvk.Group
	if moved, ok := leftExtensions[gvk.Kind]; ok && group == "extensions" {
		group = moved
	}
	served := slices.DeleteFunc(Versions(gvk.Kind), func(api API) bool {
		return api.Group != group || api.OffByDefault || !api.Has(minor)
	})
	if len(served) == 0 {
		return schema.GroupVersionKind{}, false
	}
	return slices.MaxFunc(served, compareVersions).GroupVersionKind, true
}

// leftExtensions has the group that each kind of "extensions" moved to.
var leftExtensions = map[string]string{
	"DaemonSet":         "apps",
	"Deployment":        "apps",
	"Ingress":           "networking.k8s.io",
	"NetworkPolicy":     "networking.k8s.io",
	"PodSecurityPolicy": "policy",
	"ReplicaSet":        "apps",
}

// compareVersions differs from upstream's order in ranking v2beta2 above v1,
// which cannot hold what a v2 object says.
func compareVersions(a, b API) int {
	const major = len("v1")
	return cmp.Or(
		strings.Compare(a.Version[:major], b.Version[:major]),
		version.CompareKubeAwareVersionStrings(a.Version, b.Version),
	)
}

// named returns the part of the table that holds one kind.
func named(kind string) []API {
	start, _ := slices.BinarySearchFunc(apis, kind, func(api API, kind string) int { return strings.Compare(api.Kind, kind) })
	end := start
	for end < len(apis) && apis[end].Kind == kind {
		end++
	}
	return apis[start:end]
}

// Of returns one version of a kind, if that is built in. All have the same resource and scope.
func Of(kind schema.GroupKind) (api API, isBuiltIn bool) {
	for _, api := range Versions(kind.Kind) {
		if api.Group == kind.Group {
			return api, true
		}
	}
	return API{}, false
}
