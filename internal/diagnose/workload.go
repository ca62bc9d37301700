package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

func (q inquiry) deployment(object *manifest.Object) verdict {
	wanted, ready := replicasOf(object)
	if wanted == 0 {
		return healthy("is scaled to 0")
	}
	// A refusal of its ReplicaSet comes before all else.
	if progress := conditionOf(object, appsv1.DeploymentProgressing); progress.reason == "ReplicaSetCreateError" {
		return q.refusal(object, progress.seen).saying("cannot create its ReplicaSet")
	}
	sets := q.owned(object, kube.ReplicaSet)
	if len(sets) == 0 {
		return q.podsOf(object, wanted, ready).saying("has %d of %s ready", ready, finding.Plural(wanted, "pod"))
	}
	current := slices.MaxFunc(sets, func(a, b *manifest.Object) int {
		return cmp.Or(revisionOf(a)-revisionOf(b), byAge(a, b), lacking(a)-lacking(b), count(a, "spec", "replicas")-count(b, "spec", "replicas"))
	})
	if typed[appsv1.Deployment](q.Doctor, object).Spec.Paused && ready >= wanted {
		return healthy("is paused, with %s ready", finding.Plural(ready, "pod"))
	}
	asked, fresh := replicasOf(current)
	v := q.podsOf(current, asked, fresh)
	if v.message != "" {
		v = v.of(current)
	}
	isRollingOut := false
	for _, set := range sets {
		if old := q.owned(set, kube.Pod); set != current && count(set, "status", "replicas")+len(old) > 0 {
			isRollingOut = isRollingOut || count(set, "status", "replicas") > 0
			if fresh < wanted && !v.isFailing() {
				v = v.and(q.sample(slices.DeleteFunc(old, func(pod *manifest.Object) bool { return pod.GetDeletionTimestamp() == nil })))
			}
		}
	}
	if v.isSound() && (fresh < wanted || isRollingOut || isBehind(object)) {
		v = q.rolloutGoesOn(object)
	}
	if isRollingOut {
		return v.saying("is rolling out, with %d of %s ready", fresh, finding.Plural(wanted, "new pod"))
	}
	return v.saying("has %d of %s ready", ready, finding.Plural(wanted, "pod"))
}

func (q inquiry) rolloutGoesOn(object *manifest.Object) verdict {
	if progress := conditionOf(object, appsv1.DeploymentProgressing); progress.reason == "ProgressDeadlineExceeded" && !isBehind(object) {
		return q.cannotTell(object, "the rollout of %s has passed its deadline", object).seenIn(progress.seen)
	}
	return starting("its controller goes on with the rollout")
}

func lacking(set *manifest.Object) int { wanted, ready := replicasOf(set); return wanted - ready }

func revisionOf(set *manifest.Object) int {
	revision, _ := strconv.Atoi(set.GetAnnotations()["deployment.kubernetes.io/revision"]) // without one, its age decides
	return revision
}

// isBehind reports whether a controller has yet to see the last change of an object.
func isBehind(object *manifest.Object) bool {
	observed := count(object, "status", "observedGeneration")
	return observed > 0 && int64(observed) < object.GetGeneration()
}

func replicasOf(object *manifest.Object) (wanted, ready int) {
	if object.GroupKind() == kube.DaemonSet {
		return count(object, "status", "desiredNumberScheduled"), count(object, "status", "numberReady")
	}
	if _, isSet := manifest.Field("spec", "replicas").In(object.Object); !isSet {
		return 1, count(object, "status", "readyReplicas")
	}
	return count(object, "spec", "replicas"), count(object, "status", "readyReplicas")
}

// replicated examines a workload that owns its pods itself.
func (q inquiry) replicated(object *manifest.Object) verdict {
	wanted, ready := replicasOf(object)
	isDaemon := object.GroupKind() == kube.DaemonSet
	// The controller of a DaemonSet may write no status while it can create no pods.
	if isUnseen := isDaemon && count(object, "status", "observedGeneration") == 0; wanted == 0 && isUnseen {
		return q.podsOf(object, 1, 0).saying("has no pods")
	} else if wanted == 0 && isDaemon {
		return healthy("selects no node")
	} else if wanted == 0 {
		return healthy("is scaled to 0")
	}
	v := q.outdatedPod(object).or(func() verdict { return q.podsOf(object, wanted, ready) })
	if v.isSound() && (ready < wanted || isBehind(object) || q.isUpdating(object, wanted)) {
		v = starting("its controller goes on with the rollout")
	}
	return v.saying("has %d of %s ready", ready, finding.Plural(wanted, "pod"))
}

func (q inquiry) isUpdating(object *manifest.Object, wanted int) bool {
	if object.Text(manifest.Field("spec", "updateStrategy", "type")) != string(appsv1.RollingUpdateStatefulSetStrategyType) || object.IsPartial() {
		return false
	}
	updated := count(object, "status", "updatedReplicas") + count(object, "status", "updatedNumberScheduled")
	return updated < wanted-count(object, "spec", "updateStrategy", "rollingUpdate", "partition")
}

