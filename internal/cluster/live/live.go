// Package live is the view of a running cluster. It fetches what is asked for,
// once, and sends nothing but reads and dry runs.
package live

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// requestTimeout is above the 30 seconds that a webhook may take.
const requestTimeout = 40 * time.Second

// A Cluster implements cluster.Observed. What its user may not read is unknown.
type Cluster struct {
	// Version is what the API server calls its release, such as "v1.34.3".
	Version string

	ctx      context.Context // a look-up is lazy, and a View takes none
	client   kubernetes.Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
	apis     apis

	clock *serverClock

	objects memo.Map[manifest.Key, lookup]
	lists   memo.Map[manifest.Key, listing]
	// first has the first copy of each object that was fetched, so that two look-ups agree.
	first memo.Map[manifest.Key, *manifest.Object]

	helmHistories memo.Map[record.Release, helmRecords]
	values        memo.Map[cluster.Release, *cluster.Values]

	mutex sync.Mutex
	gaps  cluster.Gaps
}

type lookup struct {
	object   *manifest.Object
	presence cluster.Presence
}

type listing struct {
	// byNamespace has all objects under the empty name.
	byNamespace map[string][]*manifest.Object
	byKey       map[manifest.Key]*manifest.Object
	isComplete  bool
}

// Connect reads the version and the APIs of a cluster. The context bounds all later look-ups too.
func Connect(ctx context.Context, config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst, config.WarningHandlerWithContext, config.UserAgent = 200, 400, cluster.WarningHandler{}, "berth"
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	clock := &serverClock{}
	config.Wrap(clock.watch)
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	c := &Cluster{ctx: ctx, client: client, clock: clock}
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() (err error) { c.apis, err = discover(client.Discovery()); return err })
	group.Go(func() error {
		version, err := client.Discovery().ServerVersion()
		if err == nil {
			c.Version = version.GitVersion
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("reach the cluster: %w", err)
	}
	return c, nil
}

// Get implements cluster.View.
func (c *Cluster) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	found := c.objects.Get(key, func() lookup {
		if all, isListed := c.listed(key.GroupKind, key.Namespace); isListed && all.byKey[key] != nil {
			return lookup{all.byKey[key], cluster.Present}
		}
		return c.fetch(key)
	})
	return found.object, found.presence
}

// Asked returns the keys of all objects that were looked up by name.
func (c *Cluster) Asked() []manifest.Key { return c.objects.Keys() }

func (c *Cluster) fetch(key manifest.Key) lookup {
	api, isServed := c.apis.byKind[key.GroupKind]
	switch {
	case !isServed && c.apis.failed[key.Group]:
		return lookup{}
	case !isServed, key.Name == "", len(rest.IsValidPathSegmentName(key.Name)) > 0, api.Namespaced != (key.Namespace != ""), len(rest.IsValidPathSegmentName(key.Namespace)) > 0:
		return lookup{presence: cluster.Absent}
	case key.Namespace != "" && c.namespaceIsAbsent(key.Namespace):
		return lookup{presence: cluster.Absent}
	}
	fetched, err := c.dynamic.Resource(api.resource()).Namespace(key.Namespace).Get(c.ctx, key.Name, metav1.GetOptions{})
	switch {
	case err == nil:
		return lookup{c.keep(fetched), cluster.Present}
	case apierrors.IsNotFound(err):
		return lookup{presence: cluster.Absent}
	}
	c.failed("read "+api.Name, err)
	if key.GroupKind == kube.CRD {
		if outline := c.apis.outlines.Get(key); outline != nil {
			return lookup{outline, cluster.Present}
		}
		return lookup{presence: cluster.Absent}
	}
	object, presence := cluster.Any().Get(key)
	return lookup{object, presence}
}

func (c *Cluster) namespaceIsAbsent(name string) bool {
	_, presence := c.Get(kube.Key(kube.Namespace, "", name))
	return presence == cluster.Absent
}

// List implements cluster.View. Its CRDs are only outlines, without schemas: Get fetches a whole one.
func (c *Cluster) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	if kind == kube.CRD {
		return c.apis.outlines.List(kind, ""), len(c.apis.failed) == 0
	}
	found, isListed := c.listed(kind, namespace)
	if !isListed {
		found = c.lists.Get(kube.Key(kind, namespace, ""), func() listing { return newListing(c.fetchAll(kind, namespace)) })
	}
	return slices.Clone(found.byNamespace[namespace]), found.isComplete
}

// listed returns a complete list that was fetched before, and that covers a namespace.
func (c *Cluster) listed(kind schema.GroupKind, namespace string) (listing, bool) {
	for _, scope := range []string{namespace, ""} {
		if found, isListed := c.lists.Peek(kube.Key(kind, scope, "")); isListed && found.isComplete {
			return found, true
		}
	}
	return listing{}, false
}

func newListing(objects []*manifest.Object, isComplete bool) listing {
	found := listing{byNamespace: map[string][]*manifest.Object{"": objects}, byKey: map[manifest.Key]*manifest.Object{}, isComplete: isComplete}
	for _, object := range objects {
		key := object.Key()
		if found.byKey[key] = object; key.Namespace != "" {
			found.byNamespace[key.Namespace] = append(found.byNamespace[key.Namespace], object)
		}
	}
	return found
}

func (c *Cluster) fetchAll(kind schema.GroupKind, namespace string) (objects []*manifest.Object, isComplete bool) {
	api, isServed := c.apis.byKind[kind]
	if !isServed || len(rest.IsValidPathSegmentName(namespace)) > 0 || namespace != "" && c.namespaceIsAbsent(namespace) {
		return nil, !c.apis.failed[kind.Group]
	}
	var options metav1.ListOptions
	if kind == kube.Secret {
		options.FieldSelector = kube.SecretsWithoutRecords.String() // nothing refers to a record
	}
	err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.dynamic.Resource(api.resource()).Namespace(namespace).List(ctx, options)
	}).EachListItemWithAlloc(c.ctx, options, func(item runtime.Object) error {
		if fetched, isUnstructured := item.(*unstructured.Unstructured); isUnstructured {
			objects = append(objects, c.keep(fetched))
		}
		return nil
	})
	if err != nil {
		c.failed("read "+api.Name, err)
		objects, _ = cluster.Any().List(kind, namespace)
	}
	return objects, err == nil
}

func (c *Cluster) keep(fetched *unstructured.Unstructured) *manifest.Object {
	object := manifest.FromCluster(fetched)
	return c.first.Get(object.Key(), func() *manifest.Object { return object })
}
