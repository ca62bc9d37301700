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

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// Options say how far a run goes.
type Options struct {
	// Gate is the severity at which the check stops an install. Without one, there is no check.
	Gate finding.Severity
	// Wait is false to leave before anything is ready. Hooks are still waited for.
	Wait bool
	// Timeout bounds each of the wait for the lock, a hook, the rollout and a rollback after it.
	Timeout       time.Duration
	TakeOwnership bool
	// AllowSuspectInput goes on where the input looks incomplete or mistaken.
	AllowSuspectInput bool
	// RollsBack, if set, decides whether a failure is rolled back.
	RollsBack *bool
	// SkipHooks lets a release be deleted whose delete hooks fail.
	SkipHooks bool
	// AlsoDelete lists what may go that is otherwise kept.
	AlsoDelete []record.Protection
	// Owner is the custom resource that the run is for, as Kind/name. It is empty for a command.
	Owner string
}

// A run is one command's work on one release.
type run struct {
	*Manager
	Options
	release record.Release
	started time.Time

	// recorded has all revisions, and history those that can be read.
	recorded, history record.History
	// fromHelm is the Helm release to take over, while its current revision stands as the history and is not recorded yet.
	fromHelm *record.Release
	// hasNewOwner means that the last revision has changed hands, and has yet to be saved.
	hasNewOwner bool
	// isRepair means that the run only puts drift back.
	isRepair bool
	// target is what the run is applying, and what it has found of that on the cluster.
	target *target

	mutex sync.Mutex
	// contents are those of the revisions that were read, by number. They are not to be changed.
	contents map[int]record.Content
	// ended are the Jobs that a wait has seen complete or fail, as they were then. One may delete itself at once.
	ended   map[manifest.Key]*manifest.Object
	outcome Outcome
}

const nothingChanged = "Nothing was changed."

func (m *Manager) newRun(ctx context.Context, release record.Release, options Options) (*run, error) {
	r := &run{Manager: m, Options: options, release: release, started: time.Now(), ended: map[manifest.Key]*manifest.Object{}}
	m.LearnSecrets(ctx, release)
	return r, r.readHistory(ctx)
}

// ErrNoRelease is the error for a name that has no record.
var ErrNoRelease = errors.New("there is no release")

// runOn is newRun for a release that must exist, and have a record that can be read.
func (m *Manager) runOn(ctx context.Context, release record.Release, options Options) (*run, error) {
	r, err := m.newRun(ctx, release, options)
	return r, cmp.Or(err, r.requireHistory())
}

// requireRelease fails for a release that does not exist. To a custom resource, neither does that of another owner.
func (r *run) requireRelease() error {
	if len(r.recorded) == 0 || r.Owner != "" && r.isForeign() {
		return fmt.Errorf("%w %s", ErrNoRelease, r.release)
	}
	return nil
}

func (r *run) requireHistory() error {
	if err := r.requireRelease(); err != nil || len(r.history) > 0 {
		return err
	}
	return r.recorded.Last().Err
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
		err = r.claimRelease()
	}
	if err == nil {
		err = work(held)
	}
	if err != nil && held.Err() != nil {
		return context.Cause(held)
	}
	return err
}

// end turns the faults in an error into findings.
func (r *run) end(err error) (Outcome, error) {
	findings, err := findingsIn(err)
	r.outcome.Findings = slices.Concat(findings, r.outcome.Findings, r.damageNotes())
	r.dependOn(kindsBehind(findings, r.release.Namespace))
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
