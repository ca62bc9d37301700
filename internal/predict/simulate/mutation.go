package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
)

// An Admission is what the API server has made of a pod. It is zero if there is no verdict.
type Admission struct {
	// Pod is the pod as it was admitted.
	Pod     *manifest.Object
	Refusal *Refusal
}

// dryRun sends the pod of a workload to the cluster, if there is one.
func (s *Cluster) dryRun(ctx context.Context, w *Workload) Admission {
	if s.env.DryRunner == nil || s.denied[w.Object] {
		return Admission{}
	}
	admitted, status := s.env.DryRunner.DryRun(ctx, s.sendable(w), false)
	if status == nil {
		return Admission{Pod: admitted}
	}
	return Admission{Refusal: new(RefusalIn(status))}
}

// explainAdmission returns what webhooks have done to a pod, and any other refusal.
func (s *Cluster) explainAdmission(ctx context.Context, a *pendingPod, admission Admission) (damage, refused []finding.Finding) {
	if admission == (Admission{}) {
		return nil, nil
	}
	probe := &mutationProbe{Cluster: s, pendingPod: a, request: webhook.NewRequest(s.Before, s.sendable(a.Workload), "pods")}
	if admission.Pod != nil {
		if pod := Stored[*corev1.Pod](s, admission.Pod); pod != nil {
			// What was changed for the dry run stays as the install has it.
			a.admitted = pod.DeepCopy()
			a.admitted.Name = a.Pod.Name
			a.admitted.Spec.ServiceAccountName = a.Pod.Spec.ServiceAccountName
			a.admitted.Spec.PriorityClassName = a.Pod.Spec.PriorityClassName
			a.mayChange = len(s.own.List(kube.MutatingWebhooks, "")) > 0
		}
		return append(probe.droppedFields(ctx, admission.Pod), probe.injectedSidecars(ctx, admission.Pod)...), nil
	}
	refusal := *admission.Refusal
	if refusal.Is(message.Invalid) {
		if found, isDamaged := probe.madeInvalid(ctx, refusal); isDamaged {
			return nil, []finding.Finding{found}
		}
	}
	// The cluster has run its webhooks, and still refuses.
	a.mayChange = a.mayChange && refusal.isFromWebhook()
	return nil, s.explainRefusal(a.request(a.Template().Child("metadata", "labels")), refusal)
}

// sendable returns the pod without its references to what the cluster does not have yet. Other rules judge those.
func (s *Cluster) sendable(a *Workload) *manifest.Object {
	pod := a.Pod.DeepCopy()
	isMissing := func(key manifest.Key) bool { _, presence := s.Before.Get(key); return presence != cluster.Present }
	if isMissing(a.Account()) {
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "default", "default"
	}
	if name := pod.Spec.PriorityClassName; name != "" && isMissing(kube.Key(kube.PriorityClass, "", name)) {
		pod.Spec.PriorityClassName, pod.Spec.Priority = "", nil
	}
	if name := pod.Spec.RuntimeClassName; name != nil && isMissing(kube.Key(kube.RuntimeClass, "", *name)) {
		pod.Spec.RuntimeClassName = nil
	}
	// A pod of that name may run already.
	pod.Name, pod.GenerateName = "", a.Ref().Name+"-"
	return cluster.NewObject(kube.Pod, pod)
}

// A mutationProbe finds out which webhook has made a change to a pod.
type mutationProbe struct {
	*Cluster
	pendingPod *pendingPod
	request    webhook.Request
	steps      []webhook.Step
}

// A culprit is the webhook that made a change, or those that may have.
type culprit struct {
	name string
	// step is nil unless a replay has shown the change.
	step     *webhook.Step
	suspects []webhook.Step
}

// blame is false if it is known that no webhook made the change.
func (p *mutationProbe) blame(ctx context.Context, made func(webhook.Step) bool) (culprit, bool) {
	if p.steps == nil {
		p.steps = webhook.Replay(ctx, p.env.Caller, webhook.Mutators(p.Before, p.request), p.request)
	}
	if i := slices.IndexFunc(p.steps, made); i >= 0 {
		return culprit{name: p.steps[i].Hook.String(), step: &p.steps[i]}, true
	}
	c := culprit{name: rule.SomeWebhook, suspects: slices.DeleteFunc(slices.Clone(p.steps), func(step webhook.Step) bool { return step.Err == nil })}
	var names []string
	for _, step := range c.suspects {
		names = append(names, step.Hook.Configuration.GetName())
	}
	if len(names) == 1 {
		c.name = c.suspects[0].Hook.String()
	} else if len(names) > 1 {
		c.name = "one of the mutating webhooks " + finding.List(names)
	}
	_, areHooksKnown := p.Before.List(kube.MutatingWebhooks, "")
	return c, len(names) > 0 || !areHooksKnown
}

