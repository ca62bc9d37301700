package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A pod is one that exists, and the workload in which the user would change it.
type pod struct {
	*corev1.Pod
	object, owner *manifest.Object
}

func (d *Doctor) podOf(object *manifest.Object) pod {
	return pod{typed[corev1.Pod](d, object), object, d.workloadOf(object)}
}

// specField returns the path of a field of the pod's spec in its owner.
func (p pod) specField(keys ...string) manifest.Path { return podSpecIn(p.owner).Child(keys...) }

// named returns the path of the item with a name in a list of the owner's pod spec, or nil.
func (p pod) named(list, name string) manifest.Path {
	for field := range p.owner.Items(p.specField(list)) {
		if p.owner.Text(field.Child("name")) == name {
			return field
		}
	}
	return nil
}

// siblings names the pod and its like in a sentence.
func (p pod) siblings() string {
	if p.owner.GroupKind() == kube.Pod {
		return p.owner.String() + " stays"
	}
	return "the pods of " + p.owner.String() + " stay"
}

func (p pod) account() manifest.Key {
	return kube.Key(kube.ServiceAccount, p.Namespace, cmp.Or(p.Spec.ServiceAccountName, "default"))
}

// A container is one of a pod. Where only its status is known, its spec has just a name.
type container struct {
	pod
	spec   corev1.Container
	status corev1.ContainerStatus
	// field is where the owner has it. That is nil if it was injected, or is not known.
	field              manifest.Path
	isInit, isInjected bool
}

func (c container) String() string {
	switch {
	case c.owner.GetKind() == "install":
		return "the installer"
	case c.owner.GetName() == "" && c.Status.Phase != "":
		return "a container"
	case c.owner.GetName() == "":
		return "the program"
	case c.spec.Name == "":
		return "a container of " + c.owner.String()
	case c.isInjected:
		return fmt.Sprintf("the injected container %q of %s", c.spec.Name, c.owner)
	}
	return fmt.Sprintf("the container %q of %s", c.spec.Name, c.owner)
}

// at returns a finding about a field of the container.
func (c container) at(rule *finding.Rule, keys []string, format string, args ...any) finding.Finding {
	if c.field == nil {
		return rule.At(c.owner, nil, format, args...)
	}
	return rule.At(c.owner, c.field.Child(keys...), format, args...)
}

// logCommand names the workload in place of a pod that is not known by its name.
func (c container) logCommand(flags ...string) string {
	if strings.HasSuffix(c.object.GetName(), "*") {
		return kubectl("logs", c.owner, flags...)
	}
	return kubectl("logs", c.object, flags...)
}

func keys(path ...string) []string { return path }

// isMeant reports whether a prediction is about this container.
func (c container) isMeant(found finding.Finding) bool {
	return strings.Contains(found.Message, fmt.Sprintf("container %q", c.spec.Name)) || c.field != nil && strings.HasPrefix(found.Field, c.field.String())
}

// runsOnce reports whether the container is meant to exit.
func (c container) runsOnce() bool {
	if c.spec.RestartPolicy != nil {
		return *c.spec.RestartPolicy != corev1.ContainerRestartPolicyAlways
	}
	if c.isInit && c.Status.Phase == corev1.PodRunning && c.status.State.Running != nil {
		return false // a sidecar, of which only the state is shown
	}
	return c.isInit || c.Spec.RestartPolicy == corev1.RestartPolicyNever || c.Spec.RestartPolicy == corev1.RestartPolicyOnFailure || c.owner.GroupKind() == kube.Job || c.owner.GroupKind() == kube.CronJob
}

// containers returns the init containers, and then the others.
func (p pod) containers() []container {
	var containers []container
	add := func(list string, specs []corev1.Container, statuses []corev1.ContainerStatus) {
		specs = slices.Clone(specs)
		for _, status := range statuses {
			if !slices.ContainsFunc(specs, func(spec corev1.Container) bool { return spec.Name == status.Name }) {
				specs = append(specs, corev1.Container{Name: status.Name, Image: status.Image})
			}
		}
		for _, spec := range specs {
			c := container{pod: p, spec: spec, field: p.named(list, spec.Name), isInit: list == "initContainers"}
			c.isInjected = c.field == nil && spec.Name != "" && !p.owner.IsPartial() && p.owner != p.object
			if i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == spec.Name }); i >= 0 {
				c.status = statuses[i]
			} else if p.object.IsPartial() && len(p.Status.ContainerStatuses)+len(p.Status.InitContainerStatuses) > 0 {
				continue // nothing shows how it fares
			}
			containers = append(containers, c)
		}
	}
	add("initContainers", p.Spec.InitContainers, p.Status.InitContainerStatuses)
	add("containers", p.Spec.Containers, p.Status.ContainerStatuses)
	return containers
}

func phaseOf(pod *manifest.Object) corev1.PodPhase {
	return corev1.PodPhase(pod.Text(manifest.Field("status", "phase")))
}

func isReady(pod *manifest.Object) bool {
	return conditionOf(pod, corev1.PodReady).isTrue() && pod.GetDeletionTimestamp() == nil
}

