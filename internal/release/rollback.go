package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release/record"
)

// Rollback brings a release to the objects of an earlier revision. The number 0 means the last good one that differs from the last.
func (m *Manager) Rollback(ctx context.Context, release record.Release, number int, options Options) (Outcome, error) {
	r, err := m.runOn(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	return r.end(r.locked(ctx, func(ctx context.Context) error {
		if err := r.requireHistory(); err != nil {
			return err
		}
		target, err := r.targetOf(number)
		if err != nil {
			return err
		}
		r.summarize(nothingChanged)
		revision, err := r.restore(ctx, target)
		if r.outcome.Revision = revision; revision != nil && revision.Status == record.Failed {
			r.summarize("The rollback of %s to revision %d has failed.", release, target.Number)
		}
		return err
	}))
}

func (r *run) targetOf(number int) (*record.Revision, error) {
	last := r.history.Last()
	isMeant := func(good *record.Revision) bool {
		switch {
		case r.isDamagedAfter(last):
			return true
		case last.Status == record.Deployed:
			return good.Digest != last.Digest // after a rollback, an earlier revision has the very objects that are deployed
		case isRollback(last):
			return good.Digest == last.Digest // it has not got through, and is repeated
		}
		return true
	}
	for _, revision := range slices.Backward(r.recorded) {
		if revision.Number == number || number == 0 && revision.Status == record.Deployed && isMeant(revision) {
			return revision, nil
		}
	}
	if number == 0 {
		return nil, fmt.Errorf("%s has no earlier revision that was deployed", r.release)
	}
	return nil, fmt.Errorf("%s has no revision %d; berth history lists them", r.release, number)
}

// settle decides what follows a revision that has failed. It returns the failure, with any of its own.
func (r *run) settle(ctx context.Context, failed *record.Revision, failure error) error {
	if failed.Status != record.Failed || ctx.Err() != nil {
		return failure
	}
	good := r.history.LastGood()
	summary, arguments := fmt.Sprintf("Revision %d of %s has failed", failed.Number, r.release), fmt.Sprintf("%s -n %s", r.release.Name, r.release.Namespace)
	switch {
	case len(r.recorded) > len(r.history) && (good == nil || r.isDamagedAfter(good)):
		r.summarize("%s, and it is not rolled back, since the record of what was deployed is damaged.", summary)
		return failure
	case good == nil && ptr.Deref(r.RollsBack, false):
		r.SkipHooks = true // they would need what has never worked
		err := r.uninstall(ctx)
		if r.summarize("%s, and was removed.", summary); err != nil {
			r.summarize("%s, and could not be removed.", summary)
		}
		return errors.Join(failure, err)
	case good == nil:
		r.summarize("%s, and stays for inspection. `berth delete %s` removes it.", summary, arguments)
		return failure
	case !ptr.Deref(r.RollsBack, !failed.HookHasRun):
		if r.RollsBack == nil {
			summary += " after an upgrade hook has run, so data may have been migrated"
		}
		r.summarize("%s, and it is not rolled back. `berth rollback %s` goes back to revision %d.", summary, arguments, good.Number)
		return failure
	}
	r.observer.Step(fmt.Sprintf("%s: %s", summary, finding.Brief(failure.Error())))
	restored, err := r.restore(ctx, good)
	switch r.outcome.Restored = restored; {
	case ctx.Err() != nil:
	case restored != nil && restored.Status == record.Deployed:
		r.summarize("%s, and was rolled back: revision %d has the objects of revision %d.", summary, restored.Number, good.Number)
	default:
		r.summarize("%s, and so has the rollback to revision %d.", summary, good.Number)
	}
	return errors.Join(failure, err)
}

func (r *run) restore(ctx context.Context, target *record.Revision) (*record.Revision, error) {
	r.observer.Step(fmt.Sprintf("Rolling back to revision %d", target.Number))
	content, err := r.contentOf(ctx, target)
	if err != nil {
		return nil, err
	}
	if err := r.claim(ctx, content); err != nil {
		return nil, err
	}
	if err := r.carryIntoRollback(ctx, target); err != nil {
		return nil, err
	}
	r.target.Replaced = r.replacedValues()
	if err := r.takeOver(ctx); err != nil {
		return nil, err
	}
	revision, err := r.record(ctx, r.target.Content, record.Revision{
		Digest: target.Digest, Source: target.Source, SkippedFiles: target.SkippedFiles, Description: fmt.Sprint(rollback.name, " to ", target.Number),
	})
	if err != nil {
		return nil, err
	}
	return revision, r.deploy(ctx, revision, rollback)
}

func isRollback(revision *record.Revision) bool {
	return revision != nil && strings.HasPrefix(revision.Description, rollback.name)
}
