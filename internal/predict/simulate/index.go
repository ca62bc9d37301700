package simulate

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/manifest"
)

// An index keeps a simulated cluster from going through all objects for each one. Its parts are made when they are first asked for.
type index struct {
	lists       memo.Map[manifest.Key, listing]
	workloadsIn memo.Map[string, workloadListing]
	positions   map[*manifest.Object]int
	byKind      map[schema.GroupKind][]*manifest.Object
	byName      memo.Map[schema.GroupKind, map[string][]*manifest.Object]

	bindings  *bindings
	providers []*manifest.Object
	operands  map[string][]*manifest.Object
	// operandsByText has the operands of all namespaces by each text in their spec.
	operandsByText map[string][]*manifest.Object
}

type listing struct {
	objects    []*manifest.Object
	isComplete bool
}

type workloadListing struct {
	workloads  []*Workload
	isComplete bool
}

func (s *Cluster) indexOrder() {
	if s.positions != nil {
		return
	}
	s.positions, s.byKind = make(map[*manifest.Object]int, len(s.Objects)), map[schema.GroupKind][]*manifest.Object{}
	for i, object := range s.Objects {
		kind := object.GroupKind()
		s.positions[object], s.byKind[kind] = i, append(s.byKind[kind], object)
	}
}

// Position returns that of an object of the install, in the order of its installer.
func (s *Cluster) Position(object *manifest.Object) int {
	s.indexOrder()
	return s.positions[object]
}

// FirstPosition returns that of the first object of the install with a key, of which there must be one.
func (s *Cluster) FirstPosition(key manifest.Key) int {
	namesakes := s.Namesakes(key)
	return s.Position(namesakes[slices.IndexFunc(namesakes, func(object *manifest.Object) bool { return object.GetNamespace() == key.Namespace })])
}

// OfKinds returns the objects of the install that are of some kinds, in their order.
func (s *Cluster) OfKinds(kinds ...schema.GroupKind) []*manifest.Object {
	s.indexOrder()
	var objects []*manifest.Object
	for _, kind := range kinds {
		objects = append(objects, s.byKind[kind]...)
	}
	if len(kinds) > 1 {
		slices.SortFunc(objects, func(a, b *manifest.Object) int { return s.positions[a] - s.positions[b] })
	}
	return objects
}

// OwnIn returns the objects of the install of one kind in one namespace.
func (s *Cluster) OwnIn(kind schema.GroupKind, namespace string) []*manifest.Object {
	return s.own.List(kind, namespace)
}

// CountOwn returns how many objects of a kind the install has.
func (s *Cluster) CountOwn(kind schema.GroupKind) int { return s.own.Count(kind, "") }

// Namesakes returns the objects of the install with the kind and the name of a key, in any namespace.
func (s *Cluster) Namesakes(key manifest.Key) []*manifest.Object {
	return s.byName.Get(key.GroupKind, func() map[string][]*manifest.Object {
		named := map[string][]*manifest.Object{}
		for _, object := range s.OfKinds(key.GroupKind) {
			named[object.GetName()] = append(named[object.GetName()], object)
		}
		return named
	})[key.Name]
}
