package apiserver

import (
	"reflect"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// A custom is the endpoint of one version of a CRD.
type custom struct {
	served     schema.GroupVersionResource
	version    Version
	structural *structuralschema.Structural
	rules      strategy
}

// newCustom returns nil for a schema that is not structural: by that, sound fields would seem unknown.
func newCustom(crd *apiextensionsv1.CustomResourceDefinition, served apiextensionsv1.CustomResourceDefinitionVersion, version Version) endpoint {
	var internal apiextensions.CustomResourceDefinitionVersion
	err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(&served, &internal, nil)
	if err != nil || internal.Schema == nil || internal.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	structural, err := structuralschema.NewStructural(internal.Schema.OpenAPIV3Schema)
	if err != nil || len(structuralschema.ValidateStructural(nil, structural)) > 0 {
		return nil
	}
	structural = structural.DeepCopy()
	validator, _, err := validation.NewSchemaValidator(internal.Schema.OpenAPIV3Schema)
	if err != nil || defaulting.PruneDefaults(structural) != nil {
		return nil
	}
	var subresources apiextensions.CustomResourceSubresources
	if internal.Subresources != nil {
		subresources = *internal.Subresources
	}
	groupVersion := schema.GroupVersion{Group: crd.Spec.Group, Version: served.Name}
	return &custom{
		served:     groupVersion.WithResource(crd.Spec.Names.Plural),
		version:    version,
		structural: structural,
		rules: customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), crd.Spec.Scope != apiextensionsv1.ClusterScoped,
			groupVersion.WithKind(crd.Spec.Names.Kind), validator, nil, structural, subresources.Status, subresources.Scale, served.SelectableFields),
	}
}

func (c *custom) resource() schema.GroupVersionResource { return c.served }

func (c *custom) strategy() strategy { return c.rules }

func (c *custom) screen(sent content, _ Modes) []Fault {
	faults := screenTyped(sent, manifest.Field("metadata"), reflect.TypeFor[metav1.ObjectMeta](), c.version)
	written := runtime.DeepCopyJSON(sent)
	unknown := pruning.PruneWithOptions(sent, c.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	// This is the metadata of embedded objects. Any other fault in it comes up again in decode.
	_, inMetadata := objectmeta.CoerceWithOptions(nil, sent, c.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	for _, text := range append(unknown, inMetadata...) {
		faults = append(faults, unknownField(schemaShape{c.structural}, written, manifest.ParsePath(text, written)))
	}
	return faults
}

func (c *custom) decode(sent content, serverSide bool) (runtime.Object, error) {
	object := runtime.DeepCopyJSON(sent)
	// Server-side apply does not go through the decoder that drops nulls.
	if !serverSide {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, c.structural)
	}
	if err := objectmeta.Coerce(nil, object, c.structural, true, false); err != nil {
		return nil, err
	}
	defaulting.Default(object, c.structural)
	return &unstructured.Unstructured{Object: object}, nil
}

func (*custom) encode(object runtime.Object) (runtime.Object, error) { return object, nil }
