package checks

import (
	"slices"

	distribution "github.com/distribution/reference"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkImages(p *pass) {
	p.findings = append(p.findings, slices.Concat(parallel.Map(p.valid(), invalidImages)...)...)
}

func invalidImages(w *simulate.Workload) (findings []finding.Finding) {
	for container := range w.Containers() {
		if _, err := distribution.ParseNormalizedNamed(container.Image); err != nil {
			site := w.ContainerSite(container, container.Field.Child("image"))
			findings = append(findings, w.Weigh(rule.ImageInvalid(site, container.Image)))
		}
	}
	return findings
}
