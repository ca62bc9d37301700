package operator

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/manifest"
)

// get returns nil for an object that does not exist.
func (o *operator) get(ctx context.Context, kind schema.GroupVersionKind, key client.ObjectKey) (*manifest.Object, error) {
	object := &manifest.Object{}
	object.SetGroupVersionKind(kind)
	if err := o.api.Get(ctx, key, &object.Unstructured); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

func metadataOf(kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

func hasFinalizer(object *manifest.Object) bool {
	return slices.Contains(object.GetFinalizers(), v1alpha1.Finalizer)
}

func (o *operator) addFinalizer(ctx context.Context, object *manifest.Object) error {
	return o.changeFinalizers(ctx, object, controllerutil.AddFinalizer)
}

func (o *operator) removeFinalizer(ctx context.Context, object *manifest.Object) error {
	return client.IgnoreNotFound(o.changeFinalizers(ctx, object, controllerutil.RemoveFinalizer))
}

func (o *operator) changeFinalizers(ctx context.Context, object *manifest.Object, change func(client.Object, string) bool) error {
	changed := object.DeepCopy()
	if !change(changed, v1alpha1.Finalizer) {
		return nil
	}
	return o.api.Patch(ctx, changed, client.MergeFromWithOptions(&object.Unstructured, client.MergeFromWithOptimisticLock{}))
}

// statusOf also reads that of an AddonKind, which has some of the same fields.
func statusOf(object *manifest.Object) (status v1alpha1.AddonStatus, err error) {
	content := object.Block(manifest.Field("status"))
	return status, runtime.DefaultUnstructuredConverter.FromUnstructured(content, &status)
}

// putStatus replaces the whole status, unless the name has passed to another object.
func (o *operator) putStatus(ctx context.Context, object *manifest.Object, status v1alpha1.AddonStatus) error {
	encoded, err := json.Marshal(status)
	if err != nil {
		return err
	}
	patch := `[{"op":"test","path":"/metadata/uid","value":"` + string(object.GetUID()) + `"},{"op":"add","path":"/status","value":` + string(encoded) + `}]`
	return client.IgnoreNotFound(o.api.Status().Patch(ctx, object.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(patch))))
}

// A readiness is one of the three that kstatus tells apart. It is the type of the condition that is true.
type readiness string

const (
	ready       readiness = v1alpha1.Ready
	reconciling readiness = v1alpha1.Reconciling
	stalled     readiness = v1alpha1.Stalled
)

func setReadiness(status *v1alpha1.AddonStatus, generation int64, s readiness, reason, message string) {
	status.ObservedGeneration = generation
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c metav1.Condition) bool { return c.Type != v1alpha1.Ready && c.Type != string(s) })
	readiness := map[readiness]metav1.ConditionStatus{ready: metav1.ConditionTrue, reconciling: metav1.ConditionUnknown, stalled: metav1.ConditionFalse}[s]
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: v1alpha1.Ready, Status: readiness, Reason: reason, Message: message, ObservedGeneration: generation})
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: string(s), Status: metav1.ConditionTrue, Reason: reason, Message: message, ObservedGeneration: generation})
}

func readinessOf(status v1alpha1.AddonStatus) metav1.Condition {
	if condition := meta.FindStatusCondition(status.Conditions, v1alpha1.Ready); condition != nil {
		return *condition
	}
	return metav1.Condition{LastTransitionTime: metav1.Now()}
}
