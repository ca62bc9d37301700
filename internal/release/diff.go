package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// Diff returns what Apply would change, from dry runs. The findings are what it would be refused for.
func (m *Manager) Diff(ctx context.Context, release record.Release, input Input, options Options) (Outcome, error) {
	r, err := m.newRun(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	p, err := r.consider(ctx, input)
	if err = cmp.Or(err, r.claimRelease()); err != nil {
		return r.end(err)
	}
	outcome, err := r.end(p.diff(ctx))
	p.locate(ctx, outcome.Findings)
	return outcome, err
}

func (p installRun) diff(ctx context.Context) error {
	_, revision, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	disposals, err := p.disposals(ctx, p.leftBy(p.target.Content), removalAfter(revision))
	if err := cmp.Or(p.drift(ctx, revision), err); err != nil {
		return err
	}
	for _, d := range disposals {
		if d.keptFor == "" {
			p.outcome.Changes = append(p.outcome.Changes, Change{Object: d.object.Ref(), Action: Deleted, Diff: unified(ctx, &d.object.Unstructured, nil)})
		}
	}
	return nil
}

// drift adds to the outcome how the cluster differs from the target. The revision is nil if that is new.
func (r *run) drift(ctx context.Context, revision *record.Revision) error {
	content, _ := r.applicable(revision)
	changes := make([]Change, len(content.Objects))
	err := inParallel(content.Objects, func(i int, object *manifest.Object) error {
		return refusal(object, retry(ctx, func() (err error) {
			changes[i], err = r.changeOf(ctx, object)
			return err
		}))
	})
	r.outcome.Changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Action == "" })
	return err
}

// changeOf returns the zero value for an object that would stay as it is.
func (r *run) changeOf(ctx context.Context, object *manifest.Object) (Change, error) {
	p, err := r.project(ctx, object)
	switch {
	case err != nil:
		return Change{}, err
	case p.live == nil:
		err = r.send(ctx, copyOf(p.wanted), client.DryRunAll)
		if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
			err = nil // its namespace or its CRD is yet to come
		}
		return Change{Object: object.Ref(), Action: Created, Diff: unified(ctx, nil, &p.wanted.Unstructured)}, err
	case len(p.changedFields()) == 0:
		return Change{}, nil
	}
	before, after := p.live.DeepCopy(), p.merged.DeepCopy()
	if object.GroupKind() == kube.Secret {
		err = ssa.SanitizeUnstructuredData(before, after)
	}
	return Change{Object: object.Ref(), Action: Configured, Diff: unified(ctx, before, after)}, err
}
