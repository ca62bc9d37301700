package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
)

// WebhookDropsField reports a mutating webhook that damages a pod.
var WebhookDropsField = &finding.Rule{
	Name:     "webhook-drops-field",
	Severity: finding.Error,
	Stage:    finding.Admit,
	Summary:  "A mutating webhook removes a field from a pod, or makes the pod invalid",
	Doc: `A webhook that is built on old API types drops the fields that it does not know, such as a grpc probe or the restartPolicy of
a sidecar. With --cluster, Berth compares a dry run with what it sent, and replays the matching webhooks one by one to name the culprit.
It is a warning where the pod still runs.`,
}

// SidecarBlocksJob reports an injected container that keeps a Job from ending.
var SidecarBlocksJob = &finding.Rule{
	Name:     "sidecar-blocks-job",
	Severity: finding.Warning,
	Stage:    finding.Run,
	Summary:  "A webhook adds a container to the pods of a Job",
	Doc: `A Job is complete only when all ordinary containers have exited, and an injected proxy never does. It needs --cluster. A
sidecar that is injected as an init container is sound.`,
}

// probePod sends a pod to the cluster as a dry run. It returns what webhooks do to the pod, and any other refusal.
func (s *Cluster) probePod(ctx context.Context, a *pendingPod) (damage, refused []finding.Finding) {
	if s.env.DryRunner == nil || s.denied[a.Object] {
		return nil, nil
	}
	sent := s.sendable(a)
	returned, refusal := s.env.DryRunner.DryRun(ctx, sent, false)
	probe := &mutationProbe{Cluster: s, pendingPod: a, request: webhook.NewRequest(s.Before, sent, "pods")}
	switch {
	case returned != nil:
		if pod := Stored[*corev1.Pod](s, returned); pod != nil {
			// What was changed for the dry run stays as the install has it.
			pod.Name, pod.Spec.ServiceAccountName, pod.Spec.PriorityClassName = a.Pod.Name, a.Pod.Spec.ServiceAccountName, a.Pod.Spec.PriorityClassName
			a.admitted, a.mayChange = pod, len(s.own.List(kube.MutatingWebhooks, "")) > 0
		}
		return append(probe.droppedFields(ctx, returned), probe.injectedSidecars(ctx, returned)...), nil
	case refusal == nil:
		return nil, nil
	case refusal.Reason == metav1.StatusReasonInvalid && !policyInRefusal.MatchString(refusal.Message) && !hookInRefusal.MatchString(refusal.Message):
		if found, isDamaged := probe.madeInvalid(ctx, refusal); isDamaged {
			return nil, []finding.Finding{found}
		}
	}
	// The cluster has run its webhooks, and still refuses.
	a.mayChange = a.mayChange && hookInRefusal.MatchString(refusal.Message)
	return nil, s.explainRefusal(refusal, a.Object, sent, a.Template.Child("metadata", "labels"), a.RefusalOutcome())
}

// sendable returns the pod without its references to what the cluster does not have yet. Other rules judge those.
func (s *Cluster) sendable(a *pendingPod) *manifest.Object {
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
	c := culprit{name: "a mutating webhook", suspects: slices.DeleteFunc(slices.Clone(p.steps), func(step webhook.Step) bool { return step.Err == nil })}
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

func (c culprit) explain(found finding.Finding, remedy string) finding.Finding {
	for _, suspect := range c.suspects {
		found = found.WithRemark("%s matches the pod, and was not replayed: %v", suspect.Hook, suspect.Err)
	}
	if c.step == nil {
		return found.WithFix("%s", remedy)
	}
	if label := optOut(c.step.Hook); label != "" {
		remedy += "; the pod label " + label + " exempts these pods"
	}
	return found.WithFix("%s", remedy).WithEvidence(finding.FromWebhook, "its patch: "+strings.Join(c.step.Operations(), ", "))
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

const upgradeWebhook = "upgrade that webhook, which is probably built on old Kubernetes types"

func (p *mutationProbe) droppedFields(ctx context.Context, returned *manifest.Object) []finding.Finding {
	a, fields := p.pendingPod, webhook.Dropped(p.request.Object, returned)
	if len(fields) == 0 {
		return nil
	}
	consequence, severity := "so that has no effect", finding.Warning
	if i := slices.IndexFunc(fields, func(field manifest.Path) bool {
		return field.LastKey() == "restartPolicy" && field[1].Key == "initContainers"
	}); i >= 0 {
		fields[0], fields[i] = fields[i], fields[0]
		consequence, severity = "so the pod waits for ever for its sidecar to exit", finding.Error
	}
	who, isWebhook := p.blame(ctx, func(step webhook.Step) bool {
		return slices.ContainsFunc(webhook.Dropped(step.Before, step.After), func(field manifest.Path) bool { return field.LastKey() == fields[0].LastKey() })
	})
	if !isWebhook {
		return nil
	}
	found := WebhookDropsField.AtKey(a.Object, a.Template.Join(fields[0]), "%s removes %s from the pods of %s, %s", who.name, fieldList(fields), a, consequence)
	return []finding.Finding{who.explain(found.As(severity), upgradeWebhook)}
}

func fieldList(fields []manifest.Path) string {
	var names []string
	for _, field := range fields {
		names = append(names, field[1:].String())
	}
	return finding.List(names)
}

// madeInvalid explains why the cluster finds a pod invalid that was valid when it was sent.
func (p *mutationProbe) madeInvalid(ctx context.Context, refusal *metav1.Status) (finding.Finding, bool) {
	a := p.pendingPod
	who, isWebhook := p.blame(ctx, func(step webhook.Step) bool {
		return len(p.Server.Submit(apiserver.Request{Object: step.After, Modes: apiserver.Lenient}).Faults) > 0
	})
	field, change := a.Spec(), "changes them"
	if details := refusal.Details; details != nil && len(details.Causes) > 0 {
		field = manifest.ParsePath(details.Causes[0].Field, p.request.Object.Object)
		if parts := webhook.PartsAt(p.request.Object, field); len(parts) > 0 {
			change = fmt.Sprintf("changes %s, which was sent with %s", field, finding.List(parts))
		}
		field = a.Template.Join(field)
	}
	if who.step != nil {
		if fields := webhook.Dropped(p.request.Object, who.step.After); len(fields) > 0 {
			field, change = a.Template.Join(fields[0]), "removes "+fieldList(fields)
		}
	}
	found := WebhookDropsField.AtKey(a.Object, field, "%s %s: %s %s, and they are then invalid", a, a.RefusalOutcome(), who.name, change).
		WithEvidence(finding.FromAPIServer, generatedName.ReplaceAllString(refusal.Message, ""))
	return who.explain(found, upgradeWebhook), isWebhook
}

func (p *mutationProbe) injectedSidecars(ctx context.Context, returned *manifest.Object) []finding.Finding {
	a, added := p.pendingPod, webhook.Injected(p.request.Object, returned)
	if len(added) == 0 || !a.Completes() {
		return nil
	}
	who, _ := p.blame(ctx, func(step webhook.Step) bool { return len(webhook.Injected(step.Before, step.After)) > 0 })
	found := SidecarBlocksJob.AtKey(a.Object, a.Template.Child("metadata"), "%s may never complete: %s injects the container %s, and the pod ends only if that exits too", a, who.name, finding.QuotedList(added))
	return []finding.Finding{who.explain(found, "turn injection off for these pods, or have it injected as a native sidecar")}
}
