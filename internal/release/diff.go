package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// Diff returns what Apply would change, or "helm upgrade" in a release of Helm, from dry runs.
// The findings are what it would be refused for.
func (m *Manager) Diff(ctx context.Context, release record.Release, input Input, options Options) (Outcome, error) {
	r, err := m.newRun(ctx, release, options)
	if err != nil {
		return r.end(err)
	}
	p, err := r.consider(ctx, input)
	if err = cmp.Or(err, r.claimRelease()); err != nil {
		return r.end(err)
	}
	if len(r.recorded) == 0 && !options.TakeOwnership {
		if history, err := p.view.HelmHistory(release); err != nil {
			return r.end(err)
		} else if history.Current() != nil {
			return r.end(p.diffHelm(ctx, history))
		}
	}
	if flags := input.Check.Helm; flags.NeedsValues() {
		return r.end(fmt.Errorf("--%s is for a release that stays with Helm, and %s is none", flags.Reuse, release))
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
	}
	return p.change(ctx)
}

// change returns the zero value for an object that exists and would stay as it is.
func (p projection) change(ctx context.Context) (_ Change, err error) {
	if len(p.changedFields()) == 0 {
		return Change{}, nil
	}
	before, after := p.live.DeepCopy(), p.merged.DeepCopy()
	if p.live.GroupKind() == kube.Secret {
		err = ssa.SanitizeUnstructuredData(before, after)
	}
	return Change{Object: p.merged.Ref(), Action: Configured, Diff: unified(ctx, before, after)}, err
}
