package why

import (
	"context"
	"errors"
	"fmt"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/why/snapshot"
)

// A Cluster is a running one.
type Cluster struct {
	*live.Cluster
	// NoReplay keeps a diagnosis from calling mutating webhooks itself.
	NoReplay bool
}

// Diagnose examines the objects of a scope. Its notes say what could not be read.
func (c Cluster) Diagnose(ctx context.Context, scope Scope) (finding.Result, error) {
	question, err := c.questionFor(scope)
	if err != nil {
		return finding.Result{}, err
	}
	result, err := c.answer(ctx, question, c.Cluster)
	if refused := c.Gaps().Refused; err != nil && len(refused) > 0 {
		return result, fmt.Errorf("%w; the cluster does not let this user %s", err, finding.List(refused))
	}
	result.Findings = append(result.Findings, c.Gaps().Notes()...)
	return scope.withObservations(ctx, result, c.Cluster), err
}

// Snapshot records what Diagnose looks at, and what "berth check" needs to know of the cluster.
func (c Cluster) Snapshot(ctx context.Context, scope Scope) (*dump.Snapshot, error) {
	question, err := c.questionFor(scope)
	if err != nil {
		return nil, err
	}
	recorder := snapshot.NewRecorder(ctx, c.Cluster, scope.Namespace)
	if _, err := c.answer(ctx, question, recorder); err != nil {
		return nil, err
	}
	// What only check would use is no gap in the diagnosis.
	gaps := c.Gaps()
	recorder.AddEnvironment(scope.Namespace)
	asked := dump.Question{
		Namespace: scope.Namespace, Selector: scope.Selector.String(), Release: scope.Release, Record: question.Record, NoReplay: c.NoReplay,
	}
	for _, target := range question.Targets {
		asked.Targets = append(asked.Targets, target.Ref())
	}
	return recorder.Snapshot(asked, gaps), nil
}

func (c Cluster) questionFor(scope Scope) (diagnose.Question, error) {
	question := diagnose.Question{Namespace: scope.Namespace, Selector: scope.Selector, Release: scope.Release}
	for _, target := range scope.Targets {
		kind, isNamespaced, err := c.KindNamed(target.Kind)
		switch {
		case err != nil:
			return question, err
		case !isNamespaced:
			question.Targets = append(question.Targets, kube.Key(kind, "", target.Name))
		case target.Name != "" && scope.Namespace == "":
			return question, errors.New("an object is named within its namespace: use -n in place of -A")
		default:
			question.Targets = append(question.Targets, kube.Key(kind, scope.Namespace, target.Name))
		}
	}
	if scope.Release != "" {
		question.Record = c.LastRevision(record.Release{Namespace: scope.Namespace, Name: scope.Release})
	}
	return question, nil
}

// An answerer is a cluster, or a recording of its answers.
type answerer interface {
	cluster.Observed
	simulate.DryRunner
	webhook.Caller
	cluster.Releases
}

func ask(ctx context.Context, from answerer, kubernetes string, noReplay bool, question diagnose.Question) (finding.Result, error) {
	server, err := serverOf(kubernetes)
	if err != nil {
		return finding.Result{}, err
	}
	options := diagnose.Options{Observed: from, Server: server, DryRunner: from, Releases: from}
	if !noReplay {
		options.Caller = from
	}
	return diagnose.Answer(ctx, question, options)
}

func (c Cluster) answer(ctx context.Context, question diagnose.Question, from answerer) (finding.Result, error) {
	result, err := ask(ctx, from, c.Version, c.NoReplay, question)
	switch gaps := c.Gaps(); {
	case !errors.Is(err, diagnose.ErrUnseen):
	case gaps.Err != nil:
		err = gaps.Err
	case len(gaps.Refused) > 0:
		err = fmt.Errorf("%w: this user may not %s", err, finding.List(gaps.Refused))
	}
	return result, err
}
