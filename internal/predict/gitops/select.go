package gitops

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
)

// expand follows the roots, and returns those that start a cluster. The others are reached by one of these, or are switched off.
func (p *Plan) expand(ctx context.Context, roots []*root, installs []*source.Install) ([]*expansion, error) {
	whole := slices.DeleteFunc(slices.Clone(roots), func(r *root) bool { return !r.isBootstrap })
	untouched, err := p.probeUntouched(ctx, whole, installs)
	if err != nil {
		return nil, err
	}
	made, err := p.follow(ctx, nil, whole, untouched)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(roots, func(r *root) bool { return !r.isBootstrap && !r.isSpareBeside(made) }) {
		open, err := p.openRoots(ctx, whole, installs)
		if err != nil {
			return nil, err
		}
		if made, err = p.follow(ctx, made, open, nil); err != nil {
			return nil, err
		}
	}
	var kept []*expansion
	for _, e := range slices.SortedStableFunc(slices.Values(made), func(a, b *expansion) int { return cmp.Compare(len(b.reached), len(a.reached)) }) {
		if !slices.ContainsFunc(kept, func(larger *expansion) bool { return larger.leavesOut(e.root, e.leads) }) {
			kept = append(kept, e)
		}
	}
	return slices.DeleteFunc(made, func(e *expansion) bool { return !slices.Contains(kept, e) }), nil
}

// follow adds the expansions of some roots to earlier ones, and drops those that they reach. A probe stands in for one.
func (p *Plan) follow(ctx context.Context, made []*expansion, roots []*root, probes map[*root]*expansion) ([]*expansion, error) {
	for _, r := range roots {
		if r.isSpareBeside(made) {
			continue
		}
		e := probes[r]
		if e == nil {
			e = p.newExpansion(r)
			if err := e.run(ctx); err != nil {
				return nil, err
			}
		}
		e.survey()
		made = append(slices.DeleteFunc(made, func(earlier *expansion) bool { return e.reaches(earlier.root) }), e)
	}
	return made, nil
}

// isSpareBeside saves most renders: what a bootstrap leaves out is known without following it.
func (r *root) isSpareBeside(made []*expansion) bool {
	return slices.ContainsFunc(made, func(e *expansion) bool { return e.reaches(r) || e.root.isBootstrap && e.leavesOut(r, false) })
}

// A territory is the part of the checkout that a root is in charge of. Its folders are identities.
type territory struct {
	// deploys means that the root deploys from the checkout, so that it says what is in use there.
	deploys bool
	// leads means that it makes further Kustomizations or Applications.
	leads bool
	// synced are the paths of its units, and catalogs the folders whose subfolders hold their GitOps objects.
	synced, catalogs map[string]bool
	// plugged are the paths that a plugin of Argo CD renders.
	plugged []string
	// generated are the folders in which an ApplicationSet that could not be run finds its sources.
	generated []string
}

func (e *expansion) survey() {
	top := disk.Identity(e.options.Checkout().Root)
	e.synced, e.catalogs = map[string]bool{}, map[string]bool{}
	for file := range e.reached {
		e.deploys = e.deploys || disk.IsWithin(top, file)
	}
	e.deploys = e.deploys && e.root.rank() != releases && !e.isExample(e.root)
	for _, u := range e.units {
		if u.Path != "" {
			e.synced[disk.Identity(u.Path)] = true
		}
		e.plugged = append(e.plugged, e.pluginPaths(u.GitOpsObject)...)
		if u.Incomplete && u.GitOpsObject.GroupKind() == kube.ApplicationSet {
			e.generated = append(e.generated, e.templatePaths(u.GitOpsObject)...)
		}
		if u.parent != nil && u.GitOpsObject.GroupKind() != kube.FluxRelease {
			e.leads = true
			e.catalogs[disk.Identity(filepath.Join(e.original(u.GitOpsObject.File()), "..", ".."))] = true
		}
	}
	for folder := top; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		delete(e.synced, folder)
		delete(e.catalogs, folder)
	}
}

