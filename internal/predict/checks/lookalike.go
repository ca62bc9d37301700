package checks

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source"
)

// lookalike returns the object of the install that a reference was probably meant for, or nil.
func (p *pass) lookalike(key manifest.Key) *manifest.Object {
	if namesakes := p.Namesakes(key); len(namesakes) > 0 {
		return namesakes[len(namesakes)-1]
	}
	return p.nearest(key, p.beside(key))
}

// lookalikeInSiblings looks in the other installs of the cluster.
func (p *pass) lookalikeInSiblings(key manifest.Key) *manifest.Object {
	for _, other := range p.SiblingsIn(key.GroupKind, "") {
		if other.GetName() == key.Name {
			return other
		}
	}
	byName := func(a, b *manifest.Object) int { return strings.Compare(a.GetName(), b.GetName()) }
	return p.nearest(key, slices.SortedFunc(slices.Values(p.SiblingsIn(key.GroupKind, key.Namespace)), byName))
}

// nearest takes objects in the order of their names.
func (p *pass) nearest(wanted manifest.Key, others []*manifest.Object) *manifest.Object {
	others = aroundName(others, wanted.Name)
	name, isNear := suggest.Closest(wanted.Name, manifest.Names(others))
	nearest := shortestOf(others, func(other *manifest.Object) bool {
		if isNear {
			return other.GetName() == name
		}
		// A prefix or suffix that one of the two has gained is a common slip too.
		return (isMostOf(other.GetName(), wanted.Name) || p.isReleaseVariant(other.GetName(), wanted.Name)) && !p.isUsed(other)
	})
	// What a subchart or an operator makes is often named after something of the install.
	isMisspelt := isNear && (suggest.IsSlip(wanted.Name, name) || !isMostOf(name, wanted.Name))
	if nearest != nil && !isMisspelt && p.MayComeUnseen(wanted) {
		return nil
	}
	return nearest
}

// aroundName bounds objects that are in the order of their names.
func aroundName(sorted []*manifest.Object, name string) []*manifest.Object {
	middle, _ := slices.BinarySearchFunc(sorted, name, func(other *manifest.Object, name string) int {
		return strings.Compare(other.GetName(), name)
	})
	return around(sorted, middle)
}

// shortestOf returns the fitting object with the shortest name, or nil.
func shortestOf(objects []*manifest.Object, fits func(*manifest.Object) bool) (shortest *manifest.Object) {
	for _, object := range objects {
		if (shortest == nil || len(object.GetName()) < len(shortest.GetName())) && fits(object) {
			shortest = object
		}
	}
	return shortest
}

// isMostOf reports whether one name is a part of the other, and more than half of it.
func isMostOf(a, b string) bool {
	return (strings.Contains(a, b) || strings.Contains(b, a)) && 2*min(len(a), len(b)) > max(len(a), len(b))
}

// isReleaseVariant reports whether a chart's object has a name that two templates may well have built in two ways.
// For "shop-store-db" of the release shop, those are "db", "store-db", "shop", "shop-db" and "shop-store-main-db".
func (p *pass) isReleaseVariant(name, wanted string) bool {
	isOfRelease := func(name string) bool { return strings.HasPrefix(name+"-", p.Release+"-") }
	if p.Kind != source.Chart || !isOfRelease(name) {
		return false
	}
	if !isOfRelease(wanted) {
		return strings.HasSuffix(name, "-"+wanted)
	}
	has, wants := strings.Split(name, "-"), strings.Split(wanted, "-")
	return isSubsequence(wants, has) || isSubsequence(has, wants) && has[len(has)-1] == wants[len(wants)-1]
}

func isSubsequence(part, whole []string) bool {
	for _, word := range whole {
		if len(part) > 0 && part[0] == word {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// misspelt returns the object of the install whose name a key has with a typo, or nil.
func (p *pass) misspelt(key manifest.Key) *manifest.Object {
	return shortestOf(aroundName(p.beside(key), key.Name), func(other *manifest.Object) bool { return suggest.IsTypo(key.Name, other.GetName()) })
}

// misplaced returns the install's object with the name of a reference, if only their namespaces seem to have come apart.
// That happens where an override moves the objects and not the reference, or moves all but one object.
func (p *pass) misplaced(r kube.Reference) *manifest.Object {
	namesakes := p.Namesakes(r.To)
	if len(namesakes) != 1 || r.To.Namespace == "" || p.isNamespaceGuessed(namesakes[0]) || !p.Together(r.From, namesakes[0]) {
		return nil
	}
	if p.isNamespaceGuessed(r.From) && p.isNamespaced(r.From.GroupKind()) && p.Namespace == "" {
		return nil
	}
	other := namesakes[0]
	isNearby := r.From.GetNamespace() == "" || r.From.GetNamespace() == other.GetNamespace()
	isOverridden := p.Kind == source.Chart && (r.To.Namespace == p.Namespace || other.GetNamespace() == p.Namespace)
	if isNearby && p.isVacant(r.To.Namespace) || isOverridden && p.hasObjectsIn(r.To.Namespace) && !p.isUsedAtHome(other) {
		return other
	}
	return nil
}

// isNamespaceGuessed reports whether an object may go to another namespace than Berth shows.
func (p *pass) isNamespaceGuessed(object *manifest.Object) bool {
	return object.GetNamespace() == "" || p.HasAssumedNamespace(object.Key()) || p.Kind == source.Chart && p.Namespace == ""
}

// isVacant reports whether the install has nothing in a namespace, and that is not known to be someone else's.
func (p *pass) isVacant(namespace string) bool {
	if p.hasObjectsIn(namespace) {
		return false
	}
	_, presence := p.Get(kube.Key(kube.Namespace, "", namespace))
	return presence != cluster.Present || namespace == p.Namespace || namespace == metav1.NamespaceDefault
}
