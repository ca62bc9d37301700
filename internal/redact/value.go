package redact

import (
	"reflect"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// Value returns a copy of a report, or of any other tree of structs, pointers, slices and maps, in which every
// exported string has passed the redactor. So a new field is covered without a change here.
//
// Only passwords are hidden in the name of an object, in a string of a named type, which is taken for an enum,
// and in a field with the tag `redact:"name"`. The names of objects stay in the other strings too.
func Value[T any](r *Redactor, value T) T {
	var names []string
	copier{
		text: func(text string, _ bool) string { return text },
		ref: func(ref manifest.Ref) manifest.Ref {
			names = append(names, ref.Namespace, ref.Name)
			return ref
		},
		location: func(at manifest.Location) manifest.Location { return at },
		edits:    func(edits finding.Edits) finding.Edits { return edits },
	}.rewrite(reflect.ValueOf(&value).Elem(), false)
	r.AddNames(names...)

	copier{text: r.field, ref: r.ref, location: r.location, edits: r.edits}.rewrite(reflect.ValueOf(&value).Elem(), false)
	return value
}

func (r *Redactor) field(text string, isName bool) string {
	if isName {
		return r.identifier(text)
	}
	return r.Text(text)
}

func (r *Redactor) ref(ref manifest.Ref) manifest.Ref {
	return manifest.Ref{
		APIVersion: r.identifier(ref.APIVersion),
		Kind:       r.identifier(ref.Kind),
		Namespace:  r.Name(ref.Namespace),
		Name:       r.Name(ref.Name),
	}
}

// edits drops all if any has a secret, since a mask must never be written into a file.
func (r *Redactor) edits(edits finding.Edits) finding.Edits {
	if slices.ContainsFunc(edits, func(e finding.Edit) bool {
		return e.Sensitive || r.Text(e.Text) != e.Text || r.identifier(e.File) != e.File
	}) {
		return nil
	}
	return edits
}

// A copier has a function for each type that holds text.
type copier struct {
	text     func(text string, isName bool) string
	ref      func(manifest.Ref) manifest.Ref
	location func(manifest.Location) manifest.Location
	edits    func(finding.Edits) finding.Edits
}

// rewrite changes a settable value. It copies whatever that points to, so nothing that it shares is changed.
func (c copier) rewrite(value reflect.Value, isName bool) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(c.text(value.String(), isName || value.Type() != reflect.TypeFor[string]()))
	case reflect.Struct:
		c.rewriteStruct(value)
	case reflect.Pointer:
		if !value.IsNil() {
			value.Set(c.copyOf(value.Elem(), isName).Addr())
		}
	case reflect.Interface:
		if !value.IsNil() {
			value.Set(c.copyOf(value.Elem(), isName))
		}
	case reflect.Slice:
		if edits, isEdits := reflect.TypeAssert[finding.Edits](value); isEdits {
			value.Set(reflect.ValueOf(c.edits(edits)))
			return
		}
		if value.Len() > 0 {
			value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		}
		for i := range value.Len() {
			c.rewrite(value.Index(i), isName)
		}
	case reflect.Map:
		if value.Len() > 0 {
			copied := reflect.MakeMap(value.Type())
			for key, item := range value.Seq2() {
				copied.SetMapIndex(c.copyOf(key, true), c.copyOf(item, isName))
			}
			value.Set(copied)
		}
	}
}

func (c copier) copyOf(value reflect.Value, isName bool) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	c.rewrite(copied, isName)
	return copied
}

func (c copier) rewriteStruct(value reflect.Value) {
	switch known := value.Addr().Interface().(type) {
	case *manifest.Ref:
		*known = c.ref(*known)
	case *manifest.Location:
		*known = c.location(*known)
	default:
		for field, content := range value.Fields() {
			if field.IsExported() {
				c.rewrite(content, field.Tag.Get("redact") == "name")
			}
		}
	}
}
