package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
)

// A Reconciled is the object that a controller was at work on. A controller may leave out its group, or give its own name as the kind.
type Reconciled struct{ Group, Kind, Namespace, Name string }

// FailedReconcile returns the object of an entry in which controller-runtime reports that a reconcile has failed.
func (e Entry) FailedReconcile() (Reconciled, bool) {
	if !message.Says(e.Message, message.ReconcileFailed) {
		return Reconciled{}, false
	}
	object := Reconciled{
		Group:     e.field("controllerGroup", "reconcilerGroup", "reconciler group"),
		Kind:      cmp.Or(e.field("controllerKind", "reconcilerKind", "reconciler kind", "controller"), "resource"),
		Namespace: e.field("namespace", "request.Namespace"),
		Name:      e.field("name", "request.Name"),
	}
	if namespace, name, isKey := strings.Cut(e.Fields["request"], "/"); isKey && object.Name == "" {
		object.Namespace, object.Name = namespace, name
	}
	return object, true
}

// IsAbout reports whether a controller has written the entry while it worked on an object.
func (e Entry) IsAbout(kind, namespace, name string) bool {
	stated := cmp.Or(e.Fields["controllerKind"], e.Fields["reconciler kind"])
	if stated != "" && stated != kind {
		return false
	}
	if e.Fields[kind+".name"] == name {
		return e.Fields[kind+".namespace"] == namespace
	}
	// An operator has many controllers, and their objects often share a name.
	mayBeOtherKind := stated == "" && !strings.Contains(strings.ToLower(e.Text()+e.Fields["controller"]+e.Fields["logger"]+e.Fields["resource_kind"]+e.Fields["kind"]), strings.ToLower(kind))
	if cmp.Or(e.Fields["name"], e.Fields["resource_name"]) == name {
		return cmp.Or(e.Fields["namespace"], e.Fields["resource_namespace"]) == namespace && !mayBeOtherKind
	}
	key := strings.TrimPrefix(namespace+"/"+name, "/")
	if e.Fields[kind] == key || e.Fields[strings.ToLower(kind)] == key || e.Fields["request"] == key || e.Fields["key"] == key {
		return !mayBeOtherKind || e.Fields[kind]+e.Fields[strings.ToLower(kind)] != ""
	}
	return namespace != "" && !mayBeOtherKind && slices.Contains(strings.FieldsFunc(e.Text(), func(r rune) bool { return strings.ContainsRune(` "'[]():,`, r) }), key)
}
