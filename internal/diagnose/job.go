package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

func (q inquiry) job(object *manifest.Object) verdict {
	switch {
	case conditionOf(object, batchv1.JobComplete).isTrue(), conditionOf(object, batchv1.JobSuccessCriteriaMet).isTrue():
		return healthy("is complete")
	case ptr.Deref(typed[batchv1.Job](q.Doctor, object).Spec.Suspend, false):
		return healthy("is suspended")
	}
	pods := q.owned(object, kube.Pod)
	slices.SortStableFunc(pods, func(a, b *manifest.Object) int { return byAge(b, a) })
	failed := slices.DeleteFunc(slices.Clone(pods), func(pod *manifest.Object) bool { return phaseOf(pod) != corev1.PodFailed })
	if failure := cmp.Or(conditionOf(object, batchv1.JobFailed), conditionOf(object, batchv1.JobFailureTarget)); failure.isTrue() {
		v := q.sample(failed[:min(1, len(failed))])
		if !v.isFailing() {
			v = q.failedJob(object, failure, len(pods) > 0)
		}
		return v.saying("has failed")
	}
	active := slices.DeleteFunc(slices.Clone(pods), func(pod *manifest.Object) bool {
		return phaseOf(pod) == corev1.PodFailed || phaseOf(pod) == corev1.PodSucceeded
	})
	v := q.sample(active)
	if refusal, isRefused := q.lastRefusal(object); isRefused && len(active) == 0 {
		return q.refusal(object, refusal).saying("cannot create its pods")
	} else if len(pods) == 0 {
		v = q.withoutPods(object)
	}
	// A try that runs now may well end as the last ones have.
	if !v.isFailing() && len(failed) > 0 {
		last := q.follow(failed[0])
		if len(active) > 0 && len(failed) == 1 {
			last = last.doubted("the Job is trying again")
		}
		v = v.and(last)
	}
	if v.isSound() {
		v = starting("its pods are at work")
	}
	return v.saying("is not complete")
}

// failedJob explains a Job from what is left of it.
func (q inquiry) failedJob(object *manifest.Object, failure condition, hasPods bool) verdict {
	if refusal, isRefused := q.lastRefusal(object); isRefused && !hasPods {
		if v := q.refusal(object, refusal); v.isFailing() {
			return v
		}
	}
	owner := q.workloadOf(object)
	field, how := podSpecIn(owner).Child("restartPolicy"), cmp.Or(finding.Brief(failure.message), failure.reason)
	fix := "run it again with restartPolicy: Never, which keeps the failed pods and their logs"
	if spec := typed[batchv1.Job](q.Doctor, object).Spec; !hasPods && spec.TTLSecondsAfterFinished != nil && spec.Template.Spec.RestartPolicy == corev1.RestartPolicyNever {
		field = podSpecIn(owner).Parent().Parent().Child("ttlSecondsAfterFinished")
		fix = "run it again without ttlSecondsAfterFinished, which deletes the failed pods and their logs"
	}
	if failure.reason == batchv1.JobReasonDeadlineExceeded {
		field = podSpecIn(owner).Parent().Parent().Child("activeDeadlineSeconds")
		how = fmt.Sprintf("it was not complete after the %d s of its activeDeadlineSeconds", count(object, "spec", "activeDeadlineSeconds"))
		fix = "run it again with a longer deadline, and ask Berth while it runs"
	}
	if !hasPods {
		how += "; its pods and their logs are gone"
	}
	found := JobFailed.At(owner, field, "%s has failed: %s", object, how).WithFix("%s", fix)
	if fact, remedy := q.lackOf(owner); fact != "" {
		found.Message += ". What can still be seen: " + fact
		found = found.WithFix("%s; to be sure, %s", remedy, fix)
	}
	if last, isSeen := q.lastWordsOfPods(object); isSeen {
		found = last.backs(found)
	}
	return because(failure.seen.backs(found))
}

// lastWordsOfPods returns the last warning about a Job's pods. Their events outlive them, and name them.
func (q inquiry) lastWordsOfPods(job *manifest.Object) (event, bool) {
	creation, _ := q.events(job).because("SuccessfulCreate").last()
	pod := manifest.Sketch(kube.Key(kube.Pod, job.GetNamespace(), strings.TrimPrefix(creation.Text, "Created pod: ")))
	return q.events(pod).warnings().where(func(e event) bool { return e.reason != "BackOff" }).last()
}

