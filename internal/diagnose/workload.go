package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/health"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

const rolloutGoesOn = "its controller goes on with the rollout"

func (e examiner) deployment(object *manifest.Object) graph.Result {
	wanted, ready := kube.Replicas(object)
	progress := kube.ConditionOf(object, appsv1.DeploymentProgressing)
	switch {
	case wanted == 0:
		return graph.Healthy("is scaled to 0")
	case progress.Reason == "ReplicaSetCreateError":
		return e.refusal(object, conditionQuote(object, progress)).Saying("cannot create its ReplicaSet")
	}
	sets := e.owned(object, kube.ReplicaSet)
	switch {
	case len(sets) == 0:
		return e.ownPods(object, wanted, ready).Saying("%s", readiness(ready, wanted))
	case health.IsPaused(object) && ready >= wanted:
		return graph.Healthy("is paused, with %s ready", finding.Plural(ready, "pod"))
	}
	current := slices.MaxFunc(sets, byRevision)
	old := where(sets, func(set *manifest.Object) bool { return set != current })
	isRollingOut := slices.ContainsFunc(old, func(set *manifest.Object) bool { return set.Int("status", "replicas") > 0 })

	currentWanted, currentReady := kube.Replicas(current)
	result := e.ownPods(current, currentWanted, currentReady).Of(current.Ref())
	if currentReady < wanted && !result.IsFailing() {
		result = result.And(e.sample(graph.Owns, e.terminatingPodsOf(old)))
	}
	switch {
	case !result.IsFine(), currentReady >= wanted && !isRollingOut && !kube.IsBehind(object):
	case progress.Reason == "ProgressDeadlineExceeded" && !kube.IsBehind(object):
		result = e.cannotTell(object, "the rollout of %s has passed its deadline", object).WithOwn(conditionQuote(object, progress).support)
	default:
		result = graph.Starting(rolloutGoesOn)
	}
	if isRollingOut {
		return result.Saying("is rolling out, with %d of %s ready", currentReady, finding.Plural(wanted, "new pod"))
	}
	return result.Saying("%s", readiness(ready, wanted))
}

func readiness(ready, wanted int) string {
	return fmt.Sprintf("has %d of %s ready", ready, finding.Plural(wanted, "pod"))
}

// revisionOf is 0 for a ReplicaSet that does not show its own.
func revisionOf(set *manifest.Object) int {
	number, _ := strconv.Atoi(set.GetAnnotations()["deployment.kubernetes.io/revision"])
	return number
}

// byRevision orders ReplicaSets. A table of them shows no revision, and perhaps no age.
func byRevision(a, b *manifest.Object) int {
	wantedA, readyA := kube.Replicas(a)
	wantedB, readyB := kube.Replicas(b)
	return cmp.Or(cmp.Compare(revisionOf(a), revisionOf(b)), byAge(a, b), cmp.Compare(wantedA-readyA, wantedB-readyB), cmp.Compare(wantedA, wantedB))
}

func (d *Diagnoser) terminatingPodsOf(sets []*manifest.Object) []*manifest.Object {
	var pods []*manifest.Object
	for _, set := range sets {
		pods = append(pods, where(d.owned(set, kube.Pod), isBeingDeleted)...)
	}
	return pods
}

func isBeingDeleted(object *manifest.Object) bool { return object.GetDeletionTimestamp() != nil }

// replicated examines a workload that owns its pods itself.
func (e examiner) replicated(object *manifest.Object) graph.Result {
	wanted, ready := kube.Replicas(object)
	switch {
	case wanted > 0:
	case object.GroupKind() != kube.DaemonSet:
		return graph.Healthy("is scaled to 0")
	case object.Int("status", "observedGeneration") == 0:
		// The controller of a DaemonSet may write no status while it can create no pods.
		return e.ownPods(object, 1, 0).Saying("has no pods")
	default:
		return graph.Healthy("selects no node")
	}
	result := e.outdatedPod(object).Or(func() graph.Result { return e.ownPods(object, wanted, ready) })
	if result.IsFine() && (ready < wanted || kube.IsBehind(object) || isUpdating(object, wanted)) {
		result = graph.Starting(rolloutGoesOn)
	}
	return result.Saying("%s", readiness(ready, wanted))
}

