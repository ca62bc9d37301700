package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-dev/berth/internal/manifest"
)

// A scope is a chart as its author wrote it, with every subchart, enabled or not.
type scope struct {
	chart    *chart.Chart
	defaults table
	// switches are the values that Helm itself reads: conditions and tags.
	switches []string
	// subcharts are by the key of their values. One that is not on disk is nil.
	subcharts map[string]*scope
}

func newScope(c *chart.Chart) *scope {
	s := &scope{chart: c, defaults: c.Values, subcharts: map[string]*scope{}}
	byName := map[string]*scope{}
	for _, subchart := range c.Dependencies() {
		byName[subchart.Name()] = newScope(subchart)
		if !slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool { return d.Name == subchart.Name() }) {
			s.subcharts[subchart.Name()] = byName[subchart.Name()]
		}
	}
	for _, dependency := range c.Metadata.Dependencies {
		key := cmp.Or(dependency.Alias, dependency.Name)
		s.subcharts[key] = byName[dependency.Name]
		s.switches = append(s.switches, strings.Split(strings.ReplaceAll(dependency.Condition, " ", ""), ",")...)
		s.switches = append(s.switches, "tags")
		if len(dependency.ImportValues) > 0 {
			s.switches = append(s.switches, key)
		}
	}
	return s
}

// reads returns the values that the chart's own templates can read, and its helpers wherever they are defined.
func (s *scope) reads() *usage {
	reads := &usage{}
	for _, template := range s.chart.Templates {
		reads.readTemplate(string(template.Data))
	}
	for _, file := range s.chart.Raw {
		if !strings.HasPrefix(file.Name, "templates/") && !strings.HasPrefix(file.Name, "charts/") && !strings.HasSuffix(file.Name, ".md") && bytes.Contains(file.Data, []byte(".Values")) {
			reads.readText(string(file.Data))
		}
	}
	for _, subchart := range s.subcharts {
		if subchart != nil && subchart.chart.Metadata.Type == "library" {
			reads.add(subchart.reads())
		}
	}
	return reads
}

// known returns the values that have a use or a declaration, in the chart or below it.
// With declared false, the chart's own defaults do not count as declarations.
func (s *scope) known(declared bool) *usage {
	known := s.usable()
	var schema schemaKeys
	if json.Unmarshal(s.chart.Schema, &schema) == nil {
		schema.declareIn(known)
	}
	if declared {
		declare(known, s.defaults)
	}
	return known
}

// usable returns the values that the chart or Helm can read, and those that its subcharts know.
func (s *scope) usable() *usage {
	known := s.reads()
	for _, path := range s.switches {
		known.at(strings.Split(path, ".")...).useWhole()
	}
	for key, subchart := range s.subcharts {
		if subchart == nil {
			known.at(key).useWhole()
			known.at("global").useWhole()
			continue
		}
		below := subchart.known(true)
		known.at(key).add(below)
		if global := below.children["global"]; global != nil || below.whole {
			known.at("global").add(cmp.Or(global, below))
		}
		// A helper of this chart may be called by the subchart, with the subchart's values.
		known.at(key).add(s.helperReads())
	}
	return known
}

func (s *scope) helperReads() *usage {
	reads := &usage{}
	for _, template := range s.chart.Templates {
		if isPartial(template.Name) {
			reads.readTemplate(string(template.Data))
		}
	}
	return reads
}

func declare(known *usage, defaults table) {
	eachValue(defaults, nil, func(path manifest.Path, _ any) {
		if !slices.ContainsFunc(path, func(step manifest.Step) bool { return step.IsIndex }) {
			known.at(keysOf(path)...)
		}
	})
}

func keysOf(path manifest.Path) []string {
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = step.Key
	}
	return keys
}

// schemaKeys is as much of a JSON Schema as names keys.
type schemaKeys struct {
	Properties map[string]json.RawMessage `json:"properties"`
}

func (s schemaKeys) declareIn(known *usage) {
	for key, raw := range s.Properties {
		var child schemaKeys
		_ = json.Unmarshal(raw, &child) // a schema may be just true or false
		child.declareIn(known.at(key))
	}
}

// readsWithSubcharts adds what each subchart can read, under its key.
func (s *scope) readsWithSubcharts() *usage {
	reads := s.reads()
	for key, subchart := range s.subcharts {
		if subchart != nil {
			reads.at(key).add(subchart.readsWithSubcharts())
		}
	}
	return reads
}

func (s *scope) lacksSubchart() bool {
	for _, subchart := range s.subcharts {
		if subchart == nil || subchart.lacksSubchart() {
			return true
		}
	}
	return false
}

// files returns those of the chart and its subcharts, in a fixed order.
func (s *scope) files() []*common.File {
	files := s.chart.Raw
	for _, key := range slices.Sorted(maps.Keys(s.subcharts)) {
		if s.subcharts[key] != nil {
			files = slices.Concat(files, s.subcharts[key].files())
		}
	}
	return files
}
