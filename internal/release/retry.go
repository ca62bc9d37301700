package release

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/evidence/message"
)

// persistence is how long an error that should pass is tried again.
const persistence = 30 * time.Second

func retry(ctx context.Context, try func() error) error {
	return retryFor(ctx, persistence, isTransient, try)
}

// retryFor returns the last error of the tries, which says more than that of the context.
func retryFor(ctx context.Context, limit time.Duration, mayPass func(error) bool, try func() error) error {
	deadline := time.Now().Add(limit)
	var last error
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := try()
		if err != nil && ctx.Err() != nil {
			return cmp.Or(last, err)
		}
		if last = err; err == nil || !mayPass(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

func isTransient(err error) bool {
	_, isNetwork := errors.AsType[net.Error](err)
	// The server answers a field of the wrong type with an internal error.
	isInternal := apierrors.IsInternalError(err) && !message.Says(err.Error(), message.PatchUnreadable)
	return isNetwork || isInternal || utilnet.IsProbableEOF(err) || apierrors.IsConflict(err) || apierrors.IsTooManyRequests(err) ||
		apierrors.IsServerTimeout(err) || apierrors.IsTimeout(err) || apierrors.IsServiceUnavailable(err)
}

// parallelRequests bounds those of one stage.
const parallelRequests = 8

// inParallel works on every item, also after one has failed, so that a run reports all that is refused.
func inParallel[Item any](items []Item, work func(int, Item) error) error {
	errs := make([]error, len(items))
	parallel.Each(parallelRequests, items, func(i int, item Item) { errs[i] = work(i, item) })
	return errors.Join(errs...)
}
