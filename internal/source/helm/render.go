package helm

import (
	"context"
	"maps"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/berth-dev/berth/internal/manifest"
)

// mostFailures bounds how often a chart is rendered again without a template that failed.
const mostFailures = 20

// An output is what a chart renders to.
type output struct {
	// Files has the marked text of each template, by its name in Helm: "chart/templates/a.yaml".
	Files    map[string]string
	Failures []failure
	// CustomAPIs are those that the templates were told of for the chart's own crds/.
	CustomAPIs []string
	// Overrun says which limit the render went past.
	Overrun string
	Digest  string
	Rendering
}

// A failure is an error of Helm's engine.
type failure struct {
	Text string
	// AfterLookup means that a template had asked for an object on the cluster, and got none for want of knowing.
	AfterLookup bool
	// RestsOnGuess means that it does not happen with another release name or namespace than Berth has guessed.
	RestsOnGuess bool
}

// A pass is one run of Helm's engine.
type pass struct {
	// edit returns the text to render in place of a template.
	edit func(name, text string) string
	// change, if set, alters the merged values.
	change     func(table)
	customAPIs []string

	lookedUp bool
}

func (r *release) renderAll() output {
	result := output{CustomAPIs: r.customAPIs()}
	templates, dropped := r.templates(), map[string]bool{}
	without := func(edit func(name, text string) string) *pass {
		return &pass{customAPIs: result.CustomAPIs, edit: func(name, text string) string {
			if dropped[name] {
				return ""
			}
			return edit(name, text)
		}}
	}
	for len(result.Failures) < mostFailures {
		var err error
		if result.Files, err = r.render(without(markOutput)); err == nil {
			break
		}
		// The marks shift the columns in Helm's error.
		unmarked := without(func(_, text string) string { return text })
		if result.Files, err = r.render(unmarked); err == nil {
			break
		}
		result.Failures = append(result.Failures, failure{Text: err.Error(), AfterLookup: unmarked.lookedUp})
		frames := framesOf(err.Error(), templates)
		if len(frames) == 0 || dropped[frames[0].template] || holdsHelpers(frames[0].template, string(templates[frames[0].template].Data)) {
			break
		}
		dropped[frames[0].template] = true
	}
	return result
}

func (r *release) render(p *pass) (map[string]string, error) {
	top, err := r.context(r.capabilities(p.customAPIs))
	if err != nil {
		return nil, err
	}
	if values, isTable := top["Values"].(common.Values); isTable && p.change != nil {
		p.change(values)
	}
	functions := r.options.Randomness.functions()
	maps.Copy(functions, markFunctions)
	functions["lookup"] = func(apiVersion, kind, namespace, name string) (table, error) {
		return r.lookup(p, manifest.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
	}
	return engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), edited(r.chart, p.edit), top)
}

// edited returns a copy of a chart with other text in its templates.
func edited(original *chart.Chart, edit func(name, text string) string) *chart.Chart {
	copied := *original
	copied.Templates = nil
	for _, template := range original.Templates {
		text := edit(path.Join(original.ChartFullPath(), template.Name), normalized(template))
		copied.Templates = append(copied.Templates, &common.File{Name: template.Name, Data: []byte(text)})
	}
	copied.SetDependencies()
	for _, subchart := range original.Dependencies() {
		copied.AddDependency(edited(subchart, edit))
	}
	return &copied
}

// normalized is a template as a manifest.File has it, so that offsets in the two agree.
func normalized(template *common.File) string {
	return strings.ReplaceAll(string(template.Data), "\r\n", "\n")
}

// templates returns the templates of the chart and its enabled subcharts, by their names in Helm.
func (r *release) templates() map[string]*common.File {
	templates := map[string]*common.File{}
	for c := range allCharts(r.chart) {
		for _, template := range c.Templates {
			templates[path.Join(c.ChartFullPath(), template.Name)] = template
		}
	}
	return templates
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func holdsHelpers(name, text string) bool {
	return isPartial(name) || strings.Contains(text, `define "`)
}
