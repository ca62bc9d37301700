package diagnose

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// caches hold what many examiners need, so that time grows with the objects and not with their pairs.
// A key without a name stands for a kind in a namespace. No one may change what they hold.
type caches struct {
	stored       memo.Map[*manifest.Object, runtime.Object]
	converted    memo.Map[*manifest.Object, runtime.Object]
	listings     memo.Map[manifest.Key, listing]
	indexes      memo.Map[indexID, map[string][]*manifest.Object]
	endpointPods memo.Map[manifest.Key, []*manifest.Object]
	access       memo.Map[manifest.Key, simulate.Access]
	logs         memo.Map[cluster.Run, runLog]
	admissions   memo.Map[admissionQuery, admission]
	kinds        memo.Map[bool, []schema.GroupKind]
	operators    memo.Map[operatorQuery, []*manifest.Object]
	// selectorFaults are the predictions about the Services of a namespace, and largestNodes the most that a node has of a resource.
	selectorFaults memo.Map[string, map[manifest.Key]predictions]
	largestNodes   memo.Map[corev1.ResourceName, resource.Quantity]
	// selectionFaults are the predictions about the monitors of a kind in a namespace.
	selectionFaults memo.Map[manifest.Key, map[manifest.Key]predictions]
}

type listing struct {
	objects    []*manifest.Object
	isComplete bool
}

func (d *Diagnoser) listing(kind schema.GroupKind, namespace string) listing {
	return d.listings.Get(kube.Key(kind, namespace, ""), func() listing {
		objects, isComplete := d.Observed.List(kind, namespace)
		return listing{slices.Clip(objects), isComplete}
	})
}

func (d *Diagnoser) list(kind schema.GroupKind, namespace string) []*manifest.Object {
	return d.listing(kind, namespace).objects
}

// knowsAll reports whether there can be no other objects of a kind than those listed.
func (d *Diagnoser) knowsAll(kind schema.GroupKind, namespace string) bool {
	return d.listing(kind, namespace).isComplete
}

// get returns nil for an object that is absent or unknown.
func (d *Diagnoser) get(key manifest.Key) *manifest.Object {
	object, _ := d.Observed.Get(key)
	return object
}

func (d *Diagnoser) presenceOf(key manifest.Key) cluster.Presence {
	_, presence := d.Observed.Get(key)
	return presence
}

// An index finds the objects of a list by the terms that each has.
type index struct {
	name    string
	termsOf func(*Diagnoser, *manifest.Object) []string
}

type indexID struct {
	name string
	list manifest.Key
}

// find returns the objects of a kind in a namespace that have a term, in the order of their list.
func (d *Diagnoser) find(by index, kind schema.GroupKind, namespace, term string) []*manifest.Object {
	byTerm := d.indexes.Get(indexID{by.name, kube.Key(kind, namespace, "")}, func() map[string][]*manifest.Object {
		byTerm := map[string][]*manifest.Object{}
		for _, object := range d.list(kind, namespace) {
			for _, own := range by.termsOf(d, object) {
				if known := byTerm[own]; len(known) == 0 || known[len(known)-1] != object {
					byTerm[own] = append(known, object)
				}
			}
		}
		return byTerm
	})
	return slices.Clip(byTerm[term])
}

// maxLookalikes bounds the names that one is compared with.
const maxLookalikes = 1000

// lookalike returns the name of the object that was probably meant by a key, if any.
func (d *Diagnoser) lookalike(key manifest.Key) string {
	others := d.list(key.GroupKind, key.Namespace)
	if len(others) > maxLookalikes {
		return ""
	}
	likely, _ := suggest.Closest(key.Name, manifest.Names(others))
	return likely
}

func (d *Diagnoser) isBuiltIn(object *manifest.Object) bool {
	served, isKnown := d.Server.Resource(object.GroupKind())
	return isKnown && served.Definition == nil
}

// typed returns an object as its Go type, as far as it fits that.
func typed[T any, Pointer interface {
	*T
	runtime.Object
}](d *Diagnoser, object *manifest.Object) Pointer {
	converted, _ := d.converted.Get(object, func() runtime.Object {
		into := Pointer(new(T))
		if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into) != nil {
			// The converter stops at the first field of a wrong type, where the decoder of JSON passes over it.
			text, _ := json.Marshal(object.Object) // unstructured content is JSON
			into = Pointer(new(T))
			_ = json.Unmarshal(text, into) // what does not fit is unknown
		}
		return into
	}).(Pointer)
	return converted
}

// mask hides secrets in a text that a program has written, before that is taken apart: a piece of a secret could no longer be told.
func (e examiner) mask(namespace, text string) string {
	if text == "" {
		return ""
	}
	return e.secrets.In(e.ctx, namespace).Text(text)
}
