package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A root is a group of GitOps objects that may be the start of a cluster.
type root struct {
	name  string
	seeds []*manifest.Object
	// beside are the other objects of its install, and files the identities of what it is written in.
	beside []*manifest.Object
	files  []string
	// isBootstrap means that its one seed is the Kustomization from which Flux syncs all of a cluster.
	isBootstrap bool

	view   cluster.View
	isLive bool
}

func (r *root) isReachedBy(e *expansion) bool {
	return !slices.ContainsFunc(r.files, func(file string) bool { return !e.reached[file] })
}

// rootsOf puts those first that are likeliest to reach the others.
func rootsOf(installs []*source.Install, checkout func() Checkout) []*root {
	var roots []*root
	for _, install := range installs {
		if !slices.ContainsFunc(install.Objects, isOfController) && install.Kind == source.Manifests {
			continue
		}
		objects := homed(install.Objects, install.Namespace)
		if install.Kind != source.Manifests {
			roots = append(roots, rootAt(install.Path, objects, []string{bounds.Identity(ownFile(install.Path))}, checkout))
			continue
		}
		var folders []string
		byFolder, files := map[string][]*manifest.Object{}, map[string][]string{}
		for _, object := range objects {
			if !isOfController(object) && object.GroupKind() != kube.ConfigMap {
				continue
			}
			file := fileOf(object)
			folder := filepath.Dir(file)
			if byFolder[folder] == nil {
				folders = append(folders, folder)
			}
			if byFolder[folder] = append(byFolder[folder], object); IsGitOpsObject(object) {
				files[folder] = append(files[folder], bounds.Identity(file))
			}
		}
		for _, folder := range folders {
			roots = append(roots, rootAt(folder, byFolder[folder], files[folder], checkout))
		}
	}
	roots = slices.DeleteFunc(roots, func(r *root) bool { return r == nil })
	slices.SortStableFunc(roots, func(a, b *root) int { return cmp.Compare(a.rank(), b.rank()) })
	return roots
}

func (r *root) rank() int {
	switch {
	case r.isBootstrap:
		return 0
	case slices.ContainsFunc(r.seeds, func(seed *manifest.Object) bool { return seed.GroupKind() != kube.FluxRelease }):
		return 1
	}
	return 2
}

var bootstrapKey = kube.Key(kube.Kustomization, ownSource, ownSource)

// rootAt returns nil for a folder that starts nothing.
func rootAt(folder string, objects []*manifest.Object, files []string, checkout func() Checkout) *root {
	r := &root{beside: objects, files: files}
	for _, object := range objects {
		if IsGitOpsObject(object) {
			r.seeds = append(r.seeds, object)
		}
	}
	fromRoot := func(folder string) string {
		relative, _ := filepath.Rel(bounds.Identity(checkout().Root), bounds.Identity(folder)) // both are absolute
		return filepath.ToSlash(relative)
	}
	i := slices.IndexFunc(r.seeds, func(seed *manifest.Object) bool { return seed.Key() == bootstrapKey })
	switch sync := filepath.Join(folder, "gotk-sync.yaml"); {
	case i >= 0:
		r.seeds, r.isBootstrap = r.seeds[i:i+1], true
	case len(r.seeds) == 0 && kustomize.IsFolder(folder) && bounds.Exists(sync):
		r.seeds, r.isBootstrap = []*manifest.Object{bootstrapOf(fromRoot(filepath.Join(folder, "..")), sync)}, true
	case len(r.seeds) == 0:
		return nil
	default:
		r.name = fromRoot(folder)
		return r
	}
	r.name = pathOf(r.seeds[0])
	return r
}

// bootstrapOf returns what "flux bootstrap" will write into a file that is still empty.
func bootstrapOf(folder, file string) *manifest.Object {
	seed := manifest.Sketch(bootstrapKey)
	seed.Object["spec"] = map[string]any{"path": folder, "prune": true, "sourceRef": map[string]any{"kind": "GitRepository", "name": ownSource}}
	seed.Origin = manifest.Tracer(func(manifest.Path, manifest.Part) manifest.Place {
		return manifest.Place{Location: manifest.Location{File: file}}
	})
	return seed
}

func pathOf(gitOpsObject *manifest.Object) string {
	return path.Clean("./" + gitOpsObject.Text(spec("path")) + gitOpsObject.Text(spec("source", "path")))
}

// chooseViews gives a running cluster to the roots that it syncs or, if it syncs none, to the one that is meant for it.
func (p *Plan) chooseViews(roots []*root) {
	var open []*root
	for _, r := range roots {
		if r.view = p.options.View; p.options.Live == nil {
			continue
		}
		isOther := false
		for _, seed := range r.seeds {
			if running, _ := p.options.Live.Get(seed.Key()); running != nil {
				r.isLive, isOther = true, isOther || pathOf(running) != pathOf(seed)
			}
		}
		if r.isLive = r.isLive && !isOther; !isOther && r.rank() == roots[0].rank() {
			open = append(open, r)
		}
	}
	if len(open) == 1 {
		open[0].isLive = true
	}
	for _, r := range roots {
		if r.isLive {
			r.view = p.options.Live
		}
	}
}
