package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// needsOf returns the references of a resource that must lead somewhere, and that are of kinds which the cluster serves.
func (d *Diagnoser) needsOf(object *manifest.Object) []kube.CustomReference {
	var needs []kube.CustomReference
	for _, r := range kube.CustomReferences(object) {
		served, isServed := d.Server.Resource(r.To.GroupKind)
		if !served.Namespaced {
			r.To.Namespace = ""
		}
		if isServed && !r.MayDangle && served.Namespaced == (r.To.Namespace != "") {
			needs = append(needs, r)
		}
	}
	return needs
}

// dangling examines the references of a resource that lead to nothing. The status is what the resource says of its trouble.
func (e examiner) dangling(object *manifest.Object, status string) graph.Result {
	var results []graph.Result
	for _, r := range e.needsOf(object) {
		// The controller may look in another namespace, unless it says that it misses the object.
		if e.presenceOf(r.To) == cluster.Absent && (!r.HasDefaultNamespace || strings.Contains(status, r.To.Name)) {
			at := finding.Site{Object: object, Field: r.Field}
			results = append(results, e.absent(need{rule.MissingReference, at, rule.Outcome(r.Outcome), r.To}))
		}
	}
	return graph.All(results)
}

// referents returns the custom resources that a resource needs: by the rows of its kind, and by fields such as spec.issuerRef.
func (d *Diagnoser) referents(object *manifest.Object) []*manifest.Object {
	keys := d.keysInRefFields(object)
	for _, r := range d.needsOf(object) {
		if served, _ := d.Server.Resource(r.To.GroupKind); served.Definition != nil && !slices.Contains(keys, r.To) {
			keys = append(keys, r.To)
		}
	}
	return slices.DeleteFunc(each(keys, d.get), func(referent *manifest.Object) bool { return referent == nil })
}

func (d *Diagnoser) keysInRefFields(object *manifest.Object) []manifest.Key {
	var keys []manifest.Key
	for field, value := range object.Leaves(manifest.Field("spec")) {
		reference := field.Parent()
		if field.LastKey() != "kind" || !strings.HasSuffix(reference.LastKey(), "Ref") {
			continue
		}
		for _, kind := range where(d.allCustomKinds(), func(kind schema.GroupKind) bool { return kind.Kind == value }) {
			key := kube.Key(kind, "", object.Text(reference.Child("name")))
			if served, _ := d.Server.Resource(kind); served.Namespaced {
				key.Namespace = cmp.Or(object.Text(reference.Child("namespace")), object.GetNamespace())
			}
			keys = append(keys, key)
		}
	}
	return keys
}

// selections reports the selectors of a monitor that miss. All of its kind in a namespace are checked at once, since they share the lists.
func (e examiner) selections(object *manifest.Object) graph.Result {
	if len(kube.Selections(object)) == 0 {
		return graph.Result{}
	}
	kind, namespace := object.GroupKind(), object.GetNamespace()
	faults := e.selectionFaults.Get(kube.Key(kind, namespace, ""), func() map[manifest.Key]predictions {
		byObject := map[manifest.Key]predictions{}
		for _, found := range e.runChecks(e.list(kind, namespace), func(r *finding.Rule) bool { return r == rule.SelectorMisses }) {
			byObject[found.Object.Key()] = append(byObject[found.Object.Key()], found)
		}
		return byObject
	})
	return faults[object.Key()].asPredicted()
}
