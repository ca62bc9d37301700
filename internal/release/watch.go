package release

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/health"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A goal says what an object still lacks, or nothing. The object is nil if it does not exist.
type goal func(object *manifest.Object) (lacks string)

const isAbsent = "does not exist"

func toBeReady(object *manifest.Object) string {
	if object == nil {
		return isAbsent
	}
	return health.Pending(object, helm.IsHook(object))
}

func toBeGone(object *manifest.Object) string {
	if object != nil {
		return "is being deleted"
	}
	return ""
}

// lastingKinds may be ready for a moment, and then crash.
var lastingKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet}

// A watcher follows some objects until each has reached a goal.
type watcher struct {
	*Manager
	goal goal
	// changed has a token whenever lacks has changed.
	changed chan struct{}

	mutex sync.Mutex
	lacks map[manifest.Key]string
}

// startWatcher follows the objects until the context ends.
func (m *Manager) startWatcher(ctx context.Context, names []manifest.Ref, g goal) *watcher {
	v := &watcher{Manager: m, goal: g, changed: make(chan struct{}, 1), lacks: map[manifest.Key]string{}}
	for _, name := range names {
		v.lacks[name.Key()] = "has yet to be seen"
	}
	for _, name := range names {
		go v.follow(ctx, name)
	}
	return v
}

func (v *watcher) set(name manifest.Ref, lacks string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.lacks[name.Key()] = lacks; lacks == "" {
		delete(v.lacks, name.Key())
	}
	select {
	case v.changed <- struct{}{}:
	default:
	}
}

func (v *watcher) pending() map[manifest.Key]string {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return maps.Clone(v.lacks)
}

// saw reports whether an object has reached the goal and cannot lose it.
func (v *watcher) saw(name manifest.Ref, object *manifest.Object) bool {
	lacks := v.goal(object)
	v.set(name, lacks)
	return lacks == "" && (object == nil || !slices.Contains(lastingKinds, object.GroupKind()))
}

// follow reads the object anew whenever a watch ends, so it also serves a user who may not watch.
func (v *watcher) follow(ctx context.Context, name manifest.Ref) {
	for ctx.Err() == nil {
		if object, err := v.existing(ctx, name); err == nil && (v.saw(name, object) || object != nil && v.watch(ctx, name, object)) {
			return
		} else if err != nil && ctx.Err() == nil {
			v.set(name, "cannot be read: "+err.Error())
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// watch reports whether the object needs no more following.
func (v *watcher) watch(ctx context.Context, name manifest.Ref, seen *manifest.Object) bool {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(seen.GroupVersionKind().GroupVersion().WithKind(name.Kind + "List"))
	// From that version on, it misses no deletion, and no end of a Job that deletes itself.
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: seen.GetResourceVersion()}}
	stream, err := v.client.Watch(ctx, list, from, client.InNamespace(name.Namespace), client.MatchingFields{"metadata.name": name.Name})
	if err != nil {
		return false
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		object, isObject := event.Object.(*unstructured.Unstructured)
		switch {
		case !isObject, event.Type == watch.Error:
			return false
		case event.Type == watch.Deleted:
			return v.saw(name, nil)
		case v.saw(name, &manifest.Object{Unstructured: *object}):
			return true
		}
	}
	return false
}
