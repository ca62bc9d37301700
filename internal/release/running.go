package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utilwait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// hasFinished reports whether a Job or a Pod has succeeded or given up.
func hasFinished(hook *manifest.Object) bool {
	phase := corev1.PodPhase(hook.Text(manifest.Field("status", "phase")))
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed ||
		kube.ConditionOf(hook, batchv1.JobComplete).IsTrue() || kube.ConditionOf(hook, batchv1.JobFailed).IsTrue()
}

// isRunning reports whether a live hook has a container at work. One that cannot start, or is between two crashes, has none.
func (m *Manager) isRunning(ctx context.Context, hook *manifest.Object) bool {
	if !runsCode(hook) || hasFinished(hook) {
		return false
	}
	if hook.GroupKind() == kube.Pod {
		return len(hook.Expand("status.containerStatuses.*.state.running"))+len(hook.Expand("status.initContainerStatuses.*.state.running")) > 0
	}
	selector, _, _ := unstructured.NestedStringMap(hook.Object, "spec", "selector", "matchLabels")
	pods, err := m.Client.CoreV1().Pods(hook.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: labels.Set(selector).String()})
	if err != nil {
		active, _, _ := unstructured.NestedInt64(hook.Object, "status", "active")
		return active > 0
	}
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
		return metav1.IsControlledBy(&pod, hook) && slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	})
}

// awaitIdle waits until a hook that was started for other inputs is no longer at work, so that two migrations never overlap.
func (r *run) awaitIdle(ctx context.Context, hook *manifest.Object) error {
	if !r.isRunning(ctx, hook) {
		return nil
	}
	r.observer.Step(fmt.Sprintf("Waiting for the hook %s of an earlier revision, which is still running", hook))
	r.observer.Waiting([]finding.Subject{{Object: hook.Ref(), State: finding.Starting, Message: "is still running for an earlier revision"}})
	defer r.observer.Waiting(nil)
	err := utilwait.PollUntilContextTimeout(ctx, time.Second, r.Timeout, false, func(ctx context.Context) (bool, error) {
		live, err := r.existing(ctx, hook.Ref())
		return err == nil && (live == nil || !r.isRunning(ctx, live)), nil
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	r.noteTimeOut()
	return faultOf(rule.CauseUnknown.New("after %s, the hook %s of an earlier revision is still running", r.Timeout, hook).
		As(finding.Error).
		About(hook, nil).
		WithFix("wait for it or, if it is safe to stop, delete it"))
}

// awaitEarlierHooks waits for the hooks that the last revision has left running, before one with other inputs begins.
func (r *run) awaitEarlierHooks(ctx context.Context, digest string) error {
	last := r.history.Last()
	if last == nil || last.Digest == digest {
		return nil
	}
	var names []manifest.Ref
	if last.Status != record.Deployed {
		names = namesOf(namedFor(last, r.lastContent().Hooks))
	}
	// After a rollback they are among what is left over.
	names = slices.DeleteFunc(append(names, last.Stale...), func(name manifest.Ref) bool { return name.Name == "" || !runsCode(stub(name)) })
	hooks, err := r.owned(ctx, names)
	for _, hook := range hooks {
		if err == nil && hook.GetAnnotations()[record.HookRunAnnotation] != "" {
			err = r.awaitIdle(ctx, hook)
		}
	}
	return err
}
