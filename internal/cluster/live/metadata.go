package live

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"
)

// ListMetadata returns that of each object of a kind, with its managedFields, and keeps none of it.
// The empty namespace stands for the whole cluster; any other has no object of a kind that is not namespaced.
func (c *Cluster) ListMetadata(kind schema.GroupKind, namespace string) (all []metav1.ObjectMeta) {
	api, isServed := c.apis.byKind[kind]
	if !isServed || namespace != "" && !api.Namespaced || !slices.Contains(api.Verbs, "list") {
		return nil
	}
	err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.metadata.Resource(api.resource()).Namespace(namespace).List(ctx, options)
	}).EachListItem(c.ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if partial, isPartial := item.(*metav1.PartialObjectMetadata); isPartial {
			all = append(all, partial.ObjectMeta)
		}
		return nil
	})
	if err != nil {
		c.failed("read "+api.Name, err)
	}
	return all
}
