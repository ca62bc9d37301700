package simulate

import (
	"context"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/rule"
)

// A DryRunner asks a real API server, which stores nothing.
type DryRunner interface {
	// DryRun returns neither an object nor a refusal where the server has given no verdict.
	DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status)
}

const parallelDryRuns = 8

// dryRunFindings asks the cluster about each object that Berth has no quarrel with.
func (s *Cluster) dryRunFindings(ctx context.Context) []finding.Finding {
	if s.env.DryRunner == nil {
		return nil
	}
	refusals := parallel.MapN(parallelDryRuns, s.Objects, func(object *manifest.Object) *metav1.Status {
		if s.refused[object] || s.denied[object] || object.Phase == manifest.PhaseOnDemand || object.GroupKind() == kube.Pod || object.Object["sops"] != nil || s.keptInstead(object) != nil {
			return nil
		}
		_, presence := s.Before.Get(object.Key())
		_, refusal := s.env.DryRunner.DryRun(ctx, object, presence == cluster.Present)
		return refusal
	})
	var findings []finding.Finding
	for i, refusal := range refusals {
		if refusal == nil {
			continue
		}
		object, refused := s.Objects[i], RefusalIn(refusal)
		if s.isBeyondDryRun(object, refused) {
			continue
		}
		for _, found := range s.explainRefusal(refusalOf(object, nameField), refused) {
			s.denied[object] = true
			findings = append(findings, found.During(finding.Apply))
		}
	}
	return findings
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

// isBeyondDryRun reports whether a refusal may come from the dry run differing from the real thing.
func (s *Cluster) isBeyondDryRun(object *manifest.Object, refusal Refusal) bool {
	if refusal.isFromWebhook() || refusal.Is(message.PolicyDenied) {
		return false
	}
	resource, _ := s.Server.Resource(object.GroupKind())
	if resource.Definition != nil && s.Own(resource.Definition.Object.Key()) != nil {
		return true // the install brings another schema
	}
	// An update is sent by another manager than the installer, and so keeps fields that the installer would remove.
	_, presence := s.Before.Get(object.Key())
	return presence == cluster.Present && refusal.reason != metav1.StatusReasonForbidden && Stored[runtime.Object](s, object) != nil
}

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
	quote := func(text string) string {
		if object.GroupKind() == kube.Secret {
			return withheld
		}
		return strings.Join(strings.Fields(text), " ")
	}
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
