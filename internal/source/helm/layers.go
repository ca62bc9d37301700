package helm

import (
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A layer is one source of values: a chart's defaults, a file or a flag.
type layer struct {
	values table
	// prefix is where its values stand among all values: under the name of a subchart, or at the top.
	prefix manifest.Path
	// One of flag, stored, origin and documents is set. stored names a part of the record of a release.
	flag, stored string
	origin       manifest.Origin
	documents    []*manifest.Document
	isSupplied   bool
}

// findLayers returns the sources of values, from the weakest to the strongest.
func (r *release) findLayers() []layer {
	layers := append(r.defaultLayers(r.chart, nil), r.stored...)
	for _, supplied := range r.supplied {
		layers = append(layers, supplied.layer())
	}
	return layers
}

func (s supply) layer() layer {
	values, _ := s.mergeInto(table{}) // readValues has seen any error
	supplied := layer{values: values, origin: s.origin, isSupplied: true}
	if s.origin == nil {
		supplied.flag = s.Flag
	}
	if s.Flag == "" && s.origin == nil {
		supplied.documents = manifest.NewFile(s.File, []byte(s.Text)).Documents()
	}
	return supplied
}

// Locate returns where the value at a path is set, unless that is in a flag.
func (v Values) Locate(path manifest.Path, part manifest.Part) manifest.Location {
	supplies, _, _ := readValues(v) // what cannot be read sets nothing
	for _, supplied := range slices.Backward(supplies) {
		if candidate := supplied.layer(); candidate.has(path) {
			return candidate.locate(path, part)
		}
	}
	return manifest.Location{}
}

func (r *release) defaultLayers(c *chart.Chart, prefix manifest.Path) []layer {
	var layers []layer
	for _, subchart := range c.Dependencies() {
		layers = append(layers, r.defaultLayers(subchart, prefix.Child(subchart.Name()))...)
	}
	if file := rawFile(c, chartutil.ValuesfileName); file != nil {
		layers = append(layers, layer{values: r.defaults[file], prefix: prefix, documents: r.files[file]().Documents()})
	}
	return layers
}

func (l layer) has(path manifest.Path) bool {
	if !path.HasPrefix(l.prefix) {
		return false
	}
	_, found := path[len(l.prefix):].In(l.values)
	return found
}

// locate returns no location for a flag.
func (l layer) locate(path manifest.Path, part manifest.Part) manifest.Location {
	var at manifest.Location
	if l.origin != nil {
		at = l.origin.Locate(path, part).Location
	}
	for _, document := range slices.Backward(l.documents) {
		if found, exact := document.Find(path[len(l.prefix):], part); exact {
			at = found
			break
		}
	}
	at.Sensitive = at.File != "" && (at.Sensitive || manifest.SpeaksOfSecret(path.String()) || manifest.SpeaksOfSecret(at.Text))
	return at
}

// layerOf returns the source whose value at a path counts.
func (r *release) layerOf(path manifest.Path) (layer, bool) {
	for _, candidate := range slices.Backward(r.layers()) {
		if candidate.has(path) {
			return candidate, true
		}
	}
	return layer{}, false
}

// atValue points a finding at where a layer sets a value. For a flag, that is the chart.
func (r *release) atValue(found finding.Finding, source layer, path manifest.Path, part manifest.Part) finding.Finding {
	if at := source.locate(path, part); at.File != "" {
		return found.InFile(at)
	}
	found = found.InFile(manifest.Location{File: r.path})
	if source.flag != "" {
		return found.WithRemark("%s is given with %s", path, source.flag)
	}
	if source.stored != "" {
		return found.WithRemark("%s is among %s", path, source.stored)
	}
	return found
}
