package helm

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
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
		if wanted.Repository == "" || strings.HasPrefix(wanted.Repository, "file://") || len(packed) > 0 || IsChart(filepath.Join(folder, "charts", wanted.Name)) {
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
	if data, err := manifest.ReadBytes(path); err != nil || yaml.Unmarshal(data, &listed) != nil {
		return nil
	}
	return listed.Dependencies
}
