package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A FilterFailure is why some nodes do not take a pod. The simulation and the scheduler's own message both give these.
// A detail is zero where it is not known.
type FilterFailure struct {
	// Filter is one of the scheduler's kinds of message. For one that Berth does not know, Text has its words.
	Filter message.Kind
	Text   string
	Nodes  int32

	// Label is the key of the nodeSelector that no node matches.
	Label string
	Taint corev1.Taint
	// HostPort is held by the pod Holder, and HostPortField is where the workload asks for it.
	HostPort, Holder string
	HostPortField    manifest.Path
	// Allocatable is what the largest node has of a Resource in all.
	Resource    corev1.ResourceName
	Requested   resource.Quantity
	Allocatable *resource.Quantity
}

// A Closeness is how far a node has got through the filters.
type Closeness int

// The steps, the furthest from fitting first.
const (
	// WrongPlacement means that the pod is not meant for the node.
	WrongPlacement Closeness = iota
	NodeUnhealthy
	WrongTopology
	TooSmall
	// Occupied means that the node would fit without its other pods.
	Occupied
)

// Closeness returns the step at which the nodes have failed.
func (f FilterFailure) Closeness() Closeness {
	switch f.Filter {
	case message.NodeCordoned, message.NodeAffinityNotMet, message.PodAffinityNotMet:
		return WrongPlacement
	case message.TaintNotTolerated:
		if f.Taint.Key == "" || isSetByKubernetes(f.Taint) {
			return NodeUnhealthy
		}
		return WrongPlacement
	case message.AntiAffinityNotMet, message.HostPortTaken:
		return Occupied
	case message.TooManyPods:
		return TooSmall
	case message.InsufficientResource:
		if f.Allocatable != nil && f.Requested.Cmp(*f.Allocatable) <= 0 {
			return Occupied
		}
		return TooSmall
	default:
		return WrongTopology
	}
}

