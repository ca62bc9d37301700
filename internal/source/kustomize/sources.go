package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/berth-dev/berth/internal/manifest"
)

// sources tell the file that each built object has come from. Only a finding pays for them.
type sources struct {
	// written has the places that may give an object of some kind, and of some kind and name.
	written func() map[manifest.Ref][]resource.Origin
	// told has kustomize's own word, from a second build, in the order of the objects.
	told func() []*resource.Origin
}

func (t *tree) sources() sources {
	return sources{written: sync.OnceValue(t.writtenSources), told: sync.OnceValue(t.askForOrigins)}
}

// hashSuffix is what kustomize adds to the name of a generated object.
var hashSuffix = regexp.MustCompile(`-[2-9a-z]{10}$`)

// of returns nil if the source of the object at an index is not known.
func (s sources) of(index int, built *manifest.Object) *resource.Origin {
	for _, name := range []string{built.GetName(), hashSuffix.ReplaceAllString(built.GetName(), ""), ""} {
		if places := s.written()[manifest.Ref{Kind: built.GetKind(), Name: name}]; len(places) == 1 {
			return &places[0]
		}
	}
	if told := s.told(); index < len(told) {
		return told[index]
	}
	return nil
}

func (t *tree) writtenSources() map[manifest.Ref][]resource.Origin {
	places := map[manifest.Ref][]resource.Origin{}
	// With a prefix, one object may get the name that another is written with.
	isRenamed := slices.ContainsFunc(t.layers, func(l *layer) bool { return l.NamePrefix+l.NameSuffix != "" })
	add := func(kind, name string, place resource.Origin) {
		for _, ref := range []manifest.Ref{{Kind: kind, Name: name}, {Kind: kind}} {
			if !slices.Contains(places[ref], place) && (ref.Name == "" || !isRenamed) {
				places[ref] = append(places[ref], place)
			}
		}
	}
	for _, l := range t.layers {
		if l.hasPlugins() {
			return nil
		}
		generated := resource.Origin{ConfiguredIn: t.fromTop(filepath.Join(l.absolute, filepath.Base(fileIn(l.folder))))}
		for _, generator := range l.ConfigMapGenerator {
			add("ConfigMap", generator.Name, generated)
		}
		for _, generator := range l.SecretGenerator {
			add("Secret", generator.Name, generated)
		}
	}
	for path, objects := range t.resources {
		for _, object := range objects {
			add(object.GetKind(), object.GetName(), resource.Origin{Path: t.fromTop(path)})
		}
	}
	return places
}

func (t *tree) askForOrigins() (origins []*resource.Origin) {
	files := t.fileSystem()
	files.asksForOrigins = true
	// The first build has worked. If a file has gone since, the kustomization is the place.
	_ = t.run(files, func(made *resource.Resource) error {
		origin, err := made.GetOrigin()
		origins = append(origins, origin)
		return err
	})
	return origins
}
