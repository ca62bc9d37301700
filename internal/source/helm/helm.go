// Package helm renders a chart with Helm's own engine, and leads from each
// rendered field back to the template line and the value that made it.
package helm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/plain"
)

// Options are what a user would pass to "helm install".
type Options struct {
	// Release defaults to the name of the chart, and Namespace to "default".
	Release, Namespace string
	Values             Values
	// APIVersions are served beside the built-in ones, each as group/version or group/version/Kind.
	APIVersions []string
	// KubeMinor is the release of Kubernetes 1 that the templates see.
	KubeMinor int
	IsUpgrade bool
	// Target is nil for a check.
	Target *Target
	// Live is nil without a running cluster, or without the name of a release on it.
	Live *Live
	// Bounds hold what links and file:// dependencies may lead to.
	Bounds bounds.Bounds
	// Repackaging is the zero value for a chart that is installed as it is.
	Repackaging Repackaging
	// Fetched has the archive of each dependency that was downloaded, by its name.
	Fetched map[string]string
	// Cache has what the schemas of values refer to. It may be nil.
	Cache *fetch.Cache
	// Randomness is set by Render, from its context.
	Randomness Randomness
}

// A Result is a rendered chart, with its objects in the order in which Helm applies them.
type Result struct {
	plain.Result
	Release   string
	IsLibrary bool
	// Dependencies are the paths of its file:// dependencies.
	Dependencies []string
	// Digest, with a Target, is equal for two renders from the same inputs, whatever they make at random.
	Digest string
	// Renamed is set if the name of the release is a guess.
	Renamed Renamer
	// Inputs are nil for a chart that cannot be loaded.
	Inputs *Inputs
	Rendering
}

// IsChart reports whether a folder holds a chart.
func IsChart(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, chartutil.ChartfileName))
	return err == nil && info.Mode().IsRegular()
}

// Render renders the chart in a folder or archive. A fault of the chart or its
// values is a finding: the error is for a bad option, such as a missing values file.
func Render(ctx context.Context, path string, options Options) (Result, error) {
	if options.Release != "" {
		if err := chartutil.ValidateReleaseName(options.Release); err != nil {
			return Result{}, fmt.Errorf("release %q: %w", options.Release, err)
		}
	}
	options.Randomness = randomnessIn(ctx)
	supplied, broken, err := readValues(options.Values)
	learnValues(ctx, supplied)
	if err != nil || len(broken) > 0 {
		return failed(broken...), err
	}
	return job{Path: path, Options: options, Supplied: supplied, Drafts: disk.CurrentDrafts()}.run(ctx)
}

func (j job) run(ctx context.Context) (Result, error) {
	// The child loads the chart too, so it may as well start now.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	await := renderInChild(ctx, j)

	var release *release
	var fault *finding.Finding
	if err := sandbox.Watch(ctx, func() { release, fault = j.prepare() }); err != nil {
		return Result{}, fmt.Errorf("load %s: %w", j.Path, err)
	}
	if fault != nil {
		return failed(*fault), nil
	}
	release.learnSecrets(ctx)
	result := Result{Release: release.name, IsLibrary: release.chart.Metadata.Type == "library", Dependencies: release.localPaths}
	if result.IsLibrary {
		result.Findings = []finding.Finding{libraryChart(release)}
		return result, nil
	}
	go release.crds() // while the child renders
	result.Findings, result.Renamed = release.judgeInputs(ctx), j.renamer()
	result.Inputs = &Inputs{recipe{Job: j}, release}
	output, err := await()
	if err != nil {
		return Result{}, err
	}
	result.Add(release.read(output))
	result.Digest, result.Rendering = output.Digest, output.Rendering
	return result, nil
}

func failed(findings ...finding.Finding) Result {
	return Result{Result: plain.Result{Findings: findings, Incomplete: true}}
}
