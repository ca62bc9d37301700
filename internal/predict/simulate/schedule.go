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

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// NoNodeFits reports pods that stay pending.
var NoNodeFits = &finding.Rule{
	Name:     "no-node-fits",
	Severity: finding.Error,
	Stage:    finding.Schedule,
	Summary:  "No node can take a pod",
	Doc: `Each node is ruled out by a selector, affinity, taint, request or host port. Berth needs the nodes, from --cluster or --against.
It is a warning where an autoscaler may add a node, or where other pods use up the room. A DaemonSet that selects no node is sound.`,
}

// An obstacle is why a node does not take a pod. The later its rank, the nearer the node came.
type obstacle struct {
	rank        int
	field       manifest.Path
	reason, fix string
	// mayPass means that it depends on other pods.
	mayPass bool
}

// The filters, in the order in which they are tried. The first two say where a pod is meant to run.
const (
	bySelector = iota
	byTaint
	bySize
	byHostPort
	byRoom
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
			findings = append(findings, a.doubt(found))
		}
	}
	return findings
}

func (s *Cluster) place(a *pendingPod, nodes []*node) []finding.Finding {
	var fitting []*node
	var obstacles []obstacle
	for _, n := range nodes {
		if blocked, isBlocked := obstacleOn(n, a); isBlocked {
			obstacles = append(obstacles, blocked)
		} else {
			fitting = append(fitting, n)
		}
	}
	isDaemon := a.GroupKind() == kube.DaemonSet
	if isDaemon {
		for _, n := range fitting {
			n.pods = append(n.pods, a.admitted)
		}
		obstacles = slices.DeleteFunc(obstacles, func(o obstacle) bool { return o.rank <= byTaint })
	} else if len(fitting) > 0 {
		return s.crowdingFindings(a, fitting)
	}
	if len(obstacles) == 0 {
		return nil
	}
	nearest := slices.MaxFunc(obstacles, func(a, b obstacle) int { return cmp.Compare(a.rank, b.rank) })
	outcome := fmt.Sprintf("the pods of %s will stay pending, since no node of %d fits", a, len(nodes))
	if len(fitting) > 0 {
		outcome = fmt.Sprintf("the pods of %s will stay pending on %s", a, finding.Plural(len(obstacles), "node"))
	}
	found := NoNodeFits.At(a.Object, nearest.field, "%s: %s", outcome, nearest.reason).WithFix("%s", nearest.fix)
	if nearest.mayPass {
		found = found.As(finding.Warning)
	}
	return []finding.Finding{found}
}

func obstacleOn(n *node, a *pendingPod) (obstacle, bool) {
	pod := a.admitted
	if pod.Spec.NodeName != "" && pod.Spec.NodeName != n.Name {
		return obstacle{bySelector, a.Spec("nodeName"), fmt.Sprintf("no node is named %q", pod.Spec.NodeName), "correct nodeName, or remove it", false}, true
	}
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		if value, isSet := n.Labels[key]; !isSet || value != pod.Spec.NodeSelector[key] {
			reason := fmt.Sprintf("its nodeSelector asks for the label %s=%s", key, pod.Spec.NodeSelector[key])
			return obstacle{bySelector, a.Spec("nodeSelector", key), reason, "correct the nodeSelector, or label a node", false}, true
		}
	}
	if matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(n.Node); err == nil && !matches {
		return obstacle{bySelector, a.Spec("affinity", "nodeAffinity"), "its required node affinity (" + affinityTerms(pod) + ") matches none", "correct the nodeAffinity, or label a node", false}, true
	}
	if taint, isTainted := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, n.Spec.Taints, pod.Spec.Tolerations, lasts, true); isTainted && pod.Spec.NodeName == "" {
		reason := fmt.Sprintf("it does not tolerate the taint %s of %s", taint.ToString(), n.Name)
		return obstacle{byTaint, a.Spec("tolerations"), reason, "add a toleration for " + taint.Key, false}, true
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

func affinityTerms(pod *corev1.Pod) string {
	var terms []string
	for _, term := range pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, requirement := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			terms = append(terms, strings.TrimSpace(fmt.Sprintf("%s %s %s", requirement.Key, requirement.Operator, strings.Join(requirement.Values, ","))))
		}
	}
	return finding.List(terms)
}

func lackOfRoom(n *node, a *pendingPod) (obstacle, bool) {
	wanted, free := requestsOf(a.admitted), n.Status.Allocatable
	if name := shortage(wanted, free); name != "" {
		reason := fmt.Sprintf("it requests %s of %s, and %s has %s in all", new(wanted[name]), name, n.Name, new(free[name]))
		// A device plugin of the same install may bring an extended resource.
		return obstacle{bySize, largestRequest(a, name), reason, "lower the request, or add a larger node", strings.Contains(string(name), "/")}, true
	}
	for _, other := range n.pods {
		if field, port := sharedHostPort(a.Workload, other); field != nil {
			holder := cmp.Or(other.Name, strings.TrimSuffix(other.GenerateName, "-"))
			return obstacle{byHostPort, field, fmt.Sprintf("the host port %s is taken by the pod %s/%s", port, other.Namespace, holder), "choose another hostPort", false}, true
		}
		free = quota.SubtractWithNonNegativeResult(free, quota.Mask(requestsOf(other), quota.ResourceNames(free)))
	}
	if name := shortage(wanted, free); name != "" {
		reason := fmt.Sprintf("it requests %s of %s, and other pods leave %s on %s", new(wanted[name]), name, new(free[name]), n.Name)
		return obstacle{byRoom, largestRequest(a, name), reason, "lower the request, or make room", true}, true
	}
	return obstacle{}, false
}

func largestRequest(a *pendingPod, name corev1.ResourceName) manifest.Path {
	largest := slices.MaxFunc(slices.Collect(a.Containers()), func(a, b Container) int { return new(a.Resources.Requests[name]).Cmp(b.Resources.Requests[name]) })
	return largest.Field.Child("resources", "requests", string(name))
}
