package upgrade

import (
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var nameField = manifest.Field("metadata", "name")

// renames finds the objects with data that the new chart makes under another name, or not at all.
func renames(old, next release) []harm {
	gone, added := old.without(next), next.without(old)
	var harms []harm
	for _, claim := range gone.list(kube.PersistentVolumeClaim) {
		// One that is still mounted is deleted all the same, which is for prunes-data.
		if !next.mounts(claim.GetName()) {
			heirs := slices.Concat(added.list(kube.PersistentVolumeClaim), withClaimTemplates(added))
			harms = append(harms, leftBehind(claim, heirs.nearest(claim.GetName()), "the pods start without the data of "+claim.GetName()))
		}
	}
	for _, set := range withClaimTemplates(gone) {
		if claims := slices.DeleteFunc(slices.Sorted(maps.Values(ownClaimsOf(set))), next.mounts); len(claims) > 0 {
			heirs := slices.Concat(withClaimTemplates(added), added.list(kube.PersistentVolumeClaim))
			harms = append(harms, leftBehind(set, heirs.nearest(set.GetName()), "no pod mounts the data in "+finding.List(claims)))
		}
	}
	for _, secret := range gone.list(kube.Secret) {
		heirs := slices.DeleteFunc(added.list(kube.Secret), func(other *manifest.Object) bool { return !sharesKey(secret, other) })
		if heir := heirs.nearest(secret.GetName()); heir != nil {
			harms = append(harms, leftBehind(secret, heir, "what was generated in it is made anew, and what reads it by name from outside the release fails"))
		}
	}
	return harms
}

func withClaimTemplates(objects release) release {
	return slices.DeleteFunc(objects.list(kube.StatefulSet), func(set *manifest.Object) bool { return !set.Has(claimTemplates.Index(0)) })
}

func sharesKey(a, b *manifest.Object) bool {
	theirs := b.Entries()
	for key := range a.Entries() {
		if _, has := theirs[key]; has {
			return true
		}
	}
	return false
}

func leftBehind(old, heir *manifest.Object, consequence string) harm {
	h := harm{id: harmID{"gone", old.GetKind(), old.GetName()}, before: old.GetName(), objects: []string{old.GetName()}}
	if h.restsOnAbsence = heir == nil; heir != nil {
		h.after = heir.GetName()
	}
	h.found = func() finding.Finding {
		target := finding.Target{Object: old.Key()}
		if heir == nil {
			return rule.DataLeftBehind.New("the new chart no longer makes %s: %s", old, consequence).About(old, nil).For(target).
				WithFix("back the data up, and see the chart's upgrade notes for where it is to go")
		}
		fix := "keep the old name with a value such as fullnameOverride or existingClaim; or copy the data over before the pods start"
		if old.GroupKind() == kube.Secret {
			fix = "give the chart the current passwords, and the new name to whatever else reads it"
		}
		return rule.DataLeftBehind.At(heir, nameField, "the new chart makes %s in place of %s: %s", heir, old, consequence).For(target).WithFix("%s", fix)
	}
	return h
}
