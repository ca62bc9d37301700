package operator

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/source/addon"
)

// A controllerSet has a controller for the objects of each AddonKind. The manager can neither stop one nor start one anew.
type controllerSet struct {
	operator *operator

	mutex       sync.Mutex
	controllers map[string]*runningController
}

type runningController struct {
	kind   *addon.Kind
	cancel context.CancelFunc
	done   chan struct{}
}

func newControllerSet(o *operator) *controllerSet {
	return &controllerSet{operator: o, controllers: map[string]*runningController{}}
}

// Start implements manager.Runnable, so that the controllers end with the leadership.
func (f *controllerSet) Start(ctx context.Context) error {
	<-ctx.Done()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, m := range f.controllers {
		m.stop()
	}
	return nil
}

func (m *runningController) stop() {
	m.cancel()
	<-m.done
}

func (m *runningController) serves(kind *addon.Kind) bool {
	select {
	case <-m.done:
		return false
	default:
		return m.kind.GetUID() == kind.GetUID() && m.kind.GetGeneration() == kind.GetGeneration()
	}
}

// run makes sure that this generation of a kind has a controller.
func (f *controllerSet) run(ctx context.Context, kind *addon.Kind) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if m := f.controllers[kind.GetName()]; m != nil && m.serves(kind) {
		return nil
	} else if m != nil {
		m.stop()
	}
	c, err := f.operator.newAddonController(kind)
	if err != nil {
		return err
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	m := &runningController{kind, cancel, make(chan struct{})}
	f.controllers[kind.GetName()] = m
	if err := f.grant(ctx); err != nil {
		close(m.done)
		return err
	}
	go func() {
		defer close(m.done)
		if err := c.Start(lasting); err != nil {
			f.operator.GetLogger().Error(err, "the controller has ended, and will be started again", "kind", kind.GetName())
		}
	}()
	return nil
}

func (f *controllerSet) stop(ctx context.Context, kindName string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	m := f.controllers[kindName]
	if m == nil {
		return nil
	}
	m.stop()
	delete(f.controllers, kindName)
	if err := f.operator.GetCache().RemoveInformer(ctx, metadataOf(m.kind.Defined())); err != nil {
		return err
	}
	return f.grant(ctx)
}

// grant gives the operator its rights on the objects of each kind. Without the role, it has them from elsewhere.
func (f *controllerSet) grant(ctx context.Context) error {
	var wanted struct {
		Rules []rbacv1.PolicyRule `json:"rules"`
	}
	for _, kindName := range slices.Sorted(maps.Keys(f.controllers)) {
		served := f.controllers[kindName].kind.Resource()
		wanted.Rules = append(wanted.Rules, rbacv1.PolicyRule{
			APIGroups: []string{served.Group}, Resources: []string{served.Resource, served.Resource + "/status"}, Verbs: []string{"get", "list", "watch", "patch"},
		})
	}
	patch, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name + "-kinds"}}
	return client.IgnoreNotFound(f.operator.api.Patch(ctx, role, client.RawPatch(types.MergePatchType, patch)))
}
