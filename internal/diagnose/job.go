package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) job(object *manifest.Object) graph.Result {
	switch {
	case kube.ConditionOf(object, batchv1.JobComplete).IsTrue(), kube.ConditionOf(object, batchv1.JobSuccessCriteriaMet).IsTrue():
		return graph.Healthy("is complete")
	case kube.IsSuspended(object):
		return graph.Healthy("is suspended")
	}
	pods := newestFirst(e.owned(object, kube.Pod))
	failed := where(pods, func(pod *manifest.Object) bool { return kube.PhaseOf(pod) == corev1.PodFailed })
	active := where(pods, func(pod *manifest.Object) bool { return !kube.HasPodEnded(pod) })
	for _, conditionType := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobFailureTarget} {
		if failure := kube.ConditionOf(object, conditionType); failure.IsTrue() {
			return e.failedJob(object, failure, pods, failed).Saying("has failed")
		}
	}
	if refusal, isRefused := e.lastRefusal(object); isRefused && len(active) == 0 {
		return e.refusal(object, refusal).Saying("cannot create its pods")
	}
	result := e.sample(graph.Owns, active)
	if len(pods) == 0 {
		result = e.withoutPods(object)
	}
	// A try that runs now may well end as the last ones have.
	if !result.IsFailing() && len(failed) > 0 {
		last := e.follow(graph.Owns, failed[0])
		if len(active) > 0 && len(failed) == 1 {
			last = last.Doubted("the Job is trying again")
		}
		result = result.And(last)
	}
	if result.IsFine() {
		result = graph.Starting("its pods are running")
	}
	return result.Saying("is not complete")
}

// failedJob explains a Job from what is left of it. Its pods are the newest first.
func (e examiner) failedJob(object *manifest.Object, failure kube.Condition, pods, failed []*manifest.Object) graph.Result {
	var result graph.Result
	if len(failed) > 0 {
		result = e.follow(graph.Owns, failed[0])
	} else if refusal, isRefused := e.lastRefusal(object); isRefused && len(pods) == 0 {
		result = e.refusal(object, refusal)
	} else if len(pods) == 0 {
		result = e.followLogOf(object)
	}
	if result.IsFailing() {
		return result
	}
	found := e.jobFailure(object, failure, len(pods) > 0)
	// Events outlive the pods that they are about.
	creation, _ := e.events(object).withReason("SuccessfulCreate").last()
	if said, isNamed := message.Find(creation.Text, message.PodCreated); isNamed {
		warnings := e.eventsAbout(kube.Key(kube.Pod, object.GetNamespace(), said.Name), "").warnings()
		last, _ := where(warnings, func(ev event) bool { return ev.reason != "BackOff" }).last()
		found = last.support(found)
	}
	return conditionQuote(object, failure).blame(found)
}

func (e examiner) jobFailure(object *manifest.Object, failure kube.Condition, hasPods bool) finding.Finding {
	workload, spec := e.workloadOf(object), typed[batchv1.Job](e.Diagnoser, object).Spec
	jobSpec := kube.TemplateIn(workload).Parent()
	field, how := kube.PodField(workload, "restartPolicy"), cmp.Or(finding.Brief(failure.Message), failure.Reason)
	fix := "run it again with restartPolicy: Never, which keeps the failed pods and their logs"
	switch {
	case failure.Reason == batchv1.JobReasonDeadlineExceeded:
		field, fix = jobSpec.Child("activeDeadlineSeconds"), "run it again with a longer deadline, and ask Berth while it runs"
		how = fmt.Sprintf("it was not complete after the %d s of its activeDeadlineSeconds", ptr.Deref(spec.ActiveDeadlineSeconds, 0))
	case !hasPods && spec.TTLSecondsAfterFinished != nil && spec.Template.Spec.RestartPolicy == corev1.RestartPolicyNever:
		field = jobSpec.Child("ttlSecondsAfterFinished")
		fix = "run it again without ttlSecondsAfterFinished, which deletes the failed pods and their logs"
	}
	if !hasPods {
		how += "; its pods and their logs are gone"
	}
	if fact, remedy := e.visibleFault(workload); fact != "" {
		how, fix = how+". What can still be seen: "+fact, remedy+"; to be sure, "+fix
	}
	return rule.JobFailed.At(workload, field, "%s has failed: %s", object, how).WithFix("%s", fix)
}

