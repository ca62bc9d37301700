package operator

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/source/addon"
)

// workers is high since a run mostly waits for its pods. The slots bound the real work.
const workers = 512

// addons reconciles the Addons, or the objects of one AddonKind.
type addons struct {
	*operator
	served schema.GroupVersionKind
	// kind is nil for Addons.
	kind *addon.Kind

	mutex sync.Mutex
	turns map[client.ObjectKey]interruption
}

// An interruption ends the reconciliation for one generation.
type interruption struct {
	generation int64
	cancel     context.CancelFunc
}

func (o *operator) newAddonController(kind *addon.Kind) (controller.Controller, error) {
	a := &addons{operator: o, served: addon.OfAddon, kind: kind, turns: map[client.ObjectKey]interruption{}}
	if kind != nil {
		a.served = kind.Defined()
	}
	c, err := controller.NewUnmanaged(strings.ToLower(a.served.GroupKind().String()), controller.Options{
		Reconciler: a, MaxConcurrentReconciles: workers, SkipNameValidation: new(true), Logger: o.GetLogger(),
	})
	if err != nil {
		return nil, err
	}
	return c, c.Watch(source.Kind[client.Object](o.GetCache(), metadataOf(a.served), &handler.EnqueueRequestForObject{}, predicate.Funcs{UpdateFunc: a.isNews}))
}

// isNews also interrupts the reconciliation for an older spec, so that a correction need not wait for a time-out.
func (a *addons) isNews(update event.UpdateEvent) bool {
	before, now := update.ObjectOld, update.ObjectNew
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if running, isRunning := a.turns[client.ObjectKeyFromObject(now)]; isRunning && running.generation < now.GetGeneration() {
		running.cancel()
	}
	return before.GetUID() != now.GetUID() || before.GetGeneration() != now.GetGeneration() ||
		before.GetAnnotations()[v1alpha1.RetryAnnotation] != now.GetAnnotations()[v1alpha1.RetryAnnotation]
}

func (a *addons) interruptible(ctx context.Context, key client.ObjectKey, generation int64) (_ context.Context, done func()) {
	// The lock of a release would log each of its steps.
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.turns[key] = interruption{generation, cancel}
	return ctx, func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		cancel()
		delete(a.turns, key)
	}
}

// Reconcile implements reconcile.Reconciler.
func (a *addons) Reconcile(ctx context.Context, queued reconcile.Request) (reconcile.Result, error) {
	free, err := a.starts.take(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	defer free()
	object, err := a.get(ctx, a.served, queued.NamespacedName)
	if object == nil {
		a.metrics.forget(kube.Key(a.served.GroupKind(), queued.Namespace, queued.Name))
		return reconcile.Result{}, err
	}
	ctx, done := a.interruptible(ctx, queued.NamespacedName, object.GetGeneration())
	defer done()
	t, err := a.newReconciliation(object, a.kind, free)
	if err != nil {
		return reconcile.Result{}, err
	}
	err = t.reconcile(redact.NewContext(ctx, t.redactor))
	gauge := a.metrics.ready.WithLabelValues(object.GetKind(), queued.Namespace, queued.Name)
	if gauge.Set(0); readinessOf(t.written).Status == metav1.ConditionTrue {
		gauge.Set(1)
	}
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil // what has interrupted it has queued it again
	case err != nil:
		return reconcile.Result{}, errors.New(t.redactor.Text(err.Error())) // the controller logs it
	}
	return reconcile.Result{RequeueAfter: t.pause()}, nil
}
