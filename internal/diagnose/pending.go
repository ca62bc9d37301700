package diagnose

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// unscheduled explains a pod that has no node.
func (e examiner) unscheduled(p pod) graph.Result {
	scheduled := kube.ConditionOf(p.object, corev1.PodScheduled)
	seen := conditionQuote(p.object, scheduled)
	if seen.Text == "" {
		last, _ := e.events(p.object).withReason("FailedScheduling").last()
		seen = last.quote
	}
	switch scheduler := cmp.Or(p.Spec.SchedulerName, corev1.DefaultSchedulerName); {
	case len(p.Spec.SchedulingGates) > 0:
		return e.wait(p.object, created(p.object), "its scheduling gate %s to be removed", p.Spec.SchedulingGates[0].Name)
	case p.Status.NominatedNodeName != "":
		return e.wait(p.object, scheduled.Since, "other pods to make room on the node %s", p.Status.NominatedNodeName)
	case seen.Text != "":
		return e.schedulingFailure(p, seen)
	case !e.isOver(settleTime, created(p.object)):
		return graph.Starting("%s waits for the scheduler", p.object)
	case scheduler != corev1.DefaultSchedulerName:
		found := rule.NoNodeFits.On(p.site("schedulerName"), "%s pending: the scheduler %q has not looked at them", rule.PodsStay(p.workload.Object), scheduler)
		return blame(found.WithFix("start that scheduler, or remove schedulerName"))
	}
	return e.noScheduler(p)
}

func (e examiner) schedulingFailure(p pod, seen quote) graph.Result {
	if said, _ := message.Find(seen.Text, message.NotFound); e.missedIn(said, p.Namespace).GroupKind == kube.PersistentVolumeClaim {
		return e.absent(need{rule.MissingPodSource, p.siteAt(nil), rule.CannotStart, e.missedIn(said, p.Namespace)}).WithOwn(seen.support)
	}
	if message.Says(seen.Text, message.AboutVolumes) {
		if claims := e.followAll(graph.Mounts, e.claimsMountedBy(p)); claims.HasCause() || claims.State == finding.Starting {
			return claims
		}
	}
	return e.nodeIsAdded(p).Or(func() graph.Result { return e.noNodeFits(p, seen.Text).WithOwn(seen.support) })
}

func (e examiner) claimsMountedBy(p pod) []*manifest.Object {
	var claims []*manifest.Object
	for _, name := range claimsOf(p.Pod) {
		if claim := e.get(kube.Key(kube.PersistentVolumeClaim, p.Namespace, name)); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

func (e examiner) nodeIsAdded(p pod) graph.Result {
	decision, hasDecided := e.events(p.object).withReason("TriggeredScaleUp", "Nominated", "NotTriggerScaleUp", "FailedScaleUp").last()
	switch {
	case (decision.reason == "TriggeredScaleUp" || decision.reason == "Nominated") && e.isWithin(progressDeadline, decision.time):
		return graph.Starting("%s waits for a node that is being added", p.object)
	case !hasDecided && !e.isOver(provisionTime, created(p.object)) && simulate.MayAddNodes(e.Observed):
		return graph.Starting("%s waits for the autoscaler to add a node", p.object)
	}
	return graph.Result{}
}

func (e examiner) noNodeFits(p pod, text string) graph.Result {
	said, _ := message.Find(text, message.NoNodes, message.NoNodeFits)
	if said.Is(message.NoNodes) {
		return blame(rule.NoNodeFits.New("the cluster has no node, so no pod can run").WithFix("add a node, or see why none joins").Transient())
	}
	var failures []rule.FilterFailure
	for _, reason := range message.FilterFailures(text) {
		failures = append(failures, e.filterFailure(p, reason))
	}
	var beyond graph.Result
	switch closest := rule.Closest(failures); closest.Closeness() {
	case rule.NodeUnhealthy:
		beyond = e.unhealthyNodes()
	case rule.Occupied:
		beyond = e.oldPodInTheWay(p, closest)
	default:
	}
	if !beyond.IsFine() {
		return beyond
	}
	scope := ""
	if said.Is(message.NoNodeFits) {
		scope = fmt.Sprintf(", since no node of %d fits", said.Count)
	}
	found := rule.Unschedulable(p.workload, scope, failures)
	if refusal, hasRefused := e.events(p.object).withReason("NotTriggerScaleUp", "FailedScaleUp").last(); hasRefused {
		found = found.WithRelated(refusal.at, "the autoscaler adds no node: %s", finding.Brief(refusal.Text))
	}
	return blame(found)
}

// filterFailure adds to a reason of the scheduler what the pod and the nodes tell.
func (e examiner) filterFailure(p pod, reason message.Message) rule.FilterFailure {
	failure := rule.FilterFailure{Filter: reason.Kind, Text: reason.Text, Nodes: reason.Count}
	switch {
	case reason.Is(message.TaintNotTolerated) && reason.Key != "":
		failure.Taint = corev1.Taint{Key: reason.Key, Value: reason.Value}
	case reason.Is(message.TaintNotTolerated):
		failure.Taint = e.untoleratedTaint(p) // later schedulers do not name it
	case reason.Is(message.InsufficientResource):
		failure.Resource = corev1.ResourceName(reason.Resource)
		failure.Requested = resourcehelper.PodRequests(p.Pod, resourcehelper.PodResourcesOptions{})[failure.Resource]
		if nodes := e.list(kube.Node, ""); len(nodes) > 0 && !nodes[0].IsPartial() && !failure.Requested.IsZero() {
			failure.Allocatable = new(e.mostAllocatable(failure.Resource))
		}
	}
	return failure
}

func (d *Diagnoser) untoleratedTaint(p pod) corev1.Taint {
	for _, node := range d.list(kube.Node, "") {
		if taint, isTainted := simulate.UntoleratedTaint(typed[corev1.Node](d, node), p.Pod); isTainted {
			return taint
		}
	}
	return corev1.Taint{}
}

func (d *Diagnoser) mostAllocatable(name corev1.ResourceName) resource.Quantity {
	return d.largestNodes.Get(name, func() (most resource.Quantity) {
		for _, node := range d.list(kube.Node, "") {
			if has := typed[corev1.Node](d, node).Status.Allocatable[name]; has.Cmp(most) > 0 {
				most = has.DeepCopy()
			}
		}
		return most
	}).DeepCopy()
}

var byNodeHealth = index{"node health", func(_ *Diagnoser, node *manifest.Object) []string {
	return []string{strconv.FormatBool(isNodeHealthy(node))}
}}

// maxNodes is how many unhealthy nodes are examined for one pod.
const maxNodes = 3

func (e examiner) unhealthyNodes() graph.Result {
	nodes := e.find(byNodeHealth, kube.Node, "", "false")
	return e.followAll(graph.RunsOn, nodes[:min(len(nodes), maxNodes)])
}
