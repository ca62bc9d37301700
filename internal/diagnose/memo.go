package diagnose

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// memos hold what many inquiries need. A key without a name stands for a kind in a namespace.
type memos struct {
	stored     memo.Map[*manifest.Object, runtime.Object]
	converted  memo.Map[*manifest.Object, runtime.Object]
	children   memo.Map[manifest.Key, map[ownerName][]*manifest.Object]
	happenings memo.Map[string, map[ownerName][]*manifest.Object]
	logs       memo.Map[cluster.Run, runLog]
	admissions memo.Map[admissionQuery, admission]
	kinds      memo.Map[bool, []schema.GroupKind]
	operators  memo.Map[operatorQuery, []*manifest.Object]
}

// typed returns an object as its Go type, as far as it fits that.
func typed[T any, Pointer interface {
	*T
	runtime.Object
}](d *Doctor, object *manifest.Object) Pointer {
	converted, _ := d.converted.Get(object, func() runtime.Object {
		into := Pointer(new(T))
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into) // what is missing is unknown
		return into
	}).(Pointer)
	return converted
}

func (d *Doctor) list(kind schema.GroupKind, namespace string) []*manifest.Object {
	objects, _ := d.Observed.List(kind, namespace)
	return objects
}

// get returns nil for an object that is absent or unknown.
func (d *Doctor) get(kind schema.GroupKind, namespace, name string) *manifest.Object {
	object, _ := d.Observed.Get(kube.Key(kind, namespace, name))
	return object
}

// mask hides secrets in a text that a program has written, before that is taken apart: a piece of a secret could no longer be told.
func (q inquiry) mask(namespace, text string) string {
	if text == "" {
		return ""
	}
	return q.secrets.In(q.ctx, namespace).Text(text)
}
