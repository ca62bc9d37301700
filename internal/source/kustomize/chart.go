package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

// An inflation is one entry of helmCharts. kustomize would run helm for it, so Berth renders
// the chart itself, and gives kustomize the objects as one more file of resources.
type inflation struct {
	types.HelmChart
	layer *layer
	field manifest.Path
}

func (l *layer) inflations() []inflation {
	var all []inflation
	for i, chart := range l.HelmCharts {
		all = append(all, inflation{HelmChart: chart, layer: l, field: manifest.Field("helmCharts").Index(i)})
	}
	return all
}

// folder is where kustomize looks for the chart before it pulls it.
func (c inflation) folder() string {
	home := types.HelmDefaultHome
	if c.layer.HelmGlobals != nil {
		home = cmp.Or(c.layer.HelmGlobals.ChartHome, home)
	}
	if c.Version != "" && c.Repo != "" {
		home = filepath.Join(home, c.Name+"-"+c.Version)
	}
	return c.layer.resolve(filepath.Join(home, c.Name))
}

// mayPull reports whether a path lies in a chart that kustomize would pull into chartHome.
func (l *layer) mayPull(path string) bool {
	return slices.ContainsFunc(l.inflations(), func(c inflation) bool {
		return c.Repo != "" && !helm.IsChart(c.folder()) && disk.IsWithin(c.folder(), path)
	})
}

// release ends in the name that "helm template" gives to a release without one.
func (c inflation) release() string { return cmp.Or(c.ReleaseName, c.NameTemplate, "release-name") }

func (c inflation) at(key string) manifest.Place {
	return c.layer.locate(c.field.Child(key), manifest.AtValue)
}

// omits reports whether "helm template" leaves an object out, with the flags that kustomize gives it.
func (c inflation) omits(object *manifest.Object) bool {
	hook, isHook := object.GetAnnotations()["helm.sh/hook"]
	return object.Phase == manifest.PhaseCRDs && !c.IncludeCRDs || isHook && c.SkipHooks || c.SkipTests && strings.Contains(hook, "test")
}

