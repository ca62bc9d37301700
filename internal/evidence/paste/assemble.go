package paste

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
)

// An assembly joins the pieces of one capture.
type assembly struct {
	*Capture
	defaulter Defaulter
	byKey     map[manifest.Key]*manifest.Object
	// homes has the namespace of each name that is shown with one, and home the namespace if only one is shown.
	homes map[manifest.Key]string
	home  string
}

// assemble leaves a capture unfinished once the context is done.
func assemble(ctx context.Context, pieces []piece, defaulter Defaulter) *Capture {
	capture := &Capture{listed: map[manifest.Key]bool{}, logs: map[cluster.Run]cluster.Log{}}
	a := &assembly{Capture: capture, defaulter: defaulter, byKey: map[manifest.Key]*manifest.Object{}}
	a.findHomes(pieces)
	var shown, events, logs []piece
	for _, p := range pieces {
		a.IsDump = a.IsDump || p.isDumped
		switch {
		case p.object != nil:
			shown = append(shown, p)
		case p.event != nil:
			events = append(events, p)
		case p.log != nil:
			logs = append(logs, p)
		case p.toolError != "":
			a.ToolErrors = append(a.ToolErrors, cluster.Log{Text: p.toolError, At: p.at, Arguments: p.arguments})
		default:
			a.listed[p.listed] = true
		}
	}
	slices.Reverse(shown)
	slices.SortStableFunc(shown, func(a, b piece) int { return cmp.Compare(b.rank(), a.rank()) })
	for _, p := range shown {
		if ctx.Err() != nil {
			return capture
		}
		a.addObject(p)
	}
	slices.Reverse(a.Written)
	slices.Reverse(a.Objects)
	made := a.addEvents(events)
	a.link()
	a.addLogs(logs)
	a.dropQuotesOfLogs()
	a.index(slices.Concat(a.Objects, made))
	a.Objects = slices.DeleteFunc(a.Objects, func(object *manifest.Object) bool { return object.GroupKind() == kube.Event })
	if a.IsDump {
		a.now = a.lastTime()
	}
	return a.Capture
}

// rank is higher for a piece that tells more of its object. Of two with one rank, the later counts.
// Among the rows of a watch, one that says why a run has ended tells more than those that follow.
func (p piece) rank() int {
	if p.form == asRow && !slices.Contains(p.object.Texts("status.containerStatuses.*.state.terminated.reason"), "OOMKilled") {
		return -1
	}
	return int(p.form)
}

func (a *assembly) findHomes(pieces []piece) {
	a.homes = map[manifest.Key]string{}
	counts := map[string]int{}
	for _, p := range pieces {
		var key manifest.Key
		switch {
		case p.object != nil:
			key = p.object.Key()
		case p.event != nil:
			key = p.event.about
		case p.log != nil:
			key = p.log.of
		}
		if key.Namespace != "" {
			a.homes[kube.Key(key.GroupKind, "", key.Name)] = key.Namespace
			counts[key.Namespace]++
		}
	}
	if len(counts) == 1 {
		a.home = slices.Collect(maps.Keys(counts))[0]
	}
}

// place fills in a namespace that another piece tells.
func (a *assembly) place(key manifest.Key) manifest.Key {
	if key.Namespace == "" && isNamespaced(key.GroupKind) {
		key.Namespace = cmp.Or(a.homes[key], a.home)
	}
	return key
}

func (a *assembly) addObject(p piece) {
	if p.form == asWritten {
		a.Written = append(a.Written, p.object)
	}
	if p.form == asFragment {
		a.Fragments = append(a.Fragments, p.object)
	}
	object := a.normalized(p)
	object.SetNamespace(a.place(object.Key()).Namespace)
	known := a.byKey[object.Key()]
	if known == nil {
		a.keep(object)
		return
	}
	// A description does not say how many pods are ready, and a row does.
	if ready, isCounted := manifest.Field("status", "readyReplicas").In(object.Object); isCounted && p.form == asRow && known.Detail == manifest.Described {
		set(known, ready, "status", "readyReplicas")
	}
	if !hasStatus(known) {
		known.Object["status"] = object.Object["status"]
		known.Origin = splitOrigin{known.Origin, object.Origin}
		if node := object.Text(manifest.Field("spec", "nodeName")); node != "" {
			set(known, node, "spec", "nodeName")
		}
	}
	if len(known.GetOwnerReferences()) == 0 {
		known.SetOwnerReferences(object.GetOwnerReferences())
	}
	if known.GetDeletionTimestamp() == nil && known.Detail != manifest.Sketched {
		known.SetDeletionTimestamp(object.GetDeletionTimestamp())
	}
}

func (a *assembly) keep(object *manifest.Object) *manifest.Object {
	a.byKey[object.Key()], a.Objects = object, append(a.Objects, object)
	return object
}

func hasStatus(object *manifest.Object) bool {
	status := object.Block(manifest.Field("status"))
	return len(status) > 0
}

