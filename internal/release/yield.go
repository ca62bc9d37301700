package release

import (
	"context"
	"slices"
	"strings"

	ssautils "github.com/fluxcd/pkg/ssa/utils"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

var (
	replicasField = manifest.Field("spec", "replicas")
	replicasPath  = fieldpath.MakePathOrDie("spec", "replicas")
)

// yieldReplicas leaves the number of replicas to an autoscaler, once that has set it. An input of 0 still stops the workload.
func (r *run) yieldReplicas(ctx context.Context, wanted, live *manifest.Object) {
	current, isScalable := replicasField.In(live.Object)
	given, isGiven := replicasField.In(wanted.Object)
	if !isScalable || given == int64(0) {
		return
	}
	isScaled := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool { return !isBerth(entry) && !r.inheritsFrom(live, entry) }).Has(replicasPath)
	switch {
	case isGiven && isScaled && r.isAutoscaled(ctx, live):
		removeAt(wanted.Object, replicasField)
	case !isGiven && !isScaled && r.isAutoscaled(ctx, live):
		// Without an owner the field would fall to 1, until the autoscaler's next look.
		_ = unstructured.SetNestedField(wanted.Object, current, "spec", "replicas") // the server refuses a spec that is no map
	}
}

// isAutoscaled reports whether an autoscaler has a workload as its target, once the run is over.
func (r *run) isAutoscaled(ctx context.Context, workload *manifest.Object) bool {
	namespace := workload.GetNamespace()
	listed := r.target.autoscalers.Get(namespace, func() listing { return r.list(ctx, kube.HorizontalPodAutoscaler, namespace) })
	isScaledByCluster := func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "scale" && !isKubectl(entry) }
	if listed.err != nil && slices.ContainsFunc(workload.GetManagedFields(), isScaledByCluster) {
		return true
	}
	// Of the release's own, those count that it is about to have.
	others := slices.DeleteFunc(slices.Clone(listed.objects), r.release.Owns)
	return slices.ContainsFunc(slices.Concat(others, r.target.Objects), func(object *manifest.Object) bool {
		scaled := manifest.Field("spec", "scaleTargetRef")
		return slices.Contains(autoscalerKinds, object.GroupKind()) && object.GetNamespace() == namespace &&
			object.Text(scaled.Child("name")) == workload.GetName() &&
			slices.Contains([]string{workload.GetKind(), ""}, object.Text(scaled.Child("kind")))
	})
}

var autoscalerKinds = []schema.GroupKind{kube.HorizontalPodAutoscaler, {Group: "keda.sh", Kind: "ScaledObject"}}

func isKubectl(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, "kubectl")
}

// yieldPlaceholders leaves out each field that the input has empty and that someone else has filled in.
func (r *run) yieldPlaceholders(wanted, live *manifest.Object) {
	kind := live.GroupKind()
	// In these an empty field says "none" or "all", and to fill it in is drift.
	if kind == kube.NetworkPolicy || kind.Group == rbacv1.GroupName {
		return
	}
	holdsData := kind == kube.Secret || kind == kube.ConfigMap
	filled := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool {
		return !isBerth(entry) && !r.inheritsFrom(live, entry) && (holdsData || !isKubectl(entry))
	})
	for field := range filled.Difference(fieldsOf(live, isBerth)).Leaves().All() {
		here, isWanted := pathIn(wanted.Object, field)
		there, _ := pathIn(live.Object, field)
		given, _ := here.In(wanted.Object)
		current, _ := there.In(live.Object)
		if isWanted && isEmpty(given) && !isEmpty(current) && field[len(field)-1].FieldName != nil && !isKeyOfItem(field) {
			removeAt(wanted.Object, here)
		}
	}
}

// dropPlaceholders leaves out the empty fields that a controller is known to fill in, also before it has.
func dropPlaceholders(object *manifest.Object) {
	ssautils.RemoveCABundleFromCRD(&object.Unstructured)
	var clientConfigs []manifest.Path
	switch object.GroupKind() {
	case kube.ClusterRole:
		if object.Object["aggregationRule"] != nil && len(object.Expand("rules.*")) == 0 {
			delete(object.Object, "rules")
		}
	case kube.MutatingWebhooks, kube.ValidatingWebhooks:
		clientConfigs = object.Expand("webhooks.*.clientConfig")
	case kube.APIService:
		clientConfigs = object.Expand("spec")
	}
	for _, field := range clientConfigs {
		if slices.Contains(emptyBundles, object.Text(field.Child("caBundle"))) {
			delete(object.Block(field), "caBundle")
		}
	}
}

// emptyBundles are nothing and a line break, in base64.
var emptyBundles = []string{"", "Cg=="}
