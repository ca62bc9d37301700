package release

import (
	"cmp"
	"context"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A target is the content that a run applies, and what the cluster had of it before.
type target struct {
	record.Content
	// found are the objects of the content that existed.
	found cluster.Set
	// autoscalers has those of each namespace that was asked for.
	autoscalers memo.Map[string, listing]
}

// isForeign reports whether the release is kept by another than the run is for: a custom resource, or the command.
func (r *run) isForeign() bool {
	last := r.history.Last()
	return last != nil && last.Owner != r.Owner
}

// claimRelease refuses the release of another owner, or notes that it changes hands. It writes nothing.
func (r *run) claimRelease() error {
	if !r.isForeign() {
		return nil
	}
	last := r.history.Last()
	if !r.TakeOwnership {
		return faultOf(rule.NotOwnedByRelease.New("the release %s exists, and is managed by %s", r.release, cmp.Or(last.Owner, "berth apply")).
			WithFix("choose another name, or take it over with --take-ownership").
			WithSpecFix("choose another name, or take it over with takeOwnership in the spec"))
	}
	last.Owner, last.IsAdopted, r.hasNewOwner = r.Owner, r.Owner != "", true
	return nil
}

// inspect makes some content the run's target, and reads what exists of it.
func (r *run) inspect(ctx context.Context, content record.Content) error {
	applied := slices.DeleteFunc(content.All(), func(object *manifest.Object) bool {
		return helm.RunsAt(object, helmrelease.HookTest) && slices.Contains(content.Hooks, object)
	})
	found, err := r.allExisting(ctx, namesOf(applied))
	r.target = &target{Content: content, found: cluster.NewSet(found)}
	return err
}

// claim is inspect for a run that writes. It refuses the objects that exist and belong to
// someone else, since server-side apply would take their fields.
func (r *run) claim(ctx context.Context, content record.Content) error {
	if err := r.inspect(ctx, content); err != nil || r.TakeOwnership {
		return err
	}
	return inParallel(notIn(nil, namesOf(content.All())), func(_ int, name manifest.Ref) error {
		existing := r.target.found.Get(name.Key())
		if existing == nil || r.release.Owns(existing) || cluster.InEveryNamespace(name.Key()) || r.isShared(existing) {
			return nil
		}
		return faultOf(rule.NotOwnedByRelease.New("%s exists, and is managed by %s", existing, record.Manager(existing)).
			About(existing, nil).
			WithFix("leave it out of the install, or take it over with --take-ownership").
			WithSpecFix("leave it out of the install, or take it over with takeOwnership in the spec"))
	})
}

// isShared reports whether an object is from a chart's crds/ and someone else has installed it. The release then
// uses it as it is, since its own version may be the older one.
func (r *run) isShared(object *manifest.Object) bool {
	existing := r.target.found.Get(object.Key())
	mayTake := r.TakeOwnership && !r.isRepair
	return existing != nil && !r.release.Owns(existing) && !mayTake && isAmong(r.target.CRDs, object)
}

// isAdopted reports whether an object was there before the release. A hook that runs code is replaced, and so never is.
func (r *run) isAdopted(existing *manifest.Object) bool {
	if existing == nil || runsCode(existing) && (helm.IsHook(existing) || isAmong(namesOf(r.target.Hooks), existing)) {
		return false
	}
	return !r.release.Owns(existing) || record.IsAdopted(existing)
}
