package release

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// An Observer is told of a run as it goes, from several goroutines.
type Observer interface {
	// Step says what the run does next, in a sentence.
	Step(text string)
	Changed(change Change)
	// Waiting lists all that is not ready, each time that the run has looked.
	Waiting(subjects []finding.Subject)
}

// An Outcome is how a run has ended.
type Outcome struct {
	// Revision is the one that the run has made or confirmed. It is nil if the run has stopped before any change.
	Revision *record.Revision
	// Restored is the revision that was to put things back after a failure.
	Restored *record.Revision
	Changes  []Change
	// Summary says in a sentence or two where things stand.
	Summary string
	// Notes are the chart's NOTES.txt, for a revision that the run has deployed.
	Notes string
	// Findings have an error if the run has failed. Then come the warnings of its check.
	Findings []finding.Finding
	// Dependencies are the objects whose change may remove the cause of a failure. One without a name stands for all of its kind.
	Dependencies []manifest.Ref
	// Missing are those of them that the diagnosis has found absent.
	Missing []manifest.Ref
	// HasTimedOut means that the run has given up on a wait or on an outage, so that time alone may fix the failure.
	HasTimedOut bool
}

// A Change is what a run does to one object. Its JSON form is part of Berth's interface.
type Change struct {
	Object manifest.Ref `json:"object"`
	Action Action       `json:"action"`
	// Reason says why an object is kept, what was put back in it, or what became of its claims.
	Reason string `json:"reason,omitempty"`
	// Diff is set for a change that has not been made. It is in the unified format, without the values of Secrets.
	Diff string `json:"diff,omitempty"`
}

// An Action is a kind of change.
type Action string

// The actions of a run.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Unchanged  Action = "unchanged"
	Deleted    Action = "deleted"
	Kept       Action = "kept"
)
