package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

func (s *Cluster) schedule(pendingPods []*pendingPod) []finding.Finding {
	findings := s.StorageFindings()
	if len(pendingPods) == 0 {
		return findings
	}
	nodes := s.nodes()
	for _, a := range pendingPods {
		if len(nodes) == 0 || a.Replicas == 0 || a.admitted.Spec.SchedulerName != corev1.DefaultSchedulerName {
			continue
		}
		for _, found := range s.place(a, nodes) {
			if a.GroupKind() != kube.DaemonSet && MayAddNodes(s) {
				found = found.Doubted("an autoscaler may add a node that fits")
			}
			if a.hasUnknownClass && found.Severity == finding.Error {
				found = found.Doubted("its RuntimeClass may add tolerations")
			}
			findings = append(findings, a.doubt(found))
		}
	}
	return findings
}

func (s *Cluster) place(a *pendingPod, nodes []*node) []finding.Finding {
	var fitting []*node
	var failures []rule.FilterFailure
	for _, n := range nodes {
		if failure, isRuledOut := filter(n, a); isRuledOut {
			failures = append(failures, failure)
		} else {
			fitting = append(fitting, n)
		}
	}
	if a.GroupKind() == kube.DaemonSet {
		for _, n := range fitting {
			n.pods = append(n.pods, a.admitted)
		}
		failures = slices.DeleteFunc(failures, func(f rule.FilterFailure) bool { return f.Closeness() == rule.WrongPlacement })
	} else if len(fitting) > 0 {
		return s.crowdingFindings(a, fitting)
	}
	if len(failures) == 0 {
		return nil
	}
	scope := fmt.Sprintf(", since no node of %d fits", len(nodes))
	if len(fitting) > 0 {
		scope = " on " + finding.Plural(len(failures), "node")
	}
	closest := slices.MaxFunc(failures, compareFailures)
	found := rule.Unschedulable(kube.NewWorkload(a.Object, a.admitted), scope, []rule.FilterFailure{closest})
	// Other pods may go, and a device plugin of the same install may bring an extended resource.
	if closest.Filter == message.InsufficientResource && (closest.Closeness() == rule.Occupied || strings.Contains(string(closest.Resource), "/")) {
		found = found.As(finding.Warning)
	}
	return []finding.Finding{found}
}

// filterOrder is the order in which filter tries them.
var filterOrder = []message.Kind{message.NodeAffinityNotMet, message.TaintNotTolerated, message.HostPortTaken, message.InsufficientResource}

// compareFailures puts last the node that has come closest, and of two that are too small the larger.
func compareFailures(a, b rule.FilterFailure) int {
	order := cmp.Or(cmp.Compare(a.Closeness(), b.Closeness()), slices.Index(filterOrder, a.Filter)-slices.Index(filterOrder, b.Filter))
	if order == 0 && a.Allocatable != nil && a.Resource == b.Resource {
		return a.Allocatable.Cmp(*b.Allocatable)
	}
	return order
}

func filter(n *node, a *pendingPod) (_ rule.FilterFailure, isRuledOut bool) {
	pod := a.admitted
	if pod.Spec.NodeName != "" && pod.Spec.NodeName != n.Name {
		return rule.FilterFailure{Filter: message.NodeAffinityNotMet}, true
	}
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		if value, isSet := n.Labels[key]; !isSet || value != pod.Spec.NodeSelector[key] {
			return rule.FilterFailure{Filter: message.NodeAffinityNotMet, Label: key}, true
		}
	}
	if matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(n.Node); err == nil && !matches {
		return rule.FilterFailure{Filter: message.NodeAffinityNotMet}, true
	}
	taint, isTainted := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, n.Spec.Taints, pod.Spec.Tolerations, lasts, true)
	if isTainted && pod.Spec.NodeName == "" {
		return rule.FilterFailure{Filter: message.TaintNotTolerated, Taint: taint}, true
	}
	return lackOfRoom(n, a)
}

// UntoleratedTaint returns a taint that keeps a pod off a node, also one that reports a passing state.
func UntoleratedTaint(node *corev1.Node, pod *corev1.Pod) (corev1.Taint, bool) {
	return schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations, func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }, true)
}

// lasts leaves out the taints by which a node reports a passing state.
func lasts(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") && !strings.Contains(taint.Key, "not-ready") && !strings.HasSuffix(taint.Key, "/uninitialized")
}

func lackOfRoom(n *node, a *pendingPod) (_ rule.FilterFailure, isRuledOut bool) {
	wanted, free := requestsOf(a.admitted), n.Status.Allocatable
	insufficient := func(name corev1.ResourceName) rule.FilterFailure {
		return rule.FilterFailure{Filter: message.InsufficientResource, Resource: name, Requested: wanted[name], Allocatable: new(n.Status.Allocatable[name])}
	}
	if name := shortage(wanted, free); name != "" {
		return insufficient(name), true
	}
	for _, other := range n.pods {
		if field, port := sharedHostPort(a.Workload, other); field != nil {
			holder := other.Namespace + "/" + cmp.Or(other.Name, strings.TrimSuffix(other.GenerateName, "-"))
			return rule.FilterFailure{Filter: message.HostPortTaken, HostPort: port, HostPortField: field, Holder: holder}, true
		}
		free = quota.SubtractWithNonNegativeResult(free, quota.Mask(requestsOf(other), quota.ResourceNames(free)))
	}
	name := shortage(wanted, free)
	return insufficient(name), name != ""
}
