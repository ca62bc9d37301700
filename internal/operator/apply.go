package operator

import (
	"context"
	"fmt"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/addon"
)

func (t *reconciliation) apply(ctx context.Context, inputs *addon.Inputs) error {
	if mayGo, err := t.awaitDependencies(ctx); !mayGo {
		return err
	}
	folder, err := source.NewRoot()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	written, err := inputs.Write(ctx, folder)
	if err != nil {
		return t.refuse(ctx, t.request.Explain(err))
	}
	earlier := *t.status.LastAttempt
	t.progress.tell = func(text string) { t.setProgress(ctx, written.Tidy(text)) }
	if t.status.ObservedGeneration != t.object.GetGeneration() {
		t.progress.tell("checking version " + written.Version)
	}
	input := release.Input{Path: written.Path, Label: t.request.Label(written.Version), Settings: written.Settings, Root: folder, Facts: &t.facts}
	outcome, err := t.releases.Apply(ctx, t.request.Release, input, t.options())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	findings := t.withAllRights(ctx, t.findingsOf(outcome, err), &input)
	for i, found := range findings {
		findings[i] = written.Relocate(found)
	}
	if outcome.Revision == nil {
		return t.refuse(ctx, findings...)
	}
	if outcome.Revision.Number > int(t.written.Revision) {
		t.metrics.revisions.WithLabelValues(t.object.GetKind(), t.object.GetNamespace(), t.object.GetName(), string(outcome.Revision.Status)).Inc()
	}
	t.status.LastAttempt = &v1alpha1.Attempt{Inputs: inputs.Digest}
	if outcome.Revision.Status == record.Deployed {
		t.status.Version = written.Version
		return t.conclude(ctx, findings)
	}
	t.status.LastAttempt.Failure = t.failureOf(ctx, outcome, err != nil, inputs, earlier)
	t.fingerprint(ctx)
	return t.setFailed(ctx, findings, rollbackRemark(outcome))
}

// resume sees an interrupted revision through where no new one can take its place, so that a bad one is still rolled back.
// The status goes on saying why the spec is not applied.
func (t *reconciliation) resume(ctx context.Context) {
	t.progress.tell = nil
	outcome, _ := t.releases.Resume(ctx, t.request.Release, t.options()) // the next reconciliation tries again
	if outcome.Revision != nil && outcome.Revision.Status != record.Pending {
		t.recordEvent(corev1.EventTypeNormal, "Resumed", outcome.Summary)
	}
}

// setProgress first forgets the last attempt, which no longer says how the release stands.
func (t *reconciliation) setProgress(ctx context.Context, text string) {
	t.mutex.Lock()
	t.status.LastAttempt, t.status.Findings = &v1alpha1.Attempt{}, nil
	t.mutex.Unlock()
	_ = t.setStatus(ctx, reconciling, "Progressing", text) // a run does not stop for its narrator
}

func rollbackRemark(outcome release.Outcome) string {
	switch {
	case outcome.Restored != nil && outcome.Restored.Status == record.Deployed:
		return " (the upgrade was rolled back)"
	case outcome.Restored != nil:
		return " (the rollback has failed too)"
	case outcome.Revision.HookHasRun:
		return " (an upgrade hook has run, so it is not rolled back)"
	}
	return ""
}

// findingsOf puts the errors first. An error of the run itself is one too, since the status is the only place where users look.
func (t *reconciliation) findingsOf(outcome release.Outcome, failure error) []finding.Finding {
	findings := slices.Clone(outcome.Findings)
	if failure != nil {
		findings = append(findings, rule.InstallerFails.New("%s cannot be applied: %s", t.object, finding.Brief(failure.Error())).About(t.object, nil))
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return slices.Index(finding.Severities, a.Severity) - slices.Index(finding.Severities, b.Severity)
	})
	return findings
}

// repair puts drift back. After a rollback, the status goes on saying why the upgrade has failed.
func (t *reconciliation) repair(ctx context.Context) error {
	outcome, err := t.releases.Repair(ctx, t.request.Release, t.options())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var restored []string
	for _, change := range outcome.Changes {
		if change.Action == release.Created || change.Action == release.Configured {
			restored = append(restored, change.Object.String())
		}
	}
	if len(restored) > 0 {
		t.metrics.drift.WithLabelValues(t.object.GetKind(), t.object.GetNamespace(), t.object.GetName()).Add(float64(len(restored)))
		t.recordEvent(corev1.EventTypeNormal, "DriftCorrected", "put back "+finding.List(restored))
	}
	findings := t.findingsOf(outcome, err)
	if t.status.LastAttempt.Failure == nil {
		return t.conclude(ctx, findings)
	}
	if !hasError(findings) {
		t.fingerprint(ctx)
	}
	return t.refreshStatus(ctx)
}

// conclude ends a reconciliation after which the wanted revision is deployed, and perhaps not well.
func (t *reconciliation) conclude(ctx context.Context, findings []finding.Finding) error {
	if t.fingerprint(ctx); hasError(findings) {
		t.status.LastAttempt.Objects = ""
		return t.setFailed(ctx, findings, "")
	}
	// A repair runs no check, so the warnings of the last one stand.
	if len(findings) > 0 || readinessOf(t.status).Status != metav1.ConditionTrue {
		t.setFindings(findings)
	}
	return t.setStatus(ctx, ready, "Deployed", fmt.Sprintf("revision %d is deployed", t.status.Revision))
}

// fingerprint notes how the release stands. Without one, the next reconciliation applies it again.
func (t *reconciliation) fingerprint(ctx context.Context) {
	if seen, err := t.releases.Baseline(ctx, t.request.Release); err == nil {
		t.status.Revision, t.status.LastAttempt.Objects = int32(seen.Revision), seen.Objects // revisions are counted one by one
	}
}

// progress implements release.Observer.
type progress struct {
	// freeSlot is called once a run only waits.
	freeSlot func()
	// tell is nil for a run that is not worth telling of.
	tell func(text string)
}

func (*progress) Step(string)            {}
func (*progress) Changed(release.Change) {}

func (p *progress) Waiting(subjects []finding.Subject) {
	if len(subjects) == 0 {
		return
	}
	if p.freeSlot(); p.tell != nil {
		p.tell("waiting: " + report.Standing(subjects[0]))
	}
}
