package upgrade

import (
	"context"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm/moved"
)

// regeneratedPasswords finds the Secrets of both revisions in which the upgrade puts random text in place of what is there.
func (u *upgrade) regeneratedPasswords(ctx context.Context) []harm {
	old, next := newRelease(u.previous.Objects), newRelease(u.install.Objects)
	// Berth's own upgrades keep what was generated.
	if u.install.IsBerth || u.install.IgnoresSecrets || len(next.list(kube.Secret).without(next.without(old))) == 0 {
		return nil
	}
	random := u.randomKeys(ctx, u.Next.Values())
	var harms []harm
	for _, name := range slices.Sorted(maps.Keys(random)) {
		was, secret := old.get(kube.Secret, name), next.get(kube.Secret, name)
		if was == nil || secret == nil {
			continue
		}
		keys := replacedKeys(was, secret, random[name])
		if len(keys) == 0 {
			continue
		}
		h := harm{id: harmID{"password", secret.GetKind(), name}, objects: []string{name}, field: keys[0]}
		h.found = func() finding.Finding {
			return rule.PasswordRegenerated.AtKey(secret, secret.Entries()[keys[0]].Field,
				"the upgrade puts new random text into %s of %s, and what was set up with the old text keeps that", finding.List(keys), secret).
				WithFix("give the chart the current text, in its values or in a Secret of your own")
		}
		if cause := u.valueTouching(h); cause != nil && len(replacedKeys(was, secret, u.randomKeys(ctx, u.values.Migrated)[name])) == 0 {
			h.cause = cause
		}
		harms = append(harms, h)
	}
	return harms
}

// randomKeys returns none if the chart may find its passwords in an object that Berth does not have.
func (u *upgrade) randomKeys(ctx context.Context, values moved.Table) map[string][]string {
	var existing []*manifest.Object
	if u.install.RunsHelm {
		existing = slices.DeleteFunc(slices.Clone(u.previous.Objects), func(object *manifest.Object) bool { return object.GroupKind() == kube.CRD })
	}
	keys, missed, err := u.RandomKeys(ctx, values, existing)
	isForeign := func(key manifest.Key) bool { return release(u.install.Objects).get(key.GroupKind, key.Name) == nil }
	if err != nil || u.install.RunsHelm && slices.ContainsFunc(missed, isForeign) {
		return nil // the install's own render reports a chart that fails
	}
	return keys
}

// replacedKeys returns the random keys that the old Secret has too, or that stand in for one that is gone.
func replacedKeys(was, secret *manifest.Object, random []string) []string {
	before, after := was.Entries(), secret.Entries()
	losesKey := slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(key string) bool {
		_, isKept := after[key]
		return !isKept && manifest.SpeaksOfSecret(key)
	})
	return slices.DeleteFunc(slices.Clone(random), func(key string) bool {
		_, existed := before[key]
		return !existed && !losesKey
	})
}
