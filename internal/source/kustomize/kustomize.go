// Package kustomize builds a kustomization with kustomize's own library, and
// leads from each field of the result back to the base or patch that set it.
package kustomize

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/plain"
)

// Options say how the files of a kustomization are read.
type Options struct {
	Bounds bounds.Bounds
	// Overlay may be nil.
	Overlay Overlay
	// Cache has remote bases. It may be nil.
	Cache *fetch.Cache

	// Charts, if set, has helmCharts rendered. That is for a check only: a chart's random values are fixed.
	Charts *Capabilities
	// IsFlux means that Flux builds it, which has no way to turn helmCharts on.
	IsFlux bool

	// Edit, if set, is what a controller writes into the top kustomization, which then need not exist. It has the keys of one.
	Edit *manifest.Object
	// IsExcluded, if set, tells the files that the controller does not get.
	IsExcluded func(path string) bool
	// IsUnrestricted lets a kustomization name files outside its folder, as Flux does.
	IsUnrestricted bool
}

// Capabilities are what the templates of a chart see of the cluster.
type Capabilities struct {
	KubeMinor   int
	APIVersions []string
}

// An Overlay stands between a build and files that are templates.
type Overlay interface {
	// Draft returns a file with the structure that it will have, or nil if it is no template.
	Draft(path string) *manifest.File
	// Complete returns what kustomize is to read for a text that may be a draft.
	Complete(path, text string) string
}

func (o Options) open(path string) (*manifest.File, error) {
	if o.Overlay != nil {
		if draft := o.Overlay.Draft(path); draft != nil {
			return draft, nil
		}
	}
	if !o.Bounds.Holds(path) {
		return nil, fmt.Errorf("read %s: %w", path, bounds.ErrOutside)
	}
	return openFiles.Get(path, func(string) (*manifest.File, error) {
		data, err := disk.Read(path)
		return manifest.NewFile(path, data), err
	})
}

var openFiles disk.Memo[*manifest.File]

func (o Options) complete(path, text string) string {
	if o.Overlay == nil {
		return text
	}
	return o.Overlay.Complete(path, text)
}

// Build builds the kustomization in a folder, or of the given file. A fault in it is a finding.
func Build(ctx context.Context, path string, options Options) (plain.Result, error) {
	return Read(ctx, path, options).Build(ctx)
}

// An Unbuilt is a kustomization whose files have been read, which takes a tenth of the time of a build.
type Unbuilt struct {
	path string
	tree *tree
}

// Read takes a folder or a file, as Build does.
func Read(ctx context.Context, path string, options Options) Unbuilt {
	if IsFile(path) {
		path = filepath.Dir(path)
	}
	return Unbuilt{path, readTree(path, options, func(remote fetch.Remote) (string, error) { return options.Cache.Get(ctx, remote) })}
}

// HasOnly reports whether the build makes only Secrets and the objects that its files have,
// and a test holds for each of those and of its patches.
func (u Unbuilt) HasOnly(test func(*manifest.Object) bool) bool {
	fails := func(object *manifest.Object) bool { return !test(object) }
	patchFails := func(p patch) bool {
		return fails(&manifest.Object{Unstructured: p.partial.Unstructured, Origin: p.document})
	}
	hasMore := func(l *layer) bool {
		return len(l.ConfigMapGenerator) > 0 || l.mayMakeAnyKind() || slices.ContainsFunc(l.patches, patchFails)
	}
	return u.tree.size <= limit.Input.Max() && !slices.ContainsFunc(u.tree.layers, hasMore) && !slices.ContainsFunc(u.Written(), fails)
}

// HasPlugins reports whether it has generators or transformers, whose files are not in its outline.
func (u Unbuilt) HasPlugins() bool { return slices.ContainsFunc(u.tree.layers, (*layer).hasPlugins) }

// Written returns the objects as its files have them, before any patch or transformer.
func (u Unbuilt) Written() []*manifest.Object { return u.tree.read.Objects }

// LearnSecrets tells the context's redactor of those in its files, as Build would.
func (u Unbuilt) LearnSecrets(ctx context.Context) { u.tree.learnSecrets(ctx) }

// Build may be called once.
func (u Unbuilt) Build(ctx context.Context) (plain.Result, error) {
	path, t := u.path, u.tree
	if !t.isUnbuildable && t.size <= limit.Input.Max() {
		if err := t.inflateCharts(ctx); err != nil {
			return plain.Result{}, err
		}
	}
	t.learnSecrets(ctx)
	if t.size > limit.Input.Max() {
		return plain.Result{}, fmt.Errorf("build %s: %w", path, limit.Input.Exceeded())
	}
	result := plain.Result{Findings: t.findings, Incomplete: t.isPartial}
	if t.isUnbuildable || ctx.Err() != nil {
		return result, ctx.Err()
	}
	t.dropPatchesOfAbsentKinds()
	var objects []*manifest.Object
	var err error
	if overrun := sandbox.Watch(ctx, func() { objects, err = t.buildWhatIsThere() }); overrun != nil {
		return plain.Result{}, fmt.Errorf("build %s: %w", path, overrun)
	}
	switch {
	case err == nil && !t.isPartial:
		result.Findings = append(result.Findings, t.idlePatches(objects)...)
	case err != nil && !t.mayLack(t.innermost(err.Error())):
		result.Findings, result.Incomplete = append(result.Findings, t.explain(err)), true
	case err != nil && !slices.ContainsFunc(result.Findings, isError):
		result.Findings = append(result.Findings, t.explainPartial(err))
	}
	result.Objects = objects
	return result, nil
}

func isError(found finding.Finding) bool { return found.Severity == finding.Error }

func (t *tree) build() ([]*manifest.Object, error) {
	contents, err := t.buildOnce()
	if err != nil {
		return nil, err
	}
	objects, sources := make([]*manifest.Object, len(contents)), t.sources()
	for i, content := range contents {
		object := &manifest.Object{Unstructured: unstructured.Unstructured{Object: content}}
		origin := sync.OnceValue(func() manifest.Origin { return t.originOf(object, sources.of(i, object)) })
		object.Origin = manifest.Tracer(func(field manifest.Path, part manifest.Part) manifest.Place { return origin().Locate(field, part) })
		objects[i] = object
	}
	return objects, nil
}

// run runs kustomize, and calls a function with each object that it has made.
func (t *tree) run(files screenedDisk, use func(*resource.Resource) error) (err error) {
	if slices.ContainsFunc(t.layers, func(l *layer) bool { return len(l.OpenAPI) > 0 }) {
		defer ownSchema()()
	} else {
		defer shareSchema()()
	}
	defer recoverInto(&err)
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	options.LoadRestrictions = types.LoadRestrictionsNone // the tree has a finding for each file out of bounds
	built, err := krusty.MakeKustomizer(options).Run(files, t.layers[0].absolute)
	if err != nil {
		return err
	}
	for _, made := range built.Resources() {
		if err := use(made); err != nil {
			return err
		}
	}
	return nil
}

// recoverInto is deferred around a build, since kustomize panics on some malformed patches.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("kustomize crashes: %v", cause)
	}
}
