package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release/common"

	"github.com/berth-dev/berth/internal/diagnose/judge"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

const (
	// installerLead is how long before a wait its installer is taken to have made the change.
	installerLead = 30 * time.Second
	// longestLook bounds one diagnosis, so that the last one may pass the time-out by no more.
	longestLook = time.Minute
)

// A Waiter waits for what any installer has applied, and changes nothing.
type Waiter struct {
	// Connect returns the cluster as it is now, and the scope in it.
	Connect func(context.Context) (Cluster, Scope, error)
	Timeout time.Duration
	// Waiting is told of the objects that are not ready, after each look.
	Waiting func(Cluster, []finding.Subject)
}

// Wait ends when all objects of the scope are ready, when a cause cannot heal, or at the time-out.
// Only in the first case is the result free of errors. An error of the first look is returned, and a later one is waited out.
func (w Waiter) Wait(ctx context.Context) (finding.Result, error) {
	started := time.Now()
	causes := judge.New(started.Add(-installerLead))
	last, err := w.look(ctx)
	if err != nil {
		return finding.Result{}, err
	}
	// A pod without a probe is ready between two crashes, so one look is not enough.
	for wasReady := false; ; {
		isHopeless := err == nil && (causes.IsHopeless(last.Result, last.cluster, last.pending, time.Now()) || last.hasGivenUp())
		isReady := err == nil && len(last.pending) == 0 && !causes.SeesCrashes
		left := w.Timeout - time.Since(started)
		switch {
		case isHopeless:
			return last.Result, nil
		case isReady && (wasReady || left <= 0):
			return last.asReady(), nil
		case left <= 0 && err != nil:
			return finding.Result{}, err
		case left <= 0:
			return last.timedOut(w.Timeout), nil
		}
		wasReady = isReady
		w.Waiting(last.cluster, last.waiting())
		pause := judge.Pause(time.Since(started))
		if isReady {
			pause = judge.Pause(0)
		}
		select {
		case <-ctx.Done():
			return finding.Result{}, ctx.Err()
		case <-time.After(min(pause, left)):
		}
		var next look
		if next, err = w.look(ctx); err == nil {
			last = next
		}
	}
}

// A look is one diagnosis of a wait.
type look struct {
	finding.Result
	cluster Cluster
	// pending says what each object that is not ready lacks.
	pending map[manifest.Key]string
}

func (w Waiter) look(ctx context.Context) (look, error) {
	// The cluster's look-ups are lazy, and go on after this function.
	ctx, cancel := context.WithCancel(ctx)
	time.AfterFunc(longestLook, cancel)
	connected, scope, err := w.Connect(ctx)
	if err != nil {
		return look{}, err
	}
	if err := connected.requireInstalled(scope); err != nil {
		return look{}, err
	}
	result, err := connected.Diagnose(ctx, scope)
	if err = cmp.Or(err, connected.Gaps().Err, ctx.Err()); err != nil {
		return look{}, err
	}
	if len(result.Subjects) == 0 && scope.Release == "" {
		return look{}, errors.New("there is nothing to wait for")
	}
	seen := look{Result: result, cluster: connected, pending: map[manifest.Key]string{}}
	for _, subject := range result.Subjects {
		if lacks := connected.lackOf(subject, scope); lacks != "" {
			seen.pending[subject.Object.Key()] = lacks
		}
	}
	return seen, nil
}

// requireInstalled fails for a release of which Helm has kept only the history. That has no object, and would pass for ready.
func (c Cluster) requireInstalled(scope Scope) error {
	if scope.Release == "" {
		return nil
	}
	release := record.Release{Namespace: scope.Namespace, Name: scope.Release}
	if last := c.LastRevision(release); last != nil && common.Status(last.Status) == common.StatusUninstalled {
		return fmt.Errorf("the release %s is uninstalled", release)
	}
	return nil
}

// hasGivenUp reports whether an installer has recorded a failure, and will not try again.
func (l look) hasGivenUp() bool {
	return slices.ContainsFunc(l.Subjects, func(subject finding.Subject) bool {
		if subject.State != finding.Failing {
			return false
		}
		if isRelease(subject) {
			return true
		}
		object, _ := l.cluster.Get(subject.Object.Key())
		if object == nil {
			return false
		}
		stalled := kube.ConditionOf(object, "Stalled")
		return stalled.IsTrue() && !stalled.IsStale
	})
}

func (l look) waiting() []finding.Subject {
	var waiting []finding.Subject
	for _, subject := range l.Subjects {
		switch lacks := l.pending[subject.Object.Key()]; {
		case lacks == "":
		case subject.State == finding.Healthy:
			waiting = append(waiting, finding.Subject{Object: subject.Object, State: finding.Starting, Message: lacks})
		default:
			waiting = append(waiting, l.WithCause(subject))
		}
	}
	return waiting
}

// asReady keeps as warnings the faults that hold up nothing, such as that of an autoscaler without metrics.
func (l look) asReady() finding.Result {
	for i, found := range l.Findings {
		if found.Severity == finding.Error {
			l.Findings[i] = found.As(finding.Warning)
		}
	}
	for i, subject := range l.Subjects {
		if subject.State != finding.Healthy {
			l.Subjects[i] = finding.Subject{Object: subject.Object, State: finding.Healthy, Message: "needs no wait"}
		}
	}
	return l.Result
}

func (l look) timedOut(after time.Duration) finding.Result {
	if l.Reaches(finding.Error) {
		return l.Result
	}
	var lacking []string
	for _, subject := range l.waiting() {
		lacking = append(lacking, subject.Object.String()+" "+subject.Message)
		l.Subjects[slices.IndexFunc(l.Subjects, func(other finding.Subject) bool { return other.Object == subject.Object })] = subject
	}
	found := rule.CauseUnknown.New("after %s, %s", after, finding.List(lacking)).
		As(finding.Error).
		WithFix("allow it more time with --timeout, or ask `berth why` later")
	l.Findings = slices.Insert(l.Findings, 0, found)
	return l.Result
}
