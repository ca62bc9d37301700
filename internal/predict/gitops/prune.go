package gitops

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
)

// A Removal is an object that a change deletes, and where to look for why.
type Removal struct {
	*manifest.Object
	At manifest.Location
}

// Pruned returns the objects of an earlier revision that the controllers delete. That revision's units come placed, in their order.
func (c *Cluster) Pruned(before *Cluster, installs []*simulate.Install, now cluster.Set) []Removal {
	current, wasWhole := map[address]*Unit{}, map[address]bool{}
	for _, u := range before.Units {
		wasWhole[u.address()] = !u.Incomplete
	}
	for _, u := range c.Units {
		// What can no longer be seen may be where an object has moved to.
		if whole, isOld := wasWhole[u.address()]; u.Incomplete && (whole || !isOld) {
			return nil
		}
		current[u.address()] = u
	}
	var removals []Removal
	causes := map[manifest.Key]manifest.Location{}
	for i, u := range before.Units {
		at, isRemoved := causes[u.GitOpsObject.Key()]
		if next := current[u.address()]; next != nil && !next.Incomplete && next.pin == "" && next.prunes() {
			at = next.GitOpsObject.Locate(next.subject, manifest.AtKey).Location
			at.File = c.expansion.original(at.File)
		} else if next != nil || !isRemoved || !u.cleansUp() {
			continue
		}
		for _, removal := range Dropped(installs[i], now, at) {
			removals, causes[removal.Key()] = append(removals, removal), at
		}
	}
	return removals
}

// Dropped returns what an install had, nothing has now, and no mark protects.
func Dropped(before *simulate.Install, now cluster.Set, at manifest.Location) []Removal {
	var removals []Removal
	for _, object := range before.Objects {
		if object.Phase == manifest.PhaseMain && now.Get(object.Key()) == nil && !isProtected(object) {
			removals = append(removals, Removal{object, at})
		}
	}
	return removals
}

// prunes reports whether a controller deletes what its GitOps object no longer holds.
func (u *Unit) prunes() bool {
	switch u.GitOpsObject.GroupKind() {
	case kube.FluxRelease:
		return true
	case kube.ApplicationSet:
		return !strings.HasPrefix(u.GitOpsObject.Text(spec("syncPolicy", "applicationsSync")), "create-")
	}
	return u.GitOpsObject.IsTrue(spec("prune")) || u.GitOpsObject.IsTrue(spec("syncPolicy", "automated", "prune"))
}

// cleansUp reports whether the objects go with their GitOps object.
func (u *Unit) cleansUp() bool {
	if u.GitOpsObject.GroupKind() != kube.Application {
		policy := u.GitOpsObject.Text(spec("deletionPolicy"))
		return policy == "Delete" || policy != "Orphan" && u.prunes()
	}
	if u.parent != nil && u.parent.GitOpsObject.GroupKind() == kube.ApplicationSet {
		return !u.parent.GitOpsObject.IsTrue(spec("syncPolicy", "preserveResourcesOnDeletion"))
	}
	return slices.ContainsFunc(u.GitOpsObject.GetFinalizers(), func(name string) bool { return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io") })
}

func isProtected(object *manifest.Object) bool {
	const key = "kustomize.toolkit.fluxcd.io/prune"
	return object.GetLabels()[key] == "disabled" || object.GetAnnotations()[key] == "disabled" || record.IsKeptByPolicy(object) ||
		simulate.HasSyncOption(object, "Prune=false") || simulate.HasSyncOption(object, "Delete=false")
}
