package operator

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/source/addon"
)

const (
	mostCauses    = 256
	mostDoublings = 6
)

// failureOf notes what would make a failed revision worth another try.
func (t *reconciliation) failureOf(ctx context.Context, outcome release.Outcome, isPassing bool, inputs *addon.Inputs, earlier v1alpha1.Attempt) *v1alpha1.Failure {
	failure := &v1alpha1.Failure{}
	var present []manifest.Ref
	for _, dependency := range outcome.Dependencies[:min(len(outcome.Dependencies), mostCauses)] {
		// What was lacked may have come during the rollback, and must count as a change.
		isMissing := slices.Contains(outcome.Missing, dependency)
		if t.redactor.Name(dependency.Name) != dependency.Name {
			dependency.Name, isMissing = "", false
		}
		if failure.Causes = append(failure.Causes, v1alpha1.ObjectReference(dependency)); !isMissing {
			present = append(present, dependency)
		}
	}
	failure.Digest, _ = t.releases.DigestOf(ctx, t.request.Release, present) // without one, the next reconciliation tries again
	if outcome.HasTimedOut || isPassing {
		if earlier.Inputs == inputs.Digest && earlier.Failure != nil {
			failure.Retries = earlier.Failure.Retries + 1
		}
		delay := t.request.Spec.Timeout.Duration << min(failure.Retries, mostDoublings)
		failure.RetryAt = new(metav1.NewTime(time.Now().Add(delay).Truncate(time.Second)))
	}
	return failure
}

// isWorthRetry is false for a revision that has not failed.
func (t *reconciliation) isWorthRetry(ctx context.Context, seen release.Fingerprint) bool {
	last := t.status.LastAttempt
	switch {
	case last.Failure == nil:
		return false
	case last.Failure.RetryAt != nil && time.Now().After(last.Failure.RetryAt.Time):
		return true
	case !seen.WasDeployed && seen.IsReady && seen.Objects != last.Objects:
		return true // a first install that was left in place has healed by itself
	}
	causes := make([]manifest.Ref, len(last.Failure.Causes))
	for i, cause := range last.Failure.Causes {
		causes[i] = manifest.Ref(cause)
	}
	digest, err := t.releases.DigestOf(ctx, t.request.Release, causes)
	return err == nil && digest != last.Failure.Digest
}
