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
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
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
			return r.end(p.suspectedCause(ctx, err))
		}
	}
	if err = p.ensureNamespace(ctx); err == nil {
		err = r.locked(ctx, p.apply)
	}
	outcome, err := r.end(err)
	p.locate(ctx, outcome.Findings)
	return outcome, err
}

// suspectedCause returns what is suspect about the input in place of a failed check, which as a rule only shows what follows from that.
func (p installRun) suspectedCause(ctx context.Context, failed error) error {
	_, _, err := p.prepare(ctx)
	findings, _ := findingsIn(err)
	if errors.Is(err, source.ErrNoObject) || len(findings) > 0 && findings[0].Rule == rule.SuspectInput.Name {
		return err
	}
	return failed
}

func (p installRun) apply(ctx context.Context) error {
	next, revision, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	if err := p.awaitEarlierHooks(ctx, next.digest); err != nil {
		return err
	}
	if err := p.takeOver(ctx); err != nil {
		return err
	}
	o := p.nextOperation()
	if revision != nil && revision.Status == record.Pending {
		p.observer.Step(fmt.Sprintf("Carrying on with revision %d, which was interrupted", revision.Number))
	}
	if skipped := next.skippedFiles(); revision == nil {
		revision, err = p.record(ctx, p.target.Content, record.Revision{Digest: next.digest, Source: next.label, Description: o.name, SkippedFiles: skipped})
	} else if !slices.Equal(revision.SkippedFiles, skipped) {
		revision.SkippedFiles = skipped
		err = p.save(ctx, revision)
	}
	if err != nil {
		return err
	}
	if revision.Status == record.Deployed {
		return p.confirm(ctx, revision)
	}
	p.outcome.Revision = revision
	if err = p.deploy(ctx, revision, o); err == nil {
		p.outcome.Notes = next.install.Notes
	}
	return p.settle(ctx, revision, err)
}

// ensureNamespace makes the release's namespace ahead of all else, since its record and its lease are in there.
func (p installRun) ensureNamespace(ctx context.Context) error {
	key := kube.Key(kube.Namespace, "", p.release.Namespace)
	if _, presence := p.view.Get(key); presence != cluster.Absent {
		return nil
	}
	next, _, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	namespace := cluster.NewSet(next.Objects).Get(key)
	if namespace == nil && !p.Settings.CreateNamespace {
		return faultOf(rule.MissingNamespace.New("the namespace %s does not exist", key.Name).
			WithFix("create it, or add --create-namespace").
			WithSpecFix("create it"))
	}
	if err := p.applyAll(ctx, []*manifest.Object{cmp.Or(namespace, stub(key.Ref()))}, persistence); err != nil {
		return err
	}
	p.summarize("Only the namespace %s was created.", key.Name)
	return nil
}

// An operation is why a revision is deployed, which decides its hooks.
type operation struct {
	name          string
	before, after helmrelease.HookEvent
}

var (
	install  = operation{"install", helmrelease.HookPreInstall, helmrelease.HookPostInstall}
	upgrade  = operation{"upgrade", helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade}
	rollback = operation{"rollback", helmrelease.HookPreRollback, helmrelease.HookPostRollback}
)

func (r *run) nextOperation() operation {
	if r.isUpgrade() {
		return upgrade
	}
	return install
}

// deploy applies the target as a revision, and records how that has ended. After an interrupt it stays pending.
func (r *run) deploy(ctx context.Context, revision *record.Revision, o operation) error {
	r.summarize("Stopped in revision %d of %s, which may be applied in part. Run the same command to carry on, or `berth rollback` to go back.", revision.Number, r.release)
	err := r.rollOut(ctx, revision, o)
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
func (r *run) confirm(ctx context.Context, revision *record.Revision) error {
	r.outcome.Revision = revision
	r.summarize("Revision %d of %s has these inputs already, and is not ready.", revision.Number, r.release)
	if err := r.rollOut(ctx, revision, operation{}); err != nil {
		return err
	}
	if err := r.prune(ctx, revision); err != nil {
		return err
	}
	var restored, pruned []string
	for _, change := range r.outcome.Changes {
		switch change.Action {
		case Created, Configured:
			restored = append(restored, change.Object.String())
		case Deleted:
			pruned = append(pruned, change.Object.String())
		case Unchanged, Kept:
		}
	}
	switch {
	case len(restored) > 0:
		r.summarize("Revision %d of %s had drifted. Put back %s.", revision.Number, r.release, finding.List(restored))
	case len(pruned) > 0:
		r.summarize("Revision %d of %s had leftovers. Deleted %s.", revision.Number, r.release, finding.List(pruned))
	default:
		r.summarize("Revision %d of %s is up to date.", revision.Number, r.release)
	}
	return nil
}
