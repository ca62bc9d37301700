package helm

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/moved"
)

// A trial renders one release with other values. It runs in the child.
type trial struct {
	*release
	// pristine is the chart before Helm has dropped its disabled subcharts.
	pristine   *chart.Chart
	customAPIs []string
	// absent are the dependencies that are not on disk, enabled or not.
	absent []missingDependency
}

// open loads a chart. A stored one takes the subcharts, which Helm does not record, from the chart that succeeds it.
func (r recipe) open(successor *trial) (*trial, error) {
	setUpHelm()
	r.Job.Options.Target, r.Job.Options.Cache = nil, nil
	t := &trial{release: &release{name: r.Job.Options.Release, options: r.Job.Options, config: table{}}}
	if r.Stored == nil {
		prepared, fault := r.Job.prepare()
		if fault != nil {
			return nil, errors.New(fault.Text())
		}
		again, fault := load(r.Job.Path, r.Job.Options, r.Job.Drafts)
		if fault != nil {
			return nil, errors.New(fault.Text())
		}
		r.Job.Options.Repackaging.apply(again.chart)
		if live := r.Job.Options.Live; live.IsUpgrade() && live.Upgrade.Reuse == ReuseValues {
			again.chart.Values = decodeValues(live.Upgrade.Computed)
		}
		t.customAPIs, t.release, t.pristine = prepared.customAPIs(), prepared, again.chart
		t.absent = again.missing
		t.files = joined(prepared.files, again.files)
		return t, nil
	}
	if err := json.Unmarshal(r.Stored, &t.pristine); err != nil {
		return nil, err
	}
	t.pristine.Metadata.Dependencies = slices.DeleteFunc(slices.Clone(successor.pristine.Metadata.Dependencies), func(d *chart.Dependency) bool {
		return !slices.ContainsFunc(t.pristine.Metadata.Dependencies, func(old *chart.Dependency) bool { return old.Name == d.Name || old.Name == d.Alias })
	})
	for _, subchart := range successor.pristine.Dependencies() {
		if slices.ContainsFunc(t.pristine.Metadata.Dependencies, func(d *chart.Dependency) bool { return d.Name == subchart.Name() }) {
			t.pristine.AddDependency(copyOf(subchart))
		}
	}
	t.options, t.customAPIs, t.scopes = successor.options, successor.customAPIs, newScope(t.pristine)
	var err error
	t.config, err = r.Job.Supplied[0].mergeInto(table{})
	return t, err
}

func joined[Map ~map[Key]Value, Key comparable, Value any](a, b Map) Map {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// copyOf returns a chart that Helm may change as it processes the dependencies.
func copyOf(original *chart.Chart) *chart.Chart {
	copied := *original
	copied.Metadata = new(*original.Metadata)
	copied.Metadata.Dependencies = slices.Clone(original.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}
	copied.SetDependencies()
	for _, subchart := range original.Dependencies() {
		copied.AddDependency(copyOf(subchart))
	}
	return &copied
}

func (t *trial) with(values table) (*release, error) {
	other := *t.release
	other.loaded, other.config = &loaded{chart: copyOf(t.pristine)}, values
	if t.loaded != nil {
		other.files = t.files
	}
	return &other, chartutil.ProcessDependencies(other.chart, values)
}

// run renders as an install unless told otherwise, since many charts refuse an upgrade without a cluster.
func (t *trial) run(values table, isUpgrade bool, overrides template.FuncMap) (map[string]string, error) {
	r, err := t.with(values)
	if err != nil {
		return nil, err
	}
	top, err := r.contextAt(r.capabilities(t.customAPIs), 1, isUpgrade)
	if err != nil {
		return nil, err
	}
	functions := steadyFunctions()
	functions["lookup"] = func(_, _, _, _ string) table { return table{} }
	files, err := engine.Engine{CustomTemplateFuncs: joined(functions, overrides)}.RenderWithContext(context.Background(), r.chart, top)
	maps.DeleteFunc(files, func(name, _ string) bool { return isNotes(name) })
	return files, err
}

// subject returns the chart as the search for moved values sees it.
func (t *trial) subject() moved.Chart {
	t.pristine = edited(t.pristine, withoutCRDSchemas)
	// With all random text equal, a password that is given shifts no other.
	generators := generatorsOf("a")
	defaults, _ := util.CoalesceValues(t.pristine, nil) // the render reports what does not merge
	subject := moved.Chart{
		Render:   func(values table) (map[string]string, error) { return t.run(values, false, generators) },
		Defaults: plainTable(defaults),
		Keys:     t.scopes.known(true).paths(nil),
		Read:     t.scopes.readsWithSubcharts().paths(nil),
		Violations: func(values table) int {
			r, err := t.with(values)
			if err != nil {
				return 0
			}
			merged, _ := r.values() // it has rendered with them
			return len(r.schemaFindings(context.Background(), r.chart, merged, nil))
		},
	}
	for key, subchart := range t.scopes.subcharts {
		if subchart == nil || subchart.lacksSubchart() {
			subject.Unknown = append(subject.Unknown, key)
		}
	}
	return subject
}

// withoutCRDSchemas cuts the deep lines out of a large template of CRDs, which would take most of the time of each render.
func withoutCRDSchemas(_, text string) string {
	const large = 20 << 10
	if len(text) < large || strings.Count(text, "\nkind: ") != strings.Count(text, "\nkind: CustomResourceDefinition") ||
		!strings.Contains(text, "openAPIV3Schema") {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		isDeep := strings.HasPrefix(line, "      ")
		switch opens := strings.Count(line, "{{"); {
		case opens > strings.Count(line, "}}"):
			return text // an action goes on in the next line
		case !isDeep || opens > 0 && !strings.Contains(line, "{{`") && !strings.Contains(line, `{{ "`):
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// plainTable rids values of Helm's own type for a map.
func plainTable(values table) (plain table) {
	encoded, _ := json.Marshal(values) // they come from YAML
	_ = json.Unmarshal(encoded, &plain)
	return plain
}

func (u *usage) paths(at manifest.Path) []manifest.Path {
	var all []manifest.Path
	for _, key := range slices.Sorted(maps.Keys(u.children)) {
		all = append(append(all, at.Child(key)), u.children[key].paths(at.Child(key))...)
	}
	return all
}
