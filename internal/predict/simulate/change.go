package simulate

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// IsLeftDangling reports whether a reference to an unknown object comes with the change that is being checked,
// and nothing in the files suggests that the object will be there.
func (s *Cluster) IsLeftDangling(r kube.Reference) bool {
	if s.env.IsNewlyMissing == nil || !s.env.IsNewlyMissing(r.To) {
		return false
	}
	if s.namesWrongNamespace(r) {
		return true
	}
	if s.Incomplete || s.env.Peers == nil && s.mayMakeAnything || s.mayComeByItself(r.To) {
		return false
	}
	// What lies elsewhere, and is of a kind that the repository has none of, is the platform's.
	isBeside := r.To.Namespace != "" && r.To.Namespace == r.From.GetNamespace()
	return isBeside || s.env.Siblings.Count(r.To.GroupKind, "") > 0
}

// namesWrongNamespace reports whether a reference leads into a namespace that the repository does not create, while another has the object.
func (s *Cluster) namesWrongNamespace(r kube.Reference) bool {
	isElsewhere := r.To.Namespace != "" && r.From.GetNamespace() != "" && r.To.Namespace != r.From.GetNamespace()
	if !isElsewhere || s.env.Siblings.Count(kube.Namespace, "") == 0 {
		return false
	}
	_, namespace := s.Get(kube.Key(kube.Namespace, "", r.To.Namespace))
	return namespace != cluster.Present && s.IsInSomeNamespace(r.To)
}

// SiblingsIn returns the objects of a kind that the installs of the same cluster hold, in a namespace or in all.
func (s *Cluster) SiblingsIn(kind schema.GroupKind, namespace string) []*manifest.Object {
	return s.env.Siblings.List(kind, namespace)
}

// IsInSomeNamespace reports whether an install holds or provides an object with the kind and the name of a key.
func (s *Cluster) IsInSomeNamespace(key manifest.Key) bool {
	isNamesake := func(object *manifest.Object) bool { return object.GetName() == key.Name }
	return len(s.Namesakes(key)) > 0 || slices.ContainsFunc(s.env.Neighbours.List(key.GroupKind, ""), isNamesake) ||
		slices.ContainsFunc(s.mayProvide(), func(object *manifest.Object) bool { return Provides(object, key) })
}
