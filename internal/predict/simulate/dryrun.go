package simulate

import (
	"context"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// A DryRunner asks a real API server, which stores nothing.
type DryRunner interface {
	// DryRun returns neither an object nor a refusal where the server has given no verdict.
	DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status)
}

const parallelDryRuns = 8

// A dryRun is the answer of the cluster about one object.
type dryRun struct {
	refusal *metav1.Status
	// mayKeepFields means that it was an update, and may have kept fields that the installer would remove.
	mayKeepFields bool
	// isSpared means that it was an update, and that the installer leaves the object alone or replaces it.
	isSpared bool
}

// dryRunFindings asks the cluster about each object that Berth has found no error in. It is given what Berth has found.
func (s *Cluster) dryRunFindings(ctx context.Context, predicted []finding.Finding) []finding.Finding {
	if s.env.DryRunner == nil {
		return nil
	}
	answers := parallel.MapN(parallelDryRuns, s.Objects, func(object *manifest.Object) dryRun {
		return s.sendDryRun(s.warnings.listen(ctx, object), object)
	})
	var findings []finding.Finding
	for i, answer := range answers {
		if answer.refusal == nil {
			continue
		}
		object := s.Objects[i]
		isWarnedOf := slices.ContainsFunc(predicted, func(found finding.Finding) bool {
			return found.Object == object.Ref() && found.Stage == finding.Apply && found.Severity != finding.Note
		})
		for _, found := range s.explainDryRun(object, answer) {
			if found.Severity == finding.Error || !isWarnedOf {
				s.denied[object] = s.denied[object] || found.Severity == finding.Error
				findings = append(findings, found.During(finding.Apply))
			}
		}
	}
	return findings
}

func (s *Cluster) sendDryRun(ctx context.Context, object *manifest.Object) (answer dryRun) {
	isSent := object.Phase != manifest.PhaseOnDemand && s.keptInstead(object) == nil && (s.Upgrade == nil || object.Phase != manifest.PhaseCRDs)
	if s.refused[object] || s.denied[object] || !isSent || object.Object["sops"] != nil {
		return answer
	}
	_, presence := s.Before.Get(object.Key())
	isUpdate := presence == cluster.Present && !s.isCreatedAnew(object)
	switch {
	case isUpdate && s.env.Updater != nil:
		update, isExact := s.updateOf(object)
		_, answer.refusal = s.env.Updater.DryRunUpdate(ctx, update)
		answer.mayKeepFields = !isExact
	case object.GroupKind() != kube.Pod: // a new one is sent as a workload
		// The server validates and admits a hook before it finds that the last one is still there.
		_, answer.refusal = s.env.DryRunner.DryRun(ctx, object, isUpdate)
		answer.mayKeepFields = isUpdate
	}
	answer.isSpared = isUpdate && !s.isUpdated(object) && s.Upgrade == nil
	return answer
}

// isCreatedAnew is true of a hook, unless Helm 4 applies it over that of an earlier run.
func (s *Cluster) isCreatedAnew(object *manifest.Object) bool {
	isHook := object.Phase == manifest.PhasePreHook || object.Phase == manifest.PhasePostHook
	return isHook && (s.Upgrade == nil || !s.Upgrade.IsServerSide || !s.isLeftoverHook(object))
}

