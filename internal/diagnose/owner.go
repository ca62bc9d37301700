package diagnose

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

var byOwner = index{"owner", func(_ *Diagnoser, object *manifest.Object) []string {
	var owners []string
	for _, reference := range object.GetOwnerReferences() {
		owners = append(owners, reference.Kind+"/"+reference.Name)
	}
	return owners
}}

// owned returns the objects of a kind that another one owns.
func (d *Diagnoser) owned(owner *manifest.Object, kind schema.GroupKind) []*manifest.Object {
	isOwner := func(reference metav1.OwnerReference) bool { return hasUID(owner, reference.UID) }
	return where(d.find(byOwner, kind, owner.GetNamespace(), owner.GetKind()+"/"+owner.GetName()), func(object *manifest.Object) bool {
		return slices.ContainsFunc(object.GetOwnerReferences(), isOwner)
	})
}

// hasUID tells an object from an earlier one of its name, where both UIDs are known.
func hasUID(object *manifest.Object, uid types.UID) bool {
	return uid == "" || object.GetUID() == "" || uid == object.GetUID()
}

// ownerOf returns the key of an object's controller or, without one, of its first owner.
func (d *Diagnoser) ownerOf(object *manifest.Object) (manifest.Key, bool) {
	references := object.GetOwnerReferences()
	if len(references) == 0 {
		return manifest.Key{}, false
	}
	owner := ptr.Deref(metav1.GetControllerOf(object), references[0])
	key := kube.Key(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), object.GetNamespace(), owner.Name)
	if served, isKnown := d.Server.Resource(key.GroupKind); isKnown && !served.Namespaced {
		key.Namespace = ""
	}
	return key, true
}

// controllersOf returns the workloads above a pod or a part of a workload, the nearest first. There are two at most.
func (d *Diagnoser) controllersOf(object *manifest.Object) []*manifest.Object {
	var controllers []*manifest.Object
	for range 2 {
		key, isOwned := d.ownerOf(object)
		if !isOwned || !kube.IsWorkload(key.GroupKind) {
			break
		}
		if object = d.get(key); object == nil {
			break
		}
		controllers = append(controllers, object)
	}
	return controllers
}

// workloadOf returns the object with the template that a pod, or a part of a workload, was made from.
func (d *Diagnoser) workloadOf(object *manifest.Object) *manifest.Object {
	if controllers := d.controllersOf(object); len(controllers) > 0 {
		return controllers[len(controllers)-1]
	}
	return object
}

// podsOf returns those of a workload, of all its revisions.
func (d *Diagnoser) podsOf(workload *manifest.Object) []*manifest.Object {
	pods := d.owned(workload, kube.Pod)
	if workload.GroupKind() == kube.Deployment {
		for _, set := range d.owned(workload, kube.ReplicaSet) {
			pods = append(pods, d.owned(set, kube.Pod)...)
		}
	}
	return pods
}

// isCustom reports whether a kind is of a group that does not come with Kubernetes.
func isCustom(kind schema.GroupKind) bool {
	_, isBuiltIn := lifetime.Of(kind)
	return !isBuiltIn && strings.Contains(kind.Group, ".")
}

// maxOwners ends the walk up owners that form a cycle.
const maxOwners = 16

// withWhatToEdit says what has changed, and which value or which other object the user edits.
func (d *Diagnoser) withWhatToEdit(found finding.Finding) finding.Finding {
	found, hasValue := d.withValue(d.withChange(found))
	if hasValue {
		return found
	}
	return d.withOwner(found)
}

// withOwner says where to make a change, if something else writes the object at fault.
func (d *Diagnoser) withOwner(found finding.Finding) finding.Finding {
	object, isEdit := d.get(found.Object.Key()), found.Field != ""
	for hops := 0; object != nil && hops < maxOwners; hops++ {
		annotations := object.GetAnnotations()
		owner, isOwned := d.ownerOf(object)
		switch applier := gitOpsObjectOf(object); {
		case applier.Name != "":
			return found.WithRemark("%s comes from %s: make the change there, or in its source", object, applier)
		case isEdit && annotations[record.HelmNameAnnotation] != "":
			return found.WithRemark("%s belongs to the Helm release %s: make the change in its values or its chart",
				object, annotations[record.HelmNameAnnotation])
		case isEdit && annotations[record.ReleaseAnnotation] != "":
			return found.WithRemark("%s belongs to the release %s: make the change in its source or its values",
				object, annotations[record.ReleaseAnnotation])
		case !isOwned:
			return found
		case isEdit && isCustom(owner.GroupKind):
			return found.WithRemark("%s is made from %s: make the change there, or its operator undoes it", found.Object, owner)
		}
		object = d.get(owner)
	}
	return found
}

// gitOpsObjectOf returns the object of Flux or Argo CD that has applied another, if any. An Application may lack its namespace.
func gitOpsObjectOf(object *manifest.Object) manifest.Key {
	marks := object.GetLabels()
	for _, kind := range []schema.GroupKind{kube.FluxRelease, kube.Kustomization} {
		if name := marks[kind.Group+"/name"]; name != "" {
			return kube.Key(kind, marks[kind.Group+"/namespace"], name)
		}
	}
	name, _, _ := strings.Cut(cmp.Or(object.GetAnnotations()["argocd.argoproj.io/tracking-id"], marks["argocd.argoproj.io/instance"]), ":")
	// Helm sets the default label too, so it counts only with Argo CD among the object's writers.
	if name == "" && slices.ContainsFunc(object.Managers, func(manager string) bool { return strings.HasPrefix(manager, "argocd-") }) {
		name = marks["app.kubernetes.io/instance"]
	}
	if namespace, own, isQualified := strings.Cut(name, "_"); isQualified {
		return kube.Key(kube.Application, namespace, own)
	} else if name != "" {
		return kube.Key(kube.Application, "", name)
	}
	return manifest.Key{}
}
