package release

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// prune removes what a deployed revision no longer holds. What is kept stays on record, for a later --also-delete.
func (r *run) prune(ctx context.Context, revision *record.Revision) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	kept, err := r.remove(ctx, inventory{names: revision.Stale, secrets: revision.StaleSecrets}, removalAfter(revision))
	if err != nil || len(kept) == len(revision.Stale) {
		return err
	}
	revision.Stale = kept
	revision.StaleSecrets = slices.DeleteFunc(revision.StaleSecrets, func(name manifest.Ref) bool { return !isAmong(kept, stub(name)) })
	return r.save(ctx, revision)
}

// removalAfter takes nil for a revision that is yet to be recorded.
func removalAfter(revision *record.Revision) removal {
	if isRollback(revision) {
		return rollingBack
	}
	return pruning
}

// owned returns those of some objects that exist and still belong to the release.
func (r *run) owned(ctx context.Context, names []manifest.Ref) ([]*manifest.Object, error) {
	objects, err := r.allExisting(ctx, names)
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool { return !r.release.Owns(object) }), err
}

// remove deletes objects of the release, against the order in which they are applied.
func (r *run) remove(ctx context.Context, leaving inventory, why removal) (kept []manifest.Ref, err error) {
	disposals, err := r.disposals(ctx, leaving, why)
	if err != nil {
		return nil, err
	}
	var finalized, others []*manifest.Object
	remarks := map[*manifest.Object]string{}
	for _, d := range disposals {
		if d.keptFor != "" {
			kept = append(kept, d.object.Ref())
			r.note(Change{Object: d.object.Ref(), Action: Kept, Reason: d.keptFor})
			continue
		}
		if remarks[d.object], err = r.settleClaims(ctx, d); err != nil {
			return nil, err
		}
		if len(d.object.GetFinalizers()) > 0 && isCustom(d.object) {
			finalized = append(finalized, d.object)
		} else {
			others = append(others, d.object)
		}
	}
	// One of the workloads may be what removes a custom resource's finalizer.
	if err := r.eraseAll(ctx, finalized, remarks); err != nil {
		return nil, err
	}
	if err := r.awaitGone(ctx, finalized); err != nil {
		return nil, err
	}
	stages := stagesOf(others)
	for _, members := range slices.Backward(stages[:]) {
		if err := r.eraseAll(ctx, members, remarks); err != nil {
			return nil, err
		}
	}
	if !r.Wait {
		return kept, nil
	}
	return kept, r.awaitGone(ctx, others)
}

// settleClaims detaches the claims of an object that is about to be deleted, unless they are to go too. It returns a remark on which.
func (r *run) settleClaims(ctx context.Context, d disposal) (remark string, err error) {
	switch {
	case len(d.claims) == 0 && !deletesClaims(d.object):
		return "", nil
	case len(d.claims) == 0 && r.mayDelete(record.Claims):
		return "", nil
	case r.mayDelete(record.Claims):
		return "it takes " + listOfClaims(d.claims) + " along", nil
	case len(d.claims) > 0:
		remark = "detached and kept " + listOfClaims(d.claims)
	}
	return remark, r.detachClaims(ctx, d.object)
}

func (r *run) eraseAll(ctx context.Context, objects []*manifest.Object, remarks map[*manifest.Object]string) error {
	return inParallel(objects, func(_ int, object *manifest.Object) error {
		err := r.erase(ctx, object, metav1.DeletePropagationBackground)
		if err == nil {
			r.note(Change{Object: object.Ref(), Action: Deleted, Reason: remarks[object]})
		}
		return err
	})
}

// erase deletes the very object that was read, and not one that has taken its name since.
func (m *Manager) erase(ctx context.Context, object *manifest.Object, propagation metav1.DeletionPropagation) error {
	return refusal(object, retry(ctx, func() error {
		err := m.client.Delete(ctx, &object.Unstructured, client.PropagationPolicy(propagation), client.Preconditions{UID: new(object.GetUID())})
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			return nil
		}
		return err
	}))
}
