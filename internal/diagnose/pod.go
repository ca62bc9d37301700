package diagnose

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) pod(object *manifest.Object) graph.Result {
	restartsAlways := object.Text(manifest.Field("spec", "restartPolicy")) == string(corev1.RestartPolicyAlways)
	if e.SkipsReadyPods && restartsAlways && e.symptomsOf(object) == "" {
		return graph.Healthy("is ready")
	}
	p := e.podOf(object)
	switch {
	case p.Status.Phase == corev1.PodSucceeded:
		return graph.Healthy("has completed")
	case p.Status.Phase == corev1.PodFailed && p.Status.Reason != "":
		return e.rejected(p).Saying("has failed")
	case p.Status.Phase == corev1.PodPending && p.Spec.NodeName == "" && !p.hasStatuses():
		return e.unscheduled(p).Saying("has no node")
	}
	result := e.podOnNode(p)
	if ready := kube.ConditionOf(object, corev1.PodReady); ready.IsFalse() {
		return result.WithOwn(func(found finding.Finding) finding.Finding { return failingSince(found, ready.Since) })
	}
	return result
}

func (e examiner) podOnNode(p pod) graph.Result {
	isReady := kube.IsPodReady(p.object)
	if !isReady && p.Status.Phase != corev1.PodFailed {
		if node := e.unreadyNode(p); node.IsFailing() {
			return node.Saying("is on a node that is not ready")
		}
	}
	if held := e.heldBySidecar(p); !held.IsSilent() {
		return held.Saying("does not end")
	}
	containers := e.containersOf(p)
	switch {
	case !containers.IsFine():
		return containers
	case p.Status.Phase == "":
		return graph.Unknown().Saying("is known only from its log")
	case isReady:
		return graph.Healthy("%s", withDetail("is ready", "; ", e.lastRestart(p)))
	case p.Status.Phase == corev1.PodFailed:
		return e.cannotTell(p.object, "%s has failed", p.object)
	}
	return e.awaitsReadiness(p).Saying("is not ready")
}

// awaitsReadiness explains a pod that is not ready, though its containers are.
func (e examiner) awaitsReadiness(p pod) graph.Result {
	for _, gate := range p.Spec.ReadinessGates {
		if condition := kube.ConditionOf(p.object, gate.ConditionType); !condition.IsTrue() {
			seen := conditionQuote(p.object, condition)
			return e.wait(p.object, created(p.object), "its readiness gate %s", gate.ConditionType).WithOwn(seen.support)
		}
	}
	since := cmp.Or(kube.ConditionOf(p.object, corev1.PodReady).Since, created(p.object))
	return e.wait(p.object, since, "its node to report it ready")
}

// containersOf stops at the first init container that holds up the others.
func (e examiner) containersOf(p pod) graph.Result {
	var results []graph.Result
	for _, c := range p.containers() {
		result := e.container(c)
		results = append(results, result)
		if c.IsInit && !result.IsFine() && (c.runsOnce() || p.Status.Phase == corev1.PodPending) {
			break
		}
	}
	return graph.All(results)
}

// lastRestart is empty for a pod that has had none, as far as that is known.
func (e examiner) lastRestart(p pod) string {
	for _, c := range p.containers() {
		last := c.status.LastTerminationState.Terminated
		if last != nil && !last.FinishedAt.IsZero() && !e.Observed.Now().IsZero() {
			return fmt.Sprintf("its container %q was last restarted %s ago (%s)", c.Name, e.ago(last.FinishedAt.Time), last.Reason)
		}
	}
	return ""
}

// symptomsOf is equal for pods that probably share a cause, and empty for one that looks healthy.
func (d *Diagnoser) symptomsOf(pod *manifest.Object) string {
	isReady := kube.IsPodReady(pod)
	var reasons []string
	for _, list := range []string{"initContainerStatuses", "containerStatuses"} {
		for status := range pod.Items(manifest.Field("status", list)) {
			// A crash loop passes through many states.
			last := status.Child("lastState", "terminated")
			reason := cmp.Or(pod.Text(last.Child("reason")), pod.Text(status.Child("state", "waiting", "reason")))
			if reason != "" && (!isReady || d.isWithin(progressDeadline, pod.Time(last.Child("finishedAt")))) {
				reasons = append(reasons, pod.Text(status.Child("name")), reason)
			}
		}
	}
	if isReady && len(reasons) == 0 {
		return ""
	}
	hasNode := pod.Text(manifest.Field("spec", "nodeName")) != ""
	return fmt.Sprint(kube.PhaseOf(pod), hasNode, pod.GetDeletionTimestamp() != nil, reasons)
}

// maxPods is how many pods of one workload are examined.
const maxPods = 3

// sample examines one pod for each set of symptoms, and one that looks healthy only if all do.
func (e examiner) sample(relation graph.Relation, pods []*manifest.Object) graph.Result {
	var chosen []*manifest.Object
	isCovered := map[string]bool{"": true}
	for _, pod := range pods {
		if symptoms := e.symptomsOf(pod); !isCovered[symptoms] && len(chosen) < maxPods {
			chosen, isCovered[symptoms] = append(chosen, pod), true
		}
	}
	if len(chosen) == 0 && len(pods) > 0 {
		chosen = append(chosen, e.leaderAmong(pods))
	}
	return e.followAll(relation, chosen)
}

// rejected explains a pod that its node has turned away or evicted.
func (e examiner) rejected(p pod) graph.Result {
	node, text := p.Spec.NodeName, p.Status.Message
	found := rule.NodeRejectsPod.At(p.workload.Object, nil, "%s has ended %s (%s): %s",
		describeNode(node), p.described(), p.Status.Reason, cmp.Or(finding.Brief(text), "it is probably short of disk or memory"))
	seen := statusQuote(p.object, manifest.Field("status", "message"), text)
	switch {
	case p.Status.Reason == "DeadlineExceeded":
		return seen.blame(found.WithFix("raise the activeDeadlineSeconds of the pod"))
	case message.Says(text, message.StorageLimitExceeded):
		return seen.blame(found.WithFix("raise that limit, or have the program write less"))
	case p.Status.Reason != "Evicted":
		return seen.blame(found.WithFix("change what the message names, in the pod or in the kubelet's configuration"))
	}
	shortage, _ := message.Find(text, message.NodeLowOnResource)
	pressure := pressureFor(shortage)
	return e.nodeWith(node, pressure).Or(func() graph.Result {
		if node != "" {
			found = found.For(finding.Target{Object: kube.Key(kube.Node, "", node), Name: string(pressure)})
		}
		return seen.blame(found.WithFix("free that resource on the node, or have the pod request what it uses"))
	})
}