func (p *Plan) pluginPaths(application *manifest.Object) []string {
	var paths []string
	for _, block := range slices.Concat(application.Expand("spec.source"), application.Expand("spec.sources.*")) {
		folder, isAtHand := p.options.Checkout().folderOf(application.Text(block.Child("repoURL")), "")
		if isAtHand && application.Has(block.Child("plugin")) {
			paths = append(paths, disk.Identity(tree{root: folder}.join(application.Text(block.Child("path")))))
		}
	}
	return paths
}

// templatePaths returns the part before any parameter of each path of the checkout that an ApplicationSet's template names.
func (p *Plan) templatePaths(set *manifest.Object) []string {
	var paths []string
	for _, block := range slices.Concat(set.Expand("spec.template.spec.source"), set.Expand("spec.template.spec.sources.*")) {
		folder, isAtHand := p.options.Checkout().folderOf(set.Text(block.Child("repoURL")), "")
		if name := fixedPart(set.Text(block.Child("path"))); isAtHand && name != "/" && !set.Has(block.Child("plugin")) {
			paths = append(paths, disk.Identity(filepath.Join(folder, name)))
		}
	}
	return paths
}

func (e *expansion) reaches(r *root) bool {
	if r.isBootstrap && e.root.isBootstrap && r.name == e.root.name {
		return true
	}
	return !r.isInstance() && !slices.ContainsFunc(r.files, func(file string) bool { return !e.reached[file] })
}

// leavesOut reports whether a root that this one does not reach is switched off, and not the start of another cluster.
func (e *expansion) leavesOut(r *root, rootLeads bool) bool {
	folder := disk.Identity(r.folder)
	switch {
	case !e.deploys || e.options.IsNamed(r.folder):
		return false
	case e.isExample(r):
		return true
	case r.isBootstrap || r.install.Variant.File != "" && r.install.Path == e.root.install.Path:
		return false
	case liesIn(e.synced, folder):
		return true
	case rootLeads || e.isPeer(r):
		return false
	case isFlux(e.root) && isFlux(r):
		return e.root.isBootstrap || e.leads || r.rank() == releases
	}
	return liesIn(e.catalogs, filepath.Dir(folder))
}

var (
	exampleFolder = regexp.MustCompile(`(?i)(?:^|/)(?:examples?|samples?|docs?)(?:/|$)`)
	clusterFolder = regexp.MustCompile(`(?i)(?:^|/)(?:clusters|bootstrap)(?:/|$)`)
	// environmentFolder matches the top of an environment, and a folder right in there.
	environmentFolder = regexp.MustCompile(`(?i)(?:^|/)(?:envs?|environments?|sites)/[^/]+(?:/[^/]+)?$`)
)

func (p *Plan) isExample(r *root) bool {
	return r.install.Variant.IsTest || exampleFolder.MatchString(p.options.Below(r.folder))
}

// isPeer reports whether a root lies where that of another cluster would.
func (e *expansion) isPeer(r *root) bool {
	own := e.root.folder
	if e.root.isBootstrap && e.units[0].Path != "" {
		own = e.units[0].Path
	}
	isSibling := filepath.Dir(disk.Identity(own)) == filepath.Dir(disk.Identity(r.folder))
	place := e.options.Checkout().relative(r.folder)
	return isSibling || clusterFolder.MatchString(place) || r.rank() == syncs && environmentFolder.MatchString(place)
}

func isFlux(r *root) bool {
	return !slices.ContainsFunc(r.seeds, func(seed *manifest.Object) bool { return seed.GroupKind().Group == kube.Application.Group })
}

// liesIn reports whether an identity is one of some folders, or lies below one.
func liesIn(folders map[string]bool, path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if folders[path] {
			return true
		}
	}
	return false
}
