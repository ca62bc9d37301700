package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/addon"
)

// A reconciliation is one look at one resource. All that it reads or changes for the release, it does as that resource's account.
type reconciliation struct {
	*statusWriter
	request  addon.Request
	account  *rest.Config
	releases *release.Manager
	progress *progress
	started  time.Time
}

func (o *operator) newReconciliation(object *manifest.Object, kind *addon.Kind, freeSlot func()) (*reconciliation, error) {
	request, err := addon.RequestOf(object, kind)
	b, statusErr := o.statusWriterOf(object)
	if err = errors.Join(err, statusErr); err != nil {
		return nil, err
	}
	t := &reconciliation{statusWriter: b, request: request, account: rest.CopyConfig(o.GetConfig()), progress: &progress{freeSlot: freeSlot}, started: time.Now()}
	t.account.Impersonate = rest.ImpersonationConfig{UserName: serviceaccount.MakeUsername(object.GetNamespace(), request.Spec.ServiceAccountName)}
	t.status.Release = request.Release.Name
	if t.status.LastAttempt == nil {
		t.status.LastAttempt = &v1alpha1.Attempt{}
	}
	if t.releases, err = release.NewManager(t.account, o.GetRESTMapper(), t.progress); err != nil {
		return nil, err
	}
	t.releases.Replay = true
	return t, nil
}

func (t *reconciliation) options() release.Options {
	spec := t.request.Spec
	return release.Options{
		Gate: finding.Error, Wait: true, Timeout: spec.Timeout.Duration, Owner: t.request.Owner(),
		TakeOwnership: spec.TakeOwnership, AllowSuspectInput: spec.AllowSuspectInput,
	}
}

func (t *reconciliation) reconcile(ctx context.Context) error {
	if t.object.GetDeletionTimestamp() != nil {
		return t.finalize(ctx)
	}
	if err := t.addFinalizer(ctx, t.object); err != nil {
		return err
	}
	if t.request.Spec.Suspend {
		return t.setSuspended(ctx)
	}
	err := t.sync(ctx)
	if err == nil && t.status.LastAttempt.Inputs == "" {
		t.resume(ctx)
	}
	return err
}

// sync brings the release a step closer to the spec.
func (t *reconciliation) sync(ctx context.Context) error {
	err := t.allowed.check(t.request.Spec.Source)
	var inputs *addon.Inputs
	if err == nil {
		inputs, err = t.request.Gather(ctx, t.read)
	}
	last := t.status.LastAttempt
	switch {
	case err != nil && last.Failure != nil && t.status.ObservedGeneration == t.object.GetGeneration():
		return nil // an outage of the source must not make a bad revision look new
	case err != nil:
		return t.refuse(ctx, t.withAllRights(ctx, []finding.Finding{t.request.Explain(err)}, nil)...)
	case inputs.Digest != last.Inputs:
		return t.apply(ctx, inputs)
	}
	seen, err := t.releases.Fingerprint(ctx, t.request.Release)
	switch {
	case err != nil && last.Failure != nil:
		return t.refreshStatus(ctx)
	case err != nil, seen.Owner != t.request.Owner(), seen.Revision != int(t.status.Revision), last.Failure == nil && seen.Status != record.Deployed, t.isWorthRetry(ctx, seen):
		return t.apply(ctx, inputs)
	case seen.Status == record.Deployed && seen.Objects != last.Objects:
		return t.repair(ctx)
	}
	return t.refreshStatus(ctx)
}

// setSuspended keeps what is known of the release, unless a run was under way.
func (t *reconciliation) setSuspended(ctx context.Context) error {
	if known := readinessOf(t.status).Status; known == metav1.ConditionTrue || known == metav1.ConditionFalse {
		return t.refreshStatus(ctx)
	}
	t.status.LastAttempt = &v1alpha1.Attempt{}
	return t.setStatus(ctx, stalled, "Suspended", "it is suspended")
}

func (t *reconciliation) read(ctx context.Context, key manifest.Key) (*manifest.Object, error) {
	reader, err := client.New(t.account, client.Options{Mapper: t.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	object := &manifest.Object{}
	object.SetGroupVersionKind(key.WithVersion("v1"))
	if err = reader.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, &object.Unstructured); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s %w", key, addon.ErrAbsent)
	}
	return object, err
}

// refuse ends a reconciliation that has made no revision, so that the next one tries again.
func (t *reconciliation) refuse(ctx context.Context, findings ...finding.Finding) error {
	t.status.LastAttempt = &v1alpha1.Attempt{}
	return t.setFailed(ctx, findings, "")
}

func (t *reconciliation) finalize(ctx context.Context) error {
	if !hasFinalizer(t.object) || t.request.Spec.Suspend {
		return t.removeFinalizer(ctx, t.object)
	}
	outcome, err := t.releases.Delete(ctx, t.request.Release, t.options())
	if errors.Is(err, release.ErrNoRelease) || err == nil && !hasError(outcome.Findings) || ctx.Err() == nil && t.mayLeave(ctx) {
		return t.removeFinalizer(ctx, t.object)
	}
	t.request.LearnSecrets(ctx, t.read)
	if t.setFindings(nil); err != nil {
		return t.setStatus(ctx, stalled, "DeletionFailed", "its release cannot be deleted: "+finding.Brief(err.Error()))
	}
	return t.setFailed(ctx, t.findingsOf(outcome, nil), " (its release cannot be deleted)")
}

// mayLeave is true where an account may not even read records and has never made one, and where it goes with its namespace.
func (t *reconciliation) mayLeave(ctx context.Context) bool {
	if _, err := t.releases.History(ctx, t.request.Release); t.status.Revision == 0 && apierrors.IsForbidden(err) {
		return true
	}
	home, _ := t.get(ctx, kube.Namespace.WithVersion("v1"), client.ObjectKey{Name: t.object.GetNamespace()}) // without it, the next reconciliation asks again
	return home != nil && home.GetDeletionTimestamp() != nil
}

// What is not ready is looked at often at first, and less so the longer it lasts or the more a look costs.
const (
	shortestPause = 2 * time.Second
	longestPause  = 30 * time.Second
)

func (t *reconciliation) pause() time.Duration {
	interval, readiness := t.request.Spec.Interval.Duration, readinessOf(t.written)
	if readiness.Status == metav1.ConditionTrue {
		return interval
	}
	return min(max(shortestPause, time.Since(readiness.LastTransitionTime.Time)/4, 4*time.Since(t.started)), longestPause, interval)
}
