package rule

import (
	"fmt"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Request is an object that the API server refuses, or whose pods it refuses.
type Request struct {
	finding.Site
	Outcome Outcome
}

// report words a refusal. Where the object is not known, its reason is what tells it from another.
func (r Request) report(rule *finding.Rule, format string, args ...any) finding.Finding {
	reason := fmt.Sprintf(format, args...)
	found := rule.On(r.Site, "%s %s: %s", r.Owner(), r.Outcome, reason)
	if r.Object == nil {
		found.Target.Name = reason
	}
	return found
}

// Refused words what admission has said, for the kinds of message that need no look at the cluster.
func (r Request) Refused(said message.Message) (_ finding.Finding, isKnown bool) {
	detail := finding.Brief(said.Detail)
	switch said.Kind {
	case message.WebhookDenied:
		return r.DeniedByWebhook("the webhook "+said.Name, detail), true
	case message.PolicyDenied:
		return r.DeniedByPolicy(said.Name, detail), true
	case message.PodSecurityViolated:
		return r.ViolatesPodSecurity(said.Value, detail), true
	case message.QuotaExceeded:
		return r.ExceedsQuota(said.Name, message.Excesses(said)), true
	case message.QuotaNeedsResources:
		return r.LacksResourcesForQuota(said.Name, detail), true
	case message.LimitRangeViolated:
		return r.ViolatesLimitRange("a LimitRange", detail), true
	case message.NoSecurityPolicyFits:
		return r.RefusedFor(detail).WithFix("let its ServiceAccount use a security context constraint or a policy that allows the pod, " +
			"or remove what the message names from its securityContext"), true
	case message.NamespaceTerminating:
		return r.RefusedFor(fmt.Sprintf("the namespace %s is being deleted, and takes no new objects", said.Namespace)).
			WithFix("wait until it is gone; `berth why namespace/%s` tells what keeps it", said.Namespace), true
	default:
		return finding.Finding{}, false
	}
}

// RefusedFor quotes a refusal that no other rule explains.
func (r Request) RefusedFor(reason string) finding.Finding {
	return r.report(RefusedByCluster, "%s", reason).WithFix("change what the message names, in the object or on the cluster")
}

// DeniedByWebhook takes the webhook as a sentence names it.
func (r Request) DeniedByWebhook(webhook, reason string) finding.Finding {
	return r.report(WebhookDenies, "%s denies %s: %s", webhook, r.denied(), reason).WithFix("%s", r.denialFix())
}

// DeniedByPolicy takes the name of a ValidatingAdmissionPolicy.
func (r Request) DeniedByPolicy(policy, reason string) finding.Finding {
	return r.report(PolicyDenies, "ValidatingAdmissionPolicy %s denies %s: %s", policy, r.denied(), reason).WithFix("%s", r.denialFix())
}

func (r Request) denied() string {
	if r.Outcome == CannotCreatePods {
		return "the Pod"
	}
	return "it"
}

func (r Request) denialFix() string {
	if r.Outcome == CannotCreatePods && r.Object != nil {
		return "change the pod template as the message asks; labels of the " + r.Object.GetKind() + " itself do not reach its pods"
	}
	return "change the object as the message asks"
}

// ViolatesPodSecurity takes upstream's list of what is forbidden.
func (r Request) ViolatesPodSecurity(level, forbidden string) finding.Finding {
	return r.report(PodSecurity, "the namespace enforces the PodSecurity level %q, which forbids %s", level, forbidden).
		WithFix("change those settings, or lower the label pod-security.kubernetes.io/enforce of the namespace")
}

// ExceedsQuota takes the name of a ResourceQuota.
func (r Request) ExceedsQuota(quota string, excesses []message.Excess) finding.Finding {
	parts := make([]string, len(excesses))
	for i, e := range excesses {
		parts[i] = fmt.Sprintf("it needs %s of %s, and %s of %s are used", e.Requested, e.Resource, e.Used, e.Hard)
	}
	fix := "ask for less, or raise the quota"
	if o := r.Object; o != nil && o.GroupKind() == kube.Deployment && o.Int("status", "replicas") > o.Int("status", "updatedReplicas") {
		fix += "; with maxSurge: 0 and maxUnavailable: 1, a rollout needs no room for an extra pod"
	}
	return r.report(QuotaExceeded, "the quota %s is exceeded: %s", quota, strings.Join(parts, "; ")).
		WithFix("%s", fix).
		For(finding.Target{Object: kube.Key(kube.ResourceQuota, r.namespace(), quota)})
}

func (r Request) namespace() string {
	if r.Object == nil {
		return ""
	}
	return r.Object.GetNamespace()
}

// LacksResourcesForQuota takes upstream's words, which start with "must specify".
func (r Request) LacksResourcesForQuota(quota, requirement string) finding.Finding {
	return r.report(QuotaExceeded, "under the quota %s, each container %s", quota, requirement).
		WithFix("set those on each container that is named, or give the namespace a LimitRange with defaults")
}

// ViolatesLimitRange takes the LimitRange as a sentence names it.
func (r Request) ViolatesLimitRange(limitRange, reason string) finding.Finding {
	return r.report(OutsideLimitRange, "%s refuses its resources: %s", limitRange, reason).WithFix("set requests and limits within its bounds")
}

// ExceedsDefaultLimit words a request that is above the limit which admission has filled in. That limit may be unknown.
func (r Request) ExceedsDefaultLimit(limitRange, resource, requested, limit string) finding.Finding {
	container, lower := "a container", "a lower default limit"
	if r.Container != "" {
		container = fmt.Sprintf("the container %q", r.Container)
	}
	if limit != "" {
		lower = "a default limit of " + limit
	}
	return r.report(OutsideLimitRange, "%s requests %s of %s, and %s gives it %s", container, requested, resource, limitRange, lower).
		WithFix("set a %s limit of at least %s on the container", resource, requested)
}

// Unreachable words a webhook that the API server cannot call. The site is its configuration, or else what it holds up.
func Unreachable(at finding.Site, webhook, blocked, problem string) finding.Finding {
	return WebhookUnreachable.On(at, "%s does not answer, and holds up %s: %s", webhook, blocked, problem).
		WithFix("repair the webhook's pods and Service, wait for them if they are new, or delete its configuration if it was left behind")
}

// SomeWebhook names a mutating webhook that is not known.
const SomeWebhook = "a mutating webhook"

// Mutated words a change by which a webhook damages a pod. The change starts with a verb.
func (r Request) Mutated(webhook, change string) finding.Finding {
	fix := "upgrade that webhook, which is probably built on old Kubernetes types"
	if webhook == SomeWebhook {
		fix += "; `kubectl get mutatingwebhookconfigurations` lists the candidates, and `berth why` on the cluster names it"
	}
	return r.report(WebhookDropsField, "%s %s", webhook, change).WithFix("%s", fix)
}

// WaitsForSidecar is the outcome for a pod whose native sidecar has lost its restartPolicy.
const WaitsForSidecar Outcome = "waits without end for its sidecar to exit"

// OwnPodsBlocked words a webhook that must approve the pods of the workload that serves it.
func OwnPodsBlocked(at finding.Site, webhook string, server *manifest.Object) finding.Finding {
	return WebhookBlocksOwnPods.On(at, "%s must approve its own pods, those of %s, so they cannot be created while none runs", webhook, server).
		WithFix("leave out the namespace %s with a namespaceSelector, or these pods with an objectSelector, or set failurePolicy: Ignore",
			server.GetNamespace())
}

// Untrusted words a caBundle that does not fit. The problem follows "its caBundle".
func Untrusted(at finding.Site, webhook, problem string) finding.Finding {
	return WrongCABundle.On(at, "the API server cannot trust %s: its caBundle %s", webhook, problem).
		WithFix("leave caBundle out of the manifests if the webhook or cert-manager fills it in, and restart that; " +
			"otherwise make it and the certificate together")
}

// A PodNeed is an object without which admission refuses a pod.
type PodNeed struct {
	Object manifest.Key
	// Field is the key in the pod's spec that names it.
	Field string
	Rule  *finding.Rule
}

// AdmissionNeeds takes a message of the kind NotFound. It is false for an object that admission does not look up.
func AdmissionNeeds(said message.Message) (PodNeed, bool) {
	for _, need := range []PodNeed{
		{kube.Key(kube.ServiceAccount, said.Namespace, said.Name), "serviceAccountName", MissingServiceAccount},
		{kube.Key(kube.PriorityClass, "", said.Name), "priorityClassName", MissingClass},
		{kube.Key(kube.RuntimeClass, "", said.Name), "runtimeClassName", MissingClass},
	} {
		if strings.EqualFold(need.Object.Kind, said.Resource) {
			return need, true
		}
	}
	return PodNeed{}, false
}
