package live

import (
	"cmp"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/plain"
)

// helmHistory is empty for a release that has no record which this user can read.
func (c *Cluster) helmHistory(of record.Release) record.HelmHistory {
	return c.helmHistories.Get(of, func() record.HelmHistory {
		history, err := record.Store{Client: c.client}.HelmHistory(c.ctx, of)
		if err != nil {
			c.failed("read secrets", err)
		}
		return history
	})
}

// HelmRelease returns the last revision of a release, or nil if it has no record that this user can read.
func (c *Cluster) HelmRelease(namespace, name string) *cluster.HelmRelease {
	last := c.helmHistory(record.Release{Namespace: namespace, Name: name}).Last()
	if last == nil {
		return nil
	}
	stored := &cluster.HelmRelease{
		Revision: last.Version, Status: last.Info.Status.String(), Description: last.Info.Description, Deployed: last.Info.LastDeployed,
		Objects: c.namesIn(last.Manifest, namespace),
	}
	for _, hook := range last.Hooks {
		if !slices.Contains(hook.Events, releasev1.HookTest) {
			stored.Hooks = append(stored.Hooks, c.namesIn(hook.Manifest, namespace)...)
		}
	}
	return stored
}

func objectsIn(manifests string) []*manifest.Object {
	return plain.Read(manifest.NewFile("", []byte(manifests)).Documents()).Objects
}

func (c *Cluster) namesIn(manifests, namespace string) []manifest.Ref {
	var names []manifest.Ref
	for _, object := range objectsIn(manifests) {
		name := object.Ref()
		if name.Namespace = cmp.Or(name.Namespace, namespace); !c.apis.byKind[object.GroupKind()].Namespaced {
			name.Namespace = ""
		}
		names = append(names, name)
	}
	return names
}
