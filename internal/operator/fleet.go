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

// A fleet has a controller for the objects of each AddonKind. The manager can neither stop one nor start one anew.
type fleet struct {
	operator *operator

	mutex   sync.Mutex
	members map[string]*member
}

type member struct {
	kind   *addon.Kind
	cancel context.CancelFunc
	done   chan struct{}
}

func newFleet(o *operator) *fleet { return &fleet{operator: o, members: map[string]*member{}} }

// Start implements manager.Runnable, so that the controllers end with the leadership.
func (f *fleet) Start(ctx context.Context) error {
	<-ctx.Done()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, m := range f.members {
		m.halt()
	}
	return nil
}

func (m *member) halt() {
	m.cancel()
	<-m.done
}

func (m *member) serves(kind *addon.Kind) bool {
	select {
	case <-m.done:
		return false
	default:
		return m.kind.GetUID() == kind.GetUID() && m.kind.GetGeneration() == kind.GetGeneration()
	}
}

// run makes sure that this generation of a kind has a controller.
func (f *fleet) run(ctx context.Context, kind *addon.Kind) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if m := f.members[kind.GetName()]; m != nil && m.serves(kind) {
		return nil
	} else if m != nil {
		m.halt()
	}
	c, err := f.operator.newAddonController(kind)
	if err != nil {
		return err
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	m := &member{kind, cancel, make(chan struct{})}
	f.members[kind.GetName()] = m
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

func (f *fleet) stop(ctx context.Context, kindName string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	m := f.members[kindName]
	if m == nil {
		return nil
	}
	m.halt()
	delete(f.members, kindName)
	if err := f.operator.GetCache().RemoveInformer(ctx, metadataOf(m.kind.Defined())); err != nil {
		return err
	}
	return f.grant(ctx)
}

// grant gives the operator its rights on the objects of each kind. Without the role, it has them from elsewhere.
func (f *fleet) grant(ctx context.Context) error {
	var wanted struct {
		Rules []rbacv1.PolicyRule `json:"rules"`
	}
	for _, kindName := range slices.Sorted(maps.Keys(f.members)) {
		served := f.members[kindName].kind.Resource()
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
