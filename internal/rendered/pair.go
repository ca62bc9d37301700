package rendered

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A pair is one object in two revisions. One side is nil if it is added or removed.
type pair struct {
	// install is that of the head, if the object is there.
	install       *Install
	before, after *manifest.Object
}

type installID struct{ cluster, id string }

// A side is the installs of one revision.
type side struct {
	installs []*Install
	byID     map[installID]*Install
	// holders have the install that holds each object of a cluster.
	holders map[objectID]*Install
}

type objectID struct {
	cluster string
	manifest.Key
}

func sideOf(installs []*Install) side {
	s := side{installs, map[installID]*Install{}, map[objectID]*Install{}}
	for _, install := range installs {
		s.byID[installID{install.Cluster, install.ID}] = install
		for _, object := range install.Objects {
			s.holders[objectID{install.Cluster, object.Key()}] = install
		}
	}
	return s
}

func (s side) counterpart(install *Install) *Install {
	return s.byID[installID{install.Cluster, install.ID}]
}

// mayHide reports whether a side may have objects of an install of the other side that it could not render.
func (s side) mayHide(install *Install, other side) bool {
	for seen := map[*Install]bool{}; install != nil && !seen[install]; {
		if own := s.counterpart(install); own != nil {
			// Where both lack the same part, the rest can still be compared.
			return own.Incomplete && (!install.Incomplete || own.HasFailed() || len(own.Objects) == 0)
		}
		seen[install], install = true, other.holders[objectID{install.Cluster, install.GitOpsObject}]
	}
	return false
}

// contentHash is what kustomize adds to the name of a ConfigMap or a Secret that it generates.
var contentHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// lineageOf is the same for an object whose name changes with its content.
func lineageOf(install *Install, object *manifest.Object) objectID {
	key := object.Key()
	if key.Name = object.Ref().Name; key.GroupKind == kube.ConfigMap || key.GroupKind == kube.Secret {
		key.Name = contentHash.ReplaceAllString(key.Name, "")
	}
	return objectID{install.Cluster, key}
}

// pairsOf returns the objects that differ. One that has only moved to another install of its cluster does not.
func pairsOf(base, head side) []pair {
	earlier := map[objectID][]*pair{}
	var old, current []*pair
	for _, install := range base.installs {
		for _, object := range install.Objects {
			p, id := &pair{install: install, before: object}, lineageOf(install, object)
			old, earlier[id] = append(old, p), append(earlier[id], p)
		}
	}
	for _, install := range head.installs {
		for _, object := range install.Objects {
			current = append(current, &pair{install: install, after: object})
		}
	}
	isInSameInstall := func(was, is *pair) bool { return was.install.ID == is.install.ID }
	isEqual := func(was, is *pair) bool { return reflect.DeepEqual(was.before.Object, is.after.Object) }
	isUnchanged := func(was, is *pair) bool { return isInSameInstall(was, is) && isEqual(was, is) }
	// Installs of no cluster may be alternatives, so an object leaves one of those only if all of it is renamed.
	hasMoved := func(was, is *pair) bool {
		return is.install.Cluster != "" || head.counterpart(was.install) == nil && base.counterpart(is.install) == nil
	}
	for _, fits := range []func(was, is *pair) bool{isUnchanged, isInSameInstall, hasMoved} {
		for _, is := range current {
			if is.before != nil {
				continue
			}
			candidates := earlier[lineageOf(is.install, is.after)]
			if i := slices.IndexFunc(candidates, func(was *pair) bool { return was.after == nil && fits(was, is) }); i >= 0 {
				is.before, candidates[i].after = candidates[i].before, is.after
			}
		}
	}
	var pairs []pair
	for _, is := range current {
		if is.before == nil && !base.mayHide(is.install, head) || is.before != nil && !isEqual(is, is) {
			pairs = append(pairs, *is)
		}
	}
	for _, was := range old {
		if was.after == nil && !head.mayHide(was.install, base) {
			pairs = append(pairs, *was)
		}
	}
	return pairs
}
