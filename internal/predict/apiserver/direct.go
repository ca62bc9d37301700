package apiserver

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/kube/lifetime"
)

// direct fills the Go type of an object without the way through JSON, which takes several times as long.
// It returns nil for content with anything unusual in it. That is for the screening and the API server's decoder.
func (b builtIn) direct(sent content) runtime.Object {
	object := reflect.New(b.goType)
	if !(filling{b.version.Minor()}).fill(object.Elem(), sent) {
		return nil
	}
	typed, _ := reflect.TypeAssert[runtime.Object](object)
	return typed
}

type filling struct{ minor int }

// A layout is what a filling needs to know of a Go type.
type layout struct {
	decodesItself bool
	members       map[string]member
}

type member struct {
	index []int
	span  lifetime.Span
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(goType reflect.Type) *layout {
	cached, _ := layouts.Load(goType)
	l, isCached := cached.(*layout)
	if !isCached {
		l = &layout{decodesItself: reflect.PointerTo(goType).Implements(unmarshaler), members: map[string]member{}}
		if goType.Kind() == reflect.Struct {
			l.addMembers(goType, goType, nil)
		}
		layouts.Store(goType, l)
	}
	return l
}

func (l *layout) addMembers(owner, goType reflect.Type, at []int) {
	for field := range goType.Fields() {
		index := slices.Concat(at, field.Index)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			l.addMembers(owner, field.Type, index)
		case name != "" && name != "-":
			l.members[name] = member{index, lifetime.Field(owner, name)}
		}
	}
}

func (f filling) fill(into reflect.Value, value any) bool {
	kind := into.Kind()
	switch {
	case value == nil:
		return kind != reflect.Struct || !layoutOf(into.Type()).decodesItself
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return f.fill(into.Elem(), value)
	case kind == reflect.Struct:
		return f.fillStruct(into, value)
	}
	switch value := value.(type) {
	case string:
		if kind == reflect.String {
			into.SetString(value)
			return true
		}
	case bool:
		if kind == reflect.Bool {
			into.SetBool(value)
			return true
		}
	case int64:
		if into.CanInt() && !into.OverflowInt(value) {
			into.SetInt(value)
			return true
		}
	case []any:
		return kind == reflect.Slice && !layoutOf(into.Type()).decodesItself && f.fillList(into, value)
	case map[string]any:
		return kind == reflect.Map && f.fillMap(into, value)
	}
	return false
}

func (f filling) fillStruct(into reflect.Value, value any) bool {
	l := layoutOf(into.Type())
	fields, isMap := value.(map[string]any)
	if l.decodesItself {
		data, err := json.Marshal(value)
		decoder, _ := reflect.TypeAssert[json.Unmarshaler](into.Addr())
		return !isMap && err == nil && decoder.UnmarshalJSON(data) == nil
	}
	for key, value := range fields {
		if m, isKnown := l.members[key]; !isKnown || !m.span.Has(f.minor) || !f.fill(into.FieldByIndex(m.index), value) {
			return false
		}
	}
	return isMap
}

func (f filling) fillList(into reflect.Value, items []any) bool {
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if !f.fill(into.Index(i), item) {
			return false
		}
	}
	return true
}

func (f filling) fillMap(into reflect.Value, entries map[string]any) bool {
	into.Set(reflect.MakeMapWithSize(into.Type(), len(entries)))
	key, element := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	for name, value := range entries {
		if element.SetZero(); !f.fill(element, value) {
			return false
		}
		key.SetString(name)
		into.SetMapIndex(key, element)
	}
	return true
}
