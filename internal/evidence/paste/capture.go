package paste

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Capture is what a text shows of one moment of one cluster. It is a cluster.Observed, to which all else is unknown.
type Capture struct {
	// Objects are all that it shows or implies, but for events. One whose namespace is not known has none.
	Objects []*manifest.Object
	// Written are the manifests that have not come from a cluster, as they were pasted.
	Written []*manifest.Object
	// LoneLogs are those of which nothing tells whose they are.
	LoneLogs []cluster.Log
	// Complaints are the errors that tools have printed.
	Complaints []cluster.Log
	// HasCutManifest means that some part of a manifest was left out.
	HasCutManifest bool
	// IsDump means that a program has collected it, healthy objects and all.
	IsDump bool

	set    cluster.Set
	listed map[manifest.Key]bool
	logs   map[cluster.Run]cluster.Log
	now    time.Time
}

// Get implements cluster.View.
func (s *Capture) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	if object := cmp.Or(s.set.Get(key), s.set.Get(kube.Key(key.GroupKind, "", key.Name))); object != nil && key.Name != "" {
		return object, cluster.Present
	}
	if s.listed[kube.Key(key.GroupKind, key.Namespace, "")] {
		return nil, cluster.Absent
	}
	return cluster.Any().Get(key)
}

// List implements cluster.View.
func (s *Capture) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	objects := slices.DeleteFunc(s.set.List(kind, ""), func(object *manifest.Object) bool {
		return namespace != "" && object.GetNamespace() != "" && object.GetNamespace() != namespace
	})
	return objects, s.listed[kube.Key(kind, namespace, "")]
}

// Log implements cluster.Observed.
func (s *Capture) Log(run cluster.Run) (cluster.Log, bool) {
	log, isKnown := s.logs[run]
	return log, isKnown
}

// Now implements cluster.Observed. Only of a dump is it known: that is its last time stamp.
func (s *Capture) Now() time.Time { return s.now }
