package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
)

// An origin finds the lines of a built object. kustomize tells only its file,
// so a line counts as the source of a field only if it holds the same value.
type origin struct {
	built  *manifest.Object
	layers []*layer
	// base is the object as written. If it is nil, fallback is all that is known.
	base     *manifest.Object
	fallback manifest.Place
	// fileOf is set for a generated object. It returns the file that a key is read from, or nil.
	fileOf func(key string) *manifest.File
}

func (t *tree) originOf(built *manifest.Object, source *resource.Origin) manifest.Origin {
	top := t.layers[0]
	o := &origin{built: built, layers: t.layers, fallback: manifest.Place{Location: top.file()}}
	switch {
	case source == nil:
	case source.ConfiguredIn != "":
		o.fallback, o.fileOf = t.generatorOf(built, top.resolve(source.ConfiguredIn))
	default:
		path := disk.Identity(filepath.Join(top.absolute, source.Path))
		o.fallback.Location.File = top.resolve(source.Path)
		o.base = baseOf(built, t.resources[path])
		if entry, isInflated := t.inflatedBy[path]; isInflated {
			o.fallback = entry
		}
	}
	return o
}

func (t *tree) generatorOf(built *manifest.Object, file string) (_ manifest.Place, fileOf func(key string) *manifest.File) {
	list := manifest.Field(map[string]string{"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}[built.GetKind()])
	place, longest := manifest.Place{Location: manifest.Location{File: file}}, 0
	for _, l := range t.layers {
		for item := range l.written.Items(list) {
			name := l.written.Text(item.Child("name"))
			if l.absolute == disk.Identity(filepath.Dir(file)) && strings.Contains(built.GetName(), name) && len(name) > longest {
				place, longest = l.locate(item.Child("name"), manifest.AtValue), len(name)
				fileOf = func(key string) *manifest.File { return t.generatorFile(l, item, key) }
			}
		}
	}
	return place, fileOf
}

// generatorFile reads the file that a generator lists for a key, as PATH or as KEY=PATH.
func (t *tree) generatorFile(l *layer, generator manifest.Path, key string) *manifest.File {
	for item := range l.written.Items(generator.Child("files")) {
		name, path, isNamed := strings.Cut(l.written.Text(item), "=")
		if !isNamed {
			name, path = filepath.Base(name), name
		}
		if path = l.resolve(path); name != key || !t.Bounds.Holds(path) || !isRegular(path) {
			continue
		}
		if data, err := disk.Read(path); err == nil {
			return manifest.NewFile(path, data)
		}
	}
	return nil
}

// baseOf finds an object among those of its file. Its name may have gained a prefix and a suffix.
func baseOf(built *manifest.Object, candidates []*manifest.Object) *manifest.Object {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(base *manifest.Object) bool { return base.GetKind() != built.GetKind() })
	if len(candidates) == 1 {
		return candidates[0]
	}
	candidates = slices.DeleteFunc(candidates, func(base *manifest.Object) bool { return !strings.Contains(built.GetName(), base.GetName()) })
	fit := func(base *manifest.Object) int {
		if base.GetNamespace() == built.GetNamespace() {
			return 2*len(base.GetName()) + 1
		}
		return 2 * len(base.GetName())
	}
	slices.SortStableFunc(candidates, func(a, b *manifest.Object) int { return cmp.Compare(fit(b), fit(a)) })
	if len(candidates) == 0 || len(candidates) > 1 && fit(candidates[0]) == fit(candidates[1]) {
		return nil
	}
	return candidates[0]
}

// Locate implements manifest.Origin.
func (o *origin) Locate(field manifest.Path, part manifest.Part) manifest.Place {
	value, isSet := field.In(o.built.Object)
	if !isSet {
		return o.Locate(field.Parent(), manifest.AtKey)
	}
	if span := part.Span; o.fileOf != nil && span.Line > 0 {
		if file := o.fileOf(field.LastKey()); file != nil && file.Text == manifest.NewFile("", []byte(o.built.Text(field))).Text {
			return manifest.Place{Location: file.At(span.Line, span.Column, span.Width)}
		}
	}
	if o.base == nil {
		return o.fallback
	}
	inBase, isInBase := counterpart(field, o.built.Object, o.base.Object)
	baseValue, _ := inBase.In(o.base.Object)
	basePlace := o.base.Locate(inBase, part)
	if isInBase && (part == manifest.AtKey || reflect.DeepEqual(value, baseValue)) {
		return basePlace
	}
	place, isKnown := o.changeOf(field, part, value, baseValue)
	switch {
	case isInBase && !isScalar(value):
		if isKnown {
			basePlace.Related = append(basePlace.Related, manifest.Related{Message: "the kustomization changes that here", Location: place.Location})
		}
		return basePlace
	case isKnown:
		place.Related = append(place.Related, manifest.Related{Message: "the base is here", Location: basePlace.Location})
	case isInBase:
		place = basePlace
	default:
		place = o.fallback
	}
	if isScalar(value) && part.Span.Line == 0 && !strings.Contains(place.Location.Text, fmt.Sprint(value)) {
		place.Rendered = fmt.Sprintf("%s: %v", field, value)
	}
	return place
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

// changeOf finds the patch or the directive that gave a field its value, from the strongest to the weakest.
func (o *origin) changeOf(field manifest.Path, part manifest.Part, value, baseValue any) (manifest.Place, bool) {
	for _, l := range o.layers {
		for _, p := range slices.Backward(l.patches) {
			if p.selects(o.base) || p.selects(o.built) {
				if inPatch, sets := p.sets(field, o.built, value); sets {
					return p.locate(inPatch, part), true
				}
			}
		}
		if place, isKnown := l.directiveOf(field, part, value, baseValue); isKnown {
			return place, true
		}
	}
	return manifest.Place{}, false
}

// sets returns where the patch holds the value of a field.
func (p patch) sets(field manifest.Path, built *manifest.Object, value any) (manifest.Path, bool) {
	holds := func(written any) bool {
		return !isScalar(value) && !isScalar(written) || reflect.DeepEqual(written, value)
	}
	if p.operations == nil {
		inPatch, isSet := counterpart(field, built.Object, p.partial.Object)
		written, _ := inPatch.In(p.partial.Object)
		return inPatch, isSet && holds(written)
	}
	for i := range slices.Backward(p.operations) {
		operation := manifest.Path{}.Index(i)
		pointer, _ := operation.Child("path").In(p.operations)
		text, _ := pointer.(string)
		if rest, isBelow := belowPointer(field, text); isBelow {
			inPatch := operation.Child("value").Join(rest)
			if written, isSet := inPatch.In(p.operations); isSet && holds(written) {
				return inPatch, true
			}
		}
	}
	return nil, false
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// belowPointer returns what is left of a field after a JSON pointer.
func belowPointer(field manifest.Path, pointer string) (manifest.Path, bool) {
	tokens := strings.Split(pointer, "/")[1:]
	if len(tokens) == 0 || len(tokens) > len(field) {
		return nil, false
	}
	for i, token := range tokens {
		if step := field[i]; step.IsIndex && token != "-" && token != strconv.Itoa(step.Index) || !step.IsIndex && step.Key != pointerEscapes.Replace(token) {
			return nil, false
		}
	}
	return field[len(tokens):], true
}
