package lifetime

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A field is a JSON key that came later than the type that holds it, or went earlier.
type field struct {
	owner string // such as "core/v1.PodSpec"
	name  string
	span  Span
}

// Field returns the releases in which one of Kubernetes' struct types has a JSON
// key, also if today's struct has lost it. For the keys of an inline struct, ask
// about the struct that embeds it.
//
// The span is zero for a key that is not known, and for one that is as old as
// its type: the field or API that leads to the type tells its age. A key behind
// a feature gate counts as present, since the API server decodes it.
func Field(goType reflect.Type, jsonName string) Span {
	wanted := field{owner: ownerName(goType), name: jsonName}
	i, found := slices.BinarySearchFunc(fields, wanted, compareFields)
	if !found {
		return Span{}
	}
	return fields[i].span
}

func compareFields(a, b field) int {
	return cmp.Or(strings.Compare(a.owner, b.owner), strings.Compare(a.name, b.name))
}

func ownerName(goType reflect.Type) string {
	pkg, ok := strings.CutPrefix(goType.PkgPath(), "k8s.io/")
	version := strings.LastIndexByte(pkg, '/')
	if !ok || version < 0 {
		return ""
	}
	group := strings.LastIndexByte(pkg[:version], '/') + 1
	return pkg[group:] + "." + goType.Name()
}
