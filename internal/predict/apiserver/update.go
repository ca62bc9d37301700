package apiserver

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A predecessor is the object that an update replaces.
type predecessor struct {
	stored runtime.Object
	// applied is the manifest that made it, or nil if that is not known.
	applied content
}

func (a attempt) previous(existing *manifest.Object) (predecessor, bool) {
	// Only the API server can convert between the versions of a kind.
	if existing.GetAPIVersion() != a.sent["apiVersion"] {
		return predecessor{}, false
	}
	written := asSent(existing)
	if len(removeCiphertext(written)) > 0 {
		return predecessor{}, false
	}
	a.endpoint.screen(written, Lenient)
	if existing.GetUID() != "" || existing.GetResourceVersion() != "" {
		stored, _, errs := a.decode(written)
		var applied content
		_ = json.Unmarshal([]byte(existing.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied) // only kubectl apply leaves one
		return predecessor{stored: stored, applied: applied}, errs == nil
	}
	if isAPIServersOwn(existing) {
		return predecessor{}, false
	}
	stored, errs := attempt{endpoint: a.endpoint}.create(written)
	if len(errs) > 0 {
		return predecessor{}, false // it cannot have been created
	}
	settle(stored)
	return predecessor{stored: stored, applied: written}, true
}

// isAPIServersOwn is true of the Service that no manifest has made. Only a dump of it tells the address that it has.
func isAPIServersOwn(object *manifest.Object) bool {
	return object.Key() == kube.Key(kube.Service, corev1.NamespaceDefault, "kubernetes")
}

// settle does to a new object what controllers do, as far as the rules for updates depend on it.
func settle(stored runtime.Object) {
	switch stored := stored.(type) {
	case *core.PersistentVolumeClaim:
		stored.Status.Phase = core.ClaimBound
		stored.Status.Capacity = stored.Spec.Resources.Requests.DeepCopy()
	case *apiextensions.CustomResourceDefinition:
		stored.Status.AcceptedNames = stored.Spec.Names
		apiextensions.SetCRDCondition(stored, apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue})
	}
}

func (a attempt) update(previous predecessor) (runtime.Object, field.ErrorList) {
	merged, err := a.mergeInto(previous)
	if err != nil {
		return a.create(a.sent) // what cannot be merged has a fault of its own, which this finds
	}
	object, errs := a.replace(previous.stored, merged)
	if previous.applied != nil {
		return object, errs
	}
	// It is not known which of the stored fields the installer will remove. What fails both with all and with none is certain.
	// The object is that with none, since a port or a volume that was renamed would otherwise be there under both names.
	object, withNone := a.replace(previous.stored, a.sent)
	return object, slices.DeleteFunc(errs, func(err *field.Error) bool {
		return !slices.ContainsFunc(withNone, func(other *field.Error) bool {
			return other.Field == err.Field && withoutDiff(other.Detail) == withoutDiff(err.Detail)
		})
	})
}

// withoutDiff returns the first line of an error's detail. What follows that is a diff of two objects.
func withoutDiff(detail string) string {
	line, _, _ := strings.Cut(detail, "\n")
	return line
}

func (a attempt) mergeInto(previous predecessor) (content, error) {
	versioned, err := a.endpoint.encode(previous.stored.DeepCopyObject())
	if err != nil {
		return nil, err
	}
	stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
	if err != nil {
		return nil, err
	}
	if previous.applied == nil {
		return a.endpoint.merge(stored, a.sent, a.sent, a.serverSide)
	}
	return a.endpoint.merge(stored, previous.applied, a.sent, a.serverSide)
}

func (a attempt) replace(stored runtime.Object, sent content) (runtime.Object, field.ErrorList) {
	object, metadata, errs := a.decode(sent)
	if errs != nil {
		return nil, errs
	}
	old := stored.DeepCopyObject()
	oldMetadata, err := meta.Accessor(old)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(nil, err)}
	}
	oldMetadata.SetUID(fixedUID)
	oldMetadata.SetResourceVersion("1")
	metadata.SetUID(fixedUID)
	metadata.SetResourceVersion("1")
	metadata.SetGeneration(oldMetadata.GetGeneration())
	metadata.SetCreationTimestamp(oldMetadata.GetCreationTimestamp())

	if errs := allocate(object, old); errs != nil {
		return object, errs
	}
	ctx, strategy := a.context(metadata), a.endpoint.strategy()
	strategy.PrepareForUpdate(ctx, object, old)
	errs = rest.ValidateUpdate(ctx, object, old, strategy)
	if a.warnings != nil && len(errs) == 0 {
		*a.warnings = strategy.WarningsOnUpdate(ctx, object, old)
	}
	return object, append(errs, nodePortErrors(object, errs)...)
}
