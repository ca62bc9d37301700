package kustomize

import (
	"path/filepath"
	"slices"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// valuesOf returns what kustomize passes to Helm. If a file is not at hand, the tree has a finding for that.
func (t *tree) valuesOf(c inflation, chart string) (values helm.Values, isAtHand bool) {
	var files []string
	for _, written := range append([]string{c.ValuesFile}, c.AdditionalValuesFiles...) {
		path, isFound := c.layer.valuesFiles[written]
		if written != "" && !isFound {
			return helm.Values{}, false
		}
		files = append(files, path)
	}
	if len(c.ValuesInline) == 0 {
		return helm.Values{Files: slices.DeleteFunc(files, func(path string) bool { return path == "" })}, true
	}
	if files[0] == "" && c.ValuesMerge == "merge" {
		files[0] = filepath.Join(chart, "values.yaml") // the chart's defaults then win over valuesInline
	}
	main := manifest.NewFile("", nil)
	if files[0] != "" && c.ValuesMerge != "replace" {
		var err error
		if main, err = t.open(files[0]); err != nil {
			t.goWithout(c.layer, t.chartNotChecked(c))
			return helm.Values{}, false
		}
	}
	merged, err := c.merge(main.Text)
	if err != nil {
		// The parser's error may quote a secret.
		t.goWithout(c.layer, rule.InvalidKustomization.New("kustomize cannot merge valuesInline with %s", main.Name).
			In(c.at("valuesFile")).WithFix("make the file valid YAML, and give each key of both the same form"))
		return helm.Values{}, false
	}
	values.Inline = []helm.Inline{helm.InlineAt(c.originWith(main), "valuesInline", merged)}
	for _, path := range files[1:] {
		file := &manifest.File{Name: path, Text: t.texts[disk.Identity(path)]}
		values.Inline = append(values.Inline, helm.InlineAt(helm.OriginIn(file), path, file.Text))
	}
	return values, true
}

// merge joins valuesInline and the text of valuesFile with kustomize's own merge, in which a null takes a key away.
func (c inflation) merge(text string) (string, error) {
	strong, err := kyaml.FromMap(c.ValuesInline)
	if err != nil {
		return "", err
	}
	weak, err := kyaml.Parse(text + "\n---\n{}") // a file may hold only comments
	if err != nil {
		return "", err
	}
	if c.ValuesMerge == "merge" {
		strong, weak = weak, strong
	}
	merged, err := merge2.Merge(strong, weak, kyaml.MergeOptions{})
	if err != nil {
		return "", err
	}
	data, err := merged.MarshalJSON()
	return string(data), err
}

// originWith leads from a merged value to valuesInline or to the file.
func (c inflation) originWith(file *manifest.File) manifest.Origin {
	return manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place {
		inFile := helm.OriginIn(file).Locate(field, part)
		_, isInline := field.In(c.ValuesInline)
		if inFile.Location.Line > 0 && (!isInline || c.ValuesMerge == "merge") {
			return inFile
		}
		return c.layer.locate(c.field.Child("valuesInline").Join(field), part)
	})
}
