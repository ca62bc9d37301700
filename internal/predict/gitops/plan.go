// Package gitops renders what Flux and Argo CD would deploy from a repository, cluster by cluster.
//
// A gitOpsObject is an object of which a controller makes an install, and a unit is that install. A root is where
// a cluster's GitOps objects start: Flux's own folder, or GitOps objects that no other one reaches.
package gitops

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/source"
)

// Options say what the renders have to go by.
type Options struct {
	Source   source.Options
	Server   *apiserver.Server
	Checkout func() Checkout
	// IsNamed reports whether the user gave this very path, and Below returns the part of it that the user did not give.
	IsNamed func(path string) bool
	Below   func(path string) string
	// View is what is known of any cluster. Live, if set, is a running one, which only the root that it syncs is judged by.
	View, Live cluster.View
	// HasRelease, if set, tells the releases of an earlier revision, which Flux upgrades.
	HasRelease func(Release) bool
	// Change, if set, lets a cluster that reads none of its files go unrendered.
	Change *Change
}

// A Plan sorts the installs at some paths into clusters. It must be closed.
type Plan struct {
	Clusters []*Cluster
	// Untouched are the other clusters, which read no changed file. They lack most of their objects, but no CRD that is written in a file.
	Untouched []*Cluster
	// Rest are the installs that no cluster reaches.
	Rest []*source.Install
	// Deploys means that a cluster is synced from the checkout, so that the rest is not in use.
	Deploys bool
	// Notes say which sources may be the checkout.
	Notes []finding.Finding

	options Options
	// roots are those that start a cluster, and read has the identity of each file that they read.
	roots         []*root
	read          map[string]bool
	forPlugins    []string
	forGenerators []string
	// env are the objects of all paths, which a root that is not whole may rely on.
	env     cluster.Set
	ignored memo.Map[ignoreKey, exclusion]

	mutex sync.Mutex
	// scratch holds the artifacts, and copies has the original of each file in there.
	scratch string
	copies  map[string]string
}

// Make follows the GitOps objects among some installs.
func Make(ctx context.Context, installs []*source.Install, options Options) (*Plan, error) {
	p := &Plan{Rest: installs, options: options, copies: map[string]string{}, read: map[string]bool{}}
	roots := rootsOf(sitesOf(installs), options.Checkout)
	if len(roots) == 0 {
		return p, nil
	}
	// Only what "flux bootstrap" has written is known to need nothing from the other installs.
	if !roots[0].isBootstrap || slices.ContainsFunc(roots, (*root).isInstance) {
		if err := source.Build(ctx, installs, options.Source); err != nil {
			return p, err
		}
		roots = rootsOf(sitesOf(installs), options.Checkout)
	}
	roots = p.locateSources(roots, p.placedAll(installs))
	p.chooseViews(roots)

	made, err := p.expand(ctx, roots, installs)
	for _, e := range made {
		p.roots = append(p.roots, e.root)
		if e.isProbe {
			p.Untouched = append(p.Untouched, e.clusters()...)
		} else {
			p.Clusters = append(p.Clusters, e.clusters()...)
		}
		p.Deploys, p.forPlugins = p.Deploys || e.deploys, append(p.forPlugins, e.plugged...)
		p.forGenerators = append(p.forGenerators, e.generated...)
		maps.Copy(p.read, e.reached)
	}
	p.Rest = p.Unreached(installs)
	return p, err
}

func (p *Plan) placedAll(installs []*source.Install) (objects []*manifest.Object) {
	for _, install := range installs {
		objects = append(objects, p.placed(install)...)
	}
	return objects
}

// openRoots builds all installs, which a root that is not whole may rely on, and returns those roots.
func (p *Plan) openRoots(ctx context.Context, whole []*root, installs []*source.Install) ([]*root, error) {
	if err := source.Build(ctx, installs, p.options.Source); err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(rootsOf(sitesOf(installs), p.options.Checkout), func(r *root) bool { return r.isBootstrap })
	roots := slices.Concat(whole, open)
	// The ConfigMaps beside a root hold the settings of that cluster alone.
	isLocal := map[manifest.Key]bool{}
	for _, r := range roots {
		for _, object := range r.beside {
			isLocal[object.Key()] = object.GroupKind() == kube.ConfigMap
		}
	}
	p.env = cluster.NewSet(slices.DeleteFunc(p.placedAll(installs), func(object *manifest.Object) bool { return isLocal[object.Key()] }))
	p.chooseViews(roots)
	return open, nil
}

// locateSources completes the checkout, and returns the roots that can be followed in it.
func (p *Plan) locateSources(roots []*root, objects []*manifest.Object) []*root {
	for _, r := range roots {
		if r.isInstance() {
			objects = slices.Concat(objects, r.seeds, r.beside)
		}
	}
	var checkout Checkout
	checkout, p.Notes = inferSources(p.options.Checkout(), objects)
	p.options.Checkout = func() Checkout { return checkout }
	roots = slices.DeleteFunc(roots, func(r *root) bool { return r.isInstance() && !disk.Exists(r.syncedFolder(checkout)) })
	for _, r := range roots {
		if r.isInstance() {
			r.takeSettings(r.syncedFolder(checkout), objects)
		}
	}
	return roots
}

