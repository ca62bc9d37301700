package simulate

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// mustSurge reports whether an update replaces the pods of a Deployment, and may remove none before a new one is ready.
func (s *Cluster) mustSurge(w *Workload) bool {
	previous := s.Previous(w)
	if previous == nil || previous.Replicas == 0 || w.Replicas == 0 {
		return false
	}
	next := Stored[*appsv1.Deployment](s, w.Object)
	// What the cluster has beyond the manifest may be another manager's, and starts no rollout.
	if next == nil || equality.Semantic.DeepDerivative(next.Spec.Template, Stored[*appsv1.Deployment](s, previous.Object).Spec.Template) {
		return false
	}
	return KeepsOldPods(next) && previous.Replicas <= w.Replicas
}

// KeepsOldPods reports whether a rollout may remove no pod before a new one is ready.
func KeepsOldPods(deployment *appsv1.Deployment) bool {
	update, replicas := deployment.Spec.Strategy.RollingUpdate, int(ptr.Deref(deployment.Spec.Replicas, 1))
	if update == nil {
		return false
	}
	unavailable, unavailableErr := intstr.GetScaledValueFromIntOrPercent(update.MaxUnavailable, replicas, false)
	surge, surgeErr := intstr.GetScaledValueFromIntOrPercent(update.MaxSurge, replicas, true)
	return unavailableErr == nil && surgeErr == nil && unavailable == 0 && surge > 0
}

// Exclusion returns what keeps the pod of a workload away from another pod of its namespace, and its field, or nothing.
func Exclusion(w *Workload, other *corev1.Pod) (what string, field manifest.Path) {
	excluded, _ := exclusionOf(w, other)
	return excluded.what, excluded.field
}

// An exclusion is why two pods cannot share a node, or a group of nodes.
type exclusion struct {
	field manifest.Path
	what  string
	// topologyKey is the label that groups the nodes, and empty for each node on its own.
	topologyKey string
}

// exclusionOf returns what keeps the pod of a workload away from another pod of its namespace.
func exclusionOf(w *Workload, other *corev1.Pod) (exclusion, bool) {
	if field, port := sharedHostPort(w, other); field != nil {
		return exclusion{field: field, what: "the host port " + port}, true
	}
	field := w.Spec("affinity", "podAntiAffinity")
	for _, pair := range [][2]*corev1.Pod{{w.Pod, other}, {other, w.Pod}} {
		if affinity := pair[0].Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
			for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
				isPlain := len(term.Namespaces)+len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) == 0 && term.NamespaceSelector == nil
				if isPlain && kube.Selects(term.LabelSelector, pair[1].Labels) {
					return exclusion{field: field, what: "required anti-affinity", topologyKey: term.TopologyKey}, true
				}
			}
		}
	}
	return exclusion{}, false
}

// places counts the pods that some nodes can hold under the exclusion. It is false if there is no bound.
func (e exclusion) places(nodes []*node) (int32, bool) {
	domains := map[string]bool{}
	for _, n := range nodes {
		domain, isLabelled := n.Labels[e.topologyKey]
		if e.topologyKey == "" {
			domain = n.Name
		} else if !isLabelled {
			return 0, false
		}
		domains[domain] = true
	}
	return int32(len(domains)), true
}

// crowdingFindings judges whether the nodes that fit one pod have a place for each, and for one more during a rollout.
func (s *Cluster) crowdingFindings(a *pendingPod, nodes []*node) []finding.Finding {
	if excluded, excludes := exclusionOf(a.Workload, a.Pod); excludes && !a.Completes() {
		if places, isBound := excluded.places(nodes); isBound && a.Replicas > places {
			return []finding.Finding{rule.NoNodeFits.At(a.Object, excluded.field, "%s will run only %d of its %d pods: %s keeps them apart, and there is no other node for them", a, places, a.Replicas, excluded.what).
				WithFix("lower the replicas, add nodes, or let the pods share a node")}
		}
	}
	if !s.mustSurge(a.Workload) {
		return nil
	}
	previous := s.Previous(a.Workload)
	excluded, excludes := exclusionOf(a.Workload, previous.Pod)
	if places, isBound := excluded.places(nodes); !excludes || !isBound || previous.Replicas < places {
		if excluded, excludes = fillsNodes(a, previous, nodes); !excludes {
			return nil
		}
	}
	return []finding.Finding{rule.RolloutBlocked(a.Site(excluded.field), rule.KeptOffNodes(excluded.what)).
		WithRelated(a.Locate(manifest.Field("spec", "strategy"), manifest.AtKey).Location, "maxUnavailable comes to 0 here")}
}

// fillsNodes reports whether the old pods leave no node with room for a new one, wherever they run.
func fillsNodes(a *pendingPod, previous *Workload, nodes []*node) (exclusion, bool) {
	for _, n := range nodes {
		if name := shortage(quota.Add(requestsOf(a.admitted), requestsOf(previous.Pod)), n.Status.Allocatable); name == "" {
			return exclusion{}, false
		}
	}
	return exclusion{field: a.Spec("containers").Index(0).Child("resources"), what: "the size of its requests"}, int(previous.Replicas) >= len(nodes)
}