// lookOf is equal for pods that probably share a cause, and empty for one that looks sound.
func (d *Doctor) lookOf(object *manifest.Object) string {
	var look []string
	for _, list := range []string{"initContainerStatuses", "containerStatuses"} {
		for field := range object.Items(manifest.Field("status", list)) {
			// A crash loop passes through many states.
			reason := cmp.Or(object.Text(field.Child("lastState", "terminated", "reason")), object.Text(field.Child("state", "waiting", "reason")))
			if reason != "" && (!isReady(object) || d.hasJustRestarted(object, field)) {
				look = append(look, object.Text(field.Child("name")), reason)
			}
		}
	}
	if isReady(object) && len(look) == 0 {
		return ""
	}
	return fmt.Sprint(phaseOf(object), object.Text(manifest.Field("spec", "nodeName")) == "", object.GetDeletionTimestamp() == nil, look)
}

func (d *Doctor) hasJustRestarted(pod *manifest.Object, status manifest.Path) bool {
	return d.isWithin(patience, timeAt(pod, status.Child("lastState", "terminated", "finishedAt")))
}

func (q inquiry) pod(object *manifest.Object) verdict {
	if q.SkipsReadyPods && q.lookOf(object) == "" && !q.completes(object) {
		return healthy("is ready")
	}
	p := q.podOf(object)
	switch {
	case p.Status.Phase == corev1.PodSucceeded:
		return healthy("has completed")
	case p.Status.Phase == corev1.PodFailed && p.Status.Reason != "":
		return q.rejected(p).saying("has failed")
	case p.Status.Phase == corev1.PodPending && p.Spec.NodeName == "" && len(p.Status.ContainerStatuses)+len(p.Status.InitContainerStatuses) == 0:
		return q.unscheduled(p).saying("has no node")
	}
	if !isReady(object) && p.Status.Phase != corev1.PodFailed {
		if v := q.nodeOf(p); v.isFailing() {
			return v.saying("is on a node that is not ready")
		}
	}
	if v := q.heldBySidecar(p); p.Spec.RestartPolicy != corev1.RestartPolicyAlways && !v.isSilent() {
		return v.saying("does not end")
	}
	v := q.containersOf(p)
	switch {
	case !v.isSound():
		return v
	case isReady(object), p.Status.Phase == "":
		return healthy("is ready%s", q.pastRestarts(p))
	case p.Status.Phase == corev1.PodFailed:
		return q.cannotTell(object, "%s has failed", object)
	}
	for _, gate := range p.Spec.ReadinessGates {
		if state := conditionOf(object, gate.ConditionType); !state.isTrue() {
			return q.wait(object, created(object), "its readiness gate %s", gate.ConditionType).seenIn(state.seen).saying("is not ready")
		}
	}
	return q.wait(object, cmp.Or(conditionOf(object, corev1.PodReady).since, created(object)), "its node to report it ready").saying("is not ready")
}

func (*Doctor) completes(pod *manifest.Object) bool {
	return pod.Text(manifest.Field("spec", "restartPolicy")) != string(corev1.RestartPolicyAlways)
}

// containersOf stops at the first init container that holds up the others.
func (q inquiry) containersOf(p pod) verdict {
	containers := p.containers()
	var sum verdict
	for len(containers) > 0 && containers[0].isInit {
		c := containers[0]
		v := q.container(c)
		if containers, sum = containers[1:], sum.and(v); !v.isSound() && (c.runsOnce() || p.Status.Phase == corev1.PodPending) {
			return sum
		}
	}
	return sum.and(all(each(containers, q.container)))
}

func (q inquiry) pastRestarts(p pod) string {
	for _, c := range p.containers() {
		if last := c.status.LastTerminationState.Terminated; last != nil && !last.FinishedAt.IsZero() && !q.Observed.Now().IsZero() {
			return fmt.Sprintf("; its container %q was last restarted %s ago (%s)", c.spec.Name, q.ago(last.FinishedAt.Time), last.Reason)
		}
	}
	return ""
}

// rejected explains a pod that its node has turned away or thrown out.
func (q inquiry) rejected(p pod) verdict {
	seen := statusEvidence(p.object, manifest.Field("status", "message"), p.Status.Message)
	found := NodeRejectsPod.At(p.owner, nil, "the node %s has ended a pod of %s (%s): %s", p.Spec.NodeName, p.owner, p.Status.Reason, finding.Brief(p.Status.Message))
	switch {
	case p.Status.Reason == "DeadlineExceeded":
		found = found.WithFix("raise the activeDeadlineSeconds of the pod")
	case strings.Contains(p.Status.Message, "exceeds the"):
		found = found.WithFix("raise that limit, or have the program write less")
	case p.Status.Reason == "Evicted":
		found = found.WithFix("free that resource on the node, or have the pod request what it uses")
	default:
		found = found.WithFix("change what the message names, in the pod or in the kubelet's configuration")
	}
	return because(seen.backs(found))
}
