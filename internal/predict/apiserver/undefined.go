package apiserver

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver/known"
	"github.com/berth-dev/berth/internal/rule"
)

// A description stands in for the CRD of one version of a kind. It says nothing of whether a cluster has that CRD.
type description interface {
	// faults judges an object that has neither metadata nor a status. It may change the content.
	faults(object *manifest.Object, sent content) []Fault
}

// Scope reports whether the objects of a kind have a namespace. Unlike Resource, it also knows popular kinds without their CRD.
func (s *Server) Scope(kind schema.GroupKind) (isNamespaced, isKnown bool) {
	if resource, isDefined := s.Resource(kind); isDefined {
		return resource.Namespaced, true
	}
	return known.Scope(kind)
}

// describe returns nil for a kind that is built in or has a CRD, and for one that nothing describes.
func (s *Server) describe(gvk schema.GroupVersionKind) description {
	if !s.lacksDefinition(gvk) {
		return nil
	}
	if s.schemas != nil {
		if named := s.schemas.Named(gvk); named != nil {
			return jsonSchema{Schema: named, isNamed: true}
		}
	}
	if goType, isKnown := known.Type(gvk); isKnown {
		return knownType{goType}
	}
	if s.schemas != nil {
		if public := s.schemas.Public(gvk); public != nil {
			return jsonSchema{Schema: public}
		}
	}
	return nil
}

// lacksDefinition reports whether a kind can only be a custom one, and its CRD is not at hand.
func (s *Server) lacksDefinition(gvk schema.GroupVersionKind) bool {
	return s.definitions[gvk.GroupKind()] == nil && strings.Contains(gvk.Group, ".") && !isBuiltInGroup()[gvk.Group]
}

var isBuiltInGroup = sync.OnceValue(func() map[string]bool {
	groups := map[string]bool{}
	for _, api := range lifetime.All() {
		groups[api.Group] = true
	}
	return groups
})

// submitUndefined judges an object whose CRD is not at hand. Without the CRD's defaults, nothing is stored.
func (s *Server) submitUndefined(described description, request Request) Verdict {
	sent := asSent(request.Object)
	encrypted := removeCiphertext(sent)
	faults := screenTyped(sent, metadataField, reflect.TypeFor[metav1.ObjectMeta](), s.version)
	// A kind that only a schema describes may belong to an aggregated API, which has its own rules for names.
	if _, isCustom := known.Scope(request.Object.GroupKind()); isCustom && len(faults) == 0 {
		faults = explain(request.Object, metadataErrors(sent))
	}
	delete(sent, "metadata")
	delete(sent, "status")
	faults = append(faults, described.faults(request.Object, sent)...)

	verdict := Verdict{Unchecked: len(encrypted) > 0}
	for _, fault := range faults {
		mayFollow := fault.Rule != rule.UnknownField && fault.Rule != rule.WrongType
		if mayFollow && followsFrom(fault, unreadableAmong(faults), encrypted, request.Modes) || hasVariable(request.Object, fault.Field) {
			continue
		}
		// A null that is not refused is dropped, and nothing is lost.
		if fault.RefusedIn &= request.Modes; fault.RefusedIn != 0 || fault.Rule != rule.WrongType {
			verdict.Faults = append(verdict.Faults, fault)
		}
	}
	return verdict
}

func unreadableAmong(faults []Fault) []Fault {
	return slices.DeleteFunc(slices.Clone(faults), func(fault Fault) bool {
		return fault.Rule != rule.UnknownField && fault.Rule != rule.WrongType
	})
}

// hasVariable reports whether a field has yet to be filled in, by Flux or envsubst. Its type is then open too.
func hasVariable(object *manifest.Object, field manifest.Path) bool {
	return strings.Contains(object.Text(field), "${") || strings.Contains(field.LastKey(), "${")
}

func metadataErrors(sent content) field.ErrorList {
	object := &unstructured.Unstructured{Object: sent}
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(fixedNameSuffix)
	}
	return validation.ValidateObjectMetaAccessor(object, object.GetNamespace() != "", validation.NameIsDNSSubdomain, field.NewPath("metadata"))
}

// A knownType is the Go type of a kind in one release of its project. The cluster may have another.
type knownType struct{ reflect.Type }

func (t knownType) faults(object *manifest.Object, sent content) []Fault {
	s := &screening{sent: sent, root: shapeOf(t.Type), isCustom: true}
	s.walk(sent, nil, t.Type)
	for _, field := range s.unknown {
		fault := unknownField(s.root, object.Object, field)
		// No release adds a field beside spec.
		if len(field) > 1 {
			fault.Doubt = doubtUnlessSlip(object, fault)
		}
		s.faults = append(s.faults, fault)
	}
	for _, fault := range gather(s.nulls) {
		fault.RefusedIn = ServerSide
		fault.Doubt = "server-side apply, as by Helm 4, refuses a null unless the CRD has a default for the field, and that is not at hand"
		s.faults = append(s.faults, fault)
	}
	return s.faults
}

// doubtUnlessSlip says why a cluster may know a field after all.
func doubtUnlessSlip(object *manifest.Object, unknown Fault) string {
	if isMisspelt(object, unknown) || isMisindented(object, unknown) {
		return ""
	}
	return "its CRD is not at hand, and may be of a release that has the field"
}

// isMisspelt reports whether an unknown field is one keystroke from a field that the object lacks.
func isMisspelt(object *manifest.Object, fault Fault) bool {
	written, meant := fault.Field.LastKey(), fault.meant.LastKey()
	// APIs grow by plurals, as with source and sources.
	return fault.meant != nil && !object.Has(fault.meant) && written != meant+"s" && suggest.IsSlip(written, meant)
}

// isMisindented reports whether an unknown field is missing one level above or below.
func isMisindented(object *manifest.Object, fault Fault) bool {
	if fault.meant == nil || fault.meant.LastKey() != fault.Field.LastKey() || object.Has(fault.meant) {
		return false
	}
	apart := depthOf(fault.Field) - depthOf(fault.meant)
	return object.Has(fault.meant.Parent()) && (apart == 1 || apart == -1)
}

// depthOf counts the keys of a path.
func depthOf(field manifest.Path) (depth int) {
	for _, step := range field {
		if !step.IsIndex {
			depth++
		}
	}
	return depth
}
