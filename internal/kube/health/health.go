// Package health reads from the status of one object how it fares.
package health

import (
	"cmp"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Pending says what a rollout still waits for, after the object's name in a sentence. It is empty for an object that is ready.
func Pending(object *manifest.Object, isHook bool) string {
	switch kind := object.GroupKind(); {
	case kind == kube.Job, kind == kube.Pod && isHook:
		return pendingCompletion(object, isHook)
	case IsPaused(object):
		return ""
	case kind == kube.DaemonSet && object.Text(manifest.Field("spec", "updateStrategy", "type")) == string(appsv1.OnDeleteDaemonSetStrategyType):
		return pendingOnDelete(object)
	case kind == kube.APIService && !kube.ConditionOf(object, "Available").IsTrue():
		return "does not answer"
	}
	// kstatus goes by observedGeneration and by the conditions that most controllers write.
	if result, err := status.Compute(&object.Unstructured); err == nil && result.Status != status.CurrentStatus {
		return "is not ready (" + result.Message + ")"
	}
	return ""
}

// pendingCompletion takes a suspended Job for done, unless it is a hook: the next steps of a release rely on that having run.
func pendingCompletion(job *manifest.Object, isHook bool) string {
	isSuspended := kube.IsSuspended(job)
	switch {
	case kube.PhaseOf(job) == corev1.PodSucceeded, kube.ConditionOf(job, batchv1.JobComplete).IsTrue():
		return ""
	case isSuspended && isHook:
		return "is suspended"
	case isSuspended:
		return ""
	}
	return "is not complete"
}

// pendingOnDelete waits for the pods of a DaemonSet only while all are of its current template. Others stay until someone deletes them.
func pendingOnDelete(set *manifest.Object) string {
	count := func(field string) int { return set.Int("status", field) }
	hasOldPods := count("updatedNumberScheduled") < count("currentNumberScheduled")
	isBehind := int64(count("observedGeneration")) < set.GetGeneration()
	if isBehind || !hasOldPods && count("numberAvailable") < count("desiredNumberScheduled") {
		return "is not ready"
	}
	return ""
}

// IsPaused reports whether an object is a Deployment whose rollout is paused.
func IsPaused(object *manifest.Object) bool {
	return object.GroupKind() == kube.Deployment && object.IsTrue(manifest.Field("spec", "paused"))
}

// Operators agree on no one way to report a state. These are the common ones, in the order in which they count.
var (
	failureConditions = []string{"Stalled", "Failed", "Failure", "Error", "ReconcileError", "Degraded"}
	successConditions = []string{"Ready", "Available", "Healthy", "Programmed", "Succeeded", "Synced", "Reconciled", "Accepted"}
	phaseFields       = []string{"status.phase", "status.state", "status.status", "status.health.status", "status.health"}
)

// Reported returns the state that a custom resource reports of itself, which is empty if it reports none, and what says so.
// Unlike Pending it tells a failure from a wait, and reads a phase as a condition without a type.
func Reported(object *manifest.Object) (finding.State, kube.Condition) {
	for _, conditionType := range failureConditions {
		if condition := kube.ConditionOf(object, conditionType); condition.IsTrue() {
			return finding.Failing, condition
		}
	}
	for _, conditionType := range successConditions {
		switch condition := kube.ConditionOf(object, conditionType); {
		case condition.Type == "":
		case condition.IsStale:
			return finding.Starting, condition
		case condition.IsTrue():
			return finding.Healthy, condition
		case condition.IsFalse() && message.Says(condition.Reason, message.StatusFailed):
			return finding.Failing, condition
		default:
			return finding.Starting, condition
		}
	}
	return reportedPhase(object)
}

var phaseStates = map[message.Kind]finding.State{
	message.StatusReady: finding.Healthy, message.StatusFailed: finding.Failing, message.StatusBusy: finding.Starting,
}

func reportedPhase(object *manifest.Object) (finding.State, kube.Condition) {
	for _, pattern := range phaseFields {
		field := object.Expand(pattern)[0]
		phase, isKnown := message.Find(object.Text(field), message.StatusReady, message.StatusFailed, message.StatusBusy)
		if !isKnown {
			continue
		}
		return phaseStates[phase.Kind], kube.Condition{
			Reason:  phase.Text,
			Message: cmp.Or(object.Text(field.Parent().Child("message")), object.Text(field.Parent().Child("reason"))),
			Since:   object.GetCreationTimestamp().Time,
			Field:   field,
		}
	}
	return "", kube.Condition{}
}
