package source

import (
	"context"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A job loads one chart, kustomization or package with one set of settings.
type job struct {
	entry
	install *Install

	isLibrary    bool
	dependencies []string
}

func loadRendered(ctx context.Context, entries []entry, options Options) ([]*Install, error) {
	var jobs []*job
	for _, found := range entries {
		for _, settings := range options.settingsAt(found.path) {
			jobs = append(jobs, &job{entry: found, install: &Install{Kind: found.kind, Path: found.path, Settings: settings}})
		}
	}
	err := withProgress(ctx, jobs, options, func(job *job) error { return job.run(ctx, options) })
	return standalone(jobs), err
}

// withProgress works on all cores.
func withProgress[Item any](ctx context.Context, items []Item, options Options, work func(Item) error) error {
	var progress sync.Mutex
	done := 0
	return parallel.UntilError(ctx, items, func(_ int, item Item) error {
		err := work(item)
		if options.Progress != nil {
			progress.Lock()
			defer progress.Unlock()
			done++
			options.Progress(done, len(items))
		}
		return err
	})
}

func (j *job) run(ctx context.Context, options Options) error {
	if j.kind == Chart {
		return j.render(ctx, options)
	}
	if j.packageName != "" {
		return j.install.fill(ctx, j.packageName, options)
	}
	building := kustomize.Options{Bounds: options.Bounds, Cache: options.Cache}
	if options.isCheck() {
		building.Charts = &kustomize.Capabilities{KubeMinor: options.KubeMinor, APIVersions: options.APIVersions}
	}
	unbuilt := kustomize.Read(ctx, j.path, building)
	if options.MayWait != nil && len(j.install.Patches) == 0 && unbuilt.HasOnly(options.MayWait) {
		unbuilt.LearnSecrets(ctx)
		j.install.Objects, j.install.unbuilt = unbuilt.Written(), &unbuilt
		return nil
	}
	return j.install.build(ctx, unbuilt)
}

func (i *Install) build(ctx context.Context, unbuilt kustomize.Unbuilt) error {
	built, err := unbuilt.Build(ctx)
	i.Result, i.unbuilt = withoutPlaceholders(built), nil
	return err
}

// Build builds the kustomizations among some installs that have waited. See Options.MayWait.
func Build(ctx context.Context, installs []*Install, options Options) error {
	waiting := slices.DeleteFunc(slices.Clone(installs), func(install *Install) bool { return install.unbuilt == nil })
	return withProgress(ctx, waiting, options, func(install *Install) error {
		err := install.build(ctx, *install.unbuilt)
		install.LearnSecrets(ctx)
		return err
	})
}

// isCheck reports whether what is read is only judged, and never applied.
func (o Options) isCheck() bool { return !o.IsRelease && o.Target == nil }

func (j *job) render(ctx context.Context, options Options) (err error) {
	j.install.givenRelease = j.install.Release
	if options.Live != nil && j.install.Release != "" {
		if j.install.Live, err = options.Live(j.install.Namespace, j.install.Release); err != nil {
			return err
		}
	}
	fetched, failures := helm.FetchDependencies(ctx, j.path, options.Cache)
	rendered, err := options.renderChart(ctx, j.path, helm.Options{
		Repackaging: options.Repackaging,
		Fetched:     fetched,
		Cache:       options.Cache,
		Release:     j.install.Release,
		Namespace:   j.install.Namespace,
		Values:      j.install.Values,
		APIVersions: options.APIVersions,
		KubeMinor:   options.KubeMinor,
		IsUpgrade:   options.IsUpgrade || j.install.Live.IsUpgrade(),
		Live:        j.install.Live,
		Target:      options.Target,
		Bounds:      options.Bounds,
	})
	j.install.Result, j.install.Release, j.install.Digest = rendered.Result, rendered.Release, rendered.Digest
	j.install.Renamed, j.install.Inputs = rendered.Renamed, rendered.Inputs
	j.install.TakesValues, j.install.Findings = true, append(j.install.Findings, failures...)
	j.isLibrary, j.dependencies, j.install.Rendering = rendered.IsLibrary, rendered.Dependencies, rendered.Rendering
	return err
}

// Render loads the chart in a folder or an archive, whatever its name.
func Render(ctx context.Context, path string, settings Settings, options Options) (*Install, error) {
	install := &Install{Kind: Chart, Path: path, Settings: settings}
	err := (&job{entry: entry{path: path}, install: install}).render(ctx, options)
	install.LearnSecrets(ctx)
	return install, err
}

// standalone leaves out the charts that are only parts of others, which shows once they are loaded.
func standalone(jobs []*job) []*Install {
	isDependency := map[string]bool{}
	for _, job := range jobs {
		for _, path := range job.dependencies {
			isDependency[disk.Identity(path)] = true
		}
	}
	var installs []*Install
	for _, job := range jobs {
		if job.isNamed || !job.isLibrary && !isDependency[job.id] {
			installs = append(installs, job.install)
		}
	}
	return installs
}
