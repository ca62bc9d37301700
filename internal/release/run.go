package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/record"
	"github.com/berth-dev/berth/internal/rehearse"
	"github.com/berth-dev/berth/internal/source/helm"
)

// Options say how far a run goes.
type Options struct {
	// Gate is the severity at which the check stops an install. Without one, there is no check.
	Gate finding.Severity
	// Wait is false to leave before anything is ready. Hooks are still waited for.
	Wait bool
	// Timeout bounds each of the wait for the lock, the rollout and a rollback after it.
	Timeout       time.Duration
	TakeOwnership bool
	// RollsBack, if set, decides whether a failure is rolled back.
	RollsBack *bool
	// SkipHooks lets a release be deleted whose delete hooks fail.
	SkipHooks bool
	// AlsoDelete lists what may go that is otherwise kept.
	AlsoDelete []record.Precious
	// Owner is the custom resource that the run is for, as Kind/name. It keeps off the releases of others.
	Owner string
}

// A run is one command's work on one release.
type run struct {
	*Manager
	Options
	release record.Release
	history record.History
	started time.Time

	mutex sync.Mutex
	// adopted are the objects that were there before the release.
	adopted map[manifest.Key]bool
	// ended are the Jobs that a wait has seen complete or fail, as they were then. One may delete itself at once.
	ended   map[manifest.Key]*manifest.Object
	outcome Outcome
}

const nothingChanged = "Nothing was changed."

func (m *Manager) newRun(ctx context.Context, release record.Release, options Options) (*run, error) {
	r := &run{Manager: m, Options: options, release: release, started: time.Now(), adopted: map[manifest.Key]bool{}, ended: map[manifest.Key]*manifest.Object{}}
	m.LearnSecrets(ctx, release)
	return r, r.readHistory(ctx)
}

// ErrNoRelease is the error for a name that has no record.
var ErrNoRelease = errors.New("there is no release")

// runOn is newRun for a release that must exist.
func (m *Manager) runOn(ctx context.Context, release record.Release, options Options) (*run, error) {
	r, err := m.newRun(ctx, release, options)
	return r, cmp.Or(err, r.requireHistory())
}

func (r *run) requireHistory() error {
	if len(r.history) == 0 || r.isForeign() {
		return fmt.Errorf("%w %s", ErrNoRelease, r.release)
	}
	return nil
}

func (r *run) readHistory(ctx context.Context) (err error) {
	r.history, err = r.History(ctx, r.release)
	return err
}

// locked does some work while no other run is at work on the release.
func (r *run) locked(ctx context.Context, work func(context.Context) error) error {
	held, unlock, err := r.Lock(ctx, r.release, r.Timeout, func(holder string) {
		r.observer.Step("Waiting for " + holder + ", which is at work on this release or has died")
	})
	if err != nil {
		return err
	}
	defer unlock()
	if err = retry(held, func() error { return r.readHistory(held) }); err == nil {
		err = r.claimRelease(held)
	}
	if err == nil {
		err = work(held)
	}
	if err != nil && held.Err() != nil {
		return context.Cause(held)
	}
	return err
}

func (r *run) isForeign() bool {
	last := r.history.Last()
	return r.Owner != "" && last != nil && last.Owner != r.Owner
}

func (r *run) claimRelease(ctx context.Context) error {
	if !r.isForeign() {
		return nil
	}
	last := r.history.Last()
	if !r.TakeOwnership {
		return faultOf(rehearse.NotOwnedByRelease.New("the release %s exists, and is managed by %s", r.release, cmp.Or(last.Owner, "berth apply")).
			WithFix("choose another name, or take it over with --take-ownership"))
	}
	last.Owner, last.IsAdopted = r.Owner, true
	return r.save(ctx, last)
}

// end turns the faults in an error into findings.
func (r *run) end(err error) (Outcome, error) {
	findings, err := findingsIn(err)
	r.outcome.Findings = append(findings, r.outcome.Findings...)
	r.bearOn(kindsBehind(findings, r.release.Namespace))
	slices.SortStableFunc(r.outcome.Changes, func(a, b Change) int { return strings.Compare(a.Object.String(), b.Object.String()) })
	return r.outcome, err
}

func (r *run) note(change Change) {
	r.mutex.Lock()
	r.outcome.Changes = append(r.outcome.Changes, change)
	r.mutex.Unlock()
	r.observer.Changed(change)
}

func (r *run) noteTimeOut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.outcome.HasTimedOut = true
}

func (r *run) summarize(format string, args ...any) { r.outcome.Summary = fmt.Sprintf(format, args...) }

// claim refuses the objects that exist and belong to someone else, since server-side apply would take their fields.
func (r *run) claim(ctx context.Context, content record.Content) error {
	applied := slices.DeleteFunc(content.All(), func(object *manifest.Object) bool {
		return helm.RunsAt(object, helmrelease.HookTest) && slices.Contains(content.Hooks, object)
	})
	return inParallel(applied, func(_ int, object *manifest.Object) error {
		existing, err := r.existing(ctx, object.Ref())
		switch {
		case existing == nil:
			return refusal(object, err)
		case !r.release.Owns(existing) && !r.TakeOwnership && !cluster.InEveryNamespace(object.Key()):
			return faultOf(rehearse.NotOwnedByRelease.New("%s exists, and is managed by %s", object, record.Manager(existing)).
				About(object, nil).
				WithFix("leave it out of the install, or take it over with --take-ownership"))
		}
		isReplaced := helm.IsHook(object) && runsCode(object)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.adopted[object.Key()] = !isReplaced && (!r.release.Owns(existing) || record.IsAdopted(existing))
		return nil
	})
}

// marked returns an object as the release applies it.
func (r *run) marked(object *manifest.Object) *manifest.Object {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.release.Mark(object, r.adopted[object.Key()])
}
