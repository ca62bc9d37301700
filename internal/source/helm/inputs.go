package helm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// Inputs are the chart and the values of one release, from which it can be rendered again.
type Inputs struct {
	recipe  recipe
	release *release
}

// A recipe is all that a child process needs of some inputs.
type recipe struct {
	Job job
	// Stored is the chart as JSON, for one that is not on disk.
	Stored []byte
}

// StoredInputs returns the inputs that Helm has recorded for a release.
func StoredInputs(stored *chart.Chart, values map[string]any, name, namespace string) (*Inputs, error) {
	encoded, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	supplied, err := suppliesOf(values)
	j := job{Options: Options{Release: name, Namespace: namespace}, Supplied: supplied}
	return &Inputs{recipe{j, encoded}, &release{loaded: &loaded{chart: stored}, config: values}}, err
}

func suppliesOf(values table) ([]supply, error) {
	encoded, err := json.Marshal(values)
	return []supply{{Text: string(encoded)}}, err
}

// IsStored reports whether they come from Helm's record of a release, which lacks the subcharts.
func (i *Inputs) IsStored() bool { return i.recipe.Stored != nil }

// Metadata returns the chart's Chart.yaml.
func (i *Inputs) Metadata() *chart.Metadata { return i.release.chart.Metadata }

// Version returns the chart's version, without what Flux adds to it.
func (i *Inputs) Version() string {
	version, _, _ := strings.Cut(i.Metadata().Version, "+")
	return version
}

// Values returns what the user has supplied, merged. The caller must not change them.
func (i *Inputs) Values() map[string]any { return i.release.config }

// HasSameChart reports whether two releases differ in their values at most.
func (i *Inputs) HasSameChart(other *Inputs) bool {
	isSame := func(a, b *common.File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	if i.IsStored() || other.IsStored() {
		return i.Version() == other.Version() && slices.EqualFunc(i.release.chart.Templates, other.release.chart.Templates, isSame)
	}
	return slices.EqualFunc(i.release.scopes.files(), other.release.scopes.files(), isSame)
}

// AtValue points a finding at the line that supplies a value. The line is cut after the key.
func (i *Inputs) AtValue(found finding.Finding, key manifest.Path) finding.Finding {
	source, _ := i.release.layerOf(key)
	return withoutValue(i.release.atValue(found, source, key, manifest.AtKey))
}

// ValueTarget is the target of the findings about a key of the values.
func ValueTarget(key manifest.Path) finding.Target { return finding.Target{Name: key.String()} }