// explainDryRun drops only a refusal that the installer does not meet, as one that comes of the install not being there yet.
// One that it may not meet is a warning.
func (s *Cluster) explainDryRun(object *manifest.Object, answer dryRun) []finding.Finding {
	status, refusal, request := answer.refusal, RefusalIn(answer.refusal), refusalOf(object, nameField)
	if refusal.isFromWebhook() || refusal.Is(message.PolicyDenied) {
		return s.explainRefusal(request, refusal)
	}
	if conflicts := conflictsIn(status, object); len(conflicts) > 0 {
		return conflicts
	}
	if status.Reason == metav1.StatusReasonAlreadyExists || s.bringsSchemaOf(object) || isSimulated(refusal) || s.awaitsInstall(refusal, object) {
		return nil
	}
	// Berth's apply first settles whose fields are whose, and then reports what is still refused.
	if status.Reason != metav1.StatusReasonForbidden && (answer.isSpared || answer.mayKeepFields && s.IsBerth) {
		return nil
	}
	if fault := apiserver.ImmutableIn(status, object); fault != nil {
		return []finding.Finding{fault.Finding(object, "is refused")}
	}
	findings := s.explainRefusal(request, refusal)
	if refusal.isServerError {
		findings = []finding.Finding{request.RefusedFor(quoteAbout(object, finding.Brief(status.Message)))}
	} else if kept := s.keptField(object, status); kept != nil {
		findings = []finding.Finding{rule.InvalidValue.At(object, kept.Parent(), "%s is refused: %s", object, quoteAbout(object, refusal.Reason())).
			WithRemark("%s is not in the manifest: the object on the cluster has it, and the update keeps it", kept).
			WithFix("first make this change on the cluster, with a kubectl patch that sets %s to null", kept)}
	}
	var doubt string
	switch {
	case refusal.reason == metav1.StatusReasonForbidden:
	case s.env.RunningVersion != "":
		doubt = "this is the answer of the cluster as it is, at " + s.env.RunningVersion
	case refusal.isServerError && (answer.mayKeepFields || !strings.Contains(status.Message, "failed to create typed patch object")):
		doubt = "the API server has failed on the dry run, and may not on the install"
	case answer.mayKeepFields:
		doubt = "the dry run keeps the fields of the object on the cluster, and the installer may remove the one at fault"
	}
	for i, found := range findings {
		if doubt != "" {
			findings[i] = found.Doubted("%s", doubt)
		}
	}
	return findings
}

// keptField returns the field that a refusal forbids, if only the object on the cluster has it, as with a default.
func (s *Cluster) keptField(object *manifest.Object, status *metav1.Status) manifest.Path {
	existing, _ := s.Before.Get(object.Key())
	if existing == nil || status.Details == nil || len(status.Details.Causes) == 0 || status.Details.Causes[0].Type != metav1.CauseTypeForbidden {
		return nil
	}
	if field := manifest.ParsePath(status.Details.Causes[0].Field, existing.Object); existing.Has(field) && !object.Has(field) {
		return field
	}
	return nil
}

// bringsSchemaOf reports whether the install replaces the CRD by which the cluster has judged an object.
func (s *Cluster) bringsSchemaOf(object *manifest.Object) bool {
	resource, _ := s.Server.Resource(object.GroupKind())
	if resource.Definition == nil {
		return false
	}
	own := s.Own(resource.Definition.Object.Key())
	return own != nil && (s.keptInstead(own) == nil || s.MayInstallOverCRDs)
}

// quoteAbout withholds what the server says of a Secret, which may quote its values.
func quoteAbout(object *manifest.Object, text string) string {
	if object.GroupKind() == kube.Secret {
		return withheld
	}
	return strings.Join(strings.Fields(text), " ")
}

// A Refusal is why the API server has turned a request away.
type Refusal struct {
	message.Message
	// InvalidField is the first field that validation has refused, if any.
	InvalidField string
	// reason and isServerError are known only of an answer to a dry run.
	reason        metav1.StatusReason
	isServerError bool
}

