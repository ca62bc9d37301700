package upgrade

import (
	"reflect"
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// staleCRDs is one finding for all of crds/ that the upgrade leaves as it is.
func (u *upgrade) staleCRDs() []finding.Finding {
	if !u.install.RunsHelm || u.install.ReplacesCRDs || u.install.SkipCRDs {
		return nil
	}
	var stale []*manifest.Object
	var names []string
	for _, crd := range u.install.Objects {
		if crd.Phase == manifest.PhaseCRDs && crd.GroupKind() == kube.CRD && u.isStale(crd) {
			stale, names = append(stale, crd), append(names, crd.GetName())
		}
	}
	if len(stale) == 0 {
		return nil
	}
	fix := "apply them first: helm show crds CHART | kubectl apply --server-side --force-conflicts -f -"
	if !u.install.MayInstallOverCRDs {
		fix = "set spec.upgrade.crds of the HelmRelease to CreateReplace"
	}
	return []finding.Finding{rule.CRDNotUpgraded.At(stale[0], nameField, "the new chart changes or adds %s in crds/, which %s does not apply in an upgrade: %s",
		finding.Plural(len(stale), "CRD"), u.install.Name, finding.List(names)).WithFix("%s", fix)}
}

func (u *upgrade) isStale(crd *manifest.Object) bool {
	isCurrent := func(other *manifest.Object) bool {
		return other != nil && reflect.DeepEqual(schemasOf(other), schemasOf(crd))
	}
	isOwn := func(other *manifest.Object) bool { return other.Phase == manifest.PhaseCRDs }
	if slices.ContainsFunc(u.env.Peers, func(other *manifest.Object) bool { return other.Key() == crd.Key() && !isOwn(other) }) {
		return false
	}
	existing, presence := u.env.Cluster.Get(crd.Key())
	// Helm's record does not have the objects of crds/.
	if existing == nil && u.Old.IsStored() && presence != cluster.Absent {
		return false
	}
	if existing == nil {
		existing = release(u.previous.Objects).get(kube.CRD, crd.GetName())
	}
	if existing == nil {
		return !u.previous.Incomplete && !u.install.CreatesCRDs
	}
	return !isCurrent(existing)
}

// schemasOf returns what a CRD accepts, by the name of each version that it serves.
func schemasOf(crd *manifest.Object) map[string]any {
	schemas := map[string]any{}
	for version := range crd.Items(manifest.Field("spec", "versions")) {
		if crd.IsTrue(version.Child("served")) {
			schemas[crd.Text(version.Child("name"))] = withoutDescriptions(crd.Block(version.Child("schema")))
		}
	}
	return schemas
}

func withoutDescriptions(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, child := range value {
			// The API server does not store what is false or empty.
			_, isText := child.(string)
			isEmpty := slices.ContainsFunc([]any{nil, false, "", []any{}, map[string]any{}}, func(empty any) bool {
				return reflect.DeepEqual(child, empty)
			})
			if !isEmpty && (key != "description" || !isText) {
				kept[key] = withoutDescriptions(child)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutDescriptions(item)
		}
		return kept
	}
	return value
}
