// Package release applies an install to a cluster, waits for it, and puts back what worked if it cannot work.
package release

import (
	"context"
	"fmt"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/kubeapi"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/record"
)

// A Manager works on the releases of one cluster, as one user.
type Manager struct {
	record.Store
	// Replay allows calls to webhooks, to learn which one changes a pod.
	Replay bool

	observer  Observer
	config    *rest.Config
	client    client.WithWatch
	resources *ssa.ResourceManager
}

// NewManager does not yet talk to the cluster. The mapper may be nil, or shared between managers.
func NewManager(config *rest.Config, mapper meta.RESTMapper, observer Observer) (*Manager, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst, config.WarningHandler, config.UserAgent = 200, 400, rest.NoWarnings{}, "berth-release"
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	generic, err := client.NewWithWatch(config, client.Options{Mapper: mapper})
	if err != nil {
		return nil, err
	}
	generic = learningClient{generic}
	return &Manager{
		Store: record.Store{Client: typed}, observer: observer, config: config, client: generic,
		resources: ssa.NewResourceManager(generic, nil, ssa.Owner{Field: record.FieldManager, Group: "berth.dev"}),
	}, nil
}

// A view is the cluster at one moment, and the server that judges as it does.
type view struct {
	*live.Cluster
	server *kubeapi.Server
}

func (m *Manager) look(ctx context.Context) (view, error) {
	connected, err := live.Connect(ctx, m.config)
	if err != nil {
		return view{}, err
	}
	version, _ := kubeapi.ParseVersion(connected.Version) // for one that Berth does not know, the newest serves
	server, err := kubeapi.New(version)
	return view{connected, server}, err
}

// stub returns an object with only a name.
func stub(name manifest.Ref) *manifest.Object {
	object := &manifest.Object{}
	object.SetAPIVersion(name.APIVersion)
	object.SetKind(name.Kind)
	object.SetNamespace(name.Namespace)
	object.SetName(name.Name)
	return object
}

func namesOf(objects []*manifest.Object) []manifest.Ref {
	names := make([]manifest.Ref, len(objects))
	for i, object := range objects {
		names[i] = object.Ref()
	}
	return names
}

// existing returns nil for an object that is not on the cluster. It finds one whose version is no longer served.
func (m *Manager) existing(ctx context.Context, name manifest.Ref) (*manifest.Object, error) {
	object := stub(name)
	err := retry(ctx, func() error {
		mapper, gvk := m.client.RESTMapper(), object.GroupVersionKind()
		mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
		if meta.IsNoMatchError(err) {
			mapping, err = mapper.RESTMapping(gvk.GroupKind())
		}
		if err != nil {
			return err
		}
		object.SetGroupVersionKind(mapping.GroupVersionKind)
		return m.client.Get(ctx, client.ObjectKeyFromObject(object), &object.Unstructured)
	})
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return object, nil
}
