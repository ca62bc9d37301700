package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	errNothing = errors.New("there is no manifest, output of kubectl, log or error of a tool in it")
	errNoText  = errors.New("it is binary, or starts with control characters; give text, a folder, or a tar or zip archive")
)

// maxCaptures bounds the work on a thread.
const maxCaptures = 200

// FromFiles diagnoses a bug report, a dump or a snapshot.
func FromFiles(ctx context.Context, read *dump.Collection, scope Scope) (finding.Result, error) {
	switch {
	case len(read.Files) == 1 && dump.IsSnapshot(read.Files[0]):
		return replay(ctx, read.Files[0], scope)
	case len(read.Files) == 0 && read.Skipped > 0:
		return finding.Result{}, errNoText
	}
	server, err := apiserver.New(apiserver.Version{})
	if err != nil {
		return finding.Result{}, err
	}
	captures, err := paste.Read(ctx, read.Files, server)
	if err != nil {
		return finding.Result{}, err
	}
	if len(captures) > maxCaptures {
		return finding.Result{}, fmt.Errorf("it shows the same objects in more than the %d versions that Berth tells apart; give it a part", maxCaptures)
	}
	learnSecrets(ctx, read.Files, captures)

	sum := finding.Result{Counts: finding.Counts{SkippedFiles: read.Skipped}}
	for _, capture := range captures {
		result := scope.withObservations(ctx, review(ctx, capture, server, scope), capture)
		if ctx.Err() != nil {
			return finding.Result{}, ctx.Err()
		}
		sum.Findings, sum.Subjects = append(sum.Findings, result.Findings...), append(sum.Subjects, result.Subjects...)
		sum.Observations = append(sum.Observations, result.Observations...)
		sum.Counts.Objects += len(capture.Objects)
	}
	hasLog := slices.ContainsFunc(captures, func(c *paste.Capture) bool { return slices.ContainsFunc(c.LoneLogs, paste.IsLog) })
	switch {
	case sum.Counts.Objects+len(sum.Findings) == 0 && !hasLog:
		return finding.Result{}, errNothing
	case len(scope.Targets) > 0 && len(sum.Subjects) == 0:
		return finding.Result{}, fmt.Errorf("it does not show the state of %s", scope.Targets[0].key())
	}
	if target, isMissed := scope.missedAmong(keysIn(captures)); isMissed {
		sum.Findings = append(sum.Findings, rule.NotChecked.New("it does not show the state of %s", target))
	}
	sum.Findings = conclude(sum.Findings, slices.ContainsFunc(captures, func(c *paste.Capture) bool { return c.IsDump }))
	showLines(sum.Findings, read.Files)
	return sum, nil
}

func keysIn(captures []*paste.Capture) []manifest.Key {
	var keys []manifest.Key
	for _, capture := range captures {
		for _, object := range capture.Objects {
			keys = append(keys, object.Key())
		}
	}
	return keys
}

func review(ctx context.Context, capture *paste.Capture, server *apiserver.Server, scope Scope) finding.Result {
	hasTargets := len(scope.Targets) > 0
	report := diagnose.Report{Objects: scope.among(capture.Objects)}
	if !hasTargets {
		report.LoneLogs, report.ToolErrors = capture.LoneLogs, capture.ToolErrors
	}
	options := diagnose.Options{Observed: capture, Server: server, IsExcerpt: !capture.IsDump, IsSuspected: !capture.IsDump || hasTargets}
	result := diagnose.Review(ctx, report, options)
	if !hasTargets {
		result = withPredictions(result, notYetSeen(checkWritten(ctx, capture, server), result.Findings))
	}
	for i, found := range result.Findings {
		if object, _ := capture.Get(found.Object.Key()); object != nil && found.Location.Line == 0 {
			result.Findings[i].Location = simulate.Where(object)
		}
	}
	return result
}

// withPredictions adds findings about manifests. One that has come true makes its object fail.
func withPredictions(result finding.Result, predicted []finding.Finding) finding.Result {
	hasFailed := map[manifest.Ref]bool{}
	for _, found := range predicted {
		if found.Basis == finding.Seen {
			found.Affects, hasFailed[found.Object] = []manifest.Ref{found.Object}, true
		}
		result.Findings = append(result.Findings, found)
	}
	for i, subject := range result.Subjects {
		if hasFailed[subject.Object] {
			result.Subjects[i].State = finding.Failing
		}
	}
	return result
}

// notYetSeen leaves out the predictions of what was seen to happen, to their object or to one that is not named.
func notYetSeen(predicted, seen []finding.Finding) []finding.Finding {
	type occurrence struct{ rule, name string }
	isSeen := map[occurrence]bool{}
	for _, found := range seen {
		isSeen[occurrence{found.Rule, found.Object.Name}] = true
	}
	return slices.DeleteFunc(predicted, func(found finding.Finding) bool {
		return isSeen[occurrence{found.Rule, found.Object.Name}] || isSeen[occurrence{found.Rule, ""}]
	})
}

// conclude ranks the findings of all captures, and keeps each cause once.
// In an excerpt, an error replaces the findings of cause-unknown and probable-cause, and a note says what else to show if there is no finding.
func conclude(findings []finding.Finding, isDump bool) []finding.Finding {
	slices.SortStableFunc(findings, graph.Compare)
	if isDump {
		return findings
	}
	if len(findings) == 0 {
		return []finding.Finding{rule.NotChecked.New("nothing that is shown points to a fault, and what is not shown is unknown").
			WithFix("show what `kubectl get pods,events -n NAMESPACE` prints, and `kubectl describe` and `kubectl logs --previous` " +
				"of each pod that is not ready; or attach the file that `berth snapshot -n NAMESPACE` writes")}
	}
	var answers, questions []finding.Finding
	isKnown := map[finding.Cause]bool{}
	for _, found := range findings {
		cause := onAnyCluster(found.Cause())
		switch {
		case isKnown[cause]:
		case found.Is(rule.CauseUnknown, rule.ProbableCause):
			questions = append(questions, found)
		default:
			answers = append(answers, found)
		}
		isKnown[cause] = true
	}
	if (finding.Result{Findings: answers}).Reaches(finding.Error) {
		return answers
	}
	notes := slices.IndexFunc(answers, func(found finding.Finding) bool { return found.Severity == finding.Note })
	if notes < 0 {
		notes = len(answers)
	}
	// A guess says more than a question.
	slices.SortStableFunc(questions, func(a, b finding.Finding) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return slices.Insert(answers, notes, questions...)
}

// onAnyCluster is equal for a cause that two people, or two attempts, have met.
func onAnyCluster(cause finding.Cause) finding.Cause {
	for _, key := range []*manifest.Key{&cause.Object, &cause.Target.Object} {
		key.Namespace, key.Name = "", paste.WithoutGeneratedNames(key.Name)
	}
	cause.Target.Name = paste.WithoutGeneratedNames(cause.Target.Name)
	if cause.Field != "" {
		cause.Container = "" // one of them may not show its name
	}
	return cause
}

// showLines gives each finding the text of its line.
func showLines(findings []finding.Finding, files []*manifest.File) {
	byName := map[string]*manifest.File{}
	for _, file := range files {
		byName[file.Name] = file
	}
	for i := range findings {
		at := &findings[i].Location
		if file := byName[at.File]; file != nil && at.Line > 0 {
			written := file.At(at.Line, 0, 0).Text
			at.Text = logs.Uncoloured(written)
			if at.Text != written {
				at.Column = 0
			}
		}
	}
}
