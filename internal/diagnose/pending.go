package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

var (
	missingClaim = regexp.MustCompile(`persistentvolumeclaim "([^"]+)" not found`)
	nodeCount    = regexp.MustCompile(`^0/(\d+) nodes are available: `)
	// The reasons are joined by commas, and a taint may hold one.
	reasonStart = regexp.MustCompile(`(?:^|, )(\d+) `)
	reasonsEnd  = regexp.MustCompile(`\.(?: |$)`)
	taintIn     = regexp.MustCompile(`taint \{([^:}]+): ?([^}]*)\}`)
)

// scaleUp is how long an autoscaler may take to say whether it adds a node.
const scaleUp = 2 * time.Minute

// unscheduled explains a pod that has no node.
func (q inquiry) unscheduled(p pod) verdict {
	scheduled := conditionOf(p.object, corev1.PodScheduled)
	seen := scheduled.seen
	if seen.Text == "" {
		last, _ := q.events(p.object).because("FailedScheduling").last()
		seen = last.evidence
	}
	switch {
	case len(p.Spec.SchedulingGates) > 0:
		return q.wait(p.object, created(p.object), "its scheduling gate %s to be removed", p.Spec.SchedulingGates[0].Name)
	case p.Status.NominatedNodeName != "":
		return q.wait(p.object, scheduled.since, "other pods to make room on the node %s", p.Status.NominatedNodeName)
	case seen.Text == "" && !q.isOver(moment, created(p.object)):
		return starting("%s waits for the scheduler", p.object)
	case seen.Text == "" && p.Spec.SchedulerName != corev1.DefaultSchedulerName && p.Spec.SchedulerName != "":
		return because(simulate.NoNodeFits.At(p.owner, p.specField("schedulerName"), "%s pending: the scheduler %q has not looked at them", p.siblings(), p.Spec.SchedulerName).WithFix("start that scheduler, or remove schedulerName"))
	case seen.Text == "":
		return q.cannotTell(p.object, "no scheduler has said a word about %s", p.object)
	}
	if match := missingClaim.FindStringSubmatch(seen.Text); match != nil {
		return q.absent(need{checks.MissingPodSource, p.owner, nil, kube.Key(kube.Claim, p.Namespace, match[1]), "cannot start"}).seenIn(seen)
	}
	if strings.Contains(strings.ToLower(seen.Text), "persistentvolume") || strings.Contains(seen.Text, "persistent volumes to bind") || strings.Contains(seen.Text, "VolumeBinding") {
		if v := q.claimsOf(p); !v.isSound() {
			return v
		}
	}
	return q.nodeIsAdded(p).or(func() verdict { return q.noNodeFits(p, seen.Text).seenIn(seen) })
}

func (q inquiry) claimsOf(p pod) verdict {
	var v verdict
	for _, volume := range p.Spec.Volumes {
		name := p.Name + "-" + volume.Name
		if volume.PersistentVolumeClaim != nil {
			name = volume.PersistentVolumeClaim.ClaimName
		} else if volume.Ephemeral == nil {
			continue
		}
		if claim := q.get(kube.Claim, p.Namespace, name); claim != nil {
			v = v.and(q.follow(claim))
		}
	}
	return v
}

func (q inquiry) nodeIsAdded(p pod) verdict {
	word, hasSpoken := q.events(p.object).because("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp", "FailedScaleUp").last()
	switch {
	case hasSpoken && (word.reason == "TriggeredScaleUp" || word.reason == "Nominated") && q.isWithin(patience, word.time):
		return starting("%s waits for a node that is being added", p.object)
	case !hasSpoken && !q.isOver(scaleUp, created(p.object)) && simulate.MayAddNodes(q.Observed):
		return starting("%s waits for the autoscaler to add a node", p.object)
	}
	return verdict{}
}

// A hindrance is one reason of the scheduler, in plain words.
type hindrance struct {
	// rank is higher the nearer a node came to fitting.
	rank        int
	field       manifest.Path
	reason, fix string
}

// cause is what keeps two pods apart, unless that is their size.
func (h hindrance) cause() string {
	switch {
	case strings.Contains(h.reason, "anti-affinity"):
		return "required anti-affinity"
	case strings.Contains(h.reason, "host port"):
		return "its host port"
	}
	return ""
}

