package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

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
				// A chart's tests and Jobs often carry the labels of its server.
				if w.Completes() || w.Phase == manifest.PhaseOnDemand {
					continue
				}
				request := webhook.NewRequest(p, cluster.NewObject(kube.Pod, w.Pod), "pods")
				if !hook.Matches(request) {
					continue
				}
				site := finding.Site{Object: configuration, Field: hook.Field.Child("failurePolicy")}.Key()
				found := rule.OwnPodsBlocked(site, hook.String(), w.Object).
					WithRelated(configuration.Locate(hook.Field.Child("rules"), manifest.AtKey).Location, "its rules match pods")
				if !request.IsCertain(hook.NamespaceSelector) {
					found = found.As(finding.Warning)
				} else if p.startsBefore(w, configuration) {
					found = found.Doubted("the workload is created before the webhook, so its first pods may get through")
				}
				p.report(found)
				break
			}
		}
	}
}

// startsBefore reports whether another installer than Berth creates a workload of the install ahead of a webhook configuration.
func (p *pass) startsBefore(w *simulate.Workload, configuration *manifest.Object) bool {
	if _, presence := p.Before.Get(configuration.Key()); presence == cluster.Present || p.IsBerth || p.Own(w.Key()) != w.Object {
		return false
	}
	// Flux and Argo CD apply webhook configurations last.
	return !p.KeepsOrder && !p.RunsHelm || p.Position(w.Object) < p.Position(configuration)
}