// outdatedPod finds the pod that a StatefulSet waits for, although its template has been fixed.
func (q inquiry) outdatedPod(object *manifest.Object) verdict {
	if object.GroupKind() != kube.StatefulSet {
		return verdict{}
	}
	set := typed[appsv1.StatefulSet](q.Doctor, object)
	if set.Status.UpdateRevision == "" || set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || count(object, "spec", "updateStrategy", "rollingUpdate", "partition") > 0 {
		return verdict{}
	}
	for _, pod := range q.owned(object, kube.Pod) {
		if pod.GetLabels()[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision || isReady(pod) || pod.GetDeletionTimestamp() != nil {
			continue
		}
		if v := q.follow(pod); v.isFailing() {
			return because(simulate.RolloutStuck.At(pod, nil, "%s does not roll out its new template: it waits for %s, which is from an earlier one and will not become ready", object, pod).
				WithRemark("what stops that pod: %s", v.causes[0].Message).
				WithFix("if the new template mends that, run %s", kubectl("delete", pod)))
		}
	}
	return verdict{}
}

// podsOf examines the pods of their direct owner. Only a verdict on pods that are not there has a message.
func (q inquiry) podsOf(owner *manifest.Object, wanted, ready int) verdict {
	var alive, others []*manifest.Object
	for _, pod := range q.owned(owner, kube.Pod) {
		if phase := phaseOf(pod); pod.GetDeletionTimestamp() == nil && phase != corev1.PodFailed && phase != corev1.PodSucceeded {
			alive = append(alive, pod)
		} else {
			others = append(others, pod)
		}
	}
	v := q.sample(alive)
	switch {
	case len(alive) >= wanted:
		return v
	case ready >= wanted:
		return healthy("").and(v) // they are there, and cannot be seen
	}
	// A StatefulSet makes its next pod only once the others are ready, so an old refusal says nothing.
	if refusal, isRefused := q.lastRefusal(owner); isRefused && (v.isSound() || owner.GroupKind() != kube.StatefulSet) {
		return q.refusal(owner, refusal).saying("cannot create its pods").and(v)
	}
	if v.isSound() {
		slices.SortStableFunc(others, func(a, b *manifest.Object) int { return byAge(b, a) })
		if v = q.sample(others); v.isSound() {
			v = q.withoutPods(owner)
		}
	}
	return v
}

// withoutPods is the verdict where no pod and no refusal can be seen.
func (q inquiry) withoutPods(owner *manifest.Object) verdict {
	if !q.showsState(owner) {
		return unknown()
	}
	if _, areAllKnown := q.Observed.List(kube.Pod, owner.GetNamespace()); !areAllKnown {
		found := CauseUnknown.At(owner, nil, "%s lacks pods, and they cannot be seen", owner).WithFix("see what %s and `kubectl get pods,events` show", kubectl("describe", owner))
		return becauseOf(fmt.Sprint(CauseUnknown.Name, q.workloadOf(owner)), found)
	}
	if !q.isOver(moment, created(owner)) {
		return starting("its controller creates the pods")
	}
	// The event of a refusal expires after an hour.
	return q.refusal(owner, evidence{}).or(func() verdict { return q.wait(owner, created(owner), "its pods to be created") })
}

// lastRefusal returns why a controller could not create a pod, unless it has created one since.
func (q inquiry) lastRefusal(owner *manifest.Object) (evidence, bool) {
	last, isSeen := q.events(owner).because("FailedCreate", "SuccessfulCreate").last()
	if failure := conditionOf(owner, appsv1.ReplicaSetReplicaFailure); failure.isTrue() && (!isSeen || !last.isWarning) {
		failure.seen.Text = q.mask(owner.GetNamespace(), failure.message)
		return failure.seen, true
	}
	// Times have whole seconds, so the last pod that fits and the first that does not may tie.
	refused, isRefused := q.events(owner).because("FailedCreate").last()
	return refused.evidence, isRefused && !refused.time.Before(last.time)
}

// mostPods is how many pods of one workload are examined.
const mostPods = 3

// sample examines one pod of each look, and one that looks sound only if all do.
func (q inquiry) sample(pods []*manifest.Object) verdict {
	var chosen []*manifest.Object
	seen := map[string]bool{"": true}
	for _, pod := range pods {
		if look := q.lookOf(pod); !seen[look] && len(chosen) < mostPods {
			chosen, seen[look] = append(chosen, pod), true
		}
	}
	if len(chosen) == 0 && len(pods) > 0 {
		chosen = []*manifest.Object{q.leaderAmong(pods)}
	}
	return all(each(chosen, q.follow))
}