// inflateCharts renders the charts of all layers.
func (t *tree) inflateCharts(ctx context.Context) error {
	namespaces := t.namespaces()
	for _, l := range t.layers {
		for _, c := range l.inflations() {
			if why := t.screenChart(c, namespaces[l]); why != nil {
				t.goWithout(l, *why)
				continue
			}
			if c.Namespace == "" && len(namespaces[l]) > 0 {
				c.Namespace = namespaces[l][0]
			}
			if err := t.inflate(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// namespaces returns those that the charts of each layer inherit: one for each way in which overlays lead to it.
func (t *tree) namespaces() map[*layer][]string {
	all := map[*layer][]string{}
	var inherit func(l *layer, namespace string)
	inherit = func(l *layer, namespace string) {
		if slices.Contains(all[l], namespace) {
			return
		}
		all[l] = append(all[l], namespace)
		for _, child := range l.children {
			inherit(child, cmp.Or(child.Namespace, namespace))
		}
	}
	top := t.layers[0]
	namespace := top.Namespace
	// An edit and the file that it goes into are one kustomization.
	if i := slices.IndexFunc(t.layers, func(l *layer) bool { return l != top && l.absolute == top.absolute }); i > 0 {
		namespace = cmp.Or(namespace, t.layers[i].Namespace)
		inherit(t.layers[i], namespace)
	}
	inherit(top, namespace)
	return all
}

// screenChart says why a chart cannot be rendered, wherever it is.
func (t *tree) screenChart(c inflation, namespaces []string) *finding.Finding {
	switch {
	case t.IsFlux:
		return new(rule.InvalidKustomization.New("Flux builds without --enable-helm, so kustomize refuses helmCharts").
			In(c.layer.locate(c.field.Parent(), manifest.AtKey)).WithFix("install the chart with a HelmRelease"))
	case c.Name == "":
		return new(rule.InvalidKustomization.New("an entry of helmCharts has no name").In(c.at("name")).WithFix("give it the name of its chart"))
	case !slices.Contains([]string{"", "override", "merge", "replace"}, c.ValuesMerge):
		return new(rule.InvalidKustomization.New("valuesMerge cannot be %q", c.ValuesMerge).In(c.at("valuesMerge")).WithFix("write override, merge or replace"))
	case t.Charts == nil, strings.Contains(c.NameTemplate, "{{"), c.Namespace == "" && len(namespaces) > 1:
		return new(t.chartNotChecked(c))
	case chartutil.ValidateReleaseName(c.release()) != nil:
		return new(rule.InvalidKustomization.New("Helm refuses %q as the name of a release", c.release()).
			In(c.at("releaseName")).WithFix(`use at most 53 lower-case letters, digits, "-" and "."`))
	}
	return nil
}

func (t *tree) chartNotChecked(c inflation) finding.Finding {
	return t.notChecked(c.layer, c.field.Child("name"), "the chart "+c.Name, "--enable-helm ")
}

// findChart returns the folder or the archive of a chart.
func (t *tree) findChart(c inflation) (path string, why *finding.Finding) {
	switch path = c.folder(); {
	case helm.IsChart(path) && t.Bounds.WithSibling(c.layer.folder, c.fromLayer()).Holds(path):
		return path, nil
	case helm.IsChart(path):
		return "", new(t.Bounds.Unread("a part of the kustomization", path).In(c.at("name")))
	case c.Repo == "":
		return "", new(rule.InvalidKustomization.New("the chart %s has no repo, and is not at %s", c.Name, path).
			In(c.at("name")).WithFix("give it a repo, or correct its name or helmGlobals.chartHome"))
	}
	remote := fetch.ChartIn(c.Repo, c.Name, c.Version)
	path, err := t.download(remote)
	switch {
	case errors.Is(err, fetch.ErrNotCached):
		return "", new(t.chartNotChecked(c).WithOtherFix("or add --fetch").Within(rule.NotFetched, remote.String()))
	case err != nil:
		return "", new(rule.DownloadFails(remote, err).In(c.at("name")))
	}
	return path, nil
}

// fromLayer returns the chart's folder as a path from that of its kustomization.
func (c inflation) fromLayer() string {
	relative, err := filepath.Rel(c.layer.folder, c.folder())
	if err != nil {
		return c.folder()
	}
	return relative
}

func (t *tree) inflate(ctx context.Context, c inflation) error {
	path, why := t.findChart(c)
	if why != nil {
		t.goWithout(c.layer, *why)
		return nil
	}
	values, isAtHand := t.valuesOf(c, path)
	if !isAtHand {
		return nil
	}
	options := helm.Options{
		Release: c.release(), Namespace: c.Namespace, Values: values, Bounds: t.Bounds.With(path), Cache: t.Cache,
		KubeMinor: t.Charts.KubeMinor, APIVersions: slices.Concat(t.Charts.APIVersions, c.ApiVersions),
	}
	if named, err := version.ParseGeneric(c.KubeVersion); err == nil {
		options.KubeMinor = int(named.Minor())
	}
	var failures []finding.Finding
	options.Fetched, failures = helm.FetchDependencies(ctx, path, t.Cache)
	rendered, err := helm.Render(ctx, path, options)
	if err != nil {
		return err
	}
	if path != c.folder() {
		rendered.PointAway(path, c.Name, c.at("name").Location)
	}
	t.read.Add(rendered.Result)
	t.findings = slices.Concat(t.findings, failures, rendered.Findings)
	if rendered.Incomplete || rendered.IsLibrary {
		t.goWithout(c.layer)
	}
	return t.addInflated(c, slices.DeleteFunc(rendered.Objects, c.omits))
}

// addInflated makes the objects of a chart a file of the layer's resources, which exists only for kustomize.
func (t *tree) addInflated(c inflation, objects []*manifest.Object) error {
	var text strings.Builder
	for _, object := range objects {
		marked := object.DeepCopy()
		// kustomize leaves the namespaces of such objects to Helm. Annotations of a wrong type stay as they are, to be reported.
		if annotations := marked.GetAnnotations(); annotations != nil || len(object.Block(manifest.Field("metadata", "annotations"))) == 0 {
			marked.SetAnnotations(labels.Merge(annotations, labels.Set{konfig.HelmGeneratedAnnotation: "true"}))
		}
		data, err := marked.MarshalJSON()
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "---\n%s\n", data)
	}
	name := c.field.String() + ".yaml"
	path := filepath.Join(c.layer.absolute, name)
	c.layer.inflated = append(c.layer.inflated, name)
	t.texts[path], t.resources[path], t.inflatedBy[path] = text.String(), objects, c.at("name")
	return nil
}
