package apiserver

import (
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// CRDKind is the kind of a CustomResourceDefinition.
var CRDKind = apiextensionsv1.Kind("CustomResourceDefinition")

// A Definition is a custom kind and the CRD that defines it.
type Definition struct {
	Kind   schema.GroupKind
	Object *manifest.Object

	// versions is lazy, since most CRDs of an install have no resources in it.
	versions func() []servedVersion
}

type servedVersion struct {
	name     string
	endpoint func() endpoint
}

func newDefinition(object *manifest.Object, version Version) *Definition {
	d := &Definition{Kind: manifest.KindDefinedBy(object), Object: object}
	d.versions = sync.OnceValue(func() []servedVersion { return servedVersions(object, version) })
	return d
}

func (d *Definition) spec(keys ...string) string {
	return d.Object.Text(manifest.Field("spec").Child(keys...))
}

func (d *Definition) resource() Resource {
	return Resource{
		GroupResource: schema.GroupResource{Group: d.Kind.Group, Resource: d.spec("names", "plural")},
		Namespaced:    d.spec("scope") != string(apiextensionsv1.ClusterScoped),
		Definition:    d,
	}
}

func (d *Definition) route(version string) (endpoint, *Fault) {
	versions := d.versions()
	if versions == nil {
		return nil, nil
	}
	var names []string
	for _, served := range versions {
		if served.name == version {
			return served.endpoint(), nil
		}
		names = append(names, served.name)
	}
	return nil, versionNotServed(d, version, names)
}

// servedVersions returns nil for a CRD that cannot be read.
func servedVersions(object *manifest.Object, version Version) []servedVersion {
	if object.GroupVersionKind().Version != apiextensionsv1.SchemeGroupVersion.Version {
		return nil
	}
	written := asSent(object)
	screenTyped(written, nil, reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](), version)
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, crd) != nil || len(crd.Spec.Versions) == 0 {
		return nil
	}
	served := []servedVersion{}
	for _, candidate := range crd.Spec.Versions {
		if candidate.Served {
			served = append(served, servedVersion{candidate.Name, sync.OnceValue(func() endpoint { return newCustom(crd, candidate, version) })})
		}
	}
	return served
}
