// Package why diagnoses a failure without its cluster: from a bug report, a dump or a snapshot.
package why

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A Focus narrows a diagnosis down. Its zero value leaves in all that is shown.
type Focus struct {
	Namespace string
	// Targets have kinds as paste.KindNamed resolves them.
	Targets  []manifest.Key
	Selector labels.Selector
}

func (f Focus) holds(object *manifest.Object) bool {
	isTarget := func(target manifest.Key) bool { return names(target, object.Key()) }
	return (f.Namespace == "" || object.GetNamespace() == "" || object.GetNamespace() == f.Namespace) &&
		(len(f.Targets) == 0 || slices.ContainsFunc(f.Targets, isTarget)) && f.Selector.Matches(labels.Set(object.GetLabels()))
}

func names(target, key manifest.Key) bool {
	return strings.EqualFold(target.Kind, key.Kind) && (target.Name == "" || target.Name == key.Name)
}

// missedAmong returns the first target that names none of some objects.
func (f Focus) missedAmong(keys []manifest.Key) (target manifest.Key, isMissed bool) {
	for _, target := range f.Targets {
		if !slices.ContainsFunc(keys, func(key manifest.Key) bool { return names(target, key) }) {
			return target, true
		}
	}
	return manifest.Key{}, false
}

// errNothing is the error for a text that has nothing in it for Berth.
var errNothing = errors.New("there is no manifest, output of kubectl, log or error of a tool in it")

// errNoText is the error for files that are all binary.
var errNoText = errors.New("it is binary, or starts with control characters; give text, a folder, or a tar or zip archive")

// maxCaptures bounds the work on a thread.
const maxCaptures = 200

// Run diagnoses some files.
func Run(ctx context.Context, read *dump.Collection, focus Focus) (finding.Result, error) {
	if len(read.Files) == 1 && dump.IsSnapshot(read.Files[0]) {
		return replay(ctx, read.Files[0], focus)
	}
	if len(read.Files) == 0 && read.Skipped > 0 {
		return finding.Result{}, errNoText
	}
	server, err := apiserver.New(apiserver.Version{})
	if err != nil {
		return finding.Result{}, err
	}
	sum := finding.Result{Counts: finding.Counts{SkippedFiles: read.Skipped}}
	captures := paste.Read(read.Files, server)
	if len(captures) > maxCaptures {
		return finding.Result{}, fmt.Errorf("it shows the same objects in more than the %d versions that Berth tells apart; give it a part", maxCaptures)
	}
	learnSecrets(ctx, read.Files, captures)
	hasContent := false
	var shown []manifest.Key
	for _, capture := range captures {
		result := review(ctx, capture, server, focus)
		for i, found := range result.Findings {
			if object, _ := capture.Get(found.Object.Key()); object != nil && found.Location.Line == 0 {
				result.Findings[i].Location = simulate.Where(object)
			}
		}
		showLines(result.Findings, read.Files)
		for _, found := range result.Findings {
			if !slices.ContainsFunc(sum.Findings, func(earlier finding.Finding) bool { return isRepeat(earlier, found) }) {
				sum.Findings = append(sum.Findings, found)
			}
		}
		sum.Subjects = append(sum.Subjects, result.Subjects...)
		for _, object := range capture.Objects {
			shown = append(shown, object.Key())
		}
		sum.Counts.Objects += len(capture.Objects)
		hasContent = hasContent || len(capture.Objects)+len(result.Findings) > 0 || slices.ContainsFunc(capture.LoneLogs, paste.IsLog)
	}
	if !hasContent {
		return finding.Result{}, errNothing
	}
	if len(focus.Targets) > 0 && len(sum.Subjects) == 0 {
		return finding.Result{}, fmt.Errorf("it does not show the state of %s", focus.Targets[0])
	}
	if target, isMissed := focus.missedAmong(shown); isMissed {
		sum.Findings = append(sum.Findings, finding.NotChecked.New("it does not show the state of %s", target))
	}
	sum.Findings = conclude(sum.Findings, slices.ContainsFunc(captures, func(s *paste.Capture) bool { return s.IsDump }))
	return sum, ctx.Err()
}

func review(ctx context.Context, capture *paste.Capture, server *apiserver.Server, focus Focus) finding.Result {
	options := diagnose.Options{Observed: capture, Server: server}
	exhibits := diagnose.Exhibits{Objects: slices.DeleteFunc(slices.Clone(capture.Objects), func(object *manifest.Object) bool { return !focus.holds(object) })}
	if exhibits.AreAll = capture.IsDump; len(focus.Targets) > 0 {
		return diagnose.Review(ctx, exhibits, options)
	}
	exhibits.Logs, exhibits.Complaints = capture.LoneLogs, capture.Complaints
	result := diagnose.Review(ctx, exhibits, options)
	for _, predicted := range checkWritten(ctx, capture, server) {
		// What was seen to happen needs no prediction.
		if !slices.ContainsFunc(result.Findings, func(seen finding.Finding) bool {
			return seen.Rule == predicted.Rule && (seen.Object.Name == "" || seen.Object.Name == predicted.Object.Name)
		}) {
			result.Findings = append(result.Findings, predicted)
		}
	}
	return result
}

// isRepeat reports whether two people, or two attempts, have met one cause.
func isRepeat(a, b finding.Finding) bool {
	return a.Rule == b.Rule && a.Severity == b.Severity && paste.WithoutGeneratedNames(a.Message) == paste.WithoutGeneratedNames(b.Message)
}

// conclude orders findings. It leaves out the open questions once there is an answer, and asks one if there is nothing else.
func conclude(findings []finding.Finding, isDump bool) []finding.Finding {
	slices.SortStableFunc(findings, diagnose.BySureness)
	switch {
	case isDump:
	case len(findings) == 0:
		return []finding.Finding{finding.NotChecked.New("nothing that is shown points to a fault, and what is not shown is unknown").
			WithFix("show what `kubectl get pods,events -n NAMESPACE` prints, and `kubectl describe` and `kubectl logs --previous` of each pod that is not ready; or attach the file that `berth snapshot -n NAMESPACE` writes")}
	case findings[0].Severity == finding.Error:
		return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule == diagnose.CauseUnknown.Name })
	}
	return findings
}

// showLines gives each finding the text of its line.
func showLines(findings []finding.Finding, files []*manifest.File) {
	for i := range findings {
		at := &findings[i].Location
		file := slices.IndexFunc(files, func(file *manifest.File) bool { return file.Name == at.File })
		if file < 0 || at.Line == 0 {
			continue
		}
		written := files[file].At(at.Line, 0, 0).Text
		at.Text = logs.Uncoloured(written)
		if at.Text != written {
			at.Column = 0
		}
	}
}
