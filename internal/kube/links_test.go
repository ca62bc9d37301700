package kube

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/predict/apiserver/known"
)

func TestLinksAreFieldsOfTheirKinds(t *testing.T) {
	checked := 0
	for name, rows := range links {
		goType := goTypeOf(schema.ParseGroupKind(name))
		if goType == nil {
			continue
		}
		for _, row := range rows {
			for _, pattern := range []string{cmp.Or(row.name, row.selector), row.ports} {
				if checked++; !hasField(goType, pattern) {
					t.Errorf("%s has no field %s", name, pattern)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no kind has a Go type")
	}
}

func goTypeOf(kind schema.GroupKind) reflect.Type {
	if kind == NetworkPolicy {
		return reflect.TypeFor[networkingv1.NetworkPolicy]()
	}
	for _, version := range []string{"v1", "v1beta3", "v1alpha1"} {
		if goType, isKnown := known.Type(kind.WithVersion(version)); isKnown {
			return goType
		}
	}
	return nil
}

// hasField takes a map, and raw JSON, to have all fields.
func hasField(goType reflect.Type, pattern string) bool {
	key, rest, _ := strings.Cut(pattern, ".")
	switch kind := goType.Kind(); {
	case pattern == "", kind == reflect.Map, goType == reflect.TypeFor[json.RawMessage]():
		return true
	case kind == reflect.Pointer:
		return hasField(goType.Elem(), pattern)
	case kind == reflect.Slice:
		return key == "*" && hasField(goType.Elem(), rest)
	case kind != reflect.Struct:
		return false
	}
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == key && hasField(field.Type, rest) || name == "" && field.Anonymous && hasField(field.Type, pattern) {
			return true
		}
	}
	return false
}
