package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A root is a group of GitOps objects that may be the start of a cluster.
type root struct {
	name  string
	seeds []*manifest.Object
	// install is what it is written in, and folder its part of that if those are the loose manifests.
	install *source.Install
	folder  string
	// beside are the other objects there, and files the identities of those that hold its seeds.
	beside []*manifest.Object
	files  []string
	// isBootstrap means that its one seed is the Kustomization from which Flux syncs all of a cluster.
	isBootstrap bool

	view   cluster.View
	isLive bool
}

// A site is a chart, a kustomization or a folder of loose manifests, with the objects that may start a cluster.
type site struct {
	install *source.Install
	folder  string
	objects []*manifest.Object
}

func sitesOf(installs []*source.Install) []site {
	var sites []site
	for _, install := range installs {
		switch {
		case len(install.Variants) > 0: // its defaults are not what is installed
		case !install.IsLoose():
			sites = append(sites, site{install, install.Path, homed(install.Objects, install.Namespace)})
		case slices.ContainsFunc(install.Objects, mayStartCluster):
			sites = append(sites, foldersOf(install)...)
		}
	}
	return sites
}

func mayStartCluster(object *manifest.Object) bool {
	return isOfController(object) || object.GroupKind() == fluxInstanceKind
}

func foldersOf(loose *source.Install) []site {
	var sites []site
	indexes := map[string]int{}
	for _, object := range homed(loose.Objects, loose.Namespace) {
		if !mayStartCluster(object) && object.GroupKind() != kube.ConfigMap {
			continue
		}
		folder := filepath.Dir(object.File())
		i, isKnown := indexes[folder]
		if !isKnown {
			i, indexes[folder], sites = len(sites), len(sites), append(sites, site{install: loose, folder: folder})
		}
		sites[i].objects = append(sites[i].objects, object)
	}
	return sites
}

// rootsOf puts those first that are likeliest to reach the others.
func rootsOf(sites []site, checkout func() Checkout) []*root {
	var roots []*root
	for _, s := range sites {
		roots = append(roots, s.instanceRoots()...)
		if r := s.root(checkout); r != nil {
			roots = append(roots, r)
		}
	}
	slices.SortStableFunc(roots, func(a, b *root) int { return cmp.Compare(a.rank(), b.rank()) })
	return roots
}

// A rank says how likely a root is to be at the top.
type rank int

const (
	bootstrap rank = iota
	// syncs is the rank of a Kustomization or an Application, and releases that of HelmReleases alone.
	syncs
	releases
)

func (r *root) rank() rank {
	switch {
	case r.isBootstrap:
		return bootstrap
	case slices.ContainsFunc(r.seeds, func(seed *manifest.Object) bool { return seed.GroupKind() != kube.FluxRelease }):
		return syncs
	}
	return releases
}

var bootstrapKey = kube.Key(kube.Kustomization, ownSource, ownSource)

// root returns nil for a site that starts nothing.
func (s site) root(checkout func() Checkout) *root {
	r := &root{install: s.install, folder: s.folder, beside: s.objects}
	for _, object := range s.objects {
		if IsGitOpsObject(object) {
			r.seeds = append(r.seeds, object)
		}
	}
	r.files = s.filesOf(r.seeds)
	i := slices.IndexFunc(r.seeds, func(seed *manifest.Object) bool { return seed.Key() == bootstrapKey })
	switch sync := filepath.Join(s.folder, "gotk-sync.yaml"); {
	case i >= 0:
		r.seeds, r.isBootstrap = r.seeds[i:i+1], true
	case len(r.seeds) == 0 && kustomize.IsFolder(s.folder) && disk.Exists(sync):
		r.seeds, r.isBootstrap = []*manifest.Object{bootstrapOf(checkout().relative(filepath.Join(s.folder, "..")), sync)}, true
	case len(r.seeds) == 0:
		return nil
	default:
		r.name = checkout().relative(cmp.Or(s.install.Variant.File, s.folder))
		// One that syncs its own folder makes the others, with its patches and variables.
		syncsItself := func(seed *manifest.Object) bool {
			return seed.GroupKind() == kube.Kustomization && pathOf(seed) == r.name
		}
		if i := slices.IndexFunc(r.seeds, syncsItself); i >= 0 {
			r.seeds = r.seeds[i : i+1]
		}
		return r
	}
	r.name = pathOf(r.seeds[0])
	return r
}

func (s site) filesOf(seeds []*manifest.Object) []string {
	if !s.install.IsLoose() {
		return []string{disk.Identity(cmp.Or(s.install.Variant.File, ownFile(s.folder)))}
	}
	var files []string
	for _, seed := range seeds {
		files = append(files, disk.Identity(seed.File()))
	}
	return files
}

// instanceRoots returns what the Flux Operator is told to sync.
func (s site) instanceRoots() []*root {
	var roots []*root
	for _, object := range s.objects {
		if instance, isOne := fluxInstanceIn(object); isOne {
			seed, repository := instance.objects()
			roots = append(roots, &root{
				name: pathOf(seed), seeds: []*manifest.Object{seed}, beside: []*manifest.Object{repository},
				install: s.install, folder: s.folder, isBootstrap: true,
			})
		}
	}
	return roots
}

// guessesAt reports whether an object is one of the seeds, which Berth had to render without knowing their namespace.
// That is so where a root deploys itself.
func (r *root) guessesAt(object *manifest.Object) bool {
	return r.install.Namespace == "" && slices.ContainsFunc(r.seeds, func(seed *manifest.Object) bool {
		isUnplaced := seed.GetNamespace() == "" || seed.GetNamespace() == metav1.NamespaceDefault && r.install.Kind == source.Chart
		return isUnplaced && seed.GroupKind() == object.GroupKind() && seed.GetName() == object.GetName() &&
			disk.Identity(seed.File()) == disk.Identity(object.File())
	})
}

// isInstance is true of a root that no file holds, since the Flux Operator makes it.
func (r *root) isInstance() bool { return r.isBootstrap && len(r.files) == 0 }

// syncedFolder is empty for a FluxInstance that syncs another repository.
func (r *root) syncedFolder(checkout Checkout) string {
	repository := r.beside[0]
	if folder, isAtHand := checkout.folderOf(repository.Text(spec("url")), repository.GetNamespace()+"/"+repository.GetName()); isAtHand {
		return tree{root: folder}.join(r.name)
	}
	return ""
}

// takeSettings puts the ConfigMaps of a folder beside the root, which may take its own variables from them once it has run.
func (r *root) takeSettings(folder string, objects []*manifest.Object) {
	for _, object := range objects {
		if object.GroupKind() == kube.ConfigMap && disk.IsWithin(disk.Identity(folder), disk.Identity(object.File())) {
			r.beside = append(r.beside, object)
		}
	}
}

// bootstrapOf returns what "flux bootstrap" will write into a file that is still empty.
func bootstrapOf(folder, file string) *manifest.Object {
	seed := syncOf(ownSource, kube.GitRepository.Kind, folder)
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
