package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// ServiceSelectsNothing reports a Service without endpoints.
var ServiceSelectsNothing = newRule("service-selects-nothing", finding.Error, finding.Reach,
	"The selector of a Service matches no pod",
	`It is an error where a workload nearly matches and nothing else can make pods in the namespace, and otherwise a warning. Berth is silent
where an operator or a custom resource may make or label the pods.`)

func checkServiceSelectors(p *pass) {
	for _, object := range p.own(kube.Service) {
		service := simulate.Stored[*corev1.Service](p.Cluster, object)
		if service == nil || len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
			continue
		}
		if found, isEmpty := p.emptySelection(ServiceSelectsNothing, object, manifest.Field("spec", "selector"), service.Spec.Selector, "has no endpoints"); isEmpty {
			p.report(found)
		}
	}
}
