package release

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/berth-dev/berth/internal/kube"
)

// unstick deletes the unready pods that a failed upgrade has left in a StatefulSet, whose controller would wait for them for ever.
// It passes over errors: the next look tries again, and the diagnosis names a pod that stays.
func (w wait) unstick(ctx context.Context) {
	for key := range w.watcher.pending() {
		if key.GroupKind != kube.StatefulSet {
			continue
		}
		set, err := w.Client.AppsV1().StatefulSets(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
		if err != nil || set.Status.ObservedGeneration != set.Generation || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			continue
		}
		pods := w.Client.CoreV1().Pods(key.Namespace)
		list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)})
		if err != nil {
			continue
		}
		for _, pod := range list.Items {
			template := pod.Labels[appsv1.StatefulSetRevisionLabel]
			isOfFailure := template != set.Status.UpdateRevision && template != set.Status.CurrentRevision
			if metav1.IsControlledBy(&pod, set) && isOfFailure && !podutil.IsPodReady(&pod) && pod.DeletionTimestamp == nil {
				w.observer.Step("Deleting the pod " + pod.Name + " of the failed revision, which holds up its StatefulSet")
				_ = pods.Delete(ctx, pod.Name, *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
			}
		}
	}
}
