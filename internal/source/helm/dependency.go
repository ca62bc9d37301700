package helm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/plain"
)

// FetchDependencies returns the archives of the remote dependencies that a chart's folder lacks, in the versions of its lock file.
func FetchDependencies(ctx context.Context, folder string, cache *fetch.Cache) (archives map[string]string, failures []finding.Finding) {
	if cache == nil {
		return nil, nil
	}
	archives = map[string]string{}
	locked := dependenciesIn(filepath.Join(folder, "Chart.lock"))
	for _, wanted := range dependenciesIn(filepath.Join(folder, chartutil.ChartfileName)) {
		packed, _ := filepath.Glob(filepath.Join(folder, "charts", wanted.Name+"-[0-9v]*.tgz")) // a name that is no pattern matches nothing
		if !isRemote(&wanted) || len(packed) > 0 || IsChart(filepath.Join(folder, "charts", wanted.Name)) {
			continue
		}
		if i := slices.IndexFunc(locked, func(d chart.Dependency) bool {
			return d.Name == wanted.Name && chartutil.IsCompatibleRange(wanted.Version, d.Version)
		}); i >= 0 {
			wanted.Version = locked[i].Version
		}
		remote := fetch.ChartIn(wanted.Repository, wanted.Name, wanted.Version)
		if path, err := cache.Get(ctx, remote); err == nil {
			archives[wanted.Name] = path
		} else if !errors.Is(err, fetch.ErrNotCached) {
			failures = append(failures, rule.DownloadFails(remote, err).InFile(manifest.Location{File: filepath.Join(folder, chartutil.ChartfileName)}))
		}
	}
	return archives, failures
}

// dependenciesIn leaves a file that is missing or broken to the loader.
func dependenciesIn(path string) []chart.Dependency {
	var listed struct{ Dependencies []chart.Dependency }
	if data, err := disk.Read(path); err != nil || yaml.Unmarshal(data, &listed) != nil {
		return nil
	}
	return listed.Dependencies
}

func isRemote(dependency *chart.Dependency) bool {
	return dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

// missingDependencies returns a note for each chart that lacks some, and for each way to get them.
func (l *loaded) missingDependencies() []finding.Finding {
	var notes []finding.Finding
	for i, first := range l.missing {
		isAlike := func(other missingDependency) bool {
			return other.of == first.of && l.canFetch(other) == l.canFetch(first)
		}
		if slices.ContainsFunc(l.missing[:i], isAlike) {
			continue
		}
		var names, parts []string
		for _, d := range l.missing[i:] {
			if isAlike(d) && !slices.Contains(names, d.Name) { // aliases share a name
				names, parts = append(names, d.Name), append(parts, l.describe(d))
			}
		}
		gap, fix := rule.NotVendored, "run: helm dependency update %s"
		if l.canFetch(first) {
			gap, fix = rule.NotFetched, "add --fetch, or "+fix
		}
		note := rule.NotChecked.New("the chart %s depends on what is not on disk, and was not checked: %s",
			first.of.Name(), finding.List(names))
		notes = append(notes, note.In(l.inChartfile(first.of, manifest.Field("dependencies"))).
			WithFix(fix, plain.ShellWord(first.path)).
			Within(gap, parts...))
	}
	return notes
}

// canFetch reports whether FetchDependencies would get a dependency. Like Helm, it gets none for a subchart.
func (l *loaded) canFetch(d missingDependency) bool { return d.of == l.chart && isRemote(d.Dependency) }

// describe names a remote dependency by its source, so that it counts once for all charts that use it.
func (l *loaded) describe(d missingDependency) string {
	if l.canFetch(d) {
		return fmt.Sprint(fetch.ChartIn(d.Repository, d.Name, d.Version))
	}
	return filepath.Join(d.path, "charts", d.Name)
}
