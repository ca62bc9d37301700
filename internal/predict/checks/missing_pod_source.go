package checks

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// MissingPodSource reports pods that wait for a ConfigMap, Secret or claim.
var MissingPodSource = newRule("missing-pod-source", finding.Error, finding.Start,
	"A pod needs a ConfigMap, Secret or claim that does not exist",
	`The pod stays in ContainerCreating, CreateContainerConfigError or Pending. Berth is silent about an optional one, one that a
Certificate, ExternalSecret or the like provides, and one that a Job or operator of the install may create. A missing pull secret is a warning.`)

func checkPodSources(p *pass) {
	for _, w := range p.workloads {
		seen := map[manifest.Key]bool{}
		for _, source := range p.sourcesOf(w) {
			if source.isOptional || seen[source.to] {
				continue
			}
			seen[source.to] = true
			if _, missing := p.resolve(source.reference); missing != nil {
				p.reportAbsence(missing, w.Weigh(p.finding(MissingPodSource, missing, "will not start")))
			}
		}
		for i, secret := range w.Pod.Spec.ImagePullSecrets {
			r := reference{w.Object, w.Spec("imagePullSecrets").Index(i).Child("name"), kube.Key(kube.Secret, w.GetNamespace(), secret.Name)}
			if _, missing := p.resolve(r); missing != nil {
				p.reportAbsence(missing, p.finding(MissingPodSource, missing, "cannot pull a private image").As(finding.Warning))
			}
		}
	}
}
