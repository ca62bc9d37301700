package helm

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/outline"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Workbench renders one release many times, each time with other values. It is safe for concurrent use, and must be closed.
type Workbench struct {
	Outline *outline.Outline
	// Values are the chart's defaults with the user's values over them. The caller must not change them.
	Values map[string]any

	trial *trial
	chart outline.Chart
	// files are the templates by their names in Helm.
	files map[string]func() *manifest.File
	pool  *sandbox.Pool[workbenchJob, renderRequest, renderResponse]

	mutex sync.Mutex
	read  map[renderedFile]plain.Result
}

// A Variation is how one render differs from the user's. Its zero value changes nothing.
type Variation struct {
	// Values are JSON, and count for more than the user's.
	Values             []byte
	Release, Namespace string
	APIVersions        []string
	KubeMinor          int
	IsUpgrade          bool
	// Skipped are templates to leave out.
	Skipped []string
}

// A Sketch is a quick render: its objects lead to the lines of the output, and its CRDs are left out.
type Sketch struct {
	plain.Result
	// Reached are the indexes of the branches that were entered.
	Reached []int
	// Failure is nil if there is any output.
	Failure *Failure
	// HasCRDs means that the templates have any.
	HasCRDs bool

	files map[string]string
}

// Workbench returns one for the release, as it is first installed.
func (i *Inputs) Workbench() (*Workbench, error) {
	from := i.recipe
	from.Job.Options.Live, from.Job.Options.IsUpgrade = nil, false
	t, err := from.open(nil)
	if err != nil {
		return nil, err
	}
	merged, err := util.CoalesceValues(t.pristine, t.config)
	if err != nil {
		return nil, err
	}
	w := &Workbench{Values: plainTable(merged), trial: t, files: map[string]func() *manifest.File{}, read: map[renderedFile]plain.Result{}}
	w.chart = outline.Chart{Name: t.pristine.Name(), Templates: map[string]string{}, Values: w.Values}
	for c := range allCharts(t.pristine) {
		for _, template := range c.Templates {
			name := path.Join(c.ChartFullPath(), template.Name)
			w.chart.Templates[name], w.files[name] = normalized(template), t.files[template]
		}
	}
	w.Outline = outline.Read(w.chart)
	job := workbenchJob{Recipe: from, Templates: map[string]string{}}
	for name, text := range w.chart.Templates {
		if w.chart.IsOwn(name) {
			job.Templates[name] = withoutCRDSchemas(name, w.Outline.Instrument(name, text))
		}
	}
	w.pool = workbenchService.Pool(job)
	return w, nil
}

// Close ends its child processes.
func (w *Workbench) Close() { w.pool.Close() }

// Sketch renders a variation. Given an earlier sketch that differs only in some values, it renders only the templates that read those.
func (w *Workbench) Sketch(ctx context.Context, v Variation, earlier *Sketch, changed []manifest.Path) (*Sketch, error) {
	request, sketch := renderRequest{Variation: v, IsWhole: true}, &Sketch{files: map[string]string{}}
	if earlier != nil && earlier.Failure == nil {
		if request.Templates, request.IsWhole = w.readersOf(changed); !request.IsWhole {
			maps.Copy(sketch.files, earlier.files)
		}
	}
	response, err := w.pool.Ask(ctx, request)
	if _, isOverrun := errors.AsType[*sandbox.OverrunError](err); isOverrun {
		return &Sketch{Failure: &Failure{Kind: Overrun}}, nil
	} else if err != nil {
		return nil, err
	}
	if sketch.Reached = response.Reached; response.Failure != "" {
		sketch.Failure = w.failureOf(response.Failure)
		return sketch, nil
	}
	maps.Copy(sketch.files, response.Files)
	for _, name := range slices.Sorted(maps.Keys(sketch.files)) {
		sketch.Add(w.objectsOf(renderedFile{name, sketch.files[name], v.IsUpgrade}))
	}
	all := len(sketch.Objects)
	sketch.Objects = slices.DeleteFunc(sketch.Objects, func(object *manifest.Object) bool { return object.GroupKind() == kube.CRD })
	sketch.HasCRDs = len(sketch.Objects) < all
	sketch.Incomplete = sketch.Incomplete || len(w.trial.absent) > 0 || len(v.Skipped) > 0
	slices.SortStableFunc(sketch.Objects, installOrder)
	return sketch, nil
}

// HasSameOutput reports whether two sketches have the same text.
func (s *Sketch) HasSameOutput(other *Sketch) bool {
	return s.Failure == nil && other.Failure == nil && maps.Equal(s.files, other.files)
}

// readersOf returns the templates whose output may depend on some values, unless that may be any.
func (w *Workbench) readersOf(keys []manifest.Path) (names []string, isWhole bool) {
	if slices.ContainsFunc(keys, w.isForSubcharts) {
		return nil, true
	}
	for name, template := range w.Outline.Templates {
		isReader := slices.ContainsFunc(keys, template.Reads)
		if isReader && template.ChangesValues {
			return nil, true
		}
		if isReader || template.ChangesValues {
			names = append(append(names, name), template.Includes...)
		}
	}
	return names, false
}

func (w *Workbench) isForSubcharts(key manifest.Path) bool {
	for name, subchart := range w.trial.scopes.subcharts {
		isRendered := subchart != nil && subchart.chart.Metadata.Type != "library"
		if isRendered && (key[0].Key == name || key[0].Key == "global" || key[0].Key == "tags" || slices.Contains(w.trial.scopes.switches, key.String())) {
			return true
		}
	}
	return false
}

type renderedFile struct {
	name, text string
	isUpgrade  bool
}

// mostReadFiles bounds the memory that the objects of earlier sketches take.
const mostReadFiles = 2000

func (w *Workbench) objectsOf(rendered renderedFile) plain.Result {
	w.mutex.Lock()
	result, isRead := w.read[rendered]
	w.mutex.Unlock()
	if isRead {
		return result
	}
	result = plain.Read(splitAsHelm(&manifest.File{Name: rendered.name, Text: rendered.text}))
	for _, object := range result.Objects {
		object.Phase = phaseOf(object, rendered.isUpgrade)
		object.Freeze()
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.read) >= mostReadFiles {
		clear(w.read)
	}
	w.read[rendered] = result
	return result
}

// Render renders a variation as a check does, so that its objects lead to the templates.
// It runs in this process: a sketch of the same variation must have shown that it ends.
func (w *Workbench) Render(v Variation) (plain.Result, error) {
	r, err := w.trial.vary(v)
	if err != nil {
		return plain.Result{}, err
	}
	var values table
	_ = json.Unmarshal(v.Values, &values) // none is no layer
	r.layers = func() []layer {
		return append(slices.Clip(w.trial.layers()), layer{values: values, stored: "the values that were tried"})
	}
	return r.read(r.renderAll()), nil
}

func (t *trial) vary(v Variation) (*release, error) {
	var values table
	if len(v.Values) > 0 {
		if err := json.Unmarshal(v.Values, &values); err != nil {
			return nil, err
		}
	}
	r, err := t.with(loader.MergeMaps(t.config, values))
	if err != nil {
		return nil, err
	}
	r.missing, r.options.IsUpgrade = slices.Clone(t.absent), v.IsUpgrade
	r.forgetDisabled()
	r.options.APIVersions = slices.Concat(r.options.APIVersions, v.APIVersions)
	if v.Release != "" {
		r.name = v.Release
	}
	if v.Namespace != "" {
		r.options.Namespace = v.Namespace
	}
	if v.KubeMinor != 0 {
		r.options.KubeMinor = v.KubeMinor
	}
	return r, nil
}
