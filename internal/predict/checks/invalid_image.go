package checks

import (
	"slices"
	"strings"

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
		site := func() finding.Site { return w.ContainerSite(container, container.Field.Child("image")) }
		if _, err := distribution.ParseNormalizedNamed(container.Image); err != nil {
			findings = append(findings, w.Weigh(rule.ImageInvalid(site(), container.Image)))
		} else if outer, inner := twoRegistries(container.Image); inner != "" {
			findings = append(findings, rule.InvalidImage.On(site(), "the image %q of %s names two registries", container.Image, site()).
				Doubted("%s has no such repository, so only a mirror could serve it", outer).
				WithFix("take %s out of the repository, and set it as the registry, for which a chart often has a value of its own", inner))
		}
	}
	return findings
}

const dockerHub = "docker.io"

// publicRegistries serve no other registry below its name, as a private one may.
var publicRegistries = []string{dockerHub, "quay.io", "ghcr.io", "gcr.io", "k8s.gcr.io", "registry.k8s.io", "public.ecr.aws"}

// twoRegistries finds what a chart makes of a whole repository once it has a value for the registry too.
func twoRegistries(image string) (outer, inner string) {
	outer, rest, _ := strings.Cut(image, "/")
	inner, _, hasRepository := strings.Cut(rest, "/")
	// No account on Docker Hub has a dot in its name.
	isHost := slices.Contains(publicRegistries, inner) || outer == dockerHub && strings.Contains(inner, ".")
	if hasRepository && isHost && slices.Contains(publicRegistries, outer) {
		return outer, inner
	}
	return "", ""
}
