package why

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// replay asks a snapshot the question that it was taken for, or a narrower one.
func replay(ctx context.Context, file *manifest.File, scope Scope) (finding.Result, error) {
	taken, err := dump.ReadSnapshot(file)
	if err != nil {
		return finding.Result{}, err
	}
	question, err := questionTo(taken, scope)
	if err != nil {
		return finding.Result{}, err
	}
	result, err := ask(ctx, taken, taken.Kubernetes, taken.Question.NoReplay, question)
	result.Findings = append(result.Findings, taken.Gaps.Notes()...)
	return scope.withObservations(ctx, result, taken), cmp.Or(err, ctx.Err())
}

func questionTo(taken *dump.Snapshot, scope Scope) (diagnose.Question, error) {
	asked := taken.Question
	namespace := cmp.Or(scope.Namespace, asked.Namespace)
	if len(scope.Targets) == 0 && scope.Selector.Empty() && namespace == asked.Namespace {
		return recordedQuestion(asked)
	}
	question := diagnose.Question{Namespace: namespace, Selector: scope.Selector}
	if len(scope.Targets) > 0 {
		for _, object := range scope.among(taken.Existing()) {
			question.Targets = append(question.Targets, object.Key())
		}
	}
	if target, isMissed := scope.missedAmong(question.Targets); isMissed {
		return question, fmt.Errorf("the snapshot does not hold %s", target)
	}
	return question, nil
}

func recordedQuestion(asked dump.Question) (diagnose.Question, error) {
	selector, err := labels.Parse(asked.Selector)
	if err != nil {
		return diagnose.Question{}, fmt.Errorf("the snapshot's selector: %w", err)
	}
	question := diagnose.Question{Namespace: asked.Namespace, Selector: selector, Release: asked.Release, Record: asked.Record}
	for _, target := range asked.Targets {
		question.Targets = append(question.Targets, target.Key())
	}
	return question, nil
}
