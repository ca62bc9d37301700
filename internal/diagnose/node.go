package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// The conditions of the node-problem-detector that keep pods from working.
const (
	readOnlyFilesystem corev1.NodeConditionType = "ReadonlyFilesystem"
	kernelDeadlock     corev1.NodeConditionType = "KernelDeadlock"
)

// A nodeProblem is a condition that is true of a node which may still be ready.
type nodeProblem struct {
	condition corev1.NodeConditionType
	// effect follows the name of the node.
	effect, fix string
}

var nodeProblems = []nodeProblem{
	{corev1.NodeDiskPressure, "is short of disk, so it evicts pods and takes no new ones", "free or enlarge its disk, or replace the node"},
	{corev1.NodeMemoryPressure, "is short of memory, so it evicts pods", "have its pods request the memory that they use, or add a node"},
	{corev1.NodePIDPressure, "is short of process IDs, so it evicts pods", "find the pod that leaks processes, or set the kubelet's podPidsLimit"},
	{corev1.NodeNetworkUnavailable, "has no pod network", "see why the network plugin or the cloud's routes do not serve that node"},
	{readOnlyFilesystem, "has a file system that has become read-only", "drain the node, and repair its disk or replace it"},
	{kernelDeadlock, "has a kernel that hangs", "drain the node, and restart it"},
}

func problemsOf(node *manifest.Object) []nodeProblem {
	return where(nodeProblems, func(problem nodeProblem) bool { return kube.ConditionOf(node, problem.condition).IsTrue() })
}

// of reports the problem. It explains a symptom only once a failing pod leads to it.
func (problem nodeProblem) of(node *manifest.Object) graph.Result {
	found := rule.NodeNotReady.At(node, nil, "%s %s (%s)", node, problem.effect, problem.condition).
		WithFix("%s", problem.fix).
		For(finding.Target{Object: node.Key(), Name: string(problem.condition)})
	found.Confidence = finding.Confirmed
	return graph.Because(conditionQuote(node, kube.ConditionOf(node, problem.condition)).support(found))
}

// pressureFor returns the condition that goes with a message of the kind NodeLowOnResource.
func pressureFor(shortage message.Message) corev1.NodeConditionType {
	switch shortage.Resource {
	case "":
		return corev1.NodeConditionType(shortage.Reason)
	case "memory":
		return corev1.NodeMemoryPressure
	case "pids":
		return corev1.NodePIDPressure
	default:
		return corev1.NodeDiskPressure
	}
}

// nodeWith follows a failure to its node, if that has a condition which explains it. It is silent otherwise.
func (e examiner) nodeWith(name string, conditions ...corev1.NodeConditionType) graph.Result {
	if node := e.nodeNamed(name); node != nil {
		for _, problem := range problemsOf(node) {
			if slices.Contains(conditions, problem.condition) {
				aspect := e.aspectOf(node, string(problem.condition), func(examiner) graph.Result { return problem.of(node) })
				return e.visit.Follow(graph.Dependency{Node: aspect, Relation: graph.RunsOn})
			}
		}
	}
	return graph.Result{}
}

func (d *Diagnoser) nodeNamed(name string) *manifest.Object {
	if name == "" {
		return nil
	}
	return d.get(kube.Key(kube.Node, "", name))
}

// unreadyNode is silent unless the node of a pod is known and not ready.
func (e examiner) unreadyNode(p pod) graph.Result {
	node := e.nodeNamed(p.Spec.NodeName)
	if node == nil {
		return graph.Result{}
	}
	// A network plugin runs on the host's network, and is what such a node waits for.
	if ready := kube.ConditionOf(node, corev1.NodeReady); ready.Type == "" || ready.IsTrue() || ready.IsFalse() && p.Spec.HostNetwork {
		return graph.Result{}
	}
	return e.follow(graph.RunsOn, node)
}

func isNodeHealthy(node *manifest.Object) bool {
	ready := kube.ConditionOf(node, corev1.NodeReady)
	return (ready.IsTrue() || ready.Type == "" && node.IsPartial()) && len(problemsOf(node)) == 0
}

func (e examiner) node(object *manifest.Object) graph.Result {
	ready := kube.ConditionOf(object, corev1.NodeReady)
	seen := conditionQuote(object, ready)
	switch {
	case ready.Type == "" && isNodeHealthy(object):
		return graph.Unknown()
	case isNodeHealthy(object):
		return graph.Healthy("is ready")
	case !e.isOver(progressDeadline/2, created(object)):
		return graph.Starting("%s is joining the cluster", object).Saying("is not ready")
	case ready.IsTrue(), ready.Type == "" && object.IsPartial():
		return graph.All(each(problemsOf(object), func(problem nodeProblem) graph.Result { return problem.of(object) }))
	case !ready.IsFalse():
		return seen.blame(rule.NodeNotReady.At(object, nil, "the kubelet of %s has stopped reporting", object).
			WithFix("start that machine or its kubelet; if it is gone, run %s", kubectl("delete", object.Key())))
	case message.Says(ready.Message, message.RuntimeDown):
		return seen.blame(rule.NodeNotReady.At(object, nil, "%s is not ready: its container runtime is down, or does not answer", object).
			WithFix("restart containerd or CRI-O on that node, and see its log"))
	case message.Says(ready.Message, message.NoNetworkPlugin):
		return seen.blame(rule.NodeNotReady.At(object, nil, "%s is not ready: it has no network plugin", object).
			WithFix("install one, or see why its pod on that node does not run").
			For(finding.Target{Name: "network plugin"}))
	}
	reason := finding.Brief(cmp.Or(ready.Message, "it gives no reason"))
	return seen.blame(rule.NodeNotReady.At(object, nil, "%s is not ready: %s", object, reason).WithFix("see the kubelet's log on that node"))
}

// describeNode names a node in a sentence. The name is empty if it is not known.
func describeNode(name string) string {
	if name == "" {
		return "a node"
	}
	return "the node " + name
}
