// Package paste reads what people paste into a bug report: manifests, the output of kubectl, logs and errors, between prose.
//
// It goes through the text once, and cuts it into pieces. Those that can be of
// one moment of one cluster make a capture, which is a partial view of it.
package paste

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Defaulter fills in an object as the API server would.
type Defaulter interface {
	// Read returns nil for an object of no built-in kind.
	Read(object *manifest.Object) runtime.Object
}

// Read returns the captures of some files. Several files, and those of a dump, are taken to be of one moment.
func Read(ctx context.Context, files []*manifest.File, defaulter Defaulter) ([]*Capture, error) {
	var all []piece
	for _, file := range files {
		all = append(all, scan(ctx, file)...)
	}
	var captures []*Capture
	for _, pieces := range split(all) {
		captures = append(captures, assemble(ctx, pieces, defaulter))
	}
	return captures, ctx.Err()
}

// A piece is one thing that a text shows. It has one of object, event, log and toolError, or says that a list is complete.
type piece struct {
	at manifest.Location

	object *manifest.Object
	form   form

	event     *event
	log       *log
	toolError string
	// arguments are those of the command that has printed the error, if it is shown.
	arguments []string
	// listed is a kind in a namespace of which every object is shown.
	listed manifest.Key
	// isDumped means that a program has collected it with all else, and that no one has picked it.
	isDumped bool
}

// A form is how an object is shown. A later one tells more.
type form int

const (
	asRow form = iota
	asFragment
	asDescription
	// asWritten is a manifest that has not been on a cluster, and asStored one that has.
	asWritten
	asStored
)

// An event is about an object, or about some pod if that has no name.
type event struct {
	about           manifest.Key
	reason, message string
	isWarning       bool
	// age is 0 if it is not known.
	age time.Duration
}

// isTrouble is also true of the failures whose events have the type Normal.
func (e *event) isTrouble() bool {
	return e.isWarning || e.reason == "FailedBinding" || e.reason == "BackOff" || message.Says(e.message, message.KilledByProbe)
}

// A log is that of a pod, of a pod of a workload, or of no known one.
type log struct {
	of         manifest.Key
	container  string
	isPrevious bool
	lines      []string
}

// split starts a new capture where an object, or a log, is shown again and differently.
func split(pieces []piece) [][]piece {
	type slot struct {
		key       manifest.Key
		form      form
		container string
	}
	var captures [][]piece
	shown, start := map[slot]piece{}, 0
	for i, next := range pieces {
		var place slot
		switch {
		case next.object != nil && next.form != asRow:
			place = slot{key: next.object.Key(), form: next.form}
		case next.log != nil && next.log.of.Name != "":
			place = slot{next.log.of, -1, fmt.Sprint(next.log.container, next.log.isPrevious)}
		default:
			continue
		}
		if before, isShown := shown[place]; isShown && before.at.File == next.at.File && !next.isDumped && (next.log != nil || differ(before.object, next.object)) {
			captures, start = append(captures, pieces[start:i]), i
			clear(shown)
		}
		shown[place] = next
	}
	if start < len(pieces) {
		captures = append(captures, pieces[start:])
	}
	return captures
}

func differ(a, b *manifest.Object) bool {
	for _, object := range []*manifest.Object{a, b} {
		for key := range object.Object {
			if key != "metadata" && !equality.Semantic.DeepEqual(a.Object[key], b.Object[key]) {
				return true
			}
		}
	}
	return false
}