// normalized returns a copy of an object with today's group and, if it was only written, its defaults.
func (a *assembly) normalized(p piece) *manifest.Object {
	object := *p.object
	if p.form == asWritten {
		object.Unstructured = *p.object.DeepCopy()
	}
	if today, isKnown := lifetime.Replacement(object.GroupVersionKind(), lifetime.Newest); isKnown && (today.Kind != kube.Ingress.Kind || today == object.GroupVersionKind()) {
		object.SetGroupVersionKind(today)
	}
	if p.form != asWritten {
		return &object
	}
	if stored := a.defaulter.Read(&object); stored != nil {
		if content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stored); err == nil {
			maps.Copy(object.Object, content)
		}
	}
	delete(object.Object, "status")
	// It is what someone meant to apply, and need not be what runs.
	object.Detail = manifest.Described
	return &object
}

// splitOrigin is the origin of an object whose status is shown apart from the rest.
type splitOrigin struct{ rest, status manifest.Origin }

func (h splitOrigin) Locate(field manifest.Path, part manifest.Part) manifest.Place {
	if h.status != nil && (field.HasPrefix(manifest.Field("status")) || h.rest == nil) {
		return h.status.Locate(field, part)
	} else if h.rest == nil {
		return manifest.Place{}
	}
	return h.rest.Locate(field, part)
}

// objectFor returns what an event or a log is about, which may be known by nothing else.
func (a *assembly) objectFor(key manifest.Key, at manifest.Location) *manifest.Object {
	if key = a.place(key); key.Name == "" {
		if only := a.onlyTroubled(key); only != nil {
			return only
		}
	}
	if known := a.byKey[key]; known != nil {
		return known
	}
	object := manifest.Sketch(key)
	object.Origin = marks{at.File, map[string]int{"": at.Line - 1}}
	return a.keep(object)
}

// onlyTroubled returns an object of a kind that is not well, if all that are not have one maker.
func (a *assembly) onlyTroubled(key manifest.Key) *manifest.Object {
	var only *manifest.Object
	for _, object := range a.Objects {
		if object.GroupKind() != key.GroupKind || key.Namespace != "" && object.GetNamespace() != key.Namespace || isHealthy(object) {
			continue
		}
		if only != nil && only.GetName() != "" && object.GetName() != "" && stem(only.GetName()) != stem(object.GetName()) {
			return nil
		}
		if only == nil || only.GetName() == "" || object.Detail < only.Detail && object.GetName() != "" {
			only = object
		}
	}
	return only
}

func isHealthy(object *manifest.Object) bool {
	for _, field := range object.Expand("status.conditions.*") {
		if object.Text(field.Child("type")) == string(corev1.PodReady) && object.Text(field.Child("status")) == "True" {
			return true
		}
	}
	return slices.Contains([]string{string(corev1.PodSucceeded), string(corev1.ClaimBound)}, object.Text(manifest.Field("status", "phase")))
}

// addEvents returns the events as objects, the oldest first.
func (a *assembly) addEvents(pieces []piece) []*manifest.Object {
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(b.event.age, a.event.age) })
	var made []*manifest.Object
	about := map[*manifest.Object][]*event{}
	for _, p := range pieces {
		// An object that is not shown is not made up for a normal event, nor where a complete list lacks it.
		if key := a.place(p.event.about); key.Name != "" && a.byKey[key] == nil && (!p.event.isTrouble() || a.listed[kube.Key(key.GroupKind, key.Namespace, "")]) {
			made = append(made, eventObject(p, key))
			continue
		}
		object := a.objectFor(p.event.about, p.at)
		made, about[object] = append(made, eventObject(p, object.Key())), append(about[object], p.event)
	}
	for object, events := range about {
		inferStatus(object, events)
	}
	return made
}

func eventObject(p piece, about manifest.Key) *manifest.Object {
	e := &corev1.Event{InvolvedObject: corev1.ObjectReference{Kind: about.Kind, Name: about.Name}, Reason: p.event.reason, Message: p.event.message, Type: corev1.EventTypeNormal}
	if e.Namespace = about.Namespace; p.event.isWarning {
		e.Type = corev1.EventTypeWarning
	}
	object := cluster.NewObject(kube.Event, e)
	object.Origin = marks{p.at.File, map[string]int{"": p.at.Line - 1}}
	return object
}

func (a *assembly) lastTime() time.Time {
	var last string
	for _, object := range slices.Concat(a.Objects, a.set.List(kube.Event, "")) {
		for _, pattern := range []string{"metadata.creationTimestamp", "lastTimestamp", "status.conditions.*.lastHeartbeatTime", "status.conditions.*.lastTransitionTime"} {
			last = slices.Max(append(object.Texts(pattern), last))
		}
	}
	at, _ := time.Parse(time.RFC3339, last) // without one, it stays unknown
	return at
}
