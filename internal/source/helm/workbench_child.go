package helm

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

type workbenchJob struct {
	Recipe recipe
	// Templates take the place of the chart's own, by name.
	Templates map[string]string
}

type renderRequest struct {
	Variation
	// IsWhole asks for all templates, and for those of the subcharts.
	IsWhole   bool
	Templates []string
}

type renderResponse struct {
	Files   map[string]string
	Reached []int
	Failure string
}

// schemaRefusal is the failure of values that do not fit the chart's schema.
const schemaRefusal = "the values do not fit the schema"

var workbenchService = sandbox.Service[workbenchJob, renderRequest, renderResponse]{
	Name: "workbench",
	Open: func(job workbenchJob) (func(renderRequest) renderResponse, error) {
		t, err := job.Recipe.open(nil)
		if err != nil {
			return nil, err
		}
		s := &sketcher{trial: t, usual: t.capabilities(t.customAPIs), definesHelpers: map[*common.File]bool{}}
		t.pristine = edited(t.pristine, func(name, text string) string {
			if instrumented, isOwn := job.Templates[name]; isOwn {
				return instrumented
			}
			return withoutCRDSchemas(name, text)
		})
		for c := range allCharts(t.pristine) {
			for _, template := range c.Templates {
				s.definesHelpers[template] = holdsHelpers(template.Name, string(template.Data))
			}
		}
		if t.pristine.Schema != nil {
			// The check of the chart has reported a schema that cannot be read.
			s.schema, _ = compile(t.pristine.Schema, refLoader{t.options.Cache.SchemaLoader(context.Background())})
		}
		return s.sketch, nil
	},
}

// A sketcher renders the variations of one release. It runs in the child.
type sketcher struct {
	*trial
	// usual are the capabilities of a variation that changes none.
	usual          *common.Capabilities
	schema         *jsonschema.Schema
	definesHelpers map[*common.File]bool
}

func (s *sketcher) sketch(request renderRequest) (response renderResponse) {
	r, err := s.vary(request.Variation)
	if err != nil {
		return renderResponse{Failure: err.Error()}
	}
	capabilities := s.usual
	if request.KubeMinor != 0 || len(request.APIVersions) > 0 {
		capabilities = r.capabilities(s.customAPIs)
	}
	top, err := r.context(capabilities)
	if err != nil {
		return renderResponse{Failure: err.Error()}
	}
	if values, _ := top["Values"].(common.Values); s.schema != nil && s.schema.Validate(table(values)) != nil {
		return renderResponse{Failure: schemaRefusal}
	}
	s.narrow(r.chart, request)
	reached := map[int]bool{}
	functions := steadyFunctions()
	maps.Copy(functions, constantFunctions) // so that a template gives the same, whichever others are rendered
	functions[outline.ReachFunction] = func(branch int) string {
		reached[branch] = true
		return ""
	}
	if response.Files, err = (engine.Engine{CustomTemplateFuncs: functions}).RenderWithContext(context.Background(), r.chart, top); err != nil {
		response.Failure = err.Error()
	}
	maps.DeleteFunc(response.Files, func(name, _ string) bool { return isNotes(name) })
	response.Reached = slices.Sorted(maps.Keys(reached))
	return response
}

// narrow takes the templates that are not asked for out of a copy of the chart.
func (s *sketcher) narrow(copied *chart.Chart, request renderRequest) {
	for c := range allCharts(copied) {
		folder := c.ChartFullPath()
		c.Templates = slices.DeleteFunc(slices.Clone(c.Templates), func(template *common.File) bool {
			name := path.Join(folder, template.Name)
			isWanted := request.IsWhole || slices.Contains(request.Templates, name)
			return !s.definesHelpers[template] && (!isWanted || slices.Contains(request.Skipped, name))
		})
	}
}