// explain adds what a replay has shown to a finding.
func (c culprit) explain(found finding.Finding) finding.Finding {
	for _, suspect := range c.suspects {
		found = found.WithRemark("%s matches the pod, and was not replayed: %v", suspect.Hook, suspect.Err)
	}
	if c.step == nil {
		return found
	}
	if label := optOut(c.step.Hook); label != "" {
		found = found.WithOtherFix("the pod label %s exempts these pods", label)
	}
	return found.WithEvidence(finding.FromWebhook, "its patch: "+strings.Join(c.step.Operations(), ", "))
}

// optOut returns a label that takes a pod out of a hook's objectSelector.
func optOut(hook webhook.Hook) string {
	if hook.ObjectSelector == nil {
		return ""
	}
	for _, requirement := range hook.ObjectSelector.MatchExpressions {
		if requirement.Operator == metav1.LabelSelectorOpDoesNotExist {
			return requirement.Key + "=true"
		}
		if requirement.Operator == metav1.LabelSelectorOpNotIn && len(requirement.Values) > 0 {
			return requirement.Key + "=" + requirement.Values[0]
		}
	}
	return ""
}

func (p *mutationProbe) droppedFields(ctx context.Context, returned *manifest.Object) []finding.Finding {
	a, fields := p.pendingPod, webhook.Dropped(p.request.Object, returned)
	if len(fields) == 0 {
		return nil
	}
	outcome, severity := rule.Outcome("does not run as it is written"), finding.Warning
	if i := slices.IndexFunc(fields, func(field manifest.Path) bool {
		return field.LastKey() == "restartPolicy" && field[1].Key == "initContainers"
	}); i >= 0 {
		fields[0], fields[i] = fields[i], fields[0]
		outcome, severity = rule.WaitsForSidecar, finding.Error
	}
	who, isWebhook := p.blame(ctx, func(step webhook.Step) bool {
		return slices.ContainsFunc(webhook.Dropped(step.Before, step.After), func(field manifest.Path) bool { return field.LastKey() == fields[0].LastKey() })
	})
	if !isWebhook {
		return nil
	}
	damaged := rule.Request{Site: a.Site(a.Template().Join(fields[0])).Key(), Outcome: outcome}
	return []finding.Finding{who.explain(damaged.Mutated(who.name, "removes "+fieldList(fields)+" from its pods").As(severity))}
}

func fieldList(fields []manifest.Path) string {
	var names []string
	for _, field := range fields {
		names = append(names, field[1:].String())
	}
	return finding.List(names)
}

// madeInvalid explains why the cluster finds a pod invalid that was valid when it was sent.
func (p *mutationProbe) madeInvalid(ctx context.Context, refusal Refusal) (finding.Finding, bool) {
	a := p.pendingPod
	who, isWebhook := p.blame(ctx, func(step webhook.Step) bool {
		return len(p.Server.Submit(apiserver.Request{Object: step.After, Modes: apiserver.Lenient}).Faults) > 0
	})
	field, change := a.Spec(), "changes them"
	if refusal.InvalidField != "" {
		field = manifest.ParsePath(refusal.InvalidField, p.request.Object.Object)
		if parts := webhook.PartsAt(p.request.Object, field); len(parts) > 0 {
			change = fmt.Sprintf("changes %s, which was sent with %s", field, finding.List(parts))
		}
		field = a.Template().Join(field)
	}
	if who.step != nil {
		if fields := webhook.Dropped(p.request.Object, who.step.After); len(fields) > 0 {
			field, change = a.Template().Join(fields[0]), "removes "+fieldList(fields)
		}
	}
	refused := a.request(field)
	refused.Part = manifest.AtKey
	found := refused.Mutated(who.name, change+", and they are then invalid").WithEvidence(finding.FromAPIServer, refusal.Reason())
	return who.explain(found), isWebhook
}

func (p *mutationProbe) injectedSidecars(ctx context.Context, returned *manifest.Object) []finding.Finding {
	a, added := p.pendingPod, webhook.Injected(p.request.Object, returned)
	if len(added) == 0 || !a.Completes() {
		return nil
	}
	who, _ := p.blame(ctx, func(step webhook.Step) bool { return len(webhook.Injected(step.Before, step.After)) > 0 })
	return []finding.Finding{who.explain(rule.SidecarKeepsRunning(a.Site(a.Template().Child("metadata")).Key(), added, who.name))}
}
