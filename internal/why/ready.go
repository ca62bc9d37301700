package why

import (
	"cmp"
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/health"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm"
)

// isRelease is true of the subject that stands for the record of a release, which is no object.
func isRelease(subject finding.Subject) bool {
	return subject.Object.Kind == "Release" && subject.Object.Key().Group == ""
}

// lackOf says what keeps an object from being ready, after its name in a sentence, or nothing.
// A built-in kind goes by its status, as in "berth apply". A custom one, and one that the user has named, must also be found healthy.
func (c Cluster) lackOf(subject finding.Subject, scope Scope) string {
	key, isWell := subject.Object.Key(), subject.State == finding.Healthy
	diagnosed := cmp.Or(subject.Message, "is not ready")
	if isRelease(subject) {
		if subject.State == finding.Starting || subject.State == finding.Failing {
			return diagnosed
		}
		return ""
	}
	object, _ := c.Get(key)
	isNamed := slices.ContainsFunc(scope.Targets, func(t Target) bool { return t.Name == key.Name })
	isCustom := !scheme.Scheme.IsGroupRegistered(key.Group)
	switch {
	case object == nil:
		return diagnosed
	case key.GroupKind == kube.PersistentVolumeClaim && isWell:
		return "" // it is bound once a pod uses it
	case (isNamed || isCustom) && (subject.State == finding.Starting || subject.State == finding.Failing):
		return diagnosed
	case key.GroupKind == kube.Application:
		return pendingSync(object)
	}
	return health.Pending(object, helm.IsHook(object))
}

// pendingSync reads the status of an Application, which has no conditions for it.
func pendingSync(application *manifest.Object) string {
	status := func(keys ...string) string { return application.Text(manifest.Field("status").Child(keys...)) }
	switch state := status("health", "status"); {
	case application.Has(manifest.Field("operation")), status("operationState", "phase") == "Running":
		return "is being synced"
	case status("sync", "status") != "Synced":
		return "is not synced"
	case state != "Healthy" && state != "Suspended":
		return "is not healthy yet"
	}
	return ""
}