// Close removes the artifacts. The places of findings must be known by then.
func (p *Plan) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // the system clears what is left
	}
}

func (p *Plan) newFolder() (folder string, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.scratch == "" {
		if p.scratch, err = source.NewRoot(); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(p.scratch, "")
}

// original returns the file that one of an artifact was copied from, and any other path as it is.
func (p *Plan) original(path string) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if from, isCopy := p.copies[path]; isCopy {
		return from
	}
	return path
}

// Unreached returns the installs that no cluster reads.
func (p *Plan) Unreached(installs []*source.Install) []*source.Install {
	var rest []*source.Install
	for _, install := range installs {
		// One environment of a chart may install itself, while the others are installed by hand.
		if install.Variant.File != "" && p.Starts(install, install.Path) && !p.read[disk.Identity(install.Variant.File)] {
			rest = append(rest, install)
			continue
		}
		_, left := source.Split([]*source.Install{install}, func(path string) bool { return path != "" && p.read[disk.Identity(ownFile(path))] })
		rest = append(rest, left...)
	}
	return rest
}

// Starts reports whether a cluster starts at one of the paths of an install.
func (p *Plan) Starts(install *source.Install, path string) bool {
	return slices.ContainsFunc(p.roots, func(r *root) bool {
		if install.IsLoose() {
			return r.install.IsLoose() && r.folder == filepath.Dir(path)
		}
		return r.install == install
	})
}

// IsForPlugin reports whether a path is one that an Application gives to a plugin, or a file in there.
func (p *Plan) IsForPlugin(path string) bool {
	if isFile(path) {
		path = filepath.Dir(path)
	}
	return slices.Contains(p.forPlugins, disk.Identity(path))
}

// MayBeGenerated reports whether a path lies where an ApplicationSet that could not be run takes its sources from.
func (p *Plan) MayBeGenerated(path string) bool {
	return slices.ContainsFunc(p.forGenerators, func(folder string) bool { return disk.IsWithin(folder, disk.Identity(path)) })
}

// Uses reports whether a cluster starts in a folder, or reads a file of it.
func (p *Plan) Uses(folder string) bool {
	folder = disk.Identity(folder)
	for file := range p.read {
		if disk.IsWithin(folder, file) {
			return true
		}
	}
	return slices.ContainsFunc(p.roots, func(r *root) bool { return disk.IsWithin(folder, disk.Identity(r.folder)) })
}

// ownFile stands for a chart or a kustomization among the files that are reached, since only files are copied.
func ownFile(path string) string {
	if isFile(path) {
		return path
	}
	for _, name := range []string{"Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if file := filepath.Join(path, name); disk.Exists(file) {
			return file
		}
	}
	return path
}

// relocate points a finding of a unit at the repository: from a copy to its original, and from a download to what names it.
func (p *Plan) relocate(u *Unit, found finding.Finding) finding.Finding {
	if found = u.qualify(found.Reworded(p.tidy)); u.pin != "" && found.Severity != finding.Note {
		found = found.Doubted("the source is pinned to %s, which may differ from this checkout", u.pin)
	}
	for i, related := range found.Related {
		if found.Related[i].Location.File = p.original(related.Location.File); p.isElsewhere(found.Related[i].Location.File) {
			found.Related[i].Location.File = p.tidy(related.Location.File)
		}
	}
	at := found.Location
	if at.File = p.original(at.File); p.isElsewhere(at.File) && at.Line > 0 {
		at.File = p.tidy(at.File)
		found, at = found.WithRelated(at, "the line in what was fetched"), manifest.Location{}
	}
	for ; u != nil && (at.File == "" || p.isElsewhere(at.File)); u = u.parent {
		at = u.GitOpsObject.Locate(u.subject, manifest.AtKey).Location
		at.File = p.original(at.File)
	}
	found.Location = at
	return found
}

func (p *Plan) foreignFolders() []string {
	folders := []string{p.scratch}
	if cache := p.options.Source.Cache; cache != nil {
		folders = append(folders, cache.Folder)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

func (p *Plan) isElsewhere(file string) bool {
	return slices.ContainsFunc(p.foreignFolders(), func(folder string) bool { return disk.IsWithin(folder, file) })
}

// tidy cuts the folder of each download and artifact from the paths in a text.
func (p *Plan) tidy(text string) string {
	for _, folder := range p.foreignFolders() {
		parts := strings.Split(text, folder+string(filepath.Separator))
		for i := 1; i < len(parts); i++ {
			parts[i] = strings.TrimPrefix(strings.TrimLeft(parts[i], "0123456789abcdef"), string(filepath.Separator))
		}
		text = strings.Join(parts, "")
	}
	return text
}