// lackOf returns something that is wrong with a Job, which may or may not be what it has failed for.
func (q inquiry) lackOf(job *manifest.Object) (fact, remedy string) {
	predictions := q.predict([]*manifest.Object{job}, checks.MissingPodSource, checks.MissingKey, checks.InvalidImage, checks.RootUnderNonRoot, checks.MountHidesCommand, checks.SettingNamesForbiddenObject)
	if predictions = append(predictions, q.accessFaults(job)...); len(predictions) > 0 {
		return predictions[0].Message, predictions[0].Fix
	}
	simulated := q.simulated()
	w := simulated.WorkloadOf(job)
	if w == nil || isSketch(job) {
		return "", ""
	}
	// A Job that is given the name of an absent Secret or ConfigMap is there to make it, or needs it.
	for _, named := range checks.NamedByArguments(simulated, w) {
		resource, _ := q.Server.Resource(named.GroupKind)
		if _, presence := q.Observed.Get(named); presence == cluster.Present {
			continue
		} else if presence == cluster.Unknown {
			return fmt.Sprintf("its arguments name %s", named), "if it is to create that, see whether it may: " + canI(w.Account(), "create", resource.Resource)
		}
		if access := simulated.AccessOf(w.Account()); access.IsComplete && !access.Allows("create", resource.GroupResource, named.Namespace, "") {
			fact = fmt.Sprintf("its arguments name %s, which does not exist, and its ServiceAccount %q may not create %s", named, w.Account().Name, resource.Resource)
			return fact, "if it is to create that, " + q.grant(job, w.Account(), []denial{{[]string{"create"}, resource.GroupResource, named.Namespace}}).Fix
		}
		return fmt.Sprintf("its arguments name %s, which does not exist", named), "if it needs that, create it first"
	}
	return "", ""
}

// cronJob goes by its last run.
func (q inquiry) cronJob(object *manifest.Object) verdict {
	jobs := q.owned(object, kube.Job)
	refusal, isSeen := q.events(object).because("FailedCreate", "SuccessfulCreate").last()
	switch {
	case ptr.Deref(typed[batchv1.CronJob](q.Doctor, object).Spec.Suspend, false):
		return healthy("is suspended")
	case isSeen && refusal.isWarning:
		return q.refusal(object, refusal.evidence).saying("cannot create its Jobs")
	case len(jobs) == 0:
		return healthy("waits for its time")
	}
	v := q.follow(slices.MaxFunc(jobs, byAge))
	if len(v.causes) == 0 {
		return healthy("runs on schedule")
	}
	return v.saying("has trouble in its last run")
}

// heldBySidecar finds a pod of a Job whose work is done, and which another container keeps from ending.
func (q inquiry) heldBySidecar(p pod) verdict {
	var running []container
	var done *corev1.ContainerStateTerminated
	for _, c := range p.containers() {
		switch ended := c.status.State.Terminated; {
		case c.isInit:
		case c.status.State.Running != nil:
			running = append(running, c)
		case ended == nil || ended.ExitCode != 0:
			return verdict{}
		case done == nil || done.FinishedAt.Before(&ended.FinishedAt):
			done = ended
		}
	}
	if done == nil || len(running) == 0 {
		return verdict{}
	}
	c := running[0]
	if !q.isOver(moment/2, done.FinishedAt.Time) {
		return starting("the container %q of %s has yet to exit", c.spec.Name, p.object)
	}
	if !slices.ContainsFunc(running, func(other container) bool { return !other.isInjected }) {
		return confirmed(q.admit(p.owner, seenPod(p)).findings, isOf(simulate.SidecarBlocksJob)).or(func() verdict {
			return because(simulate.SidecarBlocksJob.At(p.owner, podSpecIn(p.owner), "%s never completes: its own containers are done, and the injected container %q keeps running", p.owner, c.spec.Name).
				As(finding.Error).
				WithFix("turn injection off for these pods, or have it injected as a native sidecar"))
		})
	}
	// Containers of the template may each have work of their own.
	return because(simulate.SidecarBlocksJob.At(p.owner, c.field, "%s is not complete: the other containers are done, and %q keeps running", p.owner, c.spec.Name).
		WithFix("if that is a sidecar, move it to initContainers with restartPolicy: Always"))
}

func isOf(wanted ...*finding.Rule) func(finding.Finding) bool {
	return func(found finding.Finding) bool {
		return slices.ContainsFunc(wanted, func(rule *finding.Rule) bool { return rule.Name == found.Rule })
	}
}
