package helm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"slices"
	"strconv"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A job is all that a render depends on, but for the files of the chart.
type job struct {
	Path     string
	Options  Options
	Supplied []supply
	// Drafts are those of the process that has made the job.
	Drafts disk.Drafts
}

// A release is a chart and its values, ready to render.
type release struct {
	*loaded
	path, name string
	options    Options
	supplied   []supply
	// config is the supplied values, merged.
	config table
	// stored are the values that an upgrade takes from the deployed revision, the weakest first.
	stored []layer
	// scopes and defaults are taken before Helm drops disabled subcharts and rewrites values.
	scopes   *scope
	defaults map[*common.File]table

	layers func() []layer
	crds   func() plain.Result
}

var setUpHelm = sync.OnceFunc(func() {
	log.SetOutput(io.Discard)                                     // Helm prints through slog's default, which is the standard logger
	archive.MaxDecompressedChartSize = int64(limit.Archive.Max()) // Helm has no other way to set it
})

func (j job) prepare() (*release, *finding.Finding) {
	setUpHelm()
	loaded, fault := load(j.Path, j.Options, j.Drafts)
	if fault != nil {
		return nil, fault
	}
	r := &release{
		loaded:   loaded,
		path:     j.Path,
		name:     cmp.Or(j.Options.Release, loaded.chart.Name()),
		options:  j.Options,
		supplied: j.Supplied,
		config:   table{},
		scopes:   newScope(loaded.chart),
		defaults: map[*common.File]table{},
	}
	j.Options.Repackaging.apply(r.chart)
	r.layers, r.crds = sync.OnceValue(r.findLayers), sync.OnceValue(r.readCRDs)
	for c := range allCharts(r.chart) {
		r.defaults[rawFile(c, chartutil.ValuesfileName)] = c.Values
	}
	var err error
	for _, supplied := range j.Supplied {
		if r.config, err = supplied.mergeInto(r.config); err != nil {
			return nil, new(r.unmergeable(flagError(supplied, err)))
		}
	}
	if j.Options.Live.IsUpgrade() {
		r.reuseValues(j.Options.Live.Upgrade)
	}
	if err := chartutil.ProcessDependencies(r.chart, r.config); err != nil {
		return nil, new(r.unmergeable(err))
	}
	if j.Options.Target == nil { // as with Helm, an install needs all of them
		r.forgetDisabled()
	}
	return r, nil
}

func (r *release) unmergeable(err error) finding.Finding {
	return rule.InvalidChart.New("Helm cannot merge the values: %v", err).
		InFile(manifest.Location{File: r.path}).
		WithFix("give a map where the chart has a map")
}

// values returns a new copy of the merged values, since templates change them.
func (r *release) values() (table, error) {
	return util.CoalesceValues(r.chart, r.config)
}

// context returns the top object of the templates.
func (r *release) context(capabilities *common.Capabilities) (common.Values, error) {
	if r.options.Live.IsUpgrade() {
		return r.contextAt(capabilities, r.options.Live.Upgrade.Revision, true)
	}
	return r.contextAt(capabilities, 1, r.options.IsUpgrade)
}

func (r *release) contextAt(capabilities *common.Capabilities, revision int, isUpgrade bool) (common.Values, error) {
	return util.ToRenderValuesWithSchemaValidation(r.chart, r.config, common.ReleaseOptions{
		Name:      r.name,
		Namespace: cmp.Or(r.options.Namespace, "default"),
		Revision:  revision,
		IsInstall: !isUpgrade,
		IsUpgrade: isUpgrade,
	}, capabilities, true) // Helm's validation would fetch a $ref
}

// capabilities are what discovery tells "helm install" once crds/ is installed.
// Those of "helm template" list every API that ever was, and no kinds.
func (r *release) capabilities(customAPIs []string) *common.Capabilities {
	minor := r.kubeMinor()
	version := common.KubeVersion{Version: fmt.Sprintf("v1.%d.0", minor), Major: "1", Minor: strconv.Itoa(minor)}
	if r.options.Live.IsUpgrade() {
		customAPIs = nil // an upgrade leaves crds/ alone
	}
	apis := slices.Concat(r.options.APIVersions, customAPIs)
	switch target, live := r.options.Target, r.options.Live; {
	case target != nil:
		version = kubeVersion(target.KubeVersion)
	case live != nil && live.KubeVersion != "":
		version, apis = kubeVersion(live.KubeVersion), append(apis, live.APIVersions...)
	default:
		apis = append(apis, builtInAPIs(minor)...)
	}
	slices.Sort(apis)
	return &common.Capabilities{KubeVersion: version, APIVersions: slices.Compact(apis), HelmVersion: common.DefaultCapabilities.HelmVersion}
}

func builtInAPIs(minor int) []string {
	var apis []string
	for _, api := range lifetime.All() {
		if api.Has(minor) && !api.OffByDefault {
			apis = append(apis, api.GroupVersion().String(), api.GroupVersion().String()+"/"+api.Kind)
		}
	}
	return apis
}

func (r *release) kubeMinor() int { return cmp.Or(r.options.KubeMinor, lifetime.Newest) }

// judgeInputs finds what is wrong before anything is rendered.
func (r *release) judgeInputs(ctx context.Context) []finding.Finding {
	findings := append(r.missingDependencies(), r.kubeVersionFindings()...)
	if values, err := r.values(); err == nil { // or else the render reports it
		findings = append(findings, r.schemaFindings(ctx, r.chart, values, nil)...)
	}
	return append(findings, r.unusedValues()...)
}

func (r *release) kubeVersionFindings() []finding.Finding {
	// Without a cluster the patch release is not known, so any may be the one.
	named := fmt.Sprintf("1.%d", r.kubeMinor())
	candidates := []string{named + ".0", named + ".99"}
	isOfServer := r.options.Target != nil || r.options.Live != nil && r.options.Live.KubeVersion != ""
	if isOfServer {
		named = r.capabilities(nil).KubeVersion.String()
		candidates = []string{named}
	}
	constraint := r.chart.Metadata.KubeVersion
	if constraint == "" || slices.ContainsFunc(candidates, func(version string) bool { return chartutil.IsCompatibleRange(constraint, version) }) {
		return nil
	}
	found := rule.InvalidChart.New("the chart needs Kubernetes %s, and is checked against %s", constraint, named).
		In(r.inChartfile(r.chart, manifest.Field("kubeVersion"))).
		WithFix("use a version of the chart that supports the cluster, or name the cluster's release with --kubernetes-version")
	switch {
	case isOfServer:
		found = found.WithFix("use a version of the chart that supports the cluster")
	case r.options.KubeMinor == 0:
		found = found.As(finding.Warning)
	}
	return []finding.Finding{found}
}

func allCharts(top *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{top}; len(queue) > 0 && yield(queue[0]); {
			queue = slices.Concat(queue[1:], queue[0].Dependencies())
		}
	}
}
