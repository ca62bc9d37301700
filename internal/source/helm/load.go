package helm

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
)

// deepestDependency ends a cycle of file:// dependencies.
const deepestDependency = 16

// A loaded chart has its file:// dependencies, as after "helm dependency build".
type loaded struct {
	chart   *chart.Chart
	bounds  bounds.Bounds
	fetched map[string]string
	drafts  disk.Drafts
	// files has the text and the path of each file. Aliases of a subchart share its files.
	files      map[*common.File]func() *manifest.File
	localPaths []string
	missing    []missingDependency
}

type missingDependency struct {
	*chart.Dependency
	of   *chart.Chart
	path string
}

func load(path string, options Options, drafts disk.Drafts) (*loaded, *finding.Finding) {
	l := &loaded{bounds: options.Bounds, fetched: options.Fetched, drafts: drafts, files: map[*common.File]func() *manifest.File{}}
	var fault *finding.Finding
	l.chart, fault = l.load(path, 0)
	return l, fault
}

func (l *loaded) load(path string, depth int) (*chart.Chart, *finding.Finding) {
	if fault := l.strayLink(path); fault != nil {
		return nil, fault
	}
	loadedChart, err := loadWithDrafts(path, l.drafts)
	if err == nil && depth > deepestDependency {
		err = fmt.Errorf("its file:// dependencies are more than %d deep, or form a cycle", deepestDependency)
	}
	if err != nil {
		return nil, new(unloadable(path, err))
	}
	// A chart at the top of a repository could print the logins that git keeps.
	loadedChart.Files = slices.DeleteFunc(loadedChart.Files, func(file *common.File) bool { return strings.HasPrefix(file.Name, ".git/") })
	return loadedChart, l.complete(loadedChart, path, depth)
}

func (l *loaded) complete(c *chart.Chart, path string, depth int) *finding.Finding {
	for _, file := range slices.Concat(c.Raw, c.Templates, c.Files) {
		l.files[file] = lazyFile(filepath.Join(path, filepath.FromSlash(file.Name)), file.Data)
	}
	// Helm collects subcharts from a map.
	c.SetDependencies(slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int { return strings.Compare(a.Name(), b.Name()) })...)
	for _, subchart := range c.Dependencies() {
		if fault := l.complete(subchart, filepath.Join(path, vendoredAt(c, subchart)), depth); fault != nil {
			return fault
		}
	}
	for _, dependency := range c.Metadata.Dependencies {
		local, isLocal := l.localPath(path, dependency)
		if isLocal {
			l.localPaths = append(l.localPaths, local)
		}
		if archive := l.fetched[dependency.Name]; depth == 0 && archive != "" {
			local, isLocal = archive, true
		}
		switch {
		case slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == dependency.Name }):
		case isLocal:
			subchart, fault := l.load(local, depth+1)
			if fault != nil {
				return fault
			}
			c.AddDependency(subchart)
		default:
			l.missing = append(l.missing, missingDependency{Dependency: new(*dependency), of: c, path: path})
		}
	}
	return nil
}

// localPath finds a file:// dependency. One that is out of bounds counts as missing.
func (l *loaded) localPath(folder string, dependency *chart.Dependency) (path string, isFound bool) {
	written, isLocal := strings.CutPrefix(dependency.Repository, "file://")
	if path = written; !filepath.IsAbs(written) {
		path = filepath.Join(folder, written)
	}
	if !isLocal || !IsChart(path) {
		return "", false
	}
	l.bounds = l.bounds.WithSibling(folder, written)
	return path, l.bounds.Holds(path)
}

// vendoredAt returns the folder or archive in charts/ that a subchart came from.
func vendoredAt(parent, subchart *chart.Chart) string {
	own := rawFile(subchart, chartutil.ChartfileName)
	for _, file := range parent.Raw {
		folder, isChartfile := strings.CutSuffix(file.Name, "/"+chartutil.ChartfileName)
		if isChartfile && strings.HasPrefix(folder, "charts/") && strings.Count(folder, "/") == 1 && own != nil && bytes.Equal(file.Data, own.Data) {
			return folder
		}
	}
	return "charts/" + subchart.Name() + "-" + subchart.Metadata.Version + ".tgz"
}

func rawFile(c *chart.Chart, name string) *common.File {
	if i := slices.IndexFunc(c.Raw, func(file *common.File) bool { return file.Name == name }); i >= 0 {
		return c.Raw[i]
	}
	return nil
}

// document returns a YAML file of a chart, or nil.
func (l *loaded) document(c *chart.Chart, name string) *manifest.Document {
	if file := rawFile(c, name); file != nil {
		return firstDocument(l.files[file]())
	}
	return nil
}

func (l *loaded) inChartfile(c *chart.Chart, field manifest.Path) manifest.Place {
	return l.document(c, chartutil.ChartfileName).Locate(field, manifest.AtValue)
}

var (
	brokenFile = regexp.MustCompile(`cannot load ([\w.]+\.yaml)`)
	pastBudget = regexp.MustCompile(`chart (?:is larger than|exceeds) (?:the )?maximum`)
)

func unloadable(path string, err error) finding.Finding {
	at := manifest.Location{File: path}
	if pastBudget.MatchString(err.Error()) {
		past := limit.Archive.Exceeded()
		return rule.InvalidChart.New("the chart is not read: %s, which is the limit", past.Excess).InFile(at).WithFix("list what it does not need in .helmignore, or add %s", past.Flag)
	}
	if IsChart(path) && !strings.Contains(err.Error(), "subchart") {
		at.File = filepath.Join(path, chartutil.ChartfileName)
		if match := brokenFile.FindStringSubmatch(err.Error()); match != nil {
			at.File = filepath.Join(path, match[1])
		}
		if data, err := disk.Read(at.File); err == nil {
			if broken := syntaxFindings(manifest.NewFile(at.File, data)); len(broken) > 0 {
				return broken[0]
			}
		}
	}
	return rule.InvalidChart.New("Helm cannot load the chart: %s", strings.TrimPrefix(err.Error(), "validation: ")).
		InFile(at).
		WithFix("correct what the message names")
}

func libraryChart(r *release) finding.Finding {
	return rule.NotChecked.New("%s is a library chart, which cannot be installed", r.chart.Name()).
		In(r.inChartfile(r.chart, manifest.Field("type"))).
		WithFix("check a chart that uses it")
}
