package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// WebhookBlocksOwnPods reports a webhook that must approve the pods that serve it.
var WebhookBlocksOwnPods = newRule("webhook-blocks-own-pods", finding.Error, finding.Admit,
	"A webhook that fails closed matches its own pods",
	`While none of its pods runs, none can be created. The first install is a race at best, and any later outage lasts. Berth is silent if the
webhook has matchConditions, and warns if the labels of the namespace are not known.`)

// serversOf returns the workloads behind the Service of a hook.
func (p *pass) serversOf(hook webhook.Hook) []*simulate.Workload {
	reference := hook.ClientConfig.Service
	if reference == nil {
		return nil
	}
	object, _ := p.Get(kube.Key(kube.Service, reference.Namespace, reference.Name))
	if service := simulate.Stored[*corev1.Service](p.Cluster, object); service != nil {
		return p.selected(service.Namespace, service.Spec.Selector)
	}
	return nil
}

func checkWebhookDeadlocks(p *pass) {
	for _, configuration := range p.own(kube.MutatingWebhooks, kube.ValidatingWebhooks) {
		for _, hook := range webhook.Of(configuration) {
			if !hook.FailsClosed() || len(hook.MatchConditions) > 0 {
				continue
			}
			for _, w := range p.serversOf(hook) {
				request := webhook.NewRequest(p, cluster.NewObject(kube.Pod, w.Pod), "pods")
				if !hook.Matches(request) {
					continue
				}
				found := WebhookBlocksOwnPods.AtKey(configuration, hook.Field.Child("failurePolicy"), "%s must approve its own pods, those of %s, so they cannot be created while none runs", hook, w).
					WithRelated(configuration.Locate(hook.Field.Child("rules"), manifest.AtKey).Location, "its rules match pods").
					WithFix("leave out the namespace %s with a namespaceSelector, or these pods with an objectSelector, or set failurePolicy: Ignore", w.GetNamespace())
				if !request.IsCertain(hook.NamespaceSelector) {
					found = found.As(finding.Warning)
				}
				p.report(found)
				break
			}
		}
	}
}
