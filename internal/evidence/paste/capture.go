package paste

import (
	"cmp"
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
	// ToolErrors are the errors that tools have printed.
	ToolErrors []cluster.Log
	// Fragments are the manifests of which some part was left out.
	Fragments []*manifest.Object
	// IsDump means that a program has collected it, healthy objects and all.
	IsDump bool

	set cluster.Set
	// withoutNamespace are the objects that are shown without a namespace, and so may be in any.
	withoutNamespace map[schema.GroupKind][]*manifest.Object
	listed           map[manifest.Key]bool
	logs             map[cluster.Run]cluster.Log
	now              time.Time
}

func (c *Capture) index(objects []*manifest.Object) {
	c.set, c.withoutNamespace = cluster.NewSet(objects), map[schema.GroupKind][]*manifest.Object{}
	for _, object := range objects {
		if object.GetNamespace() == "" {
			c.withoutNamespace[object.GroupKind()] = append(c.withoutNamespace[object.GroupKind()], object)
		}
	}
}

// Get implements cluster.View.
func (c *Capture) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	if object := cmp.Or(c.set.Get(key), c.set.Get(kube.Key(key.GroupKind, "", key.Name))); object != nil && key.Name != "" {
		return object, cluster.Present
	}
	if c.listed[kube.Key(key.GroupKind, key.Namespace, "")] {
		return nil, cluster.Absent
	}
	return cluster.Any().Get(key)
}

// List implements cluster.View.
func (c *Capture) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	objects := c.set.List(kind, namespace)
	if namespace != "" {
		objects = append(objects, c.withoutNamespace[kind]...)
	}
	return objects, c.listed[kube.Key(kind, namespace, "")]
}

// Log implements cluster.Observed.
func (c *Capture) Log(run cluster.Run) (cluster.Log, bool) {
	log, isKnown := c.logs[run]
	return log, isKnown
}

// Now implements cluster.Observed. Only of a dump is it known: that is its last time stamp.
func (c *Capture) Now() time.Time { return c.now }
