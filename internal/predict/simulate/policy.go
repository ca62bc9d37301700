package simulate

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/policy"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
)

// PolicyDenies reports what an admission policy refuses.
var PolicyDenies = &finding.Rule{
	Name:     "policy-denies",
	Severity: finding.Error,
	Stage:    finding.Admit,
	Summary:  "A ValidatingAdmissionPolicy denies an object or its pods",
	Doc: `Berth evaluates the policies of the cluster on new objects, and those of the install too on pods. It passes over a policy
that asks who sends the request, or whose parameters are not known.`,
}

func (s *Cluster) podPolicyFindings(ctx context.Context, a *pendingPod) []finding.Finding {
	if s.policies == nil {
		s.policies = append([]*policy.Policy{}, policy.Enforced(s)...)
	}
	if len(s.policies) == 0 || a.GroupKind() == kube.Pod {
		return nil // a bare pod is judged with the other objects
	}
	pod := a.admitted.DeepCopy()
	if pod.Name == "" {
		pod.Name = pod.GenerateName + "xxxxx"
	}
	return denials(ctx, s.policies, s.podRequest(pod), a.Object, a.Template.Child("metadata", "labels"), a.RefusalOutcome())
}

// policyFindings leaves out the install's own policies, which take effect only some seconds after it.
func (s *Cluster) policyFindings(ctx context.Context) []finding.Finding {
	policies := policy.Enforced(s.Before)
	if len(policies) == 0 {
		return nil
	}
	var findings []finding.Finding
	for _, object := range s.Objects {
		resource, _ := s.Server.Resource(object.GroupKind())
		stored := Stored[runtime.Object](s, object)
		if _, presence := s.Before.Get(object.Key()); stored == nil || s.refused[object] || presence == cluster.Present || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		defaulted := cluster.NewObject(object.GroupKind(), stored.DeepCopyObject())
		defaulted.SetAPIVersion(object.GetAPIVersion())
		request := webhook.NewRequest(s, defaulted, resource.Resource)
		for _, found := range denials(ctx, policies, request, object, nameField, "is refused") {
			if len(webhook.Mutators(s.Before, request)) > 0 {
				found = found.As(finding.Warning)
			}
			s.denied[object], findings = true, append(findings, found.During(finding.Apply))
		}
	}
	return findings
}

func denials(ctx context.Context, policies []*policy.Policy, request webhook.Request, object *manifest.Object, field manifest.Path, outcome string) []finding.Finding {
	var findings []finding.Finding
	for _, p := range policies {
		if messages := p.Denials(ctx, request); len(messages) > 0 {
			if object.GroupKind() == kube.Secret {
				messages = []string{withheld}
			}
			findings = append(findings, PolicyDenies.At(object, field, "%s %s: %s denies the %s: %s", object, outcome, p.Object, request.Object.GetKind(), strings.Join(messages, "; ")).
				WithRelated(Where(p.Object), "the policy is bound by %s", p.Binding.GetName()).
				WithFix("%s", policyFix(object, request.Object)))
		}
	}
	return findings
}

// withheld stands for what a policy or webhook says of a Secret.
const withheld = "its message is not shown, since it may quote the Secret"

func policyFix(object, judged *manifest.Object) string {
	if object.GroupKind() != judged.GroupKind() {
		return "change the pod template as the message asks; labels of the " + object.GetKind() + " itself do not reach its pods"
	}
	return "change the object as the message asks"
}
