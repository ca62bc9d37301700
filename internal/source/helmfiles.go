package source

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helmfile"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A stateFile is a helmfile that a walk has found.
type stateFile struct {
	entry
	*helmfile.Helmfile
	// uses has the identities of what it names.
	uses map[string]bool
}

// loadHelmfiles returns an install for each release of the helmfiles among some files.
// It takes those out of the discovery, and with them the charts and the files that they use.
func loadHelmfiles(ctx context.Context, found *discovery, options Options) ([]*Install, error) {
	if !options.isCheck() {
		return nil, nil
	}
	files, err := readHelmfiles(ctx, found.files, options)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	var installs []*Install
	var jobs []releaseJob
	isRead, isUsed := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		isRead[file.id] = true
		for id := range file.uses {
			isUsed[id] = true
		}
		findings, releases := file.share(files)
		if len(findings) > 0 {
			faults := plain.Result{Findings: findings, Incomplete: true}
			installs = append(installs, &Install{Kind: Chart, Path: file.path, IsOfHelmfile: true, Result: faults})
		}
		for _, release := range releases {
			job := releaseJob{release, newReleaseInstall(file.path, release, options.settingsAt(file.path)[0])}
			jobs, installs = append(jobs, job), append(installs, job.install)
		}
	}
	dependencies := make([][]string, len(jobs))
	err = parallel.UntilError(ctx, jobs, func(i int, job releaseJob) (err error) {
		dependencies[i], err = job.render(ctx, options)
		return err
	})
	for _, path := range slices.Concat(dependencies...) {
		isUsed[disk.Identity(path)] = true
	}
	found.files = slices.DeleteFunc(found.files, func(e entry) bool { return isRead[e.id] || isUsed[e.id] && !e.isNamed })
	// A chart stays an install of its own if the configuration has an entry for it.
	common := options.settingsAt(files[0].path)
	found.rendered = slices.DeleteFunc(found.rendered, func(e entry) bool {
		return e.kind == Chart && isUsed[e.id] && !e.isNamed && reflect.DeepEqual(options.settingsAt(e.path), common)
	})
	return installs, err
}

func readHelmfiles(ctx context.Context, entries []entry, options Options) ([]*stateFile, error) {
	files := make([]*stateFile, len(entries))
	err := parallel.UntilError(ctx, entries, func(i int, e entry) error {
		if !options.Bounds.Holds(e.id) || !helmfile.IsFile(e.path) {
			return nil
		}
		read, err := helmfile.Read(ctx, e.path, helmfile.Options{Bounds: options.Bounds.With(filepath.Dir(e.path)), IsIgnored: isIgnored})
		if err != nil {
			return err
		}
		files[i] = &stateFile{entry: e, Helmfile: read, uses: map[string]bool{}}
		for _, path := range read.Uses {
			files[i].uses[disk.Identity(path)] = true
		}
		return nil
	})
	return slices.DeleteFunc(files, func(file *stateFile) bool { return file == nil }), err
}

// share returns what a helmfile adds to the others: nothing if it is a part of one, and a note if it is a part that is switched off.
func (f *stateFile) share(all []*stateFile) ([]finding.Finding, []*helmfile.Release) {
	// Of some that nest each other, the first reports that.
	includes := func(other *stateFile) bool {
		return other != f && other.uses[f.id] && (!f.uses[other.id] || other.id < f.id)
	}
	isAround := func(other *stateFile) bool {
		return other.Nests && filepath.Dir(other.id) != filepath.Dir(f.id) && disk.IsWithin(filepath.Dir(other.id), f.id)
	}
	switch {
	case f.isNamed:
	case slices.ContainsFunc(all, includes):
		return nil, nil
	case !f.Nests && slices.ContainsFunc(all, isAround):
		note := rule.NotChecked.New("%s was not checked: the helmfile above it does not list it", f.path).
			InFile(manifest.Location{File: f.path}).WithFix("to check it, name it on the command line").Within(rule.NotDeployed, f.path)
		return []finding.Finding{note}, nil
	}
	return f.Findings, f.Releases
}

// isIgnored reports whether git leaves out a path, which need not exist.
func isIgnored(path string) bool {
	path = disk.Identity(path)
	top, _ := bounds.Repository(filepath.Dir(path))
	var folders []string
	for at := path; at != top; at = filepath.Dir(at) {
		folders = append(folders, filepath.Dir(at))
	}
	var rules ignoreRules
	for _, folder := range slices.Backward(folders) {
		rules = rules.with(folder)
	}
	return rules.match(path, false) || rules.match(path, true)
}

// A releaseJob renders one release of a helmfile.
type releaseJob struct {
	release *helmfile.Release
	install *Install
}

// newReleaseInstall puts the user's settings on top of a release, as helmfile does with its flags of the same names.
func newReleaseInstall(path string, release *helmfile.Release, given Settings) *Install {
	settings := Settings{
		Release: release.Name, Namespace: cmp.Or(release.Namespace, given.Namespace), Values: release.Values,
		CreateNamespace: release.CreateNamespace, SkipCRDs: release.SkipCRDs,
	}
	return &Install{
		Kind: Chart, Path: path, IsOfHelmfile: true, Instance: release.Instance(),
		Settings: settings, TakesValues: true, Relocate: release.Weigh,
	}
}

// render returns the paths of the chart's file:// dependencies.
func (j releaseJob) render(ctx context.Context, options Options) (dependencies []string, err error) {
	if j.install.Values, err = j.install.Values.Under(options.settingsAt(j.install.Path)[0].Values); err != nil {
		return nil, err
	}
	rendered, err := j.release.Render(ctx, options.Cache, helm.Options{
		Release: j.install.Release, Namespace: j.install.Namespace, Values: j.install.Values,
		APIVersions: options.APIVersions, KubeMinor: options.KubeMinor, IsUpgrade: options.IsUpgrade, Bounds: options.Bounds,
	})
	j.install.Result, j.install.Release, j.install.Inputs = rendered.Result, rendered.Release, rendered.Inputs
	return rendered.Dependencies, err
}
