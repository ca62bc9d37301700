package release

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilwait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// A claim is a PersistentVolumeClaim that is meant to last.
type claim struct {
	*manifest.Object
	// owners are its own, theirs, and so on: all whose deletion the garbage collector may follow to the claim.
	owners []metav1.OwnerReference
}

// goesWith reports whether deleting an object would delete the claim.
func (c claim) goesWith(object *manifest.Object) bool {
	if object.GroupKind() == kube.Namespace {
		return c.GetNamespace() == object.GetName()
	}
	return slices.ContainsFunc(c.owners, func(owner metav1.OwnerReference) bool {
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		return owner.UID == object.GetUID() || object.GroupKind() == kube.CRD && kind == manifest.KindDefinedBy(object)
	})
}

// A claimFinder reads the claims of each namespace, and each of their owners, once.
type claimFinder struct {
	*Manager
	claims memo.Map[string, claimListing]
	owners memo.Map[manifest.Key, listing]
}

type claimListing struct {
	claims []claim
	// err is set if there may be more claims, or more owners.
	err error
}

// in leaves out the claims that are being deleted, and those of a pod's ephemeral volumes. The empty namespace stands for all.
func (f *claimFinder) in(ctx context.Context, namespace string) ([]claim, error) {
	found := f.claims.Get(namespace, func() claimListing {
		listed := f.list(ctx, kube.PersistentVolumeClaim, namespace)
		found := claimListing{err: listed.err}
		for _, object := range listed.objects {
			controller := metav1.GetControllerOf(object)
			if object.GetDeletionTimestamp() != nil || controller != nil && controller.Kind == kube.Pod.Kind {
				continue
			}
			owners, err := f.ownersOf(ctx, object)
			if err != nil {
				found.err = err
			}
			found.claims = append(found.claims, claim{object, owners})
		}
		return found
	})
	return found.claims, found.err
}

func (f *claimFinder) ownersOf(ctx context.Context, object *manifest.Object) ([]metav1.OwnerReference, error) {
	owners := object.GetOwnerReferences()
	for i := 0; i < len(owners); i++ {
		name := manifest.Ref{APIVersion: owners[i].APIVersion, Kind: owners[i].Kind, Namespace: object.GetNamespace(), Name: owners[i].Name}
		found := f.owners.Get(name.Key(), func() listing {
			objects, err := f.allExisting(ctx, []manifest.Ref{name})
			return listing{objects, err}
		})
		if found.err != nil {
			return owners, found.err
		}
		for _, owner := range found.objects {
			owners = append(owners, slices.DeleteFunc(owner.GetOwnerReferences(), func(next metav1.OwnerReference) bool {
				return slices.ContainsFunc(owners, func(known metav1.OwnerReference) bool { return known.UID == next.UID })
			})...)
		}
	}
	return owners, nil
}

// goingWith returns the claims that would be deleted with an object. The error is set only if
// they cannot be listed, and the object is of a kind that often has some.
func (f *claimFinder) goingWith(ctx context.Context, object *manifest.Object) ([]claim, error) {
	namespace, kind := object.GetNamespace(), object.GroupKind()
	if kind == kube.Namespace {
		namespace = object.GetName()
	}
	mayHaveSome := isCustom(object) || kind == kube.CRD || kind == kube.Namespace || deletesClaims(object)
	if namespace == "" && !mayHaveSome {
		return nil, nil
	}
	claims, err := f.in(ctx, namespace)
	if !mayHaveSome {
		err = nil
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !c.goesWith(object) }), err
}

var whenDeleted = []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"}

// deletesClaims reports whether an object is a StatefulSet whose controller makes it the owner of its claims.
func deletesClaims(object *manifest.Object) bool {
	policy := appsv1.PersistentVolumeClaimRetentionPolicyType(object.Text(manifest.Field(whenDeleted...)))
	return object.GroupKind() == kube.StatefulSet && policy == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// detachClaims makes the claims of a StatefulSet outlast it.
func (r *run) detachClaims(ctx context.Context, set *manifest.Object) error {
	err := r.edit(ctx, set.Ref(), record.FieldManager, func(live *manifest.Object) (*manifest.Object, error) {
		retaining := copyOf(live)
		return retaining, unstructured.SetNestedField(retaining.Object, string(appsv1.RetainPersistentVolumeClaimRetentionPolicyType), whenDeleted...)
	})
	if err != nil {
		return err
	}
	// Until the controller has seen the policy, it would put the references back.
	err = utilwait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		live, err := r.existing(ctx, set.Ref())
		if live == nil {
			return true, err
		}
		observed, _, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
		return observed >= live.GetGeneration(), nil
	})
	if err != nil {
		return fmt.Errorf("wait for %s to retain its claims: %w", set, err)
	}
	claims, err := (&claimFinder{Manager: r.Manager}).goingWith(ctx, set)
	if err != nil {
		return err
	}
	return inParallel(claims, func(_ int, c claim) error {
		return r.edit(ctx, c.Ref(), record.FieldManager, func(live *manifest.Object) (*manifest.Object, error) {
			detached := copyOf(live)
			detached.SetOwnerReferences(slices.DeleteFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == set.GetUID() }))
			return detached, nil
		})
	})
}
