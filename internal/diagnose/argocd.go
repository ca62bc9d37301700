package diagnose

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
)

// application examines the resources in an Application's status, and then what Argo CD says.
func (e examiner) application(object *manifest.Object) graph.Result {
	result := e.followAll(graph.Owns, e.withHealth(object, resourcesOf(object)))
	if field := errorOf(object, result.IsFailing()); field != nil {
		result = result.And(e.explainStatus(object, kube.Condition{Message: e.mask(object.GetNamespace(), object.Text(field)), Field: field}))
	}
	switch {
	case result.IsFailing():
		return result.Saying("is not healthy")
	case result.IsFine():
		return e.custom(object)
	}
	return result
}

// resourcesOf returns none for an Application that deploys to another cluster.
func resourcesOf(application *manifest.Object) []manifest.Key {
	if !gitops.IsAtHome(application) {
		return nil
	}
	var keys []manifest.Key
	isListed := sets.New[manifest.Key]()
	for _, item := range slices.Concat(application.Expand("status.resources.*"), application.Expand("status.operationState.syncResult.resources.*")) {
		text := func(key string) string { return application.Text(item.Child(key)) }
		if key := kube.Key(schema.GroupKind{Group: text("group"), Kind: text("kind")}, text("namespace"), text("name")); !isListed.Has(key) {
			keys, isListed = append(keys, key), isListed.Insert(key)
		}
	}
	return keys
}

// errorOf returns the field with an error of Argo CD's own. A failed operation may only repeat that of a resource.
func errorOf(application *manifest.Object, hasFailingResource bool) manifest.Path {
	for item := range application.Items(manifest.Field("status", "conditions")) {
		if kind := application.Text(item.Child("type")); strings.HasSuffix(kind, "Error") && (kind != "SyncError" || !hasFailingResource) {
			return item.Child("message")
		}
	}
	operation := manifest.Field("status", "operationState")
	phase, isSynced := application.Text(operation.Child("phase")), application.Text(manifest.Field("status", "sync", "status")) == "Synced"
	if (phase == "Failed" || phase == "Error") && !hasFailingResource && !isSynced {
		return operation.Child("message")
	}
	return nil
}