func isSetByKubernetes(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// Closest returns the failure of the nodes that came nearest to fitting, which is the one to fix.
func Closest(failures []FilterFailure) FilterFailure {
	return slices.MaxFunc(failures, func(a, b FilterFailure) int { return cmp.Compare(a.Closeness(), b.Closeness()) })
}

// Unschedulable words pods that stay pending. The scope follows "stay pending", as in ", since no node of 3 fits".
func Unschedulable(w kube.Workload, scope string, failures []FilterFailure) finding.Finding {
	failures = slices.Clone(failures)
	slices.SortStableFunc(failures, func(a, b FilterFailure) int { return cmp.Compare(b.Closeness(), a.Closeness()) })
	reasons := make([]string, len(failures))
	for i, failure := range failures {
		reasons[i] = failure.explain(w).reason
		if len(failures) > 1 && failure.Nodes > 0 {
			reasons[i] = fmt.Sprintf("on %d, %s", failure.Nodes, reasons[i])
		}
	}
	closest := failures[0].explain(w)
	return NoNodeFits.At(w.Object, closest.field, "%s pending%s: %s", PodsStay(w.Object), scope, strings.Join(reasons, "; ")).
		WithFix("%s", closest.fix)
}

// PodsStay starts a sentence about the pods of a workload, or about one Pod.
func PodsStay(object *manifest.Object) string {
	if object.GroupKind() == kube.Pod {
		return object.String() + " stays"
	}
	return "the pods of " + object.String() + " stay"
}

// Field returns the field of a workload that the filter has failed on, or nil.
func (f FilterFailure) Field(w kube.Workload) manifest.Path { return f.explain(w).field }

type explanation struct {
	field       manifest.Path
	reason, fix string
}

func (f FilterFailure) explain(w kube.Workload) explanation {
	switch f.Filter {
	case message.InsufficientResource:
		return f.explainShortage(w)
	case message.TaintNotTolerated:
		return f.explainTaint(w)
	case message.NodeAffinityNotMet:
		return f.explainSelector(w)
	case message.HostPortTaken:
		return f.explainHostPort(w)
	case message.TooManyPods:
		return explanation{nil, "the node has as many pods as it takes", "add a node, or raise the kubelet's maxPods"}
	case message.NodeCordoned:
		return explanation{nil, "the node is cordoned", "run `kubectl uncordon` on a node, or add one"}
	case message.AntiAffinityNotMet:
		return explanation{w.Spec("affinity", "podAntiAffinity"), "required anti-affinity keeps it away from a pod that runs there",
			"lower the replicas, add nodes, or make the anti-affinity preferred"}
	case message.PodAffinityNotMet:
		return explanation{w.Spec("affinity", "podAffinity"), "no pod runs there that its required pod affinity asks for",
			"start that pod first, or correct the podAffinity"}
	case message.TopologySpreadNotMet:
		return explanation{w.Spec("topologySpreadConstraints"), "its topologySpreadConstraints are not met",
			"add nodes with that topology label, or set whenUnsatisfiable: ScheduleAnyway"}
	default:
		return f.explainVolume(w)
	}
}

func (f FilterFailure) explainVolume(w kube.Workload) explanation {
	volumes := w.Spec("volumes")
	switch f.Filter {
	case message.VolumeElsewhere:
		return explanation{volumes, "its volume lies in another zone or on another node",
			"add a node where the volume is; a class with volumeBindingMode: WaitForFirstConsumer avoids this"}
	case message.ClaimUnbound:
		return explanation{volumes, "a PersistentVolumeClaim of it has no volume",
			"see whether the cluster has the claim's StorageClass, or a default one: `kubectl describe pvc` and `kubectl get storageclass` show that"}
	case message.TooManyVolumes:
		return explanation{volumes, "the node has as many volumes attached as it takes", "add a node, or use a type of node that takes more"}
	case message.ClaimInUse:
		return explanation{volumes, "another pod uses its ReadWriteOncePod claim", "stop that pod; a Deployment needs the strategy Recreate"}
	case message.NoStorageCapacity:
		return explanation{volumes, "the storage there has no room for its volume", "request less, or add capacity"}
	default:
		return explanation{nil, strings.TrimPrefix(finding.Brief(f.Text), "node(s) "), "change what the scheduler names"}
	}
}

func (f FilterFailure) explainHostPort(w kube.Workload) explanation {
	const fix = "choose another hostPort, or run one such pod on a node"
	if f.HostPort == "" {
		return explanation{w.Spec("containers"), "another pod has its host port", fix}
	}
	return explanation{f.HostPortField, fmt.Sprintf("the host port %s is taken by the pod %s", f.HostPort, f.Holder), fix}
}

func (f FilterFailure) explainTaint(w kube.Workload) explanation {
	switch {
	case f.Taint.Key == "":
		return explanation{w.Spec("tolerations"), "the pod does not tolerate a taint", "add a toleration, or a node without the taint"}
	case isSetByKubernetes(f.Taint):
		return explanation{nil, "the node is tainted " + f.Taint.Key, "repair the node"}
	}
	return explanation{w.Spec("tolerations"), "the pod does not tolerate the taint " + strings.TrimSuffix(f.Taint.ToString(), ":"),
		"add a toleration for " + f.Taint.Key + ", or a node without that taint"}
}

func (f FilterFailure) explainSelector(w kube.Workload) explanation {
	spec := w.Pod.Spec
	const selectorFix = "correct the nodeSelector, or label a node"
	terms := affinityTerms(spec.Affinity)
	switch {
	case f.Label != "":
		reason := fmt.Sprintf("its nodeSelector asks for the label %s=%s", f.Label, spec.NodeSelector[f.Label])
		return explanation{w.Spec("nodeSelector", f.Label), reason, selectorFix}
	case spec.NodeName != "":
		return explanation{w.Spec("nodeName"), fmt.Sprintf("no node named %q fits", spec.NodeName), "correct nodeName, or remove it"}
	case len(spec.NodeSelector) > 0 && len(terms) == 0:
		return explanation{w.Spec("nodeSelector"), "its nodeSelector asks for " + labels.Set(spec.NodeSelector).String(), selectorFix}
	case len(terms) == 0:
		return explanation{w.Spec("affinity", "nodeAffinity"), "the labels do not match its node affinity or selector",
			"correct the nodeAffinity or nodeSelector, or label a node"}
	}
	reason := "its required node affinity asks for " + finding.List(terms)
	if len(spec.NodeSelector) > 0 {
		reason += ", and its nodeSelector for " + labels.Set(spec.NodeSelector).String()
	}
	return explanation{w.Spec("affinity", "nodeAffinity"), reason, "correct the nodeAffinity, or label a node"}
}

func affinityTerms(affinity *corev1.Affinity) []string {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	var terms []string
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			terms = append(terms, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Key, r.Operator, strings.Join(r.Values, ","))))
		}
	}
	return terms
}

