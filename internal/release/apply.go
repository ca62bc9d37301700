package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/record"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rehearse"
)

// Apply brings a release to an install. A fault of the install is a finding of the outcome, and no error.
func (m *Manager) Apply(ctx context.Context, release record.Release, input Input, options Options) (Outcome, error) {
	r, err := m.newRun(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	p, err := r.consider(ctx, input)
	if err != nil {
		return r.end(err)
	}
	r.summarize(nothingChanged)
	if r.Gate != "" {
		if err := p.check(ctx); err != nil {
			return r.end(err)
		}
	}
	if err = p.ensureNamespace(ctx); err == nil {
		err = r.locked(ctx, p.apply)
	}
	outcome, err := r.end(err)
	p.locate(ctx, outcome.Findings)
	return outcome, err
}

func (p prospect) apply(ctx context.Context) error {
	next, err := p.plan(ctx)
	if err != nil {
		return err
	}
	revision, content, err := p.revisionFor(ctx, next)
	if err == nil {
		err = p.claim(ctx, content)
	}
	if err != nil {
		return err
	}
	o := p.nextOccasion()
	switch {
	case revision == nil:
		if revision, err = p.record(ctx, content, record.Revision{Digest: next.digest, Source: next.label, Description: o.name}); err != nil {
			return err
		}
	case revision.Status == record.Deployed:
		return p.confirm(ctx, revision, content)
	default:
		p.observer.Step(fmt.Sprintf("Carrying on with revision %d, which was interrupted", revision.Number))
	}
	p.outcome.Revision = revision
	return p.settle(ctx, revision, p.deploy(ctx, revision, content, o))
}

// ensureNamespace makes the release's namespace ahead of all else, since its record and its lease are in there.
func (p prospect) ensureNamespace(ctx context.Context) error {
	key := cluster.Key(cluster.Namespace, "", p.release.Namespace)
	if _, presence := p.view.Get(key); presence != cluster.Absent {
		return nil
	}
	next, err := p.plan(ctx)
	if err == nil {
		err = p.claim(ctx, next.Content)
	}
	if err != nil {
		return err
	}
	namespace := cluster.NewSet(next.Objects).Get(key)
	if namespace == nil && !p.Settings.CreateNamespace {
		return faultOf(rehearse.MissingNamespace.New("the namespace %s does not exist", key.Name).WithFix("create it, or add --create-namespace"))
	}
	if err := p.applyAll(ctx, []*manifest.Object{cmp.Or(namespace, stub(key.Ref()))}, persistence); err != nil {
		return err
	}
	p.summarize("Only the namespace %s was created.", key.Name)
	return nil
}

// An occasion is why a revision is deployed, which decides its hooks.
type occasion struct {
	name          string
	before, after helmrelease.HookEvent
}

var (
	install  = occasion{"install", helmrelease.HookPreInstall, helmrelease.HookPostInstall}
	upgrade  = occasion{"upgrade", helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade}
	rollback = occasion{"rollback", helmrelease.HookPreRollback, helmrelease.HookPostRollback}
)

func (r *run) nextOccasion() occasion {
	if r.history.LastGood() == nil {
		return install
	}
	return upgrade
}

// deploy applies a revision, and records how that has ended. After an interrupt it stays pending.
func (r *run) deploy(ctx context.Context, revision *record.Revision, content record.Content, o occasion) error {
	r.summarize("Stopped in revision %d of %s, which may be applied in part. Run the same command to carry on, or `berth rollback` to go back.", revision.Number, r.release)
	err := r.rollOut(ctx, revision, content, o)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if revision.Status = record.Deployed; err != nil {
		revision.Status, revision.Description = record.Failed, revision.Description+": "+finding.Brief(redact.From(ctx).Text(err.Error()))
	}
	if err = errors.Join(err, r.save(ctx, revision)); err != nil {
		return err
	}
	r.summarize("Revision %d of %s is deployed, and has yet to be pruned for. Run the same command to carry on.", revision.Number, r.release)
	if err := r.prune(ctx, revision); err != nil {
		return err
	}
	r.summarize("Revision %d of %s is deployed.", revision.Number, r.release)
	return nil
}

// confirm applies a deployed revision again, which corrects drift. It runs no hooks.
func (r *run) confirm(ctx context.Context, revision *record.Revision, content record.Content) error {
	r.outcome.Revision = revision
	r.summarize("Revision %d of %s has these inputs already, and is not ready.", revision.Number, r.release)
	err := r.rollOut(ctx, revision, r.applicable(ctx, revision, withoutFinishedJobs(content)), occasion{})
	if err == nil {
		err = r.prune(ctx, revision)
	}
	if err == nil {
		r.summarize("Revision %d of %s is up to date.", revision.Number, r.release)
	}
	return err
}

// withoutFinishedJobs returns what a deployed revision leaves on the cluster. A Job that deletes itself is not to run again.
func withoutFinishedJobs(content record.Content) record.Content {
	return record.Content{Objects: slices.DeleteFunc(slices.Clone(content.Objects), func(object *manifest.Object) bool {
		ttl, _ := manifest.Field("spec", "ttlSecondsAfterFinished").In(object.Object)
		return object.GroupKind() == cluster.Job && ttl != nil
	})}
}
