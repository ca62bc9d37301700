package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/record"
)

// Diff returns what Apply would change, from dry runs. The findings are what it would be refused for.
func (m *Manager) Diff(ctx context.Context, release record.Release, input Input, options Options) (Outcome, error) {
	r, err := m.newRun(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	p, err := r.consider(ctx, input)
	if err != nil {
		return r.end(err)
	}
	outcome, err := r.end(p.diff(ctx))
	p.locate(ctx, outcome.Findings)
	return outcome, err
}

func (p prospect) diff(ctx context.Context) error {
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
	var held []manifest.Ref
	if last := p.history.Last(); last != nil {
		if _, held, err = p.inventory(ctx, last); err != nil {
			return err
		}
	}
	stale, err := p.owned(ctx, notIn(content.All(), held))
	if err := cmp.Or(p.drift(ctx, revision, content), err); err != nil {
		return err
	}
	for _, object := range stale {
		if p.reasonNotToPrune(object) == "" {
			p.outcome.Changes = append(p.outcome.Changes, Change{Object: object.Ref(), Action: Deleted, Diff: unified(ctx, &object.Unstructured, nil)})
		}
	}
	return nil
}

// drift adds to the outcome how the cluster differs from some content. The revision is nil if that is new.
func (r *run) drift(ctx context.Context, revision *record.Revision, content record.Content) error {
	if revision != nil && revision.Status == record.Deployed {
		content = r.applicable(ctx, revision, withoutFinishedJobs(content))
	}
	changes := make([]Change, len(content.Objects))
	err := inParallel(content.Objects, func(i int, object *manifest.Object) error {
		wanted := prepared(r.marked(object))
		return refusal(object, retry(ctx, func() error {
			switch entry, before, after, err := r.resources.Diff(ctx, wanted, ssa.DiffOptions{}); {
			// Its namespace or its CRD is yet to come.
			case apierrors.IsNotFound(err), meta.IsNoMatchError(err), err == nil && entry.Action == ssa.CreatedAction:
				changes[i] = Change{Object: object.Ref(), Action: Created, Diff: unified(ctx, nil, wanted)}
			case err != nil:
				return err
			case entry.Action == ssa.ConfiguredAction:
				changes[i] = Change{Object: object.Ref(), Action: Configured, Diff: unified(ctx, before, after)}
			}
			return nil
		}))
	})
	r.outcome.Changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Action == "" })
	return err
}
