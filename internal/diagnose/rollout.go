package diagnose

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// oldPodsBeside returns the pods of an earlier template that stay until a pod is ready.
func (e examiner) oldPodsBeside(p pod) []*manifest.Object {
	if p.workload.GroupKind() != kube.Deployment {
		return nil
	}
	deployment := typed[appsv1.Deployment](e.Diagnoser, p.workload.Object)
	// What may be taken down has been by now, unless the strategy is not known.
	if deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType || !p.workload.IsPartial() && !simulate.KeepsOldPods(deployment) {
		return nil
	}
	ownSet, _ := e.ownerOf(p.object)
	return where(e.podsOf(p.workload.Object), func(other *manifest.Object) bool {
		set, _ := e.ownerOf(other)
		return set != ownSet && kube.IsPodReady(other) && !created(other).After(created(p.object))
	})
}

// blockedRollout blames the strategy of a pod's Deployment. The obstacle is a clause.
func blockedRollout(p pod, obstacle string) graph.Result {
	return blame(rule.RolloutBlocked(p.siteAt(manifest.Field("spec", "strategy")), obstacle).As(finding.Error))
}

// oldPodInTheWay explains a pod for which other pods leave no room, if those are of its own workload.
func (e examiner) oldPodInTheWay(p pod, closest rule.FilterFailure) graph.Result {
	isStopping := func(other *manifest.Object) bool {
		deleted := other.GetDeletionTimestamp()
		return deleted != nil && !e.isOver(settleTime, deleted.Time)
	}
	if slices.ContainsFunc(e.podsOf(p.workload.Object), isStopping) {
		return graph.Starting("%s waits for an old pod to stop", p.object)
	}
	old := e.oldPodsBeside(p)
	if len(old) == 0 {
		return graph.Result{}
	}
	reason, field := exclusions[closest.Filter], closest.Field(p.workload)
	if w := e.simulated().WorkloadOf(p.workload.Object); w != nil && reason != "" && !p.workload.IsPartial() {
		if reason, field = simulate.Exclusion(w, typed[corev1.Pod](e.Diagnoser, old[0])); reason == "" {
			return graph.Result{}
		}
	}
	obstacle := rule.KeptOffNodes(cmp.Or(reason, "the room that it requests"))
	return blame(rule.RolloutBlocked(p.siteAt(field), obstacle).Confirmed())
}

// exclusions are what keeps two pods apart whatever their size.
var exclusions = map[message.Kind]string{message.AntiAffinityNotMet: "required anti-affinity", message.HostPortTaken: "its host port"}

// awaitsLease explains a pod that is not ready, and whose last message is that it wants to lead. It is silent if the pod does.
func (e examiner) awaitsLease(c container, said message.Message) graph.Result {
	name, holder := "its leader lease", ""
	if said.Name != "" {
		name = "the leader lease " + said.Namespace + "/" + said.Name
		if lease := e.get(kube.Key(kube.Lease, said.Namespace, said.Name)); lease != nil {
			holder = holderOf(lease)
		}
	}
	holds := func(pod *manifest.Object) bool { return pod.GetName() == holder }
	if holder != "" && holds(c.source) {
		return graph.Result{}
	}
	p := e.podOf(c.source)
	if old := e.oldPodsBeside(p); len(old) > 0 && (holder == "" || slices.ContainsFunc(old, holds)) {
		return blockedRollout(p, "the new pod is ready only once it has "+name+", which an old pod holds")
	}
	return e.wait(c.source, c.startedAt(), "%s", name)
}

// holderOf returns the name of a pod. client-go adds a random suffix to that.
func holderOf(lease *manifest.Object) string {
	pod, _, _ := strings.Cut(lease.Text(manifest.Field("spec", "holderIdentity")), "_")
	return pod
}

var byHolder = index{"holder", func(_ *Diagnoser, lease *manifest.Object) []string { return []string{holderOf(lease)} }}

// leaderAmong returns the pod that holds a lease, whose log tells the most, or else the first.
func (d *Diagnoser) leaderAmong(pods []*manifest.Object) *manifest.Object {
	if len(pods) == 1 || d.SkipsReadyPods || pods[0].Text(manifest.Field("spec", "serviceAccountName")) == "default" {
		return pods[0]
	}
	for _, pod := range pods {
		if len(d.find(byHolder, kube.Lease, pod.GetNamespace(), pod.GetName())) > 0 {
			return pod
		}
	}
	return pods[0]
}
