package operator

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/addon"
)

// kinds reconciles the AddonKinds, one at a time.
type kinds struct {
	*operator
	*controllerSet
	// applied has the generation of each kind whose CRD this process has written.
	applied map[string]string
}

func (o *operator) addKindController() error {
	k := &kinds{operator: o, controllerSet: newControllerSet(o), applied: map[string]string{}}
	if err := o.Add(k.controllerSet); err != nil {
		return err
	}
	return builder.ControllerManagedBy(o).For(metadataOf(addon.OfAddonKind), builder.WithPredicates(predicate.GenerationChangedPredicate{})).Complete(k)
}

// Reconcile implements reconcile.Reconciler.
func (k *kinds) Reconcile(ctx context.Context, queued reconcile.Request) (reconcile.Result, error) {
	object, err := k.get(ctx, addon.OfAddonKind, queued.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	} else if object == nil {
		return reconcile.Result{}, k.stop(ctx, queued.Name)
	}
	kind, err := addon.ReadKind(object)
	if err != nil {
		return reconcile.Result{}, err
	}
	b, err := k.statusWriterOf(object)
	if err == nil {
		err = k.serve(ctx, kind, b)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if readiness := readinessOf(b.written); readiness.Status != metav1.ConditionTrue {
		return reconcile.Result{RequeueAfter: min(max(time.Second, time.Since(readiness.LastTransitionTime.Time)/4), longestPause)}, nil
	}
	return reconcile.Result{RequeueAfter: time.Minute}, nil
}

func (k *kinds) serve(ctx context.Context, kind *addon.Kind, b *statusWriter) error {
	crd, err := k.get(ctx, kube.CRD.WithVersion("v1"), client.ObjectKey{Name: kind.Resource().String()})
	isOwn, isDeleted := crd != nil && crd.GetAnnotations()[addon.KindAnnotation] == kind.GetName(), kind.GetDeletionTimestamp() != nil
	switch {
	case err != nil:
		return err
	case isDeleted && !isOwn:
		return k.removeFinalizer(ctx, kind.Object)
	case isDeleted:
		return k.retire(ctx, kind, crd, b)
	case crd != nil && !isOwn:
		return b.setStatus(ctx, stalled, "DefinitionExists", fmt.Sprintf("the CRD %s exists, and is not made from this AddonKind", crd.GetName()))
	}
	if err := k.addFinalizer(ctx, kind.Object); err != nil {
		return err
	}
	crd, refusal := k.define(ctx, kind, crd)
	if refusal != nil && !apierrors.IsInvalid(refusal) && !apierrors.IsBadRequest(refusal) && !apierrors.IsInternalError(refusal) {
		return refusal
	}
	// The objects of a kind are kept also while its new schema is refused.
	established, obstacle := establishment(crd)
	if established {
		if err := k.run(ctx, kind); err != nil {
			return err
		}
	}
	switch faults := kind.MappingFaults(); {
	case len(faults) > 0:
		return b.setStatus(ctx, stalled, "InvalidDefinition", faults[0].Text())
	case refusal != nil:
		return b.setStatus(ctx, stalled, "InvalidDefinition", finding.Brief(servedSchema.ReplaceAllString(refusal.Error(), "spec.schema")))
	case obstacle != "":
		return b.setStatus(ctx, stalled, "NamesNotAccepted", obstacle)
	case !established:
		return b.setStatus(ctx, reconciling, "Progressing", "waiting: its CRD is not yet established")
	}
	return b.setStatus(ctx, ready, "Served", kind.Resource().String()+" is served")
}

// servedSchema is where the API server sees what the user has written.
var servedSchema = regexp.MustCompile(`\.?spec\.(?:validation|versions\[0\]\.schema)\.openAPIV3Schema\.properties(?:\[spec\]|\.spec)`)

// define returns the CRD as it is then, also if the new one is refused.
func (k *kinds) define(ctx context.Context, kind *addon.Kind, existing *manifest.Object) (*manifest.Object, error) {
	markOf := func(crd *manifest.Object) string {
		return string(kind.GetUID()) + strconv.FormatInt(kind.GetGeneration(), 10) + " " + strconv.FormatInt(crd.GetGeneration(), 10)
	}
	if existing != nil && k.applied[kind.GetName()] == markOf(existing) {
		return existing, nil
	}
	crd := kind.Definition()
	if err := k.api.Apply(ctx, client.ApplyConfigurationFromUnstructured(&crd.Unstructured), client.FieldOwner(record.FieldManager), client.ForceOwnership); err != nil {
		return existing, err
	}
	k.applied[kind.GetName()] = markOf(crd)
	return crd, nil
}

func establishment(object *manifest.Object) (established bool, obstacle string) {
	var crd apiextensionsv1.CustomResourceDefinition
	if object == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd) != nil {
		return false, ""
	}
	if apihelpers.IsCRDConditionFalse(&crd, apiextensionsv1.NamesAccepted) {
		obstacle = apihelpers.FindCRDCondition(&crd, apiextensionsv1.NamesAccepted).Message
	}
	return apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established), obstacle
}

// retire deletes the CRD only once it has no objects, since they would go with it.
func (k *kinds) retire(ctx context.Context, kind *addon.Kind, crd *manifest.Object, b *statusWriter) error {
	if established, _ := establishment(crd); established {
		if err := k.run(ctx, kind); err != nil {
			return err
		}
		left := &metav1.PartialObjectMetadataList{}
		left.SetGroupVersionKind(kind.Defined())
		if err := k.api.List(ctx, left); err != nil {
			return err
		} else if len(left.Items) > 0 {
			return b.setStatus(ctx, reconciling, "HasObjects", fmt.Sprintf("waiting: it goes once its objects have, and has %d", len(left.Items)))
		}
	}
	if err := k.stop(ctx, kind.GetName()); err != nil {
		return err
	}
	if err := k.api.Delete(ctx, &crd.Unstructured); client.IgnoreNotFound(err) != nil {
		return err
	}
	delete(k.applied, kind.GetName())
	return k.removeFinalizer(ctx, kind.Object)
}
