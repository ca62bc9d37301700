// Package cluster says what is known of a cluster. Every look-up has three
// answers, since to take "unknown" for "absent" is how false errors are made.
package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// Presence is the answer to whether an object exists.
type Presence int

// The answers of a look-up.
const (
	Unknown Presence = iota
	Absent
	Present
)

// A View is what is known of a cluster. It is safe for concurrent use, and its objects must not be changed.
type View interface {
	// Get looks up one object. The object may be nil though it is Present, where its content is not known.
	Get(key manifest.Key) (*manifest.Object, Presence)
	// List returns the known objects of a kind in a namespace, or in all if that is empty,
	// and whether there can be no others.
	List(kind schema.GroupKind, namespace string) (objects []*manifest.Object, isComplete bool)
}

// An Observed is a view that also knows what has happened. Its events are objects like any other.
type Observed interface {
	View
	// Log returns the end of a log, if it is known.
	Log(run Run) (Log, bool)
	// Now is the time on the cluster when it was seen. It is zero if that is not known.
	Now() time.Time
}

// A Run is the current or the previous run of a container.
type Run struct {
	// Source is the pod or, in a bug report that does not show one, its workload.
	Source     manifest.Key
	Container  string
	IsPrevious bool
}

// A Log is what a run has printed. Each line may start with its time.
type Log struct {
	Text string
	// At is where its first line stands, if it comes from a file.
	At manifest.Location
	// Arguments are those of the tool that has printed it, where a bug report shows them.
	Arguments []string
}

// UnknownExitCode stands in the status of a run of which only the crash is known.
const UnknownExitCode = -1
