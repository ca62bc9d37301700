package helm

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// read turns the output into objects.
func (r *release) read(rendered output) plain.Result {
	result := plain.Result{Incomplete: len(r.missing) > 0 || len(rendered.Failures) > 0 || rendered.Overrun != ""}
	if rendered.Overrun != "" {
		result.Findings = append(result.Findings, rule.TemplateFails.New("the chart does not finish rendering: %s", rendered.Overrun).
			InFile(manifest.Location{File: r.path}).
			WithFix("look for a value that passes itself to tpl, and for a loop over a very large number"))
	}
	for _, failed := range r.ownFailures(rendered.Failures) {
		result.Findings = append(result.Findings, r.explainFailure(failed))
	}
	templates, lacksDefaults := r.templates(), r.lacksDefaults()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(rendered.Files)), isNotes)
	manifests, read := make([]string, len(names)), make([]plain.Result, len(names))
	parallel.Each(runtime.GOMAXPROCS(0), names, func(i int, name string) {
		file := r.tracedFile(name, r.files[templates[name]](), rendered.Files[name], rendered.CustomAPIs)
		manifests[i], read[i] = file.Text, plain.Read(splitAsHelm(file))
	})
	for i, name := range names {
		if result.Add(read[i]); lacksDefaults(name) {
			result.LackDefaults = append(result.LackDefaults, r.files[templates[name]]().Name)
		}
	}
	for _, object := range result.Objects {
		object.Phase = phaseOf(object, r.options.IsUpgrade)
	}
	result.Add(r.crds())
	slices.SortStableFunc(result.Objects, installOrder)
	result.Findings = append(result.Findings, r.sizeFindings(manifests)...)
	return result
}

const notesFile = "NOTES.txt"

func isNotes(template string) bool { return strings.HasSuffix(template, notesFile) }

var separator = regexp.MustCompile(`(?m)^---`)

// splitAsHelm differs from kubectl: text may follow "---", and a document's first line loses its indentation.
func splitAsHelm(file *manifest.File) []*manifest.Document {
	var documents []*manifest.Document
	start := 0
	for _, bounds := range append(separator.FindAllStringIndex(file.Text, -1), []int{len(file.Text), 0}) {
		if text := strings.TrimLeftFunc(file.Text[start:bounds[0]], unicode.IsSpace); text != "" {
			documents = append(documents, file.Document(bounds[0]-len(text), bounds[0]))
		}
		start = bounds[1]
	}
	return documents
}

func (r *release) readCRDs() plain.Result {
	var result plain.Result
	read := func(crd chart.CRD) plain.Result { return plain.ReadOnce(r.files[crd.File]()) }
	for _, own := range parallel.Map(r.chart.CRDObjects(), read) {
		result.Add(own)
	}
	for i, shared := range result.Objects {
		result.Objects[i] = &manifest.Object{Unstructured: shared.Unstructured, Origin: shared.Origin, Phase: manifest.PhaseCRDs}
	}
	return result
}

// customAPIs lists what crds/ adds to a cluster. It reads them only for a chart that asks.
func (r *release) customAPIs() []string {
	for _, template := range r.templates() {
		if bytes.Contains(template.Data, []byte("APIVersions")) {
			return manifest.DefinedAPIs(r.crds().Objects)
		}
	}
	return nil
}

func installOrder(a, b *manifest.Object) int {
	switch {
	case a.Phase != b.Phase || a.Phase == manifest.PhaseCRDs:
		return cmp.Compare(a.Phase, b.Phase)
	case a.Phase == manifest.PhaseMain:
		return KindOrder(a, b)
	}
	return HookOrder(a, b)
}

// KindOrder is the order in which Helm applies objects: kinds that it knows, and then the rest by name.
func KindOrder(a, b *manifest.Object) int {
	rank := func(object *manifest.Object) int {
		if i := slices.Index(releaseutil.InstallOrder, object.GetKind()); i >= 0 {
			return i
		}
		return len(releaseutil.InstallOrder)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.GetKind(), b.GetKind()))
}
