package kube

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Condition is an item of status.conditions, of an object of any kind. The zero value is one that is not there.
type Condition struct {
	Type, Reason, Message string
	Status                metav1.ConditionStatus
	Since                 time.Time
	// Field is where the object has the message.
	Field manifest.Path
	// IsStale means that it speaks of an earlier generation.
	IsStale bool
}

// IsTrue is false for a condition that is unknown or not there.
func (c Condition) IsTrue() bool { return c.Status == metav1.ConditionTrue }

// IsFalse is false for a condition that is unknown or not there.
func (c Condition) IsFalse() bool { return c.Status == metav1.ConditionFalse }

// ConditionAt reads the condition at a field.
func ConditionAt(object *manifest.Object, field manifest.Path) Condition {
	// Some controllers raise the observedGeneration of the whole status only on success.
	observed, _ := field.Child("observedGeneration").In(object.Object)
	return Condition{
		Type:    object.Text(field.Child("type")),
		Reason:  object.Text(field.Child("reason")),
		Message: object.Text(field.Child("message")),
		Status:  metav1.ConditionStatus(object.Text(field.Child("status"))),
		Since:   object.Time(field.Child("lastTransitionTime")),
		Field:   field.Child("message"),
		IsStale: IsBehind(object) && observed != object.GetGeneration(),
	}
}

// ConditionOf returns the condition of a type.
func ConditionOf[Type ~string](object *manifest.Object, conditionType Type) Condition {
	for field := range object.Items(manifest.Field("status", "conditions")) {
		if object.Text(field.Child("type")) == string(conditionType) {
			return ConditionAt(object, field)
		}
	}
	return Condition{}
}

// IsBehind reports whether its controller has yet to see the last change of an object.
func IsBehind(object *manifest.Object) bool {
	observed := object.Int("status", "observedGeneration")
	return observed > 0 && int64(observed) < object.GetGeneration()
}

// PhaseOf returns the phase of a pod.
func PhaseOf(pod *manifest.Object) corev1.PodPhase {
	return corev1.PodPhase(pod.Text(manifest.Field("status", "phase")))
}

// IsPodReady reports whether a Service sends requests to a pod.
func IsPodReady(pod *manifest.Object) bool {
	return ConditionOf(pod, corev1.PodReady).IsTrue() && pod.GetDeletionTimestamp() == nil
}

// HasPodEnded reports whether a pod has succeeded or failed.
func HasPodEnded(pod *manifest.Object) bool {
	phase := PhaseOf(pod)
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}
