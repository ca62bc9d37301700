package addon

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/config"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/plain"
)

// KindAnnotation names the AddonKind that a CRD is made from.
const KindAnnotation = "berth.dev/addon-kind"

// A Kind is an AddonKind.
type Kind struct {
	*manifest.Object
	Spec v1alpha1.AddonKindSpec
}

// ReadKind reads an AddonKind that has its defaults.
func ReadKind(object *manifest.Object) (*Kind, error) {
	kind := &Kind{Object: object}
	spec := object.Block(manifest.Field("spec"))
	return kind, runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &kind.Spec)
}

// Defined returns the kind of its objects.
func (k *Kind) Defined() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.Spec.Group, Version: k.Spec.Version, Kind: k.Spec.Kind}
}

// Resource returns the name of its objects in the API.
func (k *Kind) Resource() schema.GroupResource {
	guessed, _ := meta.UnsafeGuessKindToResource(k.Defined())
	return schema.GroupResource{Group: k.Spec.Group, Resource: cmp.Or(k.Spec.Plural, guessed.Resource)}
}

// Definitions returns the CRDs of Addon and AddonKind, in that order.
var Definitions = sync.OnceValue(func() []*manifest.Object {
	var all []*manifest.Object
	for _, plural := range []string{"addons", "addonkinds"} {
		data, _ := fs.ReadFile(config.Files, "crds/berth.dev_"+plural+".yaml") // it is embedded
		all = append(all, plain.Read(manifest.NewFile("", data).Documents()).Objects...)
	}
	return all
})

var (
	writtenSchema = manifest.Field("spec", "schema")
	servedVersion = manifest.Field("spec", "versions").Index(0)
	servedFields  = servedVersion.Child("schema", "openAPIV3Schema", "properties")
)

// Definition returns the CRD of a kind: that of Addon, with other names and another spec. It is for an API server to judge.
func (k *Kind) Definition() *manifest.Object {
	spec := blockAt(runtime.DeepCopyJSON(k.Object.Object), writtenSchema)
	if spec["additionalProperties"] == nil {
		fields := blockAt(spec, manifest.Field("properties"))
		if fields["suspend"] == nil {
			fields["suspend"] = map[string]any{"type": "boolean", "description": "Suspend leaves the release as it is, also when this object is deleted."}
		}
		spec["properties"] = fields
	}
	root := map[string]any{"type": "object", "properties": map[string]any{"spec": spec, "status": blockAt(Definitions()[0].Object, servedFields.Child("status"))}}
	defaultBlocks(spec)
	if defaultBlock(spec); spec["default"] == nil && spec["required"] != nil {
		root["required"] = []any{"spec"}
	}
	version := runtime.DeepCopyJSON(blockAt(Definitions()[0].Object, servedVersion))
	version["name"], version["schema"] = k.Spec.Version, map[string]any{"openAPIV3Schema": runtime.DeepCopyJSON(root)}

	crd := manifest.Sketch(kube.Key(kube.CRD, "", k.Resource().String()))
	crd.Detail, crd.Origin = manifest.Whole, manifest.Tracer(k.locateInDefinition)
	crd.SetAnnotations(map[string]string{KindAnnotation: k.GetName()})
	crd.Object["spec"] = map[string]any{
		"group": k.Spec.Group, "scope": "Namespaced", "versions": []any{version},
		"names": map[string]any{"kind": k.Spec.Kind, "plural": k.Resource().Resource, "singular": strings.ToLower(k.Spec.Kind)},
	}
	return crd
}

// blockAt returns an empty map where there is none.
func blockAt(content map[string]any, field manifest.Path) map[string]any {
	value, _ := field.In(content)
	if block, isBlock := value.(map[string]any); isBlock {
		return block
	}
	return map[string]any{}
}

// defaultBlocks gives each block below a schema a default that is made of those of its fields.
// The API server applies no default below a block that is left out.
func defaultBlocks(parent map[string]any) {
	for _, key := range []string{"items", "additionalProperties"} {
		if inner, isSchema := parent[key].(map[string]any); isSchema {
			defaultBlocks(inner)
		}
	}
	for name := range blockAt(parent, manifest.Field("properties")) {
		block := blockAt(parent, manifest.Field("properties", name))
		defaultBlocks(block)
		defaultBlock(block)
	}
}

func defaultBlock(block map[string]any) {
	filled := blockAt(block, manifest.Field("default"))
	for name := range blockAt(block, manifest.Field("properties")) {
		if value, hasDefault := manifest.Field("properties", name, "default").In(block); hasDefault && filled[name] == nil {
			filled[name] = value
		}
	}
	required, _ := block["required"].([]any)
	needsMore := slices.ContainsFunc(required, func(name any) bool { text, _ := name.(string); return filled[text] == nil })
	if len(filled) > 0 && !needsMore && block["oneOf"] == nil && block["anyOf"] == nil {
		block["default"] = filled
	}
}

// locateInDefinition leads from a field of the CRD back to the AddonKind.
func (k *Kind) locateInDefinition(field manifest.Path, part manifest.Part) manifest.Place {
	if spec := servedFields.Child("spec"); field.HasPrefix(spec) {
		return k.Locate(writtenSchema.Join(field[len(spec):]), part)
	}
	return k.Locate(manifest.Field("spec", "group"), part)
}