func (q inquiry) noNodeFits(p pod, message string) verdict {
	if strings.Contains(message, "no nodes available") {
		found := simulate.NoNodeFits.New("the cluster has no node, so no pod can run").WithFix("add a node, or see why none joins")
		found.MayHeal = true
		return becauseOf("no nodes", found)
	}
	head := nodeCount.FindStringSubmatch(message)
	if head == nil {
		only := q.hindranceOf(p, finding.Brief(message))
		return because(simulate.NoNodeFits.At(p.owner, only.field, "%s pending: %s", p.siblings(), only.reason).WithFix("%s", only.fix))
	}
	text := reasonsEnd.Split(message[len(head[0]):], 2)[0]
	counts, texts := reasonStart.FindAllStringSubmatch(text, -1), reasonStart.Split(text, -1)
	if len(counts) == 0 {
		counts, texts = [][]string{{"", head[1]}}, []string{"", text}
	}
	var hindrances []hindrance
	for i, number := range counts {
		next := q.hindranceOf(p, texts[i+1])
		if len(counts) > 1 {
			next.reason = fmt.Sprintf("on %s, %s", number[1], next.reason)
		}
		hindrances = append(hindrances, next)
	}
	slices.SortStableFunc(hindrances, func(a, b hindrance) int { return b.rank - a.rank })
	nearest := hindrances[0]
	if v := q.behindHindrance(p, nearest); !v.isSilent() {
		return v
	}
	var reasons []string
	for _, h := range hindrances {
		reasons = append(reasons, h.reason)
	}
	found := simulate.NoNodeFits.At(p.owner, nearest.field, "%s pending, since no node of %s fits: %s", p.siblings(), head[1], strings.Join(reasons, "; ")).WithFix("%s", nearest.fix)
	if word, hasSpoken := q.events(p.object).because("NotTriggerScaleUp", "FailedScaleUp").last(); hasSpoken {
		found = found.WithRelated(word.at, "the autoscaler adds no node: %s", finding.Brief(word.Text))
	}
	return because(found)
}

// behindHindrance looks for a cause beyond the pod: a node that is down, or an old pod that is in the way.
func (q inquiry) behindHindrance(p pod, nearest hindrance) verdict {
	if nearest.rank == byNodeState {
		nodes := slices.DeleteFunc(q.list(kube.Node, ""), func(node *manifest.Object) bool {
			return conditionOf(node, corev1.NodeReady).isTrue() && pressureOn(node).kind == ""
		})
		if v := all(each(nodes[:min(len(nodes), mostPods)], q.follow)); !v.isSound() {
			return v
		}
	}
	if nearest.rank != byOtherPods {
		return verdict{}
	}
	if slices.ContainsFunc(q.list(kube.Pod, p.Namespace), func(other *manifest.Object) bool {
		return other.GetDeletionTimestamp() != nil && !q.isOver(moment, other.GetDeletionTimestamp().Time) && q.workloadOf(other) == p.owner
	}) {
		return starting("%s waits for an old pod to stop", p.object)
	}
	if old := q.oldPodsBeside(p); len(old) > 0 {
		what, field := cmp.Or(nearest.cause(), "the room that it requests"), nearest.field
		if w := q.simulated().WorkloadOf(p.owner); w != nil && nearest.cause() != "" && !p.owner.IsPartial() {
			if what, field = simulate.Exclusion(w, old[0].Pod); what == "" {
				return verdict{}
			}
		}
		return q.deadlock(p, field, fmt.Sprintf("%s keeps the new pod off every node that has an old pod", what))
	}
	return verdict{}
}

// The ranks of a hindrance.
const (
	byPlacement = iota
	byNodeState
	byVolume
	bySize
	byOtherPods
)

