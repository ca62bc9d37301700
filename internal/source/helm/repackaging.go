package helm

import (
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// A Repackaging is what Flux changes in a chart before Helm gets it.
type Repackaging struct {
	// VersionMetadata, if set, is the part of the chart's version after the plus.
	VersionMetadata string
	// DropsDefaults means that files of values take the place of values.yaml.
	DropsDefaults bool
}

func (p Repackaging) apply(c *chart.Chart) {
	if p.VersionMetadata != "" {
		version, _, _ := strings.Cut(c.Metadata.Version, "+")
		c.Metadata.Version = version + "+" + p.VersionMetadata
	}
	if p.DropsDefaults {
		c.Values = table{}
	}
}