func (f FilterFailure) explainShortage(w kube.Workload) explanation {
	fix := fmt.Sprintf("lower its %s request, or add a node", f.Resource)
	if f.Requested.IsZero() {
		return explanation{nil, fmt.Sprintf("too little %s is free", f.Resource), fix}
	}
	field := w.LargestRequest(f.Resource)
	request := fmt.Sprintf("it requests %s of %s", &f.Requested, f.Resource)
	switch {
	case f.Allocatable == nil:
		return explanation{field, request + ", and less is free", fix}
	case f.Allocatable.IsZero():
		return explanation{field, request + ", and no node has any", "install the device plugin that offers it, or remove the request"}
	case f.Closeness() == TooSmall:
		return explanation{field, request + ", and the largest node has " + rounded(*f.Allocatable) + " in all", "lower the request, or add a larger node"}
	}
	return explanation{field, request + ", and other pods leave less than that of at most " + rounded(*f.Allocatable), fix}
}

// rounded writes what a node has as people do. The kubelet counts in Ki.
func rounded(quantity resource.Quantity) string {
	if bytes := quantity.Value(); quantity.Format == resource.BinarySI && bytes >= 1<<30 {
		return strings.Replace(fmt.Sprintf("%.1fGi", float64(bytes)/(1<<30)), ".0", "", 1)
	}
	return quantity.String()
}

// RolloutBlocked words a rolling update whose new pod waits for an old one. The obstacle is a clause.
func RolloutBlocked(at finding.Site, obstacle string) finding.Finding {
	return RolloutStuck.On(at, "the rollout of %s cannot finish: %s, and no old pod may stop before a new one is ready", at.Owner(), obstacle).
		WithFix("set maxUnavailable: 1 in its strategy, or use the strategy Recreate")
}

// KeptOffNodes returns the obstacle for a new pod that cannot share a node with an old one, for some reason.
func KeptOffNodes(reason string) string {
	return reason + " keeps the new pod off every node that has an old pod"
}

// ClassMissing words a claim whose StorageClass does not exist. Without a name, that is the default one.
// The classes of the cluster are nil if they are not known.
func ClassMissing(claim kube.VolumeClaim, class string, classes []string) finding.Finding {
	fix := "set storageClassName to one that `kubectl get storageclass` lists, or install a provisioner and its StorageClass"
	if len(classes) > 0 {
		fix = "set storageClassName to one that the cluster has: " + finding.List(classes)
	}
	reason := "it names no StorageClass, and gets no default one"
	if class != "" {
		reason = fmt.Sprintf("the StorageClass %q does not exist", class)
	}
	return ClaimNeverBinds.At(claim.Owner, claim.Field.Child("storageClassName"), "%s stays pending: %s", claim, reason).
		WithFix("%s", fix).
		For(finding.Target{Object: kube.Key(kube.StorageClass, "", class)})
}
