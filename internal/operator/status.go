package operator

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
)

// A statusWriter is the status of one resource, which is written only when it has changed.
type statusWriter struct {
	*operator
	object *manifest.Object
	// redactor hides secrets in the status, the events and the log.
	redactor *redact.Redactor

	mutex           sync.Mutex
	status, written v1alpha1.AddonStatus
}

func (o *operator) statusWriterOf(object *manifest.Object) (*statusWriter, error) {
	status, err := statusOf(object)
	return &statusWriter{operator: o, object: object, redactor: &redact.Redactor{}, status: *status.DeepCopy(), written: status}, err
}

// longestNote is what the API server takes for an event.
const longestNote = 1024

// setStatus writes the status with a standing, and an event if that is news.
func (b *statusWriter) setStatus(ctx context.Context, s readiness, reason, message string) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	message = report.Printable(b.redactor.Text(message))
	before := readinessOf(b.written)
	setReadiness(&b.status, b.object.GetGeneration(), s, reason, message)
	if equality.Semantic.DeepEqual(b.status, b.written) {
		return nil
	}
	if err := b.putStatus(ctx, b.object, b.status); err != nil {
		return err
	}
	if b.written = *b.status.DeepCopy(); s != reconciling && before.Message != message {
		b.recordEvent(map[readiness]string{ready: corev1.EventTypeNormal, stalled: corev1.EventTypeWarning}[s], reason, message)
	}
	return nil
}

// refreshStatus writes the status with the standing that it has.
func (b *statusWriter) refreshStatus(ctx context.Context) error {
	last := readinessOf(b.status)
	return b.setStatus(ctx, map[metav1.ConditionStatus]readiness{metav1.ConditionTrue: ready, metav1.ConditionFalse: stalled}[last.Status], last.Reason, last.Message)
}

func (b *statusWriter) recordEvent(sort, reason, message string) {
	message = b.redactor.Text(message)
	b.GetLogger().Info(message, "object", b.object.String(), "reason", reason)
	b.events.Eventf(&b.object.Unstructured, nil, sort, reason, "Reconcile", "%s", strings.ToValidUTF8(message[:min(len(message), longestNote)], ""))
}

// setFailed gives the first finding in the line that "kubectl get" prints.
func (b *statusWriter) setFailed(ctx context.Context, findings []finding.Finding, remark string) error {
	b.setFindings(findings)
	var reason strings.Builder
	for word := range strings.SplitSeq(findings[0].Rule, "-") {
		reason.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.setStatus(ctx, stalled, reason.String(), findings[0].Text()+remark)
}

// An object must stay far below the size that etcd takes.
const (
	mostFindings    = 10
	longestEvidence = 4000
)

func (b *statusWriter) setFindings(findings []finding.Finding) {
	b.status.Findings = nil
	for _, found := range redact.Value(b.redactor, findings[:min(len(findings), mostFindings)]) {
		kept := v1alpha1.Finding{
			Rule: found.Rule, Severity: string(found.Severity), Stage: string(found.Stage),
			Message: found.Text(), Fix: cmp.Or(found.SpecFix, found.Advice()), Object: v1alpha1.ObjectReference(found.Object), Field: found.Field, Manifest: found.Manifest,
		}
		for _, evidence := range found.Evidence {
			text := strings.ToValidUTF8(evidence.Text[max(0, len(evidence.Text)-longestEvidence):], "")
			kept.Evidence = append(kept.Evidence, v1alpha1.Evidence{Source: string(evidence.Source), Text: text})
		}
		b.status.Findings = append(b.status.Findings, kept)
	}
}

func hasError(findings []finding.Finding) bool {
	return slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Severity == finding.Error })
}
