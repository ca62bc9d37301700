package lsp

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A surrounding is the least that must be checked to judge a file.
type surrounding struct {
	paths []string
	// values is set if the file holds values for the chart among the paths.
	values string
	// folder is the one of the workspace whose check reads the file too, if any.
	folder string
	// mayBePatch is set for a file beside a kustomization that does not list it yet.
	mayBePatch bool
}

// mostOverlays is how many of the kustomizations that use a file are built at each keystroke.
const mostOverlays = 2

var typeField = regexp.MustCompile(`(?m)^\W*(?:apiVersion|kind)"?:`)

func (c *checker) surroundingOf(ctx context.Context, file string, draft []byte) surrounding {
	c.mutex.Lock()
	var folder string
	for _, candidate := range c.folders {
		if disk.IsWithin(candidate, file) && len(candidate) > len(folder) {
			folder = candidate
		}
	}
	c.mutex.Unlock()

	if charts := c.chartsConfiguredWith(file); len(charts) > 0 {
		return surrounding{paths: charts, folder: folder}
	}
	if chart := chartOf(file); chart != "" {
		around := surrounding{paths: []string{chart}}
		if source.IsVariantOf(chart, file) && (filepath.Dir(file) != chart || !disk.Exists(file)) {
			around.values = file
		}
		if _, isSeen := source.UsersOf(ctx, folder, chart); isSeen && (around.values == "" || disk.Exists(file)) {
			around.folder = folder
		}
		return around
	}
	overlays, isSeen := source.UsersOf(ctx, folder, file)
	if !isSeen {
		folder = ""
	}
	own := filepath.Dir(file)
	if folder == "" && kustomize.IsFolder(own) {
		overlays, _ = source.UsersOf(ctx, own, file)
	}
	mayBePatch := kustomize.IsFolder(own) || kustomize.IsFolder(filepath.Dir(own))
	switch {
	case len(overlays) > 0:
		return surrounding{paths: overlays[:min(len(overlays), mostOverlays)], folder: folder}
	case folder != "" && !mayBePatch:
		return surrounding{paths: []string{own}, folder: folder}
	case typeField.Match(draft) && disk.Exists(file):
		return surrounding{paths: []string{file}, mayBePatch: mayBePatch}
	case typeField.Match(draft):
		return surrounding{paths: []string{"-"}, mayBePatch: mayBePatch}
	}
	return surrounding{}
}

// chartsConfiguredWith returns those to which .berth.yaml gives a file as values.
func (c *checker) chartsConfiguredWith(file string) (charts []string) {
	options, _ := c.Check([]string{filepath.Dir(file)}) // the check reports a broken configuration
	for _, path := range options.Configured {
		usesFile := func(settings source.Settings) bool {
			return slices.ContainsFunc(settings.Values.Files, func(values string) bool { return disk.Identity(values) == file })
		}
		if path != "" && slices.ContainsFunc(options.Source.Settings(path), usesFile) {
			charts = append(charts, path)
		}
	}
	return slices.Compact(charts)
}

// chartOf returns the chart that a file is part of, which for a subchart is its parent.
func chartOf(file string) (chart string) {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if helm.IsChart(folder) && (chart == "" || filepath.Dir(chart) == filepath.Join(folder, "charts")) {
			chart = folder
		}
	}
	return chart
}

// holds is false of a finding that takes a patch for a whole object.
func (s surrounding) holds(found finding.Finding) bool {
	return !s.mayBePatch || found.Is(rule.InvalidYAML, rule.UnknownAPI, rule.RemovedAPI, rule.WrongType, rule.DuplicateField) ||
		found.Is(rule.UnknownField) && !strings.Contains(found.Field, "$")
}

// isNew is true of a file that has never been saved. It is read as standard input is.
func (s surrounding) isNew() bool { return slices.Contains(s.paths, "-") }

func (s surrounding) narrow(options *check.Options, draft []byte) {
	options.Source.SkipsTestValues, options.Source.Stdin, options.Charts = true, bytes.NewReader(draft), nil
	if s.values != "" {
		settingsAt := options.Source.Settings
		options.Source.Settings = func(path string) []source.Settings {
			settings := settingsAt(path)[0]
			settings.Values.Files = []string{s.values}
			return []source.Settings{settings}
		}
	}
}