func (q inquiry) hindranceOf(p pod, text string) hindrance {
	has := func(part string) bool { return strings.Contains(text, part) }
	switch taint := taintIn.FindStringSubmatch(text); {
	case strings.HasPrefix(text, "Insufficient "):
		return q.shortage(p, corev1.ResourceName(strings.TrimPrefix(text, "Insufficient ")))
	case has("Too many pods"):
		return hindrance{bySize, nil, "the node has as many pods as it takes", "add a node, or raise the kubelet's maxPods"}
	case has("were unschedulable"):
		return hindrance{byPlacement, nil, "the node is cordoned", "run `kubectl uncordon` on a node, or add one"}
	case taint != nil && strings.HasPrefix(taint[1], "node.kubernetes.io/"):
		return hindrance{byNodeState, nil, "the node is tainted " + taint[1], "repair the node"}
	case taint != nil:
		return hindrance{byPlacement, p.specField("tolerations"), "the pod does not tolerate the taint " + strings.TrimSuffix(taint[1]+"="+taint[2], "="), "add a toleration for " + taint[1] + ", or a node without that taint"}
	case has("taint"):
		return q.unnamedTaint(p)
	case has("affinity/selector"), has("node selector"):
		if len(p.Spec.NodeSelector) > 0 {
			return hindrance{byPlacement, p.specField("nodeSelector"), "the labels do not match its nodeSelector " + labels.Set(p.Spec.NodeSelector).String(), "correct the nodeSelector, or label a node"}
		}
		return hindrance{byPlacement, p.specField("affinity", "nodeAffinity"), "the labels do not match its node affinity or selector", "correct the nodeAffinity or nodeSelector, or label a node"}
	case has("anti-affinity"):
		return hindrance{byOtherPods, p.specField("affinity", "podAntiAffinity"), "required anti-affinity keeps it away from a pod that runs there", "lower the replicas, add nodes, or make the anti-affinity preferred"}
	case has("pod affinity"):
		return hindrance{byPlacement, p.specField("affinity", "podAffinity"), "no pod runs there that its required pod affinity asks for", "start that pod first, or correct the podAffinity"}
	case has("topology spread"):
		return hindrance{byVolume, p.specField("topologySpreadConstraints"), "its topologySpreadConstraints are not met", "add nodes with that topology label, or set whenUnsatisfiable: ScheduleAnyway"}
	case has("free ports"):
		return hindrance{byOtherPods, p.specField("containers"), "another pod has its host port", "choose another hostPort, or run one such pod on a node"}
	case has("volume node affinity"), has("PersistentVolume's node affinity"), has("volume zone"):
		return hindrance{byVolume, p.specField("volumes"), "its volume lies in another zone or on another node", "add a node where the volume is; a class with volumeBindingMode: WaitForFirstConsumer avoids this"}
	case has("has unbound"), has("persistent volumes to bind"):
		return hindrance{byVolume, p.specField("volumes"), "a PersistentVolumeClaim of it has no volume", "see whether the cluster has the claim's StorageClass, or a default one: `kubectl describe pvc` and `kubectl get storageclass` show that"}
	}
	return hindrance{byVolume, nil, strings.TrimPrefix(text, "node(s) "), "change what the scheduler names"}
}

// unnamedTaint looks at the nodes, since later schedulers keep the taint to themselves.
func (q inquiry) unnamedTaint(p pod) hindrance {
	for _, object := range q.list(kube.Node, "") {
		if taint, isTainted := simulate.UntoleratedTaint(typed[corev1.Node](q.Doctor, object), p.Pod); isTainted {
			return q.hindranceOf(p, fmt.Sprintf("taint {%s: %s}", strings.NewReplacer(":", "", "}", "").Replace(cmp.Or(taint.Key, "?")), taint.Value))
		}
	}
	return hindrance{byNodeState, p.specField("tolerations"), "the pod does not tolerate a taint", "add a toleration, or a node without the taint"}
}

func (q inquiry) shortage(p pod, name corev1.ResourceName) hindrance {
	wanted := resourcehelper.PodRequests(p.Pod, resourcehelper.PodResourcesOptions{})[name]
	h := hindrance{bySize, nil, fmt.Sprintf("too little %s is free", name), fmt.Sprintf("lower its %s request, or add a node", name)}
	if wanted.IsZero() {
		return h
	}
	largest := slices.MaxFunc(p.containers(), func(a, b container) int {
		return new(a.spec.Resources.Requests[name]).Cmp(b.spec.Resources.Requests[name])
	})
	if largest.field != nil {
		h.field = largest.field.Child("resources", "requests", string(name))
	}
	var most resource.Quantity
	nodes := q.list(kube.Node, "")
	for _, node := range nodes {
		if has := typed[corev1.Node](q.Doctor, node).Status.Allocatable[name]; has.Cmp(most) > 0 {
			most = has
		}
	}
	switch {
	case len(nodes) == 0 || nodes[0].IsPartial():
		h.reason = fmt.Sprintf("it requests %s of %s, and less is free", &wanted, name)
	case most.IsZero():
		h.reason, h.fix = fmt.Sprintf("it requests %s of %s, and no node has any", &wanted, name), "install the device plugin that offers it, or remove the request"
	case wanted.Cmp(most) > 0:
		h.reason, h.fix = fmt.Sprintf("it requests %s of %s, and the largest node has %s in all", &wanted, name, rounded(most)), "lower the request, or add a larger node"
	default:
		h.rank, h.reason = byOtherPods, fmt.Sprintf("it requests %s of %s, and other pods leave less than that of at most %s", &wanted, name, rounded(most))
	}
	return h
}

// rounded writes what a node has as people do. The kubelet counts in Ki.
func rounded(quantity resource.Quantity) string {
	if bytes := quantity.Value(); quantity.Format == resource.BinarySI && bytes >= 1<<30 {
		return strings.Replace(fmt.Sprintf("%.1fGi", float64(bytes)/(1<<30)), ".0", "", 1)
	}
	return quantity.String()
}
