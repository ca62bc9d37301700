package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Set is an index of objects. Of two with one key, it keeps the later.
type Set struct {
	byKey map[manifest.Key]*manifest.Object
	// lists are by keys without a name. The empty namespace has those of all.
	lists map[manifest.Key][]*manifest.Object
}

// NewSet indexes objects that have their namespaces filled in.
func NewSet(objects []*manifest.Object) Set {
	s := Set{byKey: make(map[manifest.Key]*manifest.Object, len(objects)), lists: map[manifest.Key][]*manifest.Object{}}
	keys := make([]manifest.Key, len(objects))
	for i, object := range objects {
		keys[i] = object.Key()
		s.byKey[keys[i]] = object
	}
	for i, key := range keys {
		if len(s.byKey) < len(objects) && key.Name != "" && s.byKey[key] != objects[i] {
			continue
		}
		key.Name = ""
		if s.lists[key] = append(s.lists[key], objects[i]); key.Namespace != "" {
			key.Namespace = ""
			s.lists[key] = append(s.lists[key], objects[i])
		}
	}
	return s
}

// Len returns the number of different keys.
func (s Set) Len() int { return len(s.byKey) }

// Get returns an object, or nil.
func (s Set) Get(key manifest.Key) *manifest.Object { return s.byKey[key] }

// List returns the objects of a kind in a namespace, or in all if that is empty, in the order given.
func (s Set) List(kind schema.GroupKind, namespace string) []*manifest.Object {
	return slices.Clone(s.lists[kube.Key(kind, namespace, "")])
}

// Count returns the length of that list.
func (s Set) Count(kind schema.GroupKind, namespace string) int {
	return len(s.lists[kube.Key(kind, namespace, "")])
}

// Over returns the objects of the set, and those of a list that it does not replace.
func (s Set) Over(below []*manifest.Object, kind schema.GroupKind, namespace string) []*manifest.Object {
	kept := slices.DeleteFunc(slices.Clone(below), func(object *manifest.Object) bool { return s.byKey[object.Key()] != nil })
	return append(s.List(kind, namespace), kept...)
}
