package helm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/generated"
)

// A Target is the cluster that a chart is rendered for in order to be installed. Such a render leads back to no line,
// and knows no APIs but those of Options.APIVersions and of the chart's crds/.
type Target struct {
	Revision int
	// KubeVersion is the server's own, such as "v1.34.3".
	KubeVersion string
	Lookup      sandbox.Oracle[Question]
}

// kubeVersion compares with a chart's kubeVersion without a vendor's suffix, such as "-gke.1".
func kubeVersion(ofServer string) common.KubeVersion {
	if parsed, err := common.ParseKubeVersion(ofServer); err == nil {
		return *parsed
	}
	return common.KubeVersion{Version: ofServer}
}

// A Question is a call of the template function lookup. Without a name, it asks for a list.
type Question struct {
	Object manifest.Ref
	// AsIfNew asks for the cluster without the objects of the release.
	AsIfNew bool
	// AsDeployed asks for an object of the release: as it is on the cluster, or else as it was last recorded.
	AsDeployed bool
}

// A Rendering is what a render for a Target gives beside its objects.
type Rendering struct {
	// Generated are the values in its Secrets and ConfigMaps that no input holds.
	Generated generated.Values
	// Notes are the chart's NOTES.txt.
	Notes string
	// Chart is what Helm would record of the chart and the values, but for the chart's files, as the JSON of a release.
	Chart []byte
}

// renderToInstall renders the templates as they are, with real secrets and the real cluster.
func (r *release) renderToInstall(oracle sandbox.Oracle[Question]) (output, error) {
	result := output{CustomAPIs: r.customAPIs()}
	capabilities := r.capabilities(result.CustomAPIs)
	asked, makers := lookups{}, newGenerators()
	render := func(replay map[int]call) (d draft, err error) {
		functions := makers.functions(replay, &d.calls)
		maps.Copy(functions, lookupWith(oracle, false, asked.note))
		d.files, err = r.renderPlain(capabilities, r.options.Target.Revision, r.options.IsUpgrade, functions)
		if len(d.calls)+len(asked) > 0 {
			d.slots = r.slotsIn(d.files)
		}
		return d, err
	}
	final, err := render(nil)
	if err != nil {
		result.Failures = []failure{{Text: err.Error()}}
		return result, nil
	}
	// A second render with what is deployed keeps all in step that a template derives from a generated value.
	deployed, err := final.deployedParts(func(name manifest.Ref) (*manifest.Object, error) {
		content, err := ask(oracle, Question{Object: name, AsDeployed: true})
		return &manifest.Object{Unstructured: unstructured.Unstructured{Object: content}}, err
	})
	if err != nil {
		return result, err
	}
	replay := final.replayOf(deployed)
	if len(replay) > 0 {
		if again, err := render(replay); err == nil && final.isReplayedIn(again, replay) {
			final = again
		} else {
			clear(replay)
		}
	}
	twin := final
	if fixed := final.fixedCalls(replay); len(fixed) < len(final.calls) {
		twin, _ = render(fixed) // without it, only what a generator has made itself is known
	}
	result.Files, result.Generated = final.files, final.generatedValues(twin, replay, asked)
	result.Notes = final.files[path.Join(r.chart.Name(), "templates", notesFile)]
	recorded := &helmrelease.Release{Chart: &chart.Chart{Metadata: r.chart.Metadata, Values: r.chart.Values}, Config: r.config}
	if result.Chart, err = json.Marshal(recorded); err != nil {
		return result, err
	}
	result.Digest, err = r.digest(capabilities, oracle)
	return result, err
}

// fixedCalls are those that are replayed, and all certificates, which are slow to make.
func (d draft) fixedCalls(replay map[int]call) map[int]call {
	fixed := maps.Clone(replay)
	for i, made := range d.calls {
		if made.isCertificate() {
			fixed[i] = made
		}
	}
	return fixed
}

// digest covers the files, the values, and what the chart takes from the cluster.
// The last shows in a first install with nothing left to chance.
func (r *release) digest(capabilities *common.Capabilities, oracle sandbox.Oracle[Question]) (string, error) {
	functions := steadyFunctions()
	maps.Copy(functions, lookupWith(oracle, true, func(manifest.Ref, table) {}))
	steady, _ := r.renderPlain(capabilities, 1, false, functions) // if that fails, the rest has to do
	files := map[string][]byte{}
	for c := range allCharts(r.chart) {
		for _, file := range slices.Concat(c.Raw, c.Templates, c.Files) {
			files[c.ChartFullPath()+"/"+file.Name] = file.Data
		}
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(struct {
		Files  map[string][]byte
		Values table
		Steady map[string]string
	}{files, r.config, steady})
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

func (r *release) renderPlain(capabilities *common.Capabilities, revision int, isUpgrade bool, functions template.FuncMap) (map[string]string, error) {
	top, err := r.contextAt(capabilities, revision, isUpgrade)
	if err != nil {
		return nil, err
	}
	return engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), r.chart, top)
}

func lookupWith(oracle sandbox.Oracle[Question], asIfNew bool, note func(manifest.Ref, table)) template.FuncMap {
	return template.FuncMap{"lookup": func(apiVersion, kind, namespace, name string) (table, error) {
		object := manifest.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
		found, err := ask(oracle, Question{Object: object, AsIfNew: asIfNew})
		note(object, found)
		return found, err
	}}
}

// ask returns an empty table for an object that does not exist.
func ask(oracle sandbox.Oracle[Question], question Question) (table, error) {
	found := table{}
	answer, err := oracle(question)
	if err == nil && len(answer) > 0 {
		err = utiljson.Unmarshal(answer, &found)
	}
	return found, err
}