// visibleFault returns something that is wrong with a Job, which may or may not be what it has failed for.
func (e examiner) visibleFault(job *manifest.Object) (fact, remedy string) {
	if hints := slices.Concat(e.accessFaults(job), e.hints(job)); len(hints) > 0 {
		return hints[0].Text(), hints[0].Advice()
	}
	simulated := e.simulated()
	w := simulated.WorkloadOf(job)
	if w == nil || isSketch(job) {
		return "", ""
	}
	// A Job that is given the name of an absent Secret or ConfigMap is there to make it, or needs it.
	for _, named := range checks.NamedByArguments(simulated, w) {
		served, _ := e.Server.Resource(named.GroupKind)
		creation := rule.RBACDenial{Verbs: []string{"create"}, Resource: served.GroupResource, Namespace: named.Namespace}
		fact = fmt.Sprint("its arguments name ", named)
		switch presence, access := e.presenceOf(named), e.accessOf(w.Account()); {
		case presence == cluster.Present:
		case presence == cluster.Unknown:
			return fact, "if it is to create that, see whether it may: " + canI(w.Account(), "create", served.Resource)
		case access.IsComplete && !allows(access, creation):
			_, fix := e.grant(finding.Site{}, w.Account(), []rule.RBACDenial{creation})
			return fmt.Sprintf("%s, which does not exist, and its ServiceAccount %q may not create %s", fact, w.Account().Name, served.Resource),
				"if it is to create that, " + fix
		default:
			return fact + ", which does not exist", "if it needs that, create it first"
		}
	}
	return "", ""
}

// cronJob goes by its last run.
func (e examiner) cronJob(object *manifest.Object) graph.Result {
	jobs := e.owned(object, kube.Job)
	creation, _ := e.events(object).withReason("FailedCreate", "SuccessfulCreate").last()
	switch {
	case kube.IsSuspended(object):
		return graph.Healthy("is suspended")
	case creation.isWarning:
		return e.refusal(object, creation.quote).Saying("cannot create its Jobs")
	case len(jobs) == 0:
		return graph.Healthy("waits for its time")
	}
	if last := e.follow(graph.Owns, slices.MaxFunc(jobs, byAge)); last.HasCause() {
		return last.Saying("has trouble in its last run")
	}
	return graph.Healthy("runs on schedule")
}

// heldBySidecar finds a pod of a Job whose work is done, and which another container keeps from ending.
func (e examiner) heldBySidecar(p pod) graph.Result {
	if p.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		return graph.Result{}
	}
	var running []container
	var lastExit *metav1.Time
	for _, c := range p.containers() {
		switch ended := c.status.State.Terminated; {
		case c.IsInit:
		case c.status.State.Running != nil:
			running = append(running, c)
		case ended == nil || ended.ExitCode != 0:
			return graph.Result{}
		case lastExit == nil || lastExit.Before(&ended.FinishedAt):
			lastExit = &ended.FinishedAt
		}
	}
	if lastExit == nil || len(running) == 0 {
		return graph.Result{}
	}
	if !e.isOver(settleTime/2, lastExit.Time) {
		return graph.Starting("the container %q of %s has yet to exit", running[0].Name, p.object)
	}
	// Containers of the template may each have work of their own.
	if own := where(running, func(c container) bool { return !c.isInjected }); len(own) > 0 {
		return blame(rule.SidecarKeepsRunning(own[0].site(), []string{own[0].Name}, ""))
	}
	seen := rule.SidecarKeepsRunning(p.site(), []string{running[0].Name}, rule.SomeWebhook)
	return e.readmitPod(p.workload.Object, p.object).confirmedBy(finding.PodDoesNotEnd).confirmOr(seen)
}
