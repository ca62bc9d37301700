package diagnose

import (
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// lastRefusal returns why a controller could not create a pod, unless it has created one since.
func (e examiner) lastRefusal(owner *manifest.Object) (quote, bool) {
	last, _ := e.events(owner).withReason("FailedCreate", "SuccessfulCreate").last()
	if failure := kube.ConditionOf(owner, appsv1.ReplicaSetReplicaFailure); failure.IsTrue() && !last.isWarning {
		failure.Message = e.mask(owner.GetNamespace(), failure.Message)
		return conditionQuote(owner, failure), true
	}
	// Times have whole seconds, so the last pod that fits and the first that does not may tie.
	refused, isRefused := e.events(owner).withReason("FailedCreate").last()
	return refused.quote, isRefused && !refused.time.Before(last.time)
}

// refusal explains why the API server turns away what a controller makes.
func (e examiner) refusal(controller *manifest.Object, seen quote) graph.Result {
	workload := e.workloadOf(controller)
	if seen.Text == "" {
		return e.unreportedRefusal(workload).Or(func() graph.Result {
			return e.cannotTell(controller, "the API server refuses the pods of %s", workload)
		})
	}
	return e.explainRefusal(workload, simulate.ParseRefusal(seen.Text)).WithOwn(seen.support)
}

// unreportedRefusal asks the API server or, without one, the rules. It is silent if neither refuses the pod of a workload.
func (e examiner) unreportedRefusal(workload *manifest.Object) graph.Result {
	tried := e.readmit(workload, nil)
	switch {
	case tried.now.Refusal != nil:
		return e.refusal(workload, newQuote(finding.FromAPIServer, e.mask(workload.GetNamespace(), tried.now.Refusal.Text)))
	case tried.passes():
		return graph.Result{}
	}
	predicted := slices.Concat(e.predict(finding.PodsRefused, workload), tried.predictions.confirmedBy(finding.PodsRefused))
	return predicted.errors().confirm()
}

func (e examiner) explainRefusal(workload *manifest.Object, refusal simulate.Refusal) graph.Result {
	request := rule.Request{Site: finding.Site{Object: workload}, Outcome: rule.RefusalOf(workload)}
	if needed, isNeeded := rule.AdmissionNeeds(refusal.Message); isNeeded && refusal.Is(message.NotFound) {
		at := request.At(kube.PodField(workload, needed.Field))
		return e.absent(need{needed.Rule, at, request.Outcome, e.missedIn(refusal.Message, workload.GetNamespace())})
	}
	if refusal.Is(message.WebhookCallFailed) {
		return e.webhookDown(request.Site, refusal.Message)
	}
	if refusal.Is(message.QuotaExceeded, message.QuotaNeedsResources) {
		request.Field = kube.PodField(workload, "containers")
	}
	reported, isKnown := request.Refused(refusal.Message)
	if !isKnown && !refusal.Is(message.Invalid) {
		refused := request.RefusedFor(finding.Brief(refusal.Reason())).During(finding.Admit)
		if known, hasFix := knownFaults[refusal.Kind]; hasFix {
			refused = refused.WithFix("%s", known.fix)
		}
		return e.predict(finding.PodsRefused, workload).errors().confirmOr(refused)
	}
	tried := e.readmit(workload, &refusal)
	var result graph.Result
	if isKnown {
		result = tried.predictions.confirmedBy(finding.PodsRefused).of(rule.Of(reported)).confirmOr(reported.During(finding.Admit))
	} else {
		result = invalidPod(request, refusal, tried.predictions)
	}
	// The controller is another user, whom a policy may treat differently.
	if tried.passes() {
		return result.Doubted("a dry run of such a pod passes now, so this may be over; its controller tries again within 17 minutes")
	}
	return result
}

// invalidPod explains a pod that fails validation, though its template has passed.
func invalidPod(request rule.Request, refusal simulate.Refusal, predicted predictions) graph.Result {
	workload := request.Object
	// A template with a request above its own limit would have been refused.
	if excess, isAbove := message.Find(refusal.Text, message.RequestAboveLimit); isAbove {
		request.Field = kube.PodField(workload, "containers")
		seen := request.ExceedsDefaultLimit("a LimitRange or a webhook", excess.Resource, excess.Value, excess.Limit)
		return predicted.of(rule.OutsideLimitRange).confirmOr(seen)
	}
	seen := rule.InvalidPod.On(request.Site, "%s %s: they are invalid: %s", workload, request.Outcome, finding.Brief(refusal.Reason())).
		WithFix("correct that in the pod template; if it is right there, a mutating webhook has changed the pod")
	if isChangedOnItsWay(workload, refusal.InvalidField) {
		request.Site = request.At(kube.TemplateIn(workload).Join(manifest.ParsePath(refusal.InvalidField, nil))).Key()
		seen = request.Mutated(rule.SomeWebhook, describeChange(request.Site, refusal)).
			WithRemark("the API server has accepted the template, so the pod was changed on its way")
	}
	return predicted.of(rule.InvalidPod, rule.OutsideLimitRange, rule.WebhookDropsField).confirmOr(seen)
}

// validatedOnlyInPods are the fields that may be invalid in a template which the API server accepts.
var validatedOnlyInPods = regexp.MustCompile(`^metadata\.|^spec\.(?:hostname|subdomain|ephemeral|overhead|priority|serviceAccount)|\.image$`)

func isChangedOnItsWay(workload *manifest.Object, field string) bool {
	// The mounts of a StatefulSet may name its claim templates, and so are not validated.
	isMountOfSet := workload.GroupKind() == kube.StatefulSet && strings.Contains(field, "volumeMounts")
	return field != "" && workload.GroupKind() != kube.Pod && !validatedOnlyInPods.MatchString(field) && !isMountOfSet
}

func describeChange(at finding.Site, refusal simulate.Refusal) string {
	change := "changes " + refusal.InvalidField
	if kept := webhook.PartsAt(at.Object, at.Field); len(kept) > 0 {
		return change + ", which the template has with " + finding.List(kept)
	}
	if message.Says(refusal.Text, message.NoProbeHandler) {
		return change + ", and drops a handler that it does not know"
	}
	return change
}

// An admission is what comes of sending the pod of a workload once more.
type admission struct {
	predictions predictions
	// now is the answer to a real dry run, if there was one.
	now simulate.Admission
}

func (a admission) passes() bool { return a.now.Pod != nil }

type admissionQuery struct {
	workload, pod manifest.Key
	refusal       string
}

// readmit simulates the admission of a workload's pod, with a dry run and a replay of the webhooks where those are allowed.
// The refusal is one that was seen, or nil.
func (e examiner) readmit(workload *manifest.Object, refusal *simulate.Refusal) admission {
	query := admissionQuery{workload: workload.Key()}
	if refusal != nil {
		query.refusal = refusal.Text
	}
	return e.admissionOf(query, workload, simulate.Admission{Refusal: refusal})
}

// readmitPod explains how a pod that exists differs from its template.
func (e examiner) readmitPod(workload, pod *manifest.Object) predictions {
	if pod.IsPartial() {
		return nil
	}
	return e.admissionOf(admissionQuery{workload: workload.Key(), pod: pod.Key()}, workload, simulate.Admission{Pod: pod}).predictions
}

func (e examiner) admissionOf(query admissionQuery, workload *manifest.Object, seen simulate.Admission) admission {
	return e.admissions.Get(query, func() (tried admission) {
		simulated := e.simulated()
		if w := simulated.WorkloadOf(workload); w != nil && !workload.IsPartial() {
			tried.predictions, tried.now = simulated.Readmit(e.ctx, w, seen)
		}
		return tried
	})
}
