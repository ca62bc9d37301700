package checks

import (
	"slices"
	"strings"

	distribution "github.com/distribution/reference"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// InvalidImage reports an image reference that the kubelet cannot parse.
var InvalidImage = newRule("invalid-image", finding.Error, finding.Start,
	"An image reference is not well formed",
	`The API server takes any text, and the pod then stays in InvalidImageName. Most often a value was empty, which leaves a stray
slash or colon. Berth does not ask a registry whether the image exists.`)

func checkImages(p *pass) {
	p.findings = append(p.findings, slices.Concat(parallel.Map(p.valid(), invalidImages)...)...)
}

func invalidImages(w *simulate.Workload) (findings []finding.Finding) {
	for container := range w.Containers() {
		if _, err := distribution.ParseNormalizedNamed(container.Image); err != nil {
			findings = append(findings, w.Weigh(InvalidImage.At(w.Object, container.Field.Child("image"), "%s will not start: %q is not a valid image reference", w, container.Image).
				WithFix("%s", imageFix(container.Image))))
		}
	}
	return findings
}

func imageFix(image string) string {
	switch repository, _, _ := strings.Cut(image, ":"); {
	case strings.Contains(image, "://"):
		return "leave out the scheme"
	case strings.HasPrefix(image, "/"), strings.Contains(image, "//"):
		return "set the registry, which is empty, or leave out its slash"
	case strings.HasSuffix(image, ":"), strings.HasSuffix(image, "@"), strings.Contains(image, "<nil>"):
		return "set the tag or digest, which is empty"
	case strings.Contains(image, "e+"), strings.Contains(image, "%!"):
		return "quote the tag where it is set, so that it stays text"
	case repository != strings.ToLower(repository):
		return "write the repository in lower case"
	}
	return "write it as registry/repository:tag, with letters, digits, '.', '_' and '-' in the tag"
}
