package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops/appset"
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
	wasWhole := map[address]bool{}
	for _, u := range before.Units {
		wasWhole[u.address()] = !u.Incomplete
	}
	for _, u := range c.Units {
		// What can no longer be seen may be where an object has moved to.
		if whole, isOld := wasWhole[u.address()]; u.Incomplete && (whole || !isOld) {
			return nil
		}
	}
	return c.Deletes(before, installs, now)
}

// Deletes is Pruned for a reader who is told what could not be rendered. It takes those parts to hold none of the objects.
func (c *Cluster) Deletes(before *Cluster, installs []*simulate.Install, now cluster.Set) []Removal {
	current := map[address]*Unit{}
	for _, u := range c.Units {
		current[u.address()] = u
	}
	var removals []Removal
	vanished := map[manifest.Key][]int{}
	for i, u := range before.Units {
		switch next := current[u.address()]; {
		case next == nil && u.cleansUp():
			vanished[u.GitOpsObject.Key()] = append(vanished[u.GitOpsObject.Key()], i)
		case next != nil && !next.Incomplete && next.pin == "" && next.prunes():
			at := next.GitOpsObject.Locate(next.subject, manifest.AtKey).Location
			at.File = c.expansion.original(at.File)
			removals = append(removals, dropped(installs[i], now, at, next.sparesAtPrune)...)
		}
	}
	// A GitOps object that is deleted takes its own objects along, which may be more of them.
	for done := 0; done < len(removals); done++ {
		cause := removals[done]
		for _, i := range vanished[cause.Key()] {
			removals = append(removals, dropped(installs[i], now, cause.At, before.Units[i].sparesAtDeletion)...)
		}
		delete(vanished, cause.Key())
	}
	return removals
}

// Dropped returns what Helm or Flux deletes of an install that no GitOps object holds.
func Dropped(before *simulate.Install, now cluster.Set, at manifest.Location) []Removal {
	if before.RunsHelm {
		return dropped(before, now, at, record.IsKeptByPolicy)
	}
	return dropped(before, now, at, isSparedByFlux)
}

// dropped returns what an install had, nothing has now, and its controller does not spare.
func dropped(before *simulate.Install, now cluster.Set, at manifest.Location, spares func(*manifest.Object) bool) []Removal {
	var removals []Removal
	for _, object := range before.Objects {
		if object.Phase == manifest.PhaseMain && now.Get(object.Key()) == nil && !spares(object) {
			removals = append(removals, Removal{object, at})
		}
	}
	return removals
}

// prunes reports whether a controller deletes what its GitOps object no longer holds.
func (u *Unit) prunes() bool {
	d := u.GitOpsObject
	switch d.GroupKind() {
	case kube.Kustomization:
		return d.IsTrue(spec("prune"))
	case kube.ApplicationSet:
		return !slices.Contains([]string{"create-only", "create-update"}, d.Text(spec("syncPolicy", "applicationsSync")))
	case kube.Application:
		automated := spec("syncPolicy", "automated")
		isOff := d.Has(automated.Child("enabled")) && !d.IsTrue(automated.Child("enabled"))
		return !isOff && d.IsTrue(automated.Child("prune")) && (len(u.Objects) > 0 || d.IsTrue(automated.Child("allowEmpty")))
	}
	return true
}

// cleansUp reports whether the objects go with their GitOps object.
func (u *Unit) cleansUp() bool {
	d := u.GitOpsObject
	switch d.GroupKind() {
	case kube.Kustomization:
		policy := cmp.Or(d.Text(spec("deletionPolicy")), "MirrorPrune")
		return !u.isSuspended() && policy != "Orphan" && (policy != "MirrorPrune" || u.prunes())
	case kube.Application:
		return slices.ContainsFunc(d.GetFinalizers(), func(name string) bool { return strings.HasPrefix(name, appset.Finalizer) })
	}
	return !u.isSuspended()
}

// sparesAtPrune reports whether an object stays when its GitOps object no longer holds it. Each controller knows only its own marks.
func (u *Unit) sparesAtPrune(object *manifest.Object) bool {
	switch u.GitOpsObject.GroupKind() {
	case kube.Kustomization:
		return isSparedByFlux(object)
	case kube.FluxRelease:
		return record.IsKeptByPolicy(object)
	case resourceSetKind:
		return hasMark(object, operatorGroup+"/prune", "disabled")
	case kube.Application:
		return u.holdsBack("Prune", object)
	}
	return false
}

// sparesAtDeletion reports whether an object stays when its GitOps object is deleted.
func (u *Unit) sparesAtDeletion(object *manifest.Object) bool {
	switch u.GitOpsObject.GroupKind() {
	case kube.FluxRelease:
		return record.HasPolicy(object)
	case kube.Application:
		return object.GroupKind() == kube.CRD || record.IsKeptByPolicy(object) || u.holdsBack("Delete", object)
	}
	return u.sparesAtPrune(object)
}

// holdsBack reports whether Argo CD leaves an action out, or waits for a person. The object's own option wins over the Application's.
func (u *Unit) holdsBack(action string, object *manifest.Object) bool {
	never, ask := action+"=false", action+"=confirm"
	if simulate.HasSyncOption(object, action+"=true") {
		return false
	}
	return simulate.HasSyncOption(object, never) || simulate.HasSyncOption(object, ask) || u.hasSyncOption(never) || u.hasSyncOption(ask)
}

func isSparedByFlux(object *manifest.Object) bool {
	prefix := kube.Kustomization.Group
	return hasMark(object, prefix+"/prune", "disabled") || hasMark(object, prefix+"/reconcile", "disabled") || hasMark(object, prefix+"/ssa", "Ignore")
}

// hasMark takes a label or an annotation, in any letter case, as Flux does.
func hasMark(object *manifest.Object, key, value string) bool {
	return strings.EqualFold(object.GetLabels()[key], value) || strings.EqualFold(object.GetAnnotations()[key], value)
}
