package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// A Fingerprint tells whether the objects of the last revision have changed.
type Fingerprint struct {
	Revision int
	Status   record.Status
	// Objects changes when one of them does, or its readiness.
	Objects string
	// IsReady leaves out the claims, which may be bound only once a pod uses them.
	IsReady bool
	// Owner is the custom resource that keeps the release, if there is one.
	Owner string
	// WasDeployed is true if any revision was.
	WasDeployed bool
}

// Fingerprint only reads. It returns the zero value for a release that has no revision.
func (m *Manager) Fingerprint(ctx context.Context, release record.Release) (Fingerprint, error) {
	history, err := m.History(ctx, release)
	last := history.Last()
	if err != nil || last == nil {
		return Fingerprint{}, err
	}
	if last.Err != nil {
		return Fingerprint{}, last.Err
	}
	content, err := m.Content(ctx, last)
	if err != nil {
		return Fingerprint{}, err
	}
	objects := withoutFinishedJobs(content).Objects
	marks, areReady := make([]string, len(objects)), make([]bool, len(objects))
	err = inParallel(objects, func(i int, wanted *manifest.Object) error {
		object, err := m.existing(ctx, wanted.Ref())
		if object != nil {
			areReady[i] = toBeReady(object) == "" || object.GroupKind() == kube.PersistentVolumeClaim
			marks[i] = fmt.Sprint(markOf(object), areReady[i])
		}
		return err
	})
	return Fingerprint{
		Revision: last.Number, Status: last.Status, Owner: last.Owner, WasDeployed: history.LastGood() != nil,
		Objects: digestOf(marks), IsReady: !slices.Contains(areReady, false),
	}, err
}

// Baseline is the fingerprint to compare later ones with. That of a deployed revision has no Objects unless they are as wanted,
// so that what has drifted during a run does not pass for its result.
func (m *Manager) Baseline(ctx context.Context, release record.Release) (Fingerprint, error) {
	seen, err := m.Fingerprint(ctx, release)
	if err != nil || seen.Status != record.Deployed {
		return seen, err
	}
	// The dry runs come second: a change that they miss is one that the fingerprint has missed too.
	if outcome, _, err := m.compare(ctx, release); err != nil || !seen.IsReady || len(outcome.Changes) > 0 || hasError(outcome.Findings) {
		seen.Objects = ""
	}
	return seen, nil
}

// Repair applies the last revision of a release again, if that is deployed, and waits for it.
func (m *Manager) Repair(ctx context.Context, release record.Release, options Options) (Outcome, error) {
	r, err := m.runOn(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	r.isRepair = true
	return r.end(r.locked(ctx, func(ctx context.Context) error {
		last := r.history.Last()
		if last == nil || last.Status != record.Deployed || r.isDamagedAfter(last) {
			return fmt.Errorf("the last revision of %s is not deployed", release)
		}
		if err := r.repeat(ctx, last); err != nil {
			return err
		}
		return r.confirm(ctx, last)
	}))
}

// Resume brings a revision that was interrupted to its end, which may be a rollback. Without one, it only reads.
func (m *Manager) Resume(ctx context.Context, release record.Release, options Options) (Outcome, error) {
	r, err := m.runOn(ctx, release, options)
	if err != nil || r.history.Last().Status != record.Pending {
		return r.end(err)
	}
	return r.end(r.locked(ctx, func(ctx context.Context) error {
		last := r.history.Last()
		if last == nil || last.Status != record.Pending || r.isDamagedAfter(last) {
			return nil
		}
		if err := r.repeat(ctx, last); err != nil {
			return err
		}
		r.outcome.Revision = last
		if isRollback(last) {
			return r.deploy(ctx, last, rollback)
		}
		return r.settle(ctx, last, r.deploy(ctx, last, r.nextOperation()))
	}))
}

// repeat makes the last revision the run's target.
func (r *run) repeat(ctx context.Context, last *record.Revision) error {
	if err := r.claim(ctx, r.lastContent()); err != nil {
		return err
	}
	r.carryIntoRevision(last)
	return r.takeOver(ctx)
}
