package gitops

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

func (r *render) applicationChart(ctx context.Context, source manifest.Path, t tree, chart string) error {
	d, block := r.GitOpsObject, source.Child("helm")
	r.Release, r.Values = cmp.Or(d.Text(block.Child("releaseName")), d.GetName()), helm.Values{}
	for item := range d.Items(block.Child("valueFiles")) {
		file, err := r.valueFile(ctx, item, t, chart, d.IsTrue(block.Child("ignoreMissingValueFiles")))
		if err != nil {
			return err
		} else if file != "" {
			r.Values.Files = append(r.Values.Files, file)
		}
	}
	inline := block.Child("valuesObject")
	if !d.Has(inline) {
		inline = block.Child("values")
	}
	err := r.addValues(d, inline, d.Text(inline))
	for item := range d.Items(block.Child("parameters")) {
		err = cmp.Or(err, r.assign(d.Text(item.Child("name")), r.parameterValue(item), d.IsTrue(item.Child("forceString")), d, item.Child("value")))
	}
	for item := range d.Items(block.Child("fileParameters")) {
		file, fileErr := r.valueFile(ctx, item.Child("path"), t, chart, false)
		if err = cmp.Or(err, fileErr); file != "" {
			r.Values.SetFile = append(r.Values.SetFile, d.Text(item.Child("name"))+"="+file)
		}
	}
	if err != nil {
		return err
	}
	options := r.options.Source
	for item := range d.Items(block.Child("apiVersions")) {
		options.APIVersions = append(slices.Clip(options.APIVersions), d.Text(item))
	}
	if version, err := apiserver.ParseVersion(d.Text(block.Child("kubeVersion"))); err == nil {
		options.KubeMinor = version.Minor()
	}
	rendered, err := r.renderChart(ctx, chart, t.root, options)
	if d.IsTrue(block.Child("skipCrds")) {
		rendered.Objects = slices.DeleteFunc(rendered.Objects, isFromCRDs)
	}
	if d.IsTrue(block.Child("skipSchemaValidation")) {
		rendered.Findings = slices.DeleteFunc(rendered.Findings, func(found finding.Finding) bool { return found.Rule == rule.ValueBreaksSchema.Name })
	}
	r.Add(rendered)
	return err
}

var (
	bareComma     = regexp.MustCompile(`([^\\]),`)
	buildVariable = regexp.MustCompile(`\$\{?(ARGOCD_\w+|KUBE_\w+)\}?`)
)

func (r *render) parameterValue(item manifest.Path) string {
	value := buildVariable.ReplaceAllString(r.GitOpsObject.Text(item.Child("value")), standIn)
	if r.hasStandIns = r.hasStandIns || hasStandIn(value); strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return bareComma.ReplaceAllString(value, `$1\,`)
}

// valueFile returns no path for a file that is passed over.
func (r *render) valueFile(ctx context.Context, field manifest.Path, t tree, chart string, mayBeMissing bool) (file string, err error) {
	name := r.GitOpsObject.Text(field)
	first, rest, _ := strings.Cut(name, "/")
	sources := r.sources()
	folder, _ := filepath.Rel(t.root, chart) // the chart lies in the tree
	switch i := slices.IndexFunc(sources, func(source manifest.Path) bool { return "$"+r.GitOpsObject.Text(source.Child("ref")) == first }); {
	case buildVariable.MatchString(name) || strings.ContainsAny(name, "*:"), i < 0 && isFile(chart) && !strings.HasPrefix(name, "$"):
		r.goWithout(field, fetch.WithoutLogin(name))
		return "", nil
	case i >= 0:
		if t, err = r.sourceTree(ctx, sources[i]); err != nil {
			return "", err
		}
		folder, name = "", rest
	case strings.HasPrefix(name, "$"):
		return "", r.stop(rule.SourceUnavailable.At(r.GitOpsObject, field, "%s names %s, and none of its sources has that ref", r.GitOpsObject, first).WithFix("add ref: %s to the source that has the file", first[1:]))
	case first == "":
		folder = ""
	}
	if mayBeMissing && !t.holds(t.join(folder, name)) {
		return "", nil
	}
	return r.locate(t, r.GitOpsObject, field, filepath.ToSlash(folder), name)
}
