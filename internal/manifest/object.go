// Package manifest holds an object of an install, and the file and line that
// each of its fields came from.
//
// Reading is split in two. Content is decoded once, as kubectl decodes it.
// Positions are worked out only when a finding asks for one.
package manifest

import (
	"iter"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An Object is one Kubernetes object, as its source gives it: not yet
// defaulted, and not necessarily valid.
type Object struct {
	unstructured.Unstructured

	// Origin is nil for an object that came from no file.
	Origin Origin
	// Phase is when its installer applies it.
	Phase Phase
	// Managers name the programs that have written to it, if it comes from a cluster.
	Managers []string
	// Detail is how much of it is known.
	Detail Detail

	// key holds only if frozen points to this very object, and so not for a copy.
	key    Key
	frozen *Object
}

// A Detail is how much is known of an object.
type Detail int

// The levels of detail, the fullest first.
const (
	Whole Detail = iota
	// Described means that its containers' arguments, ports, probes and mounts are known, and not all else.
	Described
	// Sketched means that no field says anything by being absent.
	Sketched
)

// IsPartial reports whether an object may have fields that are not known.
func (o *Object) IsPartial() bool { return o.Detail != Whole }

// FromCluster returns an object that an API server has given. Of its managedFields it keeps the managers.
func FromCluster(content *unstructured.Unstructured) *Object {
	object := &Object{Unstructured: *content}
	if object.Managers = object.Texts("metadata.managedFields.*.manager"); len(object.Managers) > 0 {
		metadata, _ := object.Object["metadata"].(map[string]any)
		object.Object, metadata = maps.Clone(object.Object), maps.Clone(metadata)
		delete(metadata, "managedFields")
		object.Object["metadata"] = metadata
	}
	return object
}

// ToCluster undoes FromCluster, as far as that has kept anything.
func (o *Object) ToCluster() *unstructured.Unstructured {
	content := o.DeepCopy()
	var entries []metav1.ManagedFieldsEntry
	for _, manager := range o.Managers {
		entries = append(entries, metav1.ManagedFieldsEntry{Manager: manager})
	}
	content.SetManagedFields(entries)
	return content
}

// Sketch returns an object of which only the key is known.
func Sketch(key Key) *Object {
	object := &Object{Detail: Sketched}
	object.SetGroupVersionKind(key.WithVersion("v1"))
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	return object
}

// A Phase is one step of an installer. An installer finishes a phase before it starts the next.
type Phase int

// Only a chart, and what Argo CD syncs, has phases other than PhaseMain.
const (
	// PhaseCRDs is a chart's crds folder, which Helm installs once and never upgrades.
	PhaseCRDs Phase = iota - 2
	// PhasePreHook holds the hooks that run before an install or an upgrade.
	PhasePreHook
	PhaseMain
	// PhasePostHook holds the hooks that run after an install or an upgrade.
	PhasePostHook
	// PhaseOnDemand holds the hooks that this run leaves alone: tests, and those of another event, such as a delete.
	PhaseOnDemand
)

// An Origin knows where the fields of one object were written.
// It is safe for concurrent use.
type Origin interface {
	// Locate returns the place of a field. For a field that was not written,
	// it returns the place of the nearest enclosing one that was.
	Locate(field Path, part Part) Place
}

// A Part is one side of "key: value", or a span of a value that is text.
type Part struct {
	isKey bool
	// Span is zero for a whole value. An origin that cannot find it locates the whole value.
	Span Span
}

// AtValue means the key too where the value is a map or a list.
var (
	AtValue = Part{}
	AtKey   = Part{isKey: true}
)

// Locate returns the place of a field, or no place if the object has no origin.
func (o *Object) Locate(field Path, part Part) Place {
	if o.Origin == nil {
		return Place{}
	}
	place := o.Origin.Locate(field, part)
	if o.GetKind() == "Secret" {
		// Any line may hold a value: a misspelt "data", or the whole object in flow style.
		return place.Concealed()
	}
	// The line of a variable's value, misspelt or not, does not show the name that marks it.
	if len(field) > 0 && strings.HasPrefix(field.LastKey(), "val") && field.LastKey() != "valueFrom" && SpeaksOfSecret(o.Text(field.Parent().Child("name"))) {
		return place.Concealed()
	}
	return place
}

// Freeze promises that the object keeps its key. Every rule asks for that, and nested maps are slow to answer.
func (o *Object) Freeze() { o.key, o.frozen = o.Key(), o }

// GroupKind returns the object's API group and kind.
func (o *Object) GroupKind() schema.GroupKind {
	if o.frozen == o {
		return o.key.GroupKind
	}
	return o.GroupVersionKind().GroupKind()
}

// GetNamespace implements metav1.Object.
func (o *Object) GetNamespace() string {
	if o.frozen == o {
		return o.key.Namespace
	}
	return o.Unstructured.GetNamespace()
}

// GetName implements metav1.Object.
func (o *Object) GetName() string {
	if o.frozen == o {
		return o.key.Name
	}
	return o.Unstructured.GetName()
}

// Key returns the object's identity in a cluster.
func (o *Object) Key() Key {
	if o.frozen == o {
		return o.key
	}
	return Key{GroupKind: o.GroupKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

// Ref returns the object's name in a report.
func (o *Object) Ref() Ref {
	name := o.GetName()
	if name == "" {
		name = o.GetGenerateName()
	}
	return Ref{APIVersion: o.GetAPIVersion(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: name}
}

// String returns the object's name in a sentence: "Deployment edge/gateway".
func (o *Object) String() string {
	if o.IsPartial() && o.GetName() == "" {
		return "the " + o.GetKind()
	}
	return o.Ref().String()
}

// A Key identifies an object in a cluster, at whichever API version.
type Key struct {
	schema.GroupKind
	Namespace, Name string
}

// String returns the key in a sentence: "Deployment edge/gateway".
func (k Key) String() string {
	return Ref{Kind: k.Kind, Namespace: k.Namespace, Name: k.Name}.String()
}

// Ref returns the key as a report names it. Any version of its group would do.
func (k Key) Ref() Ref {
	return Ref{APIVersion: k.WithVersion("v1").GroupVersion().String(), Kind: k.Kind, Namespace: k.Namespace, Name: k.Name}
}

// A Ref names an object in a report.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// Key returns the identity of the object in a cluster.
func (r Ref) Key() Key {
	return Key{GroupKind: schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind(), Namespace: r.Namespace, Name: r.Name}
}

// String returns the reference in a sentence: "Deployment edge/gateway".
func (r Ref) String() string {
	switch {
	case r.Name == "":
		return r.Kind
	case r.Namespace == "":
		return r.Kind + " " + r.Name
	default:
		return r.Kind + " " + r.Namespace + "/" + r.Name
	}
}

// Names yields the name of each object.
func Names(objects []*Object) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, object := range objects {
			if !yield(object.GetName()) {
				return
			}
		}
	}
}
