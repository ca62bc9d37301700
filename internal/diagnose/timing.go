package diagnose

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// How long things may take.
const (
	// settleTime is enough for a controller to notice a change.
	settleTime = 30 * time.Second
	// provisionTime is how long a provisioner or an autoscaler that runs may stay silent.
	provisionTime = 2 * time.Minute
	// progressDeadline is a Deployment's default deadline, and how long the kubelet remembers a crash.
	progressDeadline = 10 * time.Minute
)

// isOver reports whether a span has passed since a time. An unknown time is long ago.
func (d *Diagnoser) isOver(span time.Duration, since time.Time) bool {
	now := d.Observed.Now()
	return since.IsZero() || now.IsZero() || now.Sub(since) > span
}

// isWithin reports whether a time is recent. An unknown time is.
func (d *Diagnoser) isWithin(span time.Duration, at time.Time) bool {
	return at.IsZero() || d.Observed.Now().IsZero() || !d.isOver(span, at)
}

func (d *Diagnoser) ago(at time.Time) string { return duration.HumanDuration(d.Observed.Now().Sub(at)) }

func created(object *manifest.Object) time.Time { return object.GetCreationTimestamp().Time }

func byAge(a, b *manifest.Object) int { return created(a).Compare(created(b)) }

func newestFirst(objects []*manifest.Object) []*manifest.Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return byAge(b, a) })
}

// wait is the result for an object that waits for something, for no reason that Berth can find.
func (e examiner) wait(object *manifest.Object, since time.Time, format string, args ...any) graph.Result {
	what := fmt.Sprintf(format, args...)
	if !e.isOver(progressDeadline, since) {
		return graph.Starting("%s waits for %s", object, what)
	}
	return e.cannotTell(object, "%s still waits for %s", object, what)
}

// awaitsRetry is the result for a failure whose cause has gone since. The change is a clause.
func awaitsRetry(format string, args ...any) graph.Result {
	return graph.Starting("%s; waiting for the next retry", fmt.Sprintf(format, args...))
}

// cannotTell shows the best evidence, and the command that would tell more. A workload and its pods get one such finding.
func (e examiner) cannotTell(object *manifest.Object, format string, args ...any) graph.Result {
	found := rule.CauseUnknown.At(object, nil, "%s, and Berth cannot tell why", fmt.Sprintf(format, args...)).
		WithFix("see what %s shows", kubectl("describe", object.Key())).
		For(finding.Target{Object: e.workloadOf(object).Key()})
	if e.PodsMayGo && object.GroupKind() == kube.Pod {
		found = found.WithFix("allow it more time, or keep the failed revision and ask `berth why`")
	}
	warning, _ := e.events(object).warnings().last()
	return warning.blame(found)
}
