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
	"github.com/berth-dev/berth/internal/rule"
)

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
	return denials(ctx, s.policies, s.podRequest(pod), a.request(a.Template().Child("metadata", "labels")))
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
		for _, found := range denials(ctx, policies, request, refusalOf(object, nameField)) {
			if len(webhook.Mutators(s.Before, request)) > 0 {
				found = found.As(finding.Warning)
			}
			s.denied[object], findings = true, append(findings, found.During(finding.Apply))
		}
	}
	return findings
}

func denials(ctx context.Context, policies []*policy.Policy, request webhook.Request, refused rule.Request) []finding.Finding {
	var findings []finding.Finding
	for _, p := range policies {
		if messages := p.Denials(ctx, request); len(messages) > 0 {
			if refused.Object.GroupKind() == kube.Secret {
				messages = []string{withheld}
			}
			findings = append(findings, refused.DeniedByPolicy(p.Object.GetName(), strings.Join(messages, "; ")).
				WithRelated(Where(p.Object), "the policy is bound by %s", p.Binding.GetName()))
		}
	}
	return findings
}

// withheld stands for what a policy or webhook says of a Secret.
const withheld = "its message is not shown, since it may quote the Secret"

// refusalOf returns a field of an object, for a finding about the refusal of the object itself.
func refusalOf(object *manifest.Object, field manifest.Path) rule.Request {
	return rule.Request{Site: finding.Site{Object: object, Field: field}, Outcome: rule.IsRefused}
}