// RefusalIn reads the API server's own answer.
func RefusalIn(status *metav1.Status) Refusal {
	refusal := ParseRefusal(status.Message)
	refusal.reason = status.Reason
	refusal.isServerError = !slices.Contains([]int32{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, status.Code)
	if details := status.Details; details != nil && len(details.Causes) > 0 {
		refusal.InvalidField = details.Causes[0].Field
	}
	return refusal
}

// ParseRefusal reads an answer that an event or a tool quotes.
func ParseRefusal(text string) Refusal {
	refusal := Refusal{Message: message.Parse(text)}
	if objects := message.InvalidObjects(text); len(objects) > 0 {
		refusal.InvalidField = objects[0].Errors[0].Field
	}
	return refusal
}

// Reason leaves out the name of the object, which for a pod is random and would make two reports differ.
func (r Refusal) Reason() string {
	if r.Is(message.Invalid) {
		return r.Detail
	}
	return message.Unwrap(message.Unwrap(r.Text, message.CreateFailed), message.ObjectForbidden)
}

func (r Refusal) isFromWebhook() bool { return r.Is(message.WebhookDenied, message.WebhookCallFailed) }

// isSimulated reports whether the simulation knows better than a dry run, since it sees the install as a whole.
func isSimulated(refusal Refusal) bool {
	return refusal.Is(message.QuotaExceeded, message.QuotaNeedsResources, message.QuotaNotReady) ||
		refusal.Is(message.NotFound) && strings.EqualFold(refusal.Resource, kube.ServiceAccount.Kind) ||
		message.Says(refusal.Text, message.AlreadyAllocated, message.DryRunUnsupported)
}

// explainRefusal words what the server says of an object, or of a pod of it.
func (s *Cluster) explainRefusal(request rule.Request, refusal Refusal) []finding.Finding {
	object := request.Object
	if isSimulated(refusal) || s.awaitsInstall(refusal, object) {
		return nil
	}
	quote := func(text string) string { return quoteAbout(object, text) }
	switch refusal.Kind {
	case message.WebhookCallFailed:
		hook, isReplaced := s.hookNamed(refusal.Name)
		if isReplaced {
			return nil
		}
		return []finding.Finding{rule.Unreachable(request.Site, hook, object.String(), refusal.Detail)}
	case message.WebhookDenied:
		hook, _ := s.hookNamed(refusal.Name)
		return []finding.Finding{request.DeniedByWebhook(hook, quote(refusal.Detail))}
	case message.PolicyDenied:
		if s.Own(kube.Key(kube.AdmissionPolicy, "", refusal.Name)) != nil || s.Own(kube.Key(kube.AdmissionPolicyBinding, "", refusal.Value)) != nil {
			return nil
		}
		return []finding.Finding{request.DeniedByPolicy(refusal.Name, quote(refusal.Detail))}
	default:
	}
	if refusal.isServerError {
		return nil
	}
	if refusal.InvalidField != "" && request.Outcome == rule.IsRefused {
		request.Field = manifest.ParsePath(refusal.InvalidField, object.Object)
	}
	if found, isKnown := request.Refused(refusal.Message); isKnown {
		return []finding.Finding{found}
	}
	return []finding.Finding{request.RefusedFor(quote(refusal.Reason()))}
}

// awaitsInstall reports whether a refusal is for something that the install would bring or change.
func (s *Cluster) awaitsInstall(refusal Refusal, subject *manifest.Object) bool {
	switch {
	case refusal.Is(message.PodSecurityViolated):
		return s.Own(kube.Key(kube.Namespace, "", subject.GetNamespace())) != nil
	case refusal.Is(message.LimitRangeViolated):
		return len(s.own.List(kube.LimitRange, subject.GetNamespace())) > 0
	case !message.Says(refusal.Text, message.SomethingAbsent):
		return false
	}
	return slices.ContainsFunc(s.Objects, func(object *manifest.Object) bool {
		if object == subject || !refusal.Mentions(object.GetKind(), object.GetName()) {
			return false
		}
		_, presence := s.Before.Get(object.Key())
		return presence != cluster.Present
	})
}

// hookNamed describes a hook of the cluster, and reports whether the install brings it or its Service anew.
func (s *Cluster) hookNamed(name string) (description string, isReplaced bool) {
	for _, hook := range webhook.All(s.Before) {
		if service := hook.ClientConfig.Service; hook.Name == name {
			return hook.String(), s.Own(hook.Configuration.Key()) != nil || service != nil && s.Own(kube.Key(kube.Service, service.Namespace, service.Name)) != nil
		}
	}
	return "the webhook " + name, false
}