func partitionOf(object *manifest.Object) int {
	return object.Int("spec", "updateStrategy", "rollingUpdate", "partition")
}

func isUpdating(object *manifest.Object, wanted int) bool {
	strategy := object.Text(manifest.Field("spec", "updateStrategy", "type"))
	if strategy != string(appsv1.RollingUpdateStatefulSetStrategyType) || object.IsPartial() {
		return false
	}
	return object.Int("status", "updatedReplicas")+object.Int("status", "updatedNumberScheduled") < wanted-partitionOf(object)
}

// outdatedPod finds the pod that a StatefulSet waits for, although its template has changed since.
func (e examiner) outdatedPod(object *manifest.Object) graph.Result {
	if object.GroupKind() != kube.StatefulSet {
		return graph.Result{}
	}
	set := typed[appsv1.StatefulSet](e.Diagnoser, object)
	if set.Status.UpdateRevision == "" || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || partitionOf(object) > 0 {
		return graph.Result{}
	}
	for _, pod := range e.owned(object, kube.Pod) {
		if pod.GetLabels()[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision || kube.IsPodReady(pod) || isBeingDeleted(pod) {
			continue
		}
		if cause, _ := e.follow(graph.Owns, pod).Best(); cause.Severity == finding.Error {
			const stuck = "%s does not roll out its new template: it waits for %s, which is from an earlier one and will not become ready"
			return blame(rule.RolloutStuck.At(pod, nil, stuck, object, pod).
				WithRemark("what stops that pod: %s", cause.Text()).
				WithFix("if the new template fixes that, run %s", kubectl("delete", pod.Key())))
		}
	}
	return graph.Result{}
}

// ownPods examines the pods of their direct owner. Only a result about pods that cannot be created has a summary.
func (e examiner) ownPods(owner *manifest.Object, wanted, ready int) graph.Result {
	var active, ended []*manifest.Object
	for _, pod := range e.owned(owner, kube.Pod) {
		if isBeingDeleted(pod) || kube.HasPodEnded(pod) {
			ended = append(ended, pod)
		} else {
			active = append(active, pod)
		}
	}
	result := e.sample(graph.Owns, active)
	switch {
	case len(active) >= wanted:
		return result
	case ready >= wanted:
		return graph.Healthy("").And(result) // they are there, and cannot be seen
	}
	// A StatefulSet makes its next pod only once the others are ready, so an old refusal says nothing.
	if refusal, isRefused := e.lastRefusal(owner); isRefused && (result.IsFine() || owner.GroupKind() != kube.StatefulSet) {
		return e.refusal(owner, refusal).Saying("cannot create its pods").And(result)
	}
	if result.IsFine() {
		result = e.sample(graph.Owns, newestFirst(ended))
	}
	if result.IsFine() {
		result = e.withoutPods(owner)
	}
	return result
}

// withoutPods is the result where no pod and no refusal can be seen.
func (e examiner) withoutPods(owner *manifest.Object) graph.Result {
	if logged := e.followLogOf(e.workloadOf(owner)); logged.HasCause() {
		return logged
	}
	switch {
	case !e.showsState(owner):
		return graph.Unknown()
	case !e.knowsAll(kube.Pod, owner.GetNamespace()):
		return blame(rule.CauseUnknown.At(owner, nil, "%s lacks pods, and they cannot be seen", owner).
			WithFix("see what %s and `kubectl get pods,events` show", kubectl("describe", owner.Key())).
			For(finding.Target{Object: e.workloadOf(owner).Key()}))
	case !e.isOver(settleTime, created(owner)):
		return graph.Starting("its controller creates the pods")
	}
	// The event of a refusal expires after an hour.
	return e.unreportedRefusal(e.workloadOf(owner)).Or(func() graph.Result { return e.wait(owner, created(owner), "its pods to be created") })
}
