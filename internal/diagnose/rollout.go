package diagnose

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// oldPodsBeside returns the pods of an earlier template that stay until a pod is ready.
func (q inquiry) oldPodsBeside(p pod) []pod {
	if p.owner.GroupKind() != kube.Deployment {
		return nil
	}
	deployment := typed[appsv1.Deployment](q.Doctor, p.owner)
	// What may be taken down has been by now, unless the strategy is not known.
	if deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType || !p.owner.IsPartial() && !simulate.KeepsOldPods(deployment) {
		return nil
	}
	own, _ := q.ownerOf(p.object)
	var old []pod
	for _, set := range q.owned(p.owner, kube.ReplicaSet) {
		for _, other := range q.owned(set, kube.Pod) {
			if set.Key() != own && isReady(other) && !created(other).After(created(p.object)) {
				old = append(old, q.podOf(other))
			}
		}
	}
	return old
}

func (inquiry) deadlock(p pod, field manifest.Path, hindrance string) verdict {
	return because(simulate.RolloutStuck.At(p.owner, field, "the rollout of %s never finishes: %s, and no old pod may stop before a new one is ready", p.owner, hindrance).
		WithFix("use the strategy Recreate, or set maxUnavailable: 1"))
}

// awaitsLease explains a pod that is not ready and whose last word is that it wants to lead. It is silent if the pod does.
func (q inquiry) awaitsLease(c container, clue logs.Clue) verdict {
	holder, name := "", "its leader lease"
	if clue.Name != "" {
		name = "the leader lease " + clue.Namespace + "/" + clue.Name
		if lease := q.get(kube.Lease, clue.Namespace, clue.Name); lease != nil {
			holder = lease.Text(manifest.Field("spec", "holderIdentity"))
		}
	}
	holds := func(p pod) bool { return holder == p.Name || strings.HasPrefix(holder, p.Name+"_") }
	if holds(c.pod) {
		return verdict{}
	}
	if old := q.oldPodsBeside(c.pod); len(old) > 0 && (slices.ContainsFunc(old, holds) || holder == "") {
		return q.deadlock(c.pod, manifest.Field("spec", "strategy"), "the new pod is ready only once it has "+name+", which an old pod holds")
	}
	return q.wait(c.object, c.startedAt(), "%s", name)
}

// leaderAmong returns the pod that holds a lease, whose log tells the most, or else the first.
func (q inquiry) leaderAmong(pods []*manifest.Object) *manifest.Object {
	if len(pods) == 1 || q.SkipsReadyPods || pods[0].Text(manifest.Field("spec", "serviceAccountName")) == "default" {
		return pods[0]
	}
	for _, lease := range q.list(kube.Lease, pods[0].GetNamespace()) {
		holder, _, _ := strings.Cut(lease.Text(manifest.Field("spec", "holderIdentity")), "_")
		if i := slices.IndexFunc(pods, func(pod *manifest.Object) bool { return pod.GetName() == holder }); i >= 0 {
			return pods[i]
		}
	}
	return pods[0]
}
