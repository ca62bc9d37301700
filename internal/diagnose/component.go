package diagnose

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// leaseLapse is well above the 15 seconds for which the scheduler takes its lease.
const leaseLapse = time.Minute

// noScheduler explains a pod that the default scheduler has never looked at.
func (e examiner) noScheduler(p pod) graph.Result {
	const name = "kube-scheduler"
	servers := e.find(byPodLabel, kube.Pod, metav1.NamespaceSystem, "component="+name)
	if len(servers) > 0 && !slices.ContainsFunc(servers, kube.IsPodReady) {
		if server := e.follow(graph.RunsOn, servers[0]); server.IsFailing() {
			return server.WithRemark("no pod gets a node while the scheduler is down")
		}
	}
	found := rule.ComponentDown.New("no scheduler is at work, so new pods get no node").
		WithFix("see why %s does not run on the control plane", name).
		For(finding.Target{Name: name})
	if lease := e.get(kube.Key(kube.Lease, metav1.NamespaceSystem, name)); lease != nil {
		renewed := lease.Time(manifest.Field("spec", "renewTime"))
		if !renewed.IsZero() && !e.Observed.Now().IsZero() && e.isOver(leaseLapse, renewed) {
			return blame(found.About(lease, nil).Confirmed().WithRemark("its lease was last renewed %s ago", e.ago(renewed)))
		}
	}
	if isSketch(p.object) {
		return e.cannotTell(p.object, "%s has no node", p.object)
	}
	// A scheduler writes a condition and an event at its first try.
	if p.object.IsPartial() || !e.isOver(provisionTime, created(p.object)) {
		return e.cannotTell(p.object, "the scheduler has reported nothing about %s", p.object)
	}
	result := blame(found.About(p.object, nil).WithRemark("%s has neither a condition nor an event", p.object))
	if e.IsExcerpt {
		return result.Doubted("the pod may be new, or its status cut short")
	}
	return result
}

var byNode = index{"node", func(_ *Diagnoser, pod *manifest.Object) []string {
	return []string{pod.Text(manifest.Field("spec", "nodeName"))}
}}

// proxyDown is silent unless the cluster has kube-proxy, and that does not run on the node of a client.
func (e examiner) proxyDown(p program) graph.Result {
	node := p.Pod.Spec.NodeName
	if node == "" {
		return graph.Result{}
	}
	set := e.get(kube.Key(kube.DaemonSet, metav1.NamespaceSystem, "kube-proxy"))
	if set == nil {
		return graph.Result{}
	}
	pods := where(e.find(byNode, kube.Pod, metav1.NamespaceSystem, node), func(pod *manifest.Object) bool {
		owner, _ := e.ownerOf(pod)
		return owner == set.Key()
	})
	switch wanted, _ := kube.Replicas(set); {
	case len(pods) > 0:
		if proxy := e.follow(graph.RunsOn, pods[0]); proxy.IsFailing() {
			return proxy.WithRemark("without kube-proxy, the pods on the node %s reach no Service", node)
		}
	case wanted > 0 && e.knowsAll(kube.Pod, metav1.NamespaceSystem): // a network plugin may have replaced it everywhere
		return blame(rule.ComponentDown.At(set, nil, "kube-proxy does not run on the node %s, so its pods reach no Service", node).
			WithFix("have %s select and tolerate that node", set).
			For(finding.Target{Object: kube.Key(kube.Node, "", node), Name: set.GetName()}).
			Confirmed())
	}
	return graph.Result{}
}
