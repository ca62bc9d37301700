package diagnose

import (
	"cmp"
	"slices"
	"strings"

	fluxobject "github.com/fluxcd/cli-utils/pkg/object"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/rule"
)

// flux examines a Kustomization, a HelmRelease or a HelmChart in the order in which its controller stops: dependencies, source, objects.
func (e examiner) flux(object *manifest.Object) graph.Result {
	ready := kube.ConditionOf(object, "Ready")
	switch isReady := ready.IsTrue() && !ready.IsStale; {
	case isReady && !e.IsSuspected:
		return graph.Healthy("is ready")
	case isReady:
		applied := e.followAll(graph.Owns, e.appliedBy(object))
		if applied.IsFailing() {
			return applied.Saying("is applied, and does not work")
		}
		return applied.And(graph.Healthy("")).Saying("is ready")
	case kube.IsSuspended(object):
		found := rule.ResourceNotReady.At(object, manifest.Field("spec", "suspend"), "%s is suspended, and is not ready", object)
		return blame(found.As(finding.Warning).WithFix("resume it")).Saying("is suspended")
	case ready.Type == "" && object.IsPartial():
		return e.custom(object)
	}
	if needs := e.fluxNeeds(object); !needs.IsFine() {
		return needs.Saying("waits")
	}
	ready.Message = e.mask(object.GetNamespace(), ready.Message)
	return e.fluxNotReady(object, ready).Saying("is not ready")
}

func (e examiner) fluxNotReady(object *manifest.Object, ready kube.Condition) graph.Result {
	parts := e.followEach(graph.Owns, e.appliedBy(object))
	// An object that fails is the cause only of a wait for it.
	isWaiting := strings.Contains(ready.Reason, "HealthCheck") || message.Says(ready.Message, message.WaitedInVain)
	if !isWaiting {
		parts = slices.DeleteFunc(parts, graph.Result.OnlyCycles)
	}
	result := graph.All(parts)
	hasFailed := ready.IsFalse() && !ready.IsStale && ready.Reason != "DependencyNotReady"
	if hasFailed && isWaiting && !result.IsFailing() {
		result = result.And(e.dangling(object, ready.Message).WithOwn(conditionQuote(object, ready).support))
	}
	switch {
	case hasFailed && (!isWaiting || !result.IsFailing()):
		return result.And(e.explainStatus(object, ready))
	case result.IsFine():
		return e.wait(object, cmp.Or(ready.Since, created(object)), "%s", withDetail("Flux", ": ", finding.Brief(ready.Message)))
	}
	return result
}

// fluxNeeds examines the dependencies and the source of an object. Ten objects that wait for one have one cause.
func (e examiner) fluxNeeds(object *manifest.Object) graph.Result {
	var missing []finding.Finding
	var dependencies []graph.Dependency
	for _, needed := range gitops.Needs(object) {
		at := finding.Site{Object: object, Field: needed.Field}
		switch other, presence := e.Observed.Get(needed.Key); {
		case presence == cluster.Absent && !needed.IsOwn:
			broken := rule.SourceUnavailable
			if needed.Key.GroupKind == object.GroupKind() {
				broken = rule.MissingDependency
			}
			missing = append(missing, rule.NeedsMissing(broken, at, rule.Absence{Key: needed.Key, Lookalike: e.lookalike(needed.Key)}).Confirmed())
		case other != nil && hasReadiness(other) && !kube.ConditionOf(other, "Ready").IsTrue():
			dependencies = append(dependencies, graph.Dependency{Node: e.nodeOf(other), Relation: graph.WaitsFor, Site: at})
		}
	}
	return blame(missing...).And(graph.All(e.visit.FollowAll(dependencies)))
}

// hasReadiness is false for a ConfigMap or a Secret with values, and for a HelmRepository of the type oci.
func hasReadiness(needed *manifest.Object) bool {
	return needed.GroupKind().Group != "" && needed.Text(manifest.Field("spec", "type")) != "oci"
}

// appliedBy returns what can be unhealthy among the objects of an inventory or, without one, among those with a release's labels.
func (e examiner) appliedBy(object *manifest.Object) []*manifest.Object {
	if !gitops.IsAtHome(object) {
		return nil
	}
	var inventory []manifest.Key
	for _, id := range object.Texts("status.inventory.entries.*.id") {
		if entry, err := fluxobject.ParseObjMetadata(id); err == nil {
			inventory = append(inventory, kube.Key(entry.GroupKind, entry.Namespace, entry.Name))
		}
	}
	applied := e.withHealth(object, inventory)
	// A failed first run leaves no inventory, and a HelmRelease may have none at all.
	if kind := object.GroupKind(); kind == kube.FluxRelease || len(inventory) == 0 && kind == kube.Kustomization {
		marks := labels.Set{kind.Group + "/name": object.GetName(), kind.Group + "/namespace": object.GetNamespace()}
		namespace := cmp.Or(object.Text(manifest.Field("spec", "targetNamespace")), object.GetNamespace())
		isListed := sets.New(inventory...).Insert(object.Key())
		applied = append(applied, where(e.everything(namespace, marks.AsSelector()), func(part *manifest.Object) bool { return !isListed.Has(part.Key()) })...)
	}
	return applied
}

// withHealth returns the objects that another has applied, but for itself. It does not read the kinds that cannot be unhealthy.
func (d *Diagnoser) withHealth(applier *manifest.Object, keys []manifest.Key) []*manifest.Object {
	keys = where(keys, func(key manifest.Key) bool {
		served, _ := d.Server.Resource(key.GroupKind)
		canFail := served.Definition != nil || slices.Contains(slices.Concat(localKinds, callerKinds, kube.RouteKinds), key.GroupKind)
		return canFail && key != applier.Key()
	})
	return slices.DeleteFunc(each(keys, d.get), func(object *manifest.Object) bool { return object == nil })
}
