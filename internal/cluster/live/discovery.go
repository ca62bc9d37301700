package live

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
)

// An api is a kind that the cluster serves, at its preferred version.
type api struct {
	metav1.APIResource
	versions []string
}

func (a api) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: a.Group, Version: a.versions[0], Resource: a.Name}
}

// apis are what discovery tells, which every user may read.
type apis struct {
	byKind map[schema.GroupKind]api
	// kinds are in the cluster's order of preference.
	kinds []schema.GroupKind
	// outlines has a CRD without schemas for each kind that is not built in.
	outlines cluster.Set
	// failed are the groups whose server did not answer.
	failed map[string]bool
	// names has each group/version and group/version/Kind, also those of subresources.
	names []string
}

func discover(client discovery.DiscoveryInterface) (apis, error) {
	found := apis{byKind: map[schema.GroupKind]api{}, failed: map[string]bool{}}
	groups, lists, err := client.ServerGroupsAndResources()
	failed, isPartial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !isPartial {
		return found, err
	}
	for groupVersion := range failed {
		found.failed[groupVersion.Group] = true
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			found.names = append(found.names, list.GroupVersion+"/"+resource.Kind)
		}
	}
	for _, group := range groups {
		for _, version := range group.Versions { // the preferred one comes first
			found.names = append(found.names, version.GroupVersion)
			i := slices.IndexFunc(lists, func(list *metav1.APIResourceList) bool { return list.GroupVersion == version.GroupVersion })
			if i >= 0 {
				found.kinds = append(found.kinds, found.add(group.Name, version.Version, lists[i].APIResources)...)
			}
		}
	}
	var outlines []*manifest.Object
	for _, kind := range found.kinds {
		if _, isBuiltIn := lifetime.Of(kind); !isBuiltIn {
			outlines = append(outlines, found.byKind[kind].outline())
		}
	}
	found.outlines = cluster.NewSet(outlines)
	return found, nil
}

// add returns the kinds that are new.
func (a apis) add(group, version string, resources []metav1.APIResource) (added []schema.GroupKind) {
	for _, resource := range resources {
		if strings.Contains(resource.Name, "/") {
			continue
		}
		kind := schema.GroupKind{Group: group, Kind: resource.Kind}
		known, isKnown := a.byKind[kind]
		if !isKnown {
			resource.Group = group
			known.APIResource, added = resource, append(added, kind)
		}
		known.versions = append(known.versions, version)
		a.byKind[kind] = known
	}
	return added
}

func (a api) outline() *manifest.Object {
	crd := &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: a.Name + "." + a.Group},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: a.Group,
			Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: a.Kind, Plural: a.Name, Singular: a.SingularName, ShortNames: a.ShortNames},
		},
	}
	if a.Namespaced {
		crd.Spec.Scope = apiextensionsv1.NamespaceScoped
	}
	for _, version := range a.versions {
		crd.Spec.Versions = append(crd.Spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{Name: version, Served: true})
	}
	return cluster.NewObject(kube.CRD, crd)
}

// APIVersions returns what a chart finds in .Capabilities.APIVersions.
func (c *Cluster) APIVersions() []string { return slices.Clone(c.apis.names) }

// Serves reports whether the cluster serves an API.
func (c *Cluster) Serves(gvk schema.GroupVersionKind) bool {
	return slices.Contains(c.apis.byKind[gvk.GroupKind()].versions, gvk.Version)
}

// Lacks reports whether the cluster surely does not serve an API. That of a server which does not answer is unknown.
func (c *Cluster) Lacks(gvk schema.GroupVersionKind) bool {
	return !c.Serves(gvk) && !c.apis.failed[gvk.Group]
}
