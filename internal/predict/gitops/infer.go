package gitops

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// A demand is all that GitOps objects ask of one source.
type demand struct {
	// Source has a URL, or else the name of a source of Flux.
	config.Source
	paths map[string]bool
	// folders are those that the objects are written in, and holder is the first of them.
	folders map[string]bool
	holder  *manifest.Object
}

// demands are keyed by the URL or the name.
type demands map[string]*demand

// inferSources finds the sources that are this checkout, or a folder of it, though no remote says so: a fork, a repository
// that lies inside another, an artifact that CI pushes. Each that may be, and cannot be shown to be, gets a note.
func inferSources(checkout Checkout, objects []*manifest.Object) (Checkout, []finding.Finding) {
	var notes []finding.Finding
	all := demandsOf(objects)
	isNamedByRemote := slices.ContainsFunc(slices.Collect(maps.Values(all)), func(d *demand) bool { return checkout.isRemote(d.URL) })
	for _, key := range slices.Sorted(maps.Keys(all)) {
		d := all[key]
		isStated := slices.ContainsFunc(checkout.Sources, func(known config.Source) bool { return names(known, d.URL, d.Name) })
		if isStated || checkout.isRemote(d.URL) {
			continue
		}
		// Where the repository goes by its own address, another with the same layout is its sibling.
		isGit := d.URL != "" && d.Name == "" && !strings.HasPrefix(d.URL, "oci://")
		if isNamedByRemote && isGit && !d.mayMirror(checkout) {
			continue
		}
		isOwn := d.Name == ownSource+"/"+ownSource
		switch folder, present := d.likeliestFolder(checkout.Root); {
		case present == 0, isOwn && folder == checkout.Root:
		case isOwn || d.isShownBy(present, folder, checkout):
			checkout.inferred = append(checkout.inferred, config.Source{URL: d.URL, Name: d.Name, Path: folder})
		case 2*present >= len(d.paths):
			notes = append(notes, d.undecided(checkout.relative(folder)))
		}
	}
	return checkout, notes
}

func demandsOf(objects []*manifest.Object) demands {
	sources := map[manifest.Key]*manifest.Object{}
	for _, object := range objects {
		if object.GroupKind().Group == anySource.Group {
			sources[object.Key()] = object
		}
	}
	all := demands{}
	for _, object := range objects {
		switch object.GroupKind() {
		case kube.Kustomization:
			all.addFlux(object, sources, spec("sourceRef"), spec("path"))
		case kube.FluxRelease:
			all.addFlux(object, sources, spec("chart", "spec", "sourceRef"), spec("chart", "spec", "chart"))
		case kube.Application, kube.ApplicationSet:
			all.addArgo(object)
		}
	}
	return all
}

func (all demands) addFlux(holder *manifest.Object, sources map[manifest.Key]*manifest.Object, reference, field manifest.Path) {
	key := referent(holder, reference, anySource)
	if key.Name == "" || !slices.Contains([]string{kube.GitRepository.Kind, "OCIRepository", "Bucket"}, key.Kind) {
		return
	}
	named := config.Source{Name: cmp.Or(key.Namespace, ownSource) + "/" + key.Name}
	// The source that Flux was bootstrapped with is known by its name, whatever its URL.
	if defined := sources[key]; defined != nil && key.Name != ownSource {
		if isPinned(defined) {
			return
		}
		named = config.Source{URL: defined.Text(spec("url"))}
	} else if defined != nil && key.Kind == kube.GitRepository.Kind {
		named.URL = defined.Text(spec("url"))
	}
	all.add(named, holder, holder.Text(field))
}

// isPinned is true of a repository that is taken at a release, as other people's are.
func isPinned(source *manifest.Object) bool {
	isFixed := source.Has(spec("ref", "tag")) || source.Has(spec("ref", "semver")) || source.Has(spec("ref", "commit"))
	return isFixed && source.GroupKind() == kube.GitRepository
}

func (all demands) addArgo(holder *manifest.Object) {
	for _, pattern := range []string{"spec.source", "spec.sources.*", "spec.template.spec.source", "spec.template.spec.sources.*"} {
		for _, block := range holder.Expand(pattern) {
			if !fixedRevision.MatchString(holder.Text(block.Child("targetRevision"))) {
				all.add(config.Source{URL: holder.Text(block.Child("repoURL"))}, holder, holder.Text(block.Child("path")))
			}
			all.addValueFiles(holder, block)
		}
	}
	for _, generator := range slices.Concat(holder.Expand("spec.generators.*.git"), holder.Expand("spec.generators.*.*.generators.*.git")) {
		for _, field := range slices.Concat(holder.Existing(generator, "directories.*.path"), holder.Existing(generator, "files.*.path")) {
			all.add(config.Source{URL: holder.Text(generator.Child("repoURL"))}, holder, holder.Text(field))
		}
	}
}

