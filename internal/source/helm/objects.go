package helm

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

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
	var manifests []string
	templates, lacksDefaults := r.templates(), r.lacksDefaults()
	for _, name := range slices.Sorted(maps.Keys(rendered.Files)) {
		if !isNotes(name) {
			file := r.tracedFile(name, r.files[templates[name]](), rendered.Files[name], rendered.CustomAPIs)
			manifests = append(manifests, file.Text)
			result.Add(plain.Read(splitAsHelm(file)))
			if lacksDefaults(name) {
				result.LackDefaults = append(result.LackDefaults, file.Name)
			}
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
	for _, crd := range r.chart.CRDObjects() {
		result.Add(plain.Read(r.files[crd.File]().Documents()))
	}
	for _, object := range result.Objects {
		object.Phase = manifest.PhaseCRDs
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
