package release

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/channel"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

// An Input is an install, and all that its check and its render depend on but for the cluster.
type Input struct {
	Path string
	// Label names the source in the history.
	Label string
	// Stdin is what the path "-" stands for. It is read more than once.
	Stdin []byte
	// EmptyPipes names the pipes that were to give values, and have given nothing.
	EmptyPipes []string
	// UnusedConfig is the .berth.yaml that has entries for the path, if none of them is for this release.
	UnusedConfig string
	// Settings need no release and no namespace.
	Settings    source.Settings
	APIVersions []string
	Cache       *fetch.Cache
	// Root, if set, holds all that the install may read. It is then rendered in a child process.
	Root string
	// Facts are by default read from the cluster.
	Facts *channel.Facts
	// Check has what the user says of the cluster, and what is silenced. A run fills in the rest.
	Check check.Options
}

// An installRun is an install on its way to one cluster.
type installRun struct {
	*run
	Input
	view view
}

func (r *run) consider(ctx context.Context, input Input) (installRun, error) {
	input.Settings.Release, input.Settings.Namespace = r.release.Name, r.release.Namespace
	v, err := r.look(ctx)
	p := installRun{r, input, v}
	if err != nil {
		return p, err
	}
	return p, p.findHelmRelease(ctx)
}

func (p installRun) sourceOptions() source.Options {
	return source.Options{
		Stdin:       bytes.NewReader(p.Stdin),
		Settings:    func(string) []source.Settings { return []source.Settings{p.Settings} },
		APIVersions: slices.Concat(p.APIVersions, p.view.APIVersions()),
		KubeMinor:   p.view.server.Version().Minor(),
		Cache:       p.Cache,
		Bounds:      bounds.Source(p.Root),
		IsIsolated:  p.Root != "",
		Facts: func() channel.Facts {
			if p.Facts != nil {
				return *p.Facts
			}
			return channel.FactsOf(p.view)
		},
		IsUpgrade: p.isUpgrade(),
		IsRelease: true,
	}
}

// check returns a fault if a finding reaches the gate. Otherwise it keeps the warnings for the outcome.
func (p installRun) check(ctx context.Context) error {
	options := p.Check
	options.Paths, options.Source, options.Version, options.Installer = []string{p.Path}, p.sourceOptions(), p.view.server.Version(), simulate.Berth
	options.Cluster, options.Live, options.Replay = p.view.Cluster, p.view.Cluster, p.Replay
	result, err := check.Run(ctx, options)
	if err != nil {
		return err
	}
	if p.dependOn(p.view.Asked()); result.Reaches(p.Gate) {
		return faultOf(result.Findings...)
	}
	p.outcome.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Severity == finding.Note })
	return nil
}

// load returns the one install at the path, with its objects in their namespaces.
func (p installRun) load(ctx context.Context, target *helm.Target) (*simulate.Install, error) {
	options := p.sourceOptions()
	options.Target = target
	return p.loadWith(ctx, options)
}

func (p installRun) loadWith(ctx context.Context, options source.Options) (*simulate.Install, error) {
	read, err := source.Load(ctx, []string{p.Path}, options)
	if err != nil {
		return nil, err
	}
	install, err := read.Only(p.Label, p.Settings.Values)
	if err != nil {
		return nil, err
	}
	definitions, _ := p.view.List(kube.CRD, "")
	return simulate.NewInstall(install, simulate.Berth, p.view.server.With(slices.Concat(definitions, install.Objects))), nil
}

// locate points the findings about objects of the install at the lines that the user edits.
func (p installRun) locate(ctx context.Context, findings []finding.Finding) {
	written := sync.OnceValue(func() cluster.Set {
		if install, err := p.load(ctx, nil); err == nil {
			return cluster.NewSet(install.Objects)
		}
		return cluster.NewSet(nil)
	})
	for i, found := range findings {
		if p.Root != "" || found.Location.File != "" || found.Object.Name == "" {
			continue
		}
		if at := p.valueLocation(found); at.File != "" {
			findings[i] = found.InFile(at)
		} else if object := written().Get(found.Object.Key()); object != nil {
			findings[i] = found.In(object.Locate(manifest.ParsePath(cmp.Or(found.Field, "metadata.name"), object.Object), manifest.AtValue))
		}
	}
}

// valueLocation returns where a file of values has the key of a finding, if any does.
func (p installRun) valueLocation(found finding.Finding) manifest.Location {
	if found.ValuesKey == "" {
		return manifest.Location{}
	}
	return p.Settings.Values.Locate(manifest.ParsePath(found.ValuesKey, nil), manifest.AtValue)
}
