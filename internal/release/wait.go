package release

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/berth-dev/berth/internal/diagnose/judge"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/health"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// lastLook is the time that a diagnosis gets once that of the wait is up.
const lastLook = 15 * time.Second

// A wait ends when its objects have reached their goal, or as soon as a diagnosis finds a cause that cannot heal.
type wait struct {
	*run
	watcher *watcher
	judge   *judge.Judge
	objects []*manifest.Object
	// workloads are examined also while they are ready, since a pod without a probe is so between two crashes.
	workloads []manifest.Ref
}

func (r *run) await(ctx context.Context, objects []*manifest.Object) error {
	workloads := slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		return !slices.Contains(lastingKinds, object.GroupKind()) || health.IsPaused(object)
	})
	return r.waitFor(ctx, objects, r.toBeReady, namesOf(workloads))
}

func (r *run) toBeReady(object *manifest.Object) string {
	lacks := toBeReady(object)
	if object != nil && object.GroupKind() == kube.Job && (lacks == "" || kube.ConditionOf(object, batchv1.JobFailed).IsTrue()) {
		job := &manifest.Object{Unstructured: *object.DeepCopy()}
		job.SetDeletionTimestamp(nil) // how it has ended matters, and not that it goes
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.ended[job.Key()] = job
	}
	return lacks
}

func (r *run) endedJobs() map[manifest.Key]*manifest.Object {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return maps.Clone(r.ended)
}

func (r *run) hasCompleted(object *manifest.Object) bool {
	job := r.endedJobs()[object.Key()]
	return job != nil && toBeReady(job) == ""
}

func (r *run) awaitGone(ctx context.Context, objects []*manifest.Object) error {
	return r.waitFor(ctx, objects, toBeGone, nil)
}

func (r *run) waitFor(ctx context.Context, objects []*manifest.Object, g goal, workloads []manifest.Ref) error {
	following, stop := context.WithCancel(ctx)
	defer stop()
	defer r.observer.Waiting(nil)
	w := wait{r, r.startWatcher(following, namesOf(objects), g), judge.New(r.started), objects, workloads}
	started := time.Now()
	for due := time.After(judge.Pause(0)); ; {
		if len(w.watcher.pending()) > 0 || w.judge.SeesCrashes {
			select {
			case <-ctx.Done():
				return w.timedOut(ctx)
			case <-w.watcher.changed:
				continue
			case <-due:
			}
		}
		if err := w.putBack(ctx); err != nil {
			return err
		}
		if isRollback(r.history.Last()) {
			w.unstick(ctx)
		}
		if isOver, err := w.review(ctx); isOver {
			return err
		}
		due = time.After(judge.Pause(time.Since(started)))
	}
}

// putBack creates again what someone has deleted meanwhile, which would hold up the wait until its time-out.
// A Job or a Pod may have gone because it is done, and must not run twice.
func (w wait) putBack(ctx context.Context) error {
	pending := w.watcher.pending()
	err := w.applyAll(ctx, slices.DeleteFunc(slices.Clone(w.objects), func(object *manifest.Object) bool {
		return pending[object.Key()] != isAbsent || runsCode(object)
	}), persistence)
	if ctx.Err() != nil {
		return nil // the wait words its own end
	}
	return err
}

func (w wait) names(pending map[manifest.Key]string) []manifest.Ref {
	names := slices.Clone(w.workloads)
	for key := range pending {
		names = append(names, key.Ref())
	}
	names = notIn(nil, names)
	slices.SortFunc(names, func(a, b manifest.Ref) int { return strings.Compare(a.String(), b.String()) })
	return names
}

// review diagnoses what is pending, and reports whether the wait is over.
func (w wait) review(ctx context.Context) (bool, error) {
	before := w.watcher.pending()
	seen, err := w.diagnose(ctx, w.names(before), w.endedJobs(), quickInRun)
	pending := w.watcher.pending()
	if err != nil {
		return len(pending) == 0 && !w.judge.SeesCrashes, nil // the watch is enough to go on with
	}
	var waiting []finding.Subject
	for _, subject := range seen.Subjects {
		switch lacks := pending[subject.Object.Key()]; {
		case subject.Object.Key().GroupKind == kube.PersistentVolumeClaim && subject.State == finding.Healthy:
			w.watcher.set(subject.Object, "") // it is bound once a pod uses it
		case subject.State == finding.Healthy && lacks != "":
			waiting = append(waiting, finding.Subject{Object: subject.Object, State: finding.Starting, Message: lacks})
		case lacks != "", subject.State == finding.Failing:
			waiting = append(waiting, seen.WithCause(subject))
		}
	}
	if w.judge.IsHopeless(seen.Result, seen.observed, pending, time.Now()) {
		w.blame(seen)
		return true, faultOf(seen.Findings...)
	}
	if len(pending) == 0 && !w.judge.SeesCrashes {
		return true, nil
	}
	w.observer.Waiting(waiting)
	return false, nil
}

func (w wait) timedOut(ctx context.Context) error {
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	pending := w.watcher.pending()
	seen, _ := w.diagnose(ctx, w.names(pending), w.endedJobs(), inRun) // without one, the time-out is all there is to say
	w.blame(seen)
	if w.noteTimeOut(); seen.Reaches(finding.Error) {
		return faultOf(seen.Findings...)
	}
	var lacking []string
	for name, lacks := range pending {
		lacking = append(lacking, name.String()+" "+lacks)
	}
	slices.Sort(lacking)
	found := rule.CauseUnknown.New("after %s, %s", w.Timeout, cmp.Or(finding.List(lacking), "its pods still crash")).
		As(finding.Error).
		WithFix("allow it more time with --timeout, or ask `berth why` later").
		WithSpecFix("allow it more time with timeout in the spec, or ask `berth why` later")
	for _, subject := range seen.Subjects {
		if subject.WaitsFor != "" {
			found = found.WithRemark("%s", subject.WaitsFor)
		}
	}
	return faultOf(append([]finding.Finding{found}, seen.Findings...)...)
}
