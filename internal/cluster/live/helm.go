package live

import (
	"cmp"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A helmRecords is the history of a release, or why it cannot be read.
type helmRecords struct {
	history record.HelmHistory
	err     error
}

// HelmHistory is empty for a release that Helm has no record of. An error is among the gaps too.
func (c *Cluster) HelmHistory(of record.Release) (record.HelmHistory, error) {
	read := c.helmHistories.Get(of, func() helmRecords {
		history, err := c.Records().HelmHistory(c.ctx, of)
		if err != nil {
			c.failed("read secrets", err)
		}
		return helmRecords{history, err}
	})
	return read.history, read.err
}

// Records returns the store of Berth's and Helm's records. It is only to be read.
func (c *Cluster) Records() record.Store { return record.Store{Client: c.client} }

// LastRevision returns that of a release of Berth, or else of Helm. It is nil without a record that this user can read.
func (c *Cluster) LastRevision(of record.Release) *cluster.Revision {
	if own := c.lastOfBerth(of); own != nil {
		return own
	}
	return c.lastOfHelm(of)
}

func (c *Cluster) lastOfBerth(of record.Release) *cluster.Revision {
	history, _ := c.Records().History(c.ctx, of) // the same request for Helm's records notes the gap
	last := history.Readable().Last()
	if last == nil {
		return nil
	}
	stored := &cluster.Revision{
		IsBerth: true, Revision: last.Number, Status: string(last.Status), Description: last.Description, Deployed: last.Started,
	}
	content, _ := c.Records().Content(c.ctx, last) // without it, the objects are found by their marks
	for _, object := range content.Objects {
		// A Job that deletes itself is not missed.
		if !object.Has(manifest.Field("spec", "ttlSecondsAfterFinished")) {
			stored.Objects = append(stored.Objects, object.Ref())
		}
	}
	for _, hook := range content.Hooks {
		if !helm.RunsAt(hook, releasev1.HookTest) {
			stored.Hooks = append(stored.Hooks, hook.Ref())
		}
	}
	return stored
}

func (c *Cluster) lastOfHelm(of record.Release) *cluster.Revision {
	history, _ := c.HelmHistory(of) // the gaps have the error
	last := history.Last()
	if last == nil {
		return nil
	}
	stored := &cluster.Revision{
		Revision: last.Version, Status: last.Info.Status.String(), Description: last.Info.Description, Deployed: last.Info.LastDeployed,
		Objects: c.namesIn(last.Manifest, of.Namespace),
	}
	for _, hook := range last.Hooks {
		if !slices.Contains(hook.Events, releasev1.HookTest) {
			stored.Hooks = append(stored.Hooks, c.namesIn(hook.Manifest, of.Namespace)...)
		}
	}
	return stored
}

func objectsIn(manifests string) []*manifest.Object {
	return plain.Read(manifest.NewFile("", []byte(manifests)).Documents()).Objects
}

// Placed returns the objects of a manifest that Helm has recorded, each in the namespace that Helm has put it in.
// They lead back to no line.
func (c *Cluster) Placed(manifests, namespace string) []*manifest.Object {
	var objects []*manifest.Object
	for _, written := range objectsIn(manifests) {
		object := &manifest.Object{Unstructured: *written.DeepCopy()}
		builtIn, _ := lifetime.Of(object.GroupKind()) // the cluster may no longer serve it
		if builtIn.Namespaced || c.apis.byKind[object.GroupKind()].Namespaced {
			object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
		} else {
			object.SetNamespace("")
		}
		objects = append(objects, object)
	}
	return objects
}

func (c *Cluster) namesIn(manifests, namespace string) []manifest.Ref {
	var names []manifest.Ref
	for _, object := range c.Placed(manifests, namespace) {
		names = append(names, object.Ref())
	}
	return names
}
