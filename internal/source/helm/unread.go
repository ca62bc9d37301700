package helm

import (
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// unreadDefaults returns the keys of the chart's values.yaml that nothing can read, each without the keys below it.
func (r *release) unreadDefaults() []manifest.Path {
	read := r.withIndirectReads(r.scopes.usable())
	declaration := layer{values: r.scopes.defaults}
	if file := rawFile(r.chart, chartutil.ValuesfileName); file != nil {
		declaration.documents = r.files[file]().Documents()
	}
	return slices.DeleteFunc(unknownKeys(r.scopes.defaults, read, nil), func(key manifest.Path) bool {
		_, isOfSubchart := r.scopes.subcharts[key[0].Key]
		return isOfSubchart || isForOthers(key) || key.String() == "enabled" || holdsAnchor(declaration, key)
	})
}

// unreadSupplies finds the values that the user has changed to no effect, although the chart declares them.
func (r *release) unreadSupplies() []finding.Finding {
	if len(r.supplied) == 0 {
		return nil
	}
	var findings []finding.Finding
	for _, key := range r.unreadDefaults() {
		source, _ := r.layerOf(key)
		if !source.isSupplied || !r.changesDefault(key) || holdsAnchor(source, key) {
			continue
		}
		found := rule.UnreadValue.New("the value %s has no effect: the chart declares it, and no template reads it", key).
			For(ValueTarget(key)).
			WithFix("look for the key that the chart reads in its place, or tell the chart's makers")
		findings = append(findings, withoutValue(r.atValue(found, source, key, manifest.AtKey)))
	}
	return findings
}

// changesDefault is false of a key that was only copied from values.yaml.
func (r *release) changesDefault(key manifest.Path) bool {
	supplied, _ := key.In(r.config)
	isChanged := false
	eachValue(supplied, key, func(path manifest.Path, value any) {
		usual, _ := path.In(r.scopes.defaults)
		isChanged = isChanged || scalarText(value) != "" && scalarText(value) != scalarText(usual)
	})
	return isChanged
}
