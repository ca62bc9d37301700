package checks

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func checkPodSources(p *pass) {
	for _, w := range p.workloads {
		seen := map[manifest.Key]bool{}
		for _, source := range p.sourcesOf(w) {
			if source.IsOptional || seen[source.To] {
				continue
			}
			seen[source.To] = true
			if _, missing := p.resolve(source.Reference); missing != nil {
				p.reportAbsence(missing, w.Weigh(p.finding(missing, rule.CannotStart)))
			}
		}
		for i, secret := range w.Pod.Spec.ImagePullSecrets {
			r := referenceAt(w.Object, w.Spec("imagePullSecrets").Index(i).Child("name"), kube.Key(kube.Secret, w.GetNamespace(), secret.Name))
			if _, missing := p.resolve(r); missing != nil {
				p.reportAbsence(missing, p.finding(missing, "cannot pull a private image").As(finding.Warning))
			}
		}
	}
}