// addValueFiles adds the files that other sources take from this one, by its ref.
func (all demands) addValueFiles(holder *manifest.Object, block manifest.Path) {
	ref := holder.Text(block.Child("ref"))
	for _, file := range holder.Texts("spec.sources.*.helm.valueFiles.*") {
		if name, isOfThis := strings.CutPrefix(file, "$"+ref+"/"); isOfThis {
			all.add(config.Source{URL: holder.Text(block.Child("repoURL"))}, holder, name)
		}
	}
}

// fixedPart returns the part of a path that comes before any pattern or variable, from "/".
func fixedPart(name string) string {
	if i := strings.IndexAny(name, "*?[{$"); i >= 0 {
		name = path.Dir(name[:i])
	}
	return path.Join("/", name)
}

func (all demands) add(named config.Source, holder *manifest.Object, name string) {
	key := cmp.Or(named.Name, normalURL(named.URL))
	if name = fixedPart(name); name == "/" || key == "" || strings.ContainsAny(key, "{$") {
		return
	}
	if all[key] == nil {
		all[key] = &demand{Source: named, paths: map[string]bool{}, folders: map[string]bool{}, holder: holder}
	}
	all[key].paths[name], all[key].folders[filepath.Dir(holder.File())] = true, true
}

// likeliestFolder returns the folder above the objects that has the most of their paths, and how many.
func (d *demand) likeliestFolder(root string) (likeliest string, most int) {
	candidates := map[string]bool{}
	for folder := range d.folders {
		within, _ := filepath.Rel(disk.Identity(root), disk.Identity(folder)) // both are absolute
		for ; filepath.IsLocal(within) && within != "."; within = filepath.Dir(within) {
			candidates[filepath.Join(root, within)] = true
		}
	}
	for _, folder := range append([]string{root}, slices.Sorted(maps.Keys(candidates))...) {
		present := 0
		for name := range d.paths {
			if disk.Exists(filepath.Join(folder, name)) {
				present++
			}
		}
		if present > most {
			likeliest, most = folder, present
		}
	}
	return likeliest, most
}

// isShownBy reports whether the paths that a folder has are too many for chance. One is enough beside another sign.
func (d *demand) isShownBy(present int, folder string, checkout Checkout) bool {
	hasMost := 3*present >= 2*len(d.paths)
	return hasMost && (present > 1 || d.hasNameOf(folder, checkout) || d.asksForItself(folder))
}

// mayMirror reports whether the source has the repository's name, on another host.
func (d *demand) mayMirror(checkout Checkout) bool {
	host, _, _ := strings.Cut(normalURL(d.URL), "/")
	isOnHost := func(remote string) bool { return strings.HasPrefix(normalURL(remote), host+"/") }
	return d.hasNameOf(checkout.Root, checkout) && !slices.ContainsFunc(checkout.Remotes, isOnHost)
}

// hasNameOf reports whether the source is called like a folder, or like one of the remotes.
func (d *demand) hasNameOf(folder string, checkout Checkout) bool {
	name := path.Base(normalURL(d.URL))
	return name == strings.ToLower(filepath.Base(disk.Identity(folder))) ||
		slices.ContainsFunc(checkout.Remotes, func(remote string) bool { return name == path.Base(normalURL(remote)) })
}

// asksForItself reports whether one of the objects lies in a path that is asked for.
func (d *demand) asksForItself(top string) bool {
	for name := range d.paths {
		for folder := range d.folders {
			if disk.IsWithin(disk.Identity(filepath.Join(top, name)), disk.Identity(folder)) {
				return true
			}
		}
	}
	return false
}

func (d *demand) undecided(folder string) finding.Finding {
	key, value := "url", fetch.WithoutLogin(d.URL)
	if d.URL == "" {
		key, value = "name", d.Name
	}
	return rule.NotChecked.AtKey(d.holder, spec(), "Berth cannot tell whether the source %s is this repository, and takes it for another", value).
		WithFix("if it is, add to .berth.yaml: sources: [{%s: %q, path: %q}]", key, value, folder)
}
