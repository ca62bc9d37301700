package release

import (
	"cmp"
	"context"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// Delete removes a release. Its records go last, so that a run that is killed can be repeated.
// An owner that has taken the release over only gives it up.
func (m *Manager) Delete(ctx context.Context, release record.Release, options Options) (Outcome, error) {
	r, err := m.newRun(ctx, release, options)
	if err = cmp.Or(err, r.requireRelease()); err != nil {
		return r.end(err)
	}
	isUnreadable := len(r.history) == 0
	err = r.locked(ctx, func(ctx context.Context) error {
		if last := r.history.Last(); r.Owner != "" && last != nil && last.IsAdopted {
			last.Owner, last.IsAdopted = "", false
			return r.save(ctx, last)
		}
		if err := r.requireRelease(); err != nil {
			return err
		}
		r.summarize("%s is deleted in part. Run the same command to carry on.", release)
		return r.uninstall(ctx)
	})
	if err != nil {
		return r.end(err)
	}
	m.RemoveLock(ctx, release)
	r.summarize("%s is deleted.", release)
	if isUnreadable {
		r.summarize("The damaged records of %s are deleted, and its objects stay. Apply it again, and then delete it, to remove those.", release)
	}
	return r.end(nil)
}

func (r *run) uninstall(ctx context.Context) error {
	last, all := r.history.Last(), r.leftBy(record.Content{})
	hooks := r.lastContent().Hooks
	if r.SkipHooks {
		hooks = nil
	}
	if err := r.inspect(ctx, record.Content{Hooks: hooks, Generated: r.lastContent().Generated}); err != nil {
		return err
	}
	// The release's namespace holds the records, and the hooks that run last.
	home := stub(kube.Key(kube.Namespace, "", r.release.Namespace).Ref())
	late := record.Content{Hooks: hooksOf(hooks, helmrelease.HookPostDelete)}.All()
	removing := func(names []manifest.Ref) func() error {
		return func() error {
			ctx, cancel := context.WithTimeout(ctx, r.Timeout)
			defer cancel()
			_, err := r.remove(ctx, inventory{names: names, secrets: all.secrets}, deleting)
			return err
		}
	}
	for _, step := range []func() error{
		func() error { return r.runHooks(ctx, last, hooks, helmrelease.HookPreDelete) },
		removing(notIn(append(late, home), all.names)),
		func() error { return r.runHooks(ctx, last, hooks, helmrelease.HookPostDelete) },
		removing(namesOf(late)),
		func() error { return retry(ctx, func() error { return r.Remove(ctx, r.release, nil) }) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	r.recorded = nil // there is no damaged record left to speak of
	r.Wait = false   // the lease goes with the namespace
	return removing([]manifest.Ref{home.Ref()})()
}
