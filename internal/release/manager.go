// Package release applies an install to a cluster, waits for it, and puts back what worked if it cannot work.
package release

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/release/record"
)

// A Manager works on the releases of one cluster, as one user.
type Manager struct {
	record.Store
	// Replay allows calls to webhooks, to learn which one changes a pod.
	Replay bool

	observer Observer
	config   *rest.Config
	client   client.WithWatch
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
	return &Manager{Store: record.Store{Client: typed}, observer: observer, config: config, client: generic}, nil
}

// A view is the cluster at one moment, and the server that judges as it does.
type view struct {
	*live.Cluster
	server *apiserver.Server
}

func (m *Manager) look(ctx context.Context) (view, error) {
	connected, err := live.Connect(ctx, m.config)
	if err != nil {
		return view{}, err
	}
	version, _ := apiserver.ParseVersion(connected.Version) // for one that Berth does not know, the newest serves
	server, err := apiserver.New(version)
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

func stubs(names []manifest.Ref) []*manifest.Object {
	objects := make([]*manifest.Object, len(names))
	for i, name := range names {
		objects[i] = stub(name)
	}
	return objects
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
		object.SetAPIVersion(name.APIVersion)
		err := m.client.Get(ctx, client.ObjectKeyFromObject(object), &object.Unstructured)
		if !meta.IsNoMatchError(err) && !isUnserved(err) {
			return err
		}
		// The mapper may still list a version that a CRD has dropped since.
		mappings, err := m.client.RESTMapper().RESTMappings(object.GroupKind())
		for _, mapping := range mappings {
			object.SetGroupVersionKind(mapping.GroupVersionKind)
			if err = m.client.Get(ctx, client.ObjectKeyFromObject(object), &object.Unstructured); !isUnserved(err) {
				break
			}
		}
		return err
	})
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return object, nil
}

// isUnserved tells a path that the API server does not know from an object that does not exist.
func isUnserved(err error) bool {
	return apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err)
}

// allExisting returns those of some objects that are on the cluster, each once.
func (m *Manager) allExisting(ctx context.Context, names []manifest.Ref) ([]*manifest.Object, error) {
	names = notIn(nil, names)
	objects := make([]*manifest.Object, len(names))
	err := inParallel(names, func(i int, name manifest.Ref) (err error) {
		objects[i], err = m.existing(ctx, name)
		return refusal(stub(name), err)
	})
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object == nil }), err
}

// A listing is the objects of one kind, or why they cannot be had.
type listing struct {
	objects []*manifest.Object
	err     error
}

// list is empty for a kind that is not served. The empty namespace stands for all.
func (m *Manager) list(ctx context.Context, kind schema.GroupKind, namespace string) listing {
	list := &unstructured.UnstructuredList{}
	err := retry(ctx, func() error {
		mapping, err := m.client.RESTMapper().RESTMapping(kind)
		if err != nil {
			return err
		}
		list.SetGroupVersionKind(mapping.GroupVersionKind.GroupVersion().WithKind(kind.Kind + "List"))
		return m.client.List(ctx, list, client.InNamespace(namespace))
	})
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return listing{}
	}
	found := listing{err: err}
	for _, item := range list.Items {
		found.objects = append(found.objects, &manifest.Object{Unstructured: item})
	}
	return found
}
