package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
)

// replay asks a snapshot the question that it was taken for, or a narrower one.
func replay(ctx context.Context, file *manifest.File, focus Focus) (finding.Result, error) {
	snapshot, err := dump.ReadSnapshot(file)
	if err != nil {
		return finding.Result{}, err
	}
	asked := snapshot.Question
	question := diagnose.Question{Namespace: asked.Namespace, Release: asked.Release, Record: asked.Record}
	if question.Selector, err = labels.Parse(asked.Selector); err != nil {
		return finding.Result{}, fmt.Errorf("the snapshot's selector: %w", err)
	}
	for _, target := range asked.Targets {
		question.Targets = append(question.Targets, target.Key())
	}
	if len(focus.Targets) > 0 || !focus.Selector.Empty() || cmp.Or(focus.Namespace, asked.Namespace) != asked.Namespace {
		question = diagnose.Question{Namespace: cmp.Or(focus.Namespace, asked.Namespace), Selector: focus.Selector}
		for _, object := range slices.DeleteFunc(snapshot.Existing(), func(object *manifest.Object) bool { return len(focus.Targets) == 0 || !focus.holds(object) }) {
			question.Targets = append(question.Targets, object.Key())
		}
		if target, isMissed := focus.missedAmong(question.Targets); isMissed {
			return finding.Result{}, fmt.Errorf("the snapshot does not hold %s", target)
		}
	}
	version, _ := apiserver.ParseVersion(snapshot.Kubernetes) // for one that Berth does not know, the newest serves
	options := diagnose.Options{Observed: snapshot, DryRunner: snapshot}
	if options.Server, err = apiserver.New(version); err != nil {
		return finding.Result{}, err
	}
	if !asked.NoReplay {
		options.Caller = snapshot
	}
	result, err := diagnose.Answer(ctx, question, options)
	result.Findings = append(result.Findings, snapshot.Gaps.Notes()...)
	return result, err
}
