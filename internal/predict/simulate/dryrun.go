package simulate

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
)

// A DryRunner asks a real API server, which stores nothing.
type DryRunner interface {
	// DryRun returns neither an object nor a refusal where the server has given no verdict.
	DryRun(ctx context.Context, object *manifest.Object, isUpdate bool) (*manifest.Object, *metav1.Status)
}

// WebhookDenies reports what a webhook on the cluster refuses.
var WebhookDenies = &finding.Rule{
	Name:     "webhook-denies",
	Severity: finding.Error,
	Stage:    finding.Admit,
	Summary:  "An admission webhook denies an object or its pods",
	Doc: `With --cluster, each object and a pod of each workload get a server-side dry run, if their namespace exists. A denial that
only says that another object of the install is not there yet is passed over.`,
}

// WebhookUnreachable reports a webhook that is down and fails closed.
var WebhookUnreachable = &finding.Rule{
	Name:     "webhook-unreachable",
	Severity: finding.Error,
	Stage:    finding.Admit,
	Summary:  "A webhook that must approve an object does not answer",
	Doc: `The API server cannot call a webhook with failurePolicy: Fail, often one that an uninstall has left behind. It needs --cluster,
and is passed over if the install brings that webhook or its Service.`,
}

// RefusedByCluster reports any other refusal of a dry run.
var RefusedByCluster = &finding.Rule{
	Name:     "refused-by-cluster",
	Severity: finding.Error,
	Stage:    finding.Apply,
	Summary:  "The cluster refuses a dry run for a reason of its own",
	Doc: `The reason lies in the cluster's flags or state: an address outside its ranges, a namespace that is being deleted, a role
that grants more than the user has. It needs --cluster.`,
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
		if object := s.Objects[i]; refusal != nil && !s.isBeyondDryRun(object, refusal) {
			for _, found := range s.explainRefusal(refusal, object, object, nameField, "is refused") {
				s.denied[object], findings = true, append(findings, found.During(finding.Apply))
			}
		}
	}
	return findings
}

// isBeyondDryRun reports whether a refusal may come from the dry run differing from the real thing.
func (s *Cluster) isBeyondDryRun(object *manifest.Object, refusal *metav1.Status) bool {
	if hookInRefusal.MatchString(refusal.Message) || policyInRefusal.MatchString(refusal.Message) {
		return false
	}
	resource, _ := s.Server.Resource(object.GroupKind())
	if resource.Definition != nil && s.Own(resource.Definition.Object.Key()) != nil {
		return true // the install brings another schema
	}
	// An update is sent by another manager than the installer, and so keeps fields that the installer would remove.
	_, presence := s.Before.Get(object.Key())
	return presence == cluster.Present && refusal.Reason != metav1.StatusReasonForbidden && Stored[runtime.Object](s, object) != nil
}

var (
	hookInRefusal   = regexp.MustCompile(`(?s)(admission webhook|failed calling webhook) "([^"]+)"(?: denied the request)?:? ?(.*)`)
	policyInRefusal = regexp.MustCompile(`(?s)ValidatingAdmissionPolicy '([^']+)' with binding '([^']+)' denied request: (.*)`)
	// judgedOffline are the refusals that the simulation knows better, since it sees the install as a whole.
	judgedOffline = regexp.MustCompile(`exceeded quota|failed quota|status unknown for quota|already allocated|does not support dry run|error looking up service account`)
	saysAbsent    = regexp.MustCompile(`(?i)not found|not exist|n't exist|no such|not be found|missing`)
)

// explainRefusal words what the server says of an object, or of a pod of it.
func (s *Cluster) explainRefusal(refusal *metav1.Status, object, sent *manifest.Object, field manifest.Path, outcome string) []finding.Finding {
	message := refusal.Message
	if judgedOffline.MatchString(message) || s.awaitsInstall(message, object) {
		return nil
	}
	said := func(text string) string {
		if object.GroupKind() == kube.Secret {
			return withheld
		}
		return strings.Join(strings.Fields(text), " ")
	}
	if match := hookInRefusal.FindStringSubmatch(message); match != nil {
		hook, isReplaced := s.hookNamed(match[2])
		switch {
		case isReplaced && match[1] != "admission webhook":
			return nil
		case match[1] != "admission webhook":
			return []finding.Finding{WebhookUnreachable.At(object, field, "%s %s: %s does not answer: %s", object, outcome, hook, strings.TrimPrefix(match[3], "failed to call webhook: ")).
				WithFix("repair the webhook's pods and Service, or delete its configuration if it was left behind")}
		}
		return []finding.Finding{WebhookDenies.At(object, field, "%s %s: %s denies the %s: %s", object, outcome, hook, sent.GetKind(), said(match[3])).WithFix("%s", policyFix(object, sent))}
	}
	if match := policyInRefusal.FindStringSubmatch(message); match != nil {
		if s.Own(kube.Key(kube.AdmissionPolicy, "", match[1])) != nil || s.Own(kube.Key(kube.AdmissionPolicyBinding, "", match[2])) != nil {
			return nil
		}
		return []finding.Finding{PolicyDenies.At(object, field, "%s %s: ValidatingAdmissionPolicy %s denies the %s: %s", object, outcome, match[1], sent.GetKind(), said(match[3])).
			WithFix("%s", policyFix(object, sent))}
	}
	if !slices.Contains([]int32{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, refusal.Code) {
		return nil
	}
	if details := refusal.Details; details != nil && len(details.Causes) > 0 && object == sent {
		field = manifest.ParsePath(details.Causes[0].Field, object.Object)
	}
	return []finding.Finding{RefusedByCluster.At(object, field, "%s %s: %s", object, outcome, said(generatedName.ReplaceAllString(message, ""))).WithFix("change what the message names, in the object or on the cluster")}
}

// generatedName is the random name of a simulated pod, which would make two reports differ.
var generatedName = regexp.MustCompile(`^[Pp]ods? "[^"]*" is (forbidden|invalid): `)

// awaitsInstall reports whether a message misses something that the install would bring.
func (s *Cluster) awaitsInstall(message string, subject *manifest.Object) bool {
	if strings.Contains(message, "violates PodSecurity") {
		return s.Own(kube.Key(kube.Namespace, "", subject.GetNamespace())) != nil
	}
	if strings.Contains(message, " usage per ") {
		return len(s.own.List(kube.LimitRange, subject.GetNamespace())) > 0
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" \"'`/:,()[]", r) })
	return saysAbsent.MatchString(message) && slices.ContainsFunc(s.Objects, func(object *manifest.Object) bool {
		if object == subject || !slices.Contains(words, object.GetName()) || !strings.Contains(strings.ToLower(strings.ReplaceAll(message, " ", "")), strings.ToLower(object.GetKind())) {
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
