package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
)

// leaseDuration is how long the lease of a run that has died keeps the next one waiting.
const leaseDuration = 15 * time.Second

// ErrLockLost is the cause with which a run's context ends if it cannot renew its lease.
var ErrLockLost = errors.New("the lease on the release could not be renewed, so another run may be at work")

func leaseName(release Release) string { return "berth." + release.Name }

// Lock waits until no other run is at work on a release. It tells who holds it up.
// The context that it returns ends if the lock is lost.
func (s Store) Lock(ctx context.Context, release Release, patience time.Duration, waitsFor func(holder string)) (held context.Context, unlock func(), err error) {
	leases := s.Client.CoordinationV1().Leases(release.Namespace)
	// The elector would try for ever without a word.
	trial := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: leaseName(release)}}
	if _, err := leases.Create(ctx, trial, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil, nil, fmt.Errorf("lock the release: %w", err)
	}
	host, _ := os.Hostname() // it only helps people
	identity := fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.String(5))
	held, lose := context.WithCancelCause(ctx)
	acquired, released := make(chan struct{}), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: release.Namespace, Name: leaseName(release)},
			Client:     s.Client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		},
		LeaseDuration: leaseDuration, RenewDeadline: leaseDuration * 4 / 5, RetryPeriod: time.Second, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(acquired) },
			OnStoppedLeading: func() { lose(ErrLockLost) },
			OnNewLeader: func(holder string) {
				if holder != identity && holder != "" {
					waitsFor(holder)
				}
			},
		},
	})
	if err != nil {
		lose(err)
		return nil, nil, err
	}
	// The lease outlasts an interrupt, until the run has put its record in order.
	leading, resign := context.WithCancel(context.WithoutCancel(ctx))
	go func() { elector.Run(leading); close(released) }()
	unlock = func() { resign(); <-released }
	select {
	case <-acquired:
		return held, unlock, nil
	case <-ctx.Done():
		unlock()
		return nil, nil, ctx.Err()
	case <-time.After(max(patience, 2*leaseDuration)):
		unlock()
		return nil, nil, fmt.Errorf("%s is still at work on %s", cmp.Or(elector.GetLeader(), "another run"), release)
	}
}

// RemoveLock deletes the lease of a release that is gone, unless another run has taken it since.
func (s Store) RemoveLock(ctx context.Context, release Release) {
	leases := s.Client.CoordinationV1().Leases(release.Namespace)
	if lease, err := leases.Get(ctx, leaseName(release), metav1.GetOptions{}); err == nil && ptr.Deref(lease.Spec.HolderIdentity, "") == "" {
		_ = leases.Delete(ctx, lease.Name, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion)) // one that stays does no harm
	}
}
