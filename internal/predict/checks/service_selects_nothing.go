package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkServiceSelectors(p *pass) {
	for _, object := range p.own(kube.Service) {
		service := simulate.Stored[*corev1.Service](p.Cluster, object)
		if service == nil || len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
			continue
		}
		if found, isEmpty := p.emptySelection(object, manifest.Field("spec", "selector"), service.Spec.Selector, rule.HasNoEndpoints); isEmpty {
			p.report(found)
		}
	}
}
