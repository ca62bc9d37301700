package release

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
)

// lookup answers a chart's questions about the cluster. It notes the release's own objects that a template reads.
func (r *run) lookup(ctx context.Context, question helm.Question, lookedUp map[manifest.Key]bool) ([]byte, error) {
	if question.AsDeployed {
		return r.deployed(ctx, question.Object)
	}
	isHidden := func(object *manifest.Object) bool {
		isOwn := r.release.Owns(object) || r.isToBeTaken(object)
		if isOwn {
			lookedUp[object.Key()] = true
		}
		return question.AsIfNew && (isOwn || object.Text(manifest.Field("type")) == record.SecretType)
	}
	if question.Object.Name != "" {
		object, err := r.named(ctx, question.Object)
		if object == nil || isHidden(object) {
			return nil, err
		}
		return object.MarshalJSON()
	}
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(question.Object.APIVersion)
	list.SetKind(question.Object.Kind + "List")
	if err := r.client.List(ctx, list, client.InNamespace(question.Object.Namespace)); meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	list.Items = slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool { return isHidden(&manifest.Object{Unstructured: item}) })
	return list.MarshalJSON()
}

// isToBeTaken reports whether an object is of the Helm release that the run takes over.
// The digest counts it as the release's own, as it will at the next run.
func (r *run) isToBeTaken(object *manifest.Object) bool {
	return r.fromHelm != nil && slices.ContainsFunc(r.lastContent().All(), func(own *manifest.Object) bool { return own.Key() == object.Key() })
}

// named finds nothing for a namespaced kind without a namespace, as with Helm.
func (r *run) named(ctx context.Context, name manifest.Ref) (*manifest.Object, error) {
	if isNamespaced, _ := r.client.IsObjectNamespaced(&stub(name).Unstructured); isNamespaced && name.Namespace == "" {
		return nil, nil
	}
	return r.existing(ctx, name)
}

// deployed returns an object of the release as it is on the cluster, or else as it was last recorded.
func (r *run) deployed(ctx context.Context, name manifest.Ref) ([]byte, error) {
	object, err := r.existing(ctx, name)
	if err == nil && (object == nil || !r.release.Owns(object) && !r.TakeOwnership) {
		object, err = r.lastRecorded(ctx, name.Key())
	}
	if object == nil {
		return nil, err
	}
	return object.MarshalJSON()
}
