package gitops

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

func (r *render) applicationChart(ctx context.Context, source manifest.Path, t tree, chart string) error {
	d, block := r.GitOpsObject, source.Child("helm")
	r.Release, r.Values = cmp.Or(d.Text(block.Child("releaseName")), d.GetName()), helm.Values{}
	if err := r.applicationValues(ctx, chartSource{source, t, chart}); err != nil {
		return err
	}
	// Argo CD runs "helm template", for which each sync is an install.
	options := r.options.Source
	options.IsUpgrade, options.IsInstalled = false, nil
	for item := range d.Items(block.Child("apiVersions")) {
		options.APIVersions = append(slices.Clip(options.APIVersions), d.Text(item))
	}
	if version, err := apiserver.ParseVersion(d.Text(block.Child("kubeVersion"))); err == nil {
		options.KubeMinor = version.Minor()
	}
	// helm.namespace is only what the templates see. An object without a namespace still goes to the destination.
	destination := r.Namespace
	r.Namespace = cmp.Or(d.Text(block.Child("namespace")), destination)
	rendered, err := r.renderChart(ctx, chart, t.root, options)
	r.Namespace = destination
	if d.IsTrue(block.Child("skipCrds")) {
		rendered.Objects = slices.DeleteFunc(rendered.Objects, isFromCRDs)
	}
	if d.IsTrue(block.Child("skipSchemaValidation")) {
		rendered.Findings = slices.DeleteFunc(rendered.Findings, breaksSchema)
	}
	r.Add(rendered)
	return err
}

// A chartSource is the field of one of an Application's sources, its files, and the chart among them.
type chartSource struct {
	field manifest.Path
	tree  tree
	chart string
}

func (r *render) applicationValues(ctx context.Context, source chartSource) error {
	d, block := r.GitOpsObject, source.field.Child("helm")
	for item := range d.Items(block.Child("valueFiles")) {
		files, err := r.valueFiles(ctx, source, item, d.IsTrue(block.Child("ignoreMissingValueFiles")))
		if err != nil {
			return err
		}
		for _, file := range files {
			r.addValuesFile(item, file)
		}
	}
	inline := block.Child("valuesObject")
	if !d.Has(inline) {
		inline = block.Child("values")
	}
	if err := r.addValues(d, inline, d.Text(inline)); err != nil {
		return err
	}
	for item := range d.Items(block.Child("parameters")) {
		value := escapeCommas(r.expand(source.field, d.Text(item.Child("value"))))
		if err := r.assign(d.Text(item.Child("name")), value, d.IsTrue(item.Child("forceString")), d, item.Child("value")); err != nil {
			return err
		}
	}
	for item := range d.Items(block.Child("fileParameters")) {
		files, err := r.valueFiles(ctx, source, item.Child("path"), false)
		if err != nil {
			return err
		}
		for _, file := range files {
			r.Values.SetFile = append(r.Values.SetFile, d.Text(item.Child("name"))+"="+file)
		}
	}
	return nil
}

var bareComma = regexp.MustCompile(`([^\\]),`)

// escapeCommas leaves a list as it is.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return bareComma.ReplaceAllString(value, `$1\,`)
}

// valueFiles returns the files that a name or a pattern stands for, but for those that are passed over.
func (r *render) valueFiles(ctx context.Context, source chartSource, field manifest.Path, mayBeMissing bool) (files []string, err error) {
	d, t, sources := r.GitOpsObject, source.tree, r.sources()
	written := d.Text(field)
	first, rest, _ := strings.Cut(written, "/")
	name := r.expand(source.field, written)
	folder, _ := filepath.Rel(t.root, source.chart) // the chart lies in the tree
	switch i := slices.IndexFunc(sources, func(other manifest.Path) bool { return "$"+d.Text(other.Child("ref")) == first }); {
	case i >= 0:
		if t, err = r.sourceTree(ctx, sources[i]); err != nil {
			return nil, err
		}
		folder, name = "", r.expand(source.field, rest)
	case strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_"):
		found := rule.SourceUnavailable.At(d, field, "%s names %s, and none of its sources has that ref", d, first)
		return nil, r.stop(found.WithFix("add ref: %s to the source that has the file", first[1:]))
	case isFile(source.chart) && path.Clean(name) == "values.yaml" && r.Values.IsZero():
		return nil, nil // these are the chart's defaults
	case first == "":
		folder = ""
	}
	folder = filepath.ToSlash(folder)
	if hasStandIn(name) || strings.Contains(name, ":") || isFile(t.root) {
		r.goWithout(field, fetch.WithoutLogin(written))
		return nil, nil
	}
	if files = t.matching(folder, name); len(files) > 0 || mayBeMissing && !t.holds(t.join(folder, name)) {
		return files, nil
	}
	file, err := r.locate(t, d, field, folder, name)
	return []string{file}, err
}

// matching returns no file for a name that is no pattern.
func (t tree) matching(folder, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	// A malformed one matches nothing.
	names, _ := doublestar.Glob(os.DirFS(t.root), path.Join("/", folder, pattern)[1:], doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	var files []string
	for _, name := range names {
		if file := t.join(name); t.holds(file) {
			files = append(files, file)
		}
	}
	return files
}
