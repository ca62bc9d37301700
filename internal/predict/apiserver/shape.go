package apiserver

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// A shape tells which fields may stand at one place in an object.
type shape interface {
	// keys are the names of a struct's fields, in order.
	keys() []string
	// field returns the shape under a key of a struct or map, or nil.
	field(key string) shape
	// item returns the shape of a list's items, or nil if this is no list.
	item() shape
}

// A goShape is the shape of a built-in type.
type goShape struct{ reflect.Type }

func shapeOf(goType reflect.Type) goShape {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return goShape{goType}
}

func (s goShape) keys() []string { return slices.Sorted(maps.Keys(jsonFields(s.Type))) }

func (s goShape) field(key string) shape {
	if s.Kind() == reflect.Map {
		return shapeOf(s.Elem())
	}
	if goType, found := jsonFields(s.Type)[key]; found {
		return shapeOf(goType)
	}
	return nil
}

func (s goShape) item() shape {
	if s.Kind() != reflect.Slice {
		return nil
	}
	return shapeOf(s.Elem())
}

type fieldTypes map[string]reflect.Type

var jsonFieldCache sync.Map // reflect.Type to fieldTypes

// jsonFields returns the fields of a struct by JSON key, those of inline structs too.
func jsonFields(goType reflect.Type) fieldTypes {
	if goType.Kind() != reflect.Struct {
		return nil
	}
	cached, _ := jsonFieldCache.Load(goType)
	if fields, isCached := cached.(fieldTypes); isCached {
		return fields
	}
	fields := fieldTypes{}
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, jsonFields(shapeOf(field.Type).Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	jsonFieldCache.Store(goType, fields)
	return fields
}

// A schemaShape is the shape that a CRD gives.
type schemaShape struct{ *structuralschema.Structural }

func (s schemaShape) keys() []string { return slices.Sorted(maps.Keys(s.Properties)) }

func (s schemaShape) field(key string) shape {
	if property, found := s.Properties[key]; found {
		return schemaShape{&property}
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
		return schemaShape{s.AdditionalProperties.Structural}
	}
	return nil
}

func (s schemaShape) item() shape {
	if s.Items == nil {
		return nil
	}
	return schemaShape{s.Items}
}

// A jsonShape is the shape that a JSON Schema gives. That of no schema has no fields.
type jsonShape struct{ *jsonschema.Schema }

func jsonShapeOf(schema *jsonschema.Schema) jsonShape {
	// References may go round in a circle.
	for seen := map[*jsonschema.Schema]bool{}; schema != nil && schema.Ref != nil && !seen[schema]; schema = schema.Ref {
		seen[schema] = true
	}
	return jsonShape{cmp.Or(schema, &jsonschema.Schema{})}
}

func (s jsonShape) keys() []string { return slices.Sorted(maps.Keys(s.Properties)) }

func (s jsonShape) field(key string) shape {
	additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return jsonShapeOf(cmp.Or(s.Properties[key], additional))
}

func (s jsonShape) item() shape {
	items, _ := s.Items.(*jsonschema.Schema)
	if items = cmp.Or(items, s.Items2020); items == nil {
		return nil
	}
	return jsonShapeOf(items)
}
