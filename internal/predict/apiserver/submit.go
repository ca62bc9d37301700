package apiserver

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// content is an object in unstructured form.
type content = map[string]any

// An endpoint serves one version of one kind.
type endpoint interface {
	resource() schema.GroupVersionResource
	strategy() strategy
	// screen removes the fields that cannot be decoded, and says why.
	screen(sent content, modes Modes) []Fault
	// decode returns screened content with its defaults, in the form that the strategy takes.
	decode(sent content, serverSide bool) (runtime.Object, error)
	// encode turns such an object back into the endpoint's version.
	encode(object runtime.Object) (runtime.Object, error)
	// merge returns what an installer makes of the stored object when its manifest changes.
	merge(stored, before, after content, serverSide bool) (content, error)
}

// What the API server would choose at random is fixed, so that runs agree.
const (
	fixedUID        types.UID = "00000000-0000-4000-8000-000000000000"
	fixedNameSuffix string    = "xxxxx"
)

func submit(endpoint endpoint, request Request) Verdict {
	if b, isBuiltIn := endpoint.(builtIn); isBuiltIn {
		var warnings []string
		if stored := b.storedIfSound(request, &warnings); stored != nil {
			return Verdict{Stored: stored, Warnings: warnings}
		}
	}
	sent := asSent(request.Object)
	encrypted := removeCiphertext(sent)
	unreadable := endpoint.screen(sent, request.Modes)
	verdict := Verdict{Faults: slices.Clone(unreadable), Unchecked: len(encrypted) > 0}

	for _, modes := range distinctModes(request, sent) {
		attempt := attempt{endpoint: endpoint, sent: sent, serverSide: modes == ServerSide, warnings: &verdict.Warnings}
		object, errs := attempt.run(request.Existing)
		if verdict.Stored == nil && object != nil {
			verdict.Stored, _ = endpoint.encode(object) // without it, no rule looks at the object
		}
		for _, fault := range explain(request.Object, errs) {
			if !followsFrom(fault, unreadable, encrypted, request.Modes) {
				verdict.add(fault, modes)
			}
		}
	}
	verdict.Faults = withoutDefaultedTargetPorts(verdict.Faults, request.Object)
	switch {
	case len(encrypted) > 0:
		verdict.Warnings = nil
	case request.Existing != nil && request.Object.GroupKind() != CRDKind:
		// An update warns only if it changes something, and numbers the items of the merged lists.
		_, _ = attempt{endpoint: endpoint, warnings: &verdict.Warnings}.create(sent)
	}
	if request.Object.GetName() == "" && request.Modes&^Lenient != 0 && !slices.ContainsFunc(verdict.Faults, isAboutName) {
		verdict.Faults = append(verdict.Faults, unnamed())
	}
	for i := range verdict.Faults {
		verdict.Faults[i].RefusedIn &= request.Modes
	}
	if request.Object.GroupKind() == CRDKind {
		verdict.Faults = gather(verdict.Faults)
	}
	return verdict
}

// withoutDefaultedTargetPorts leaves a fault to the port of a Service, from which the API server has copied the targetPort.
func withoutDefaultedTargetPorts(faults []Fault, object *manifest.Object) []Fault {
	return slices.DeleteFunc(slices.Clone(faults), func(fault Fault) bool {
		isAtPort := func(other Fault) bool { return slices.Equal(other.Field, fault.Field.Parent().Child("port")) }
		return fault.Field.LastKey() == "targetPort" && !object.Has(fault.Field) && slices.ContainsFunc(faults, isAtPort)
	})
}

var nameField = manifest.Field("metadata", "name")

func isAboutName(fault Fault) bool { return nameField.HasPrefix(fault.Field) }

// unnamed is the fault of an object that could be created, and cannot be applied.
func unnamed() Fault {
	fault := refusal(rule.MissingField, nameField, "it has no metadata.name, and an apply cannot generate one").
		withFix("give it a name, or send it with kubectl create")
	fault.RefusedIn = Strict | ServerSide
	return *fault
}

func (v *Verdict) add(fault Fault, modes Modes) {
	i := slices.IndexFunc(v.Faults, func(known Fault) bool {
		// A null may be a missing field in one mode and a wrong type in the other.
		return slices.Equal(known.Field, fault.Field) && (known.Problem == fault.Problem || known.RefusedIn&modes == 0 && known.Rule == rule.MissingField)
	})
	if i < 0 {
		fault.RefusedIn = modes
		v.Faults = append(v.Faults, fault)
		return
	}
	v.Faults[i].RefusedIn |= modes
}

// distinctModes splits the modes of a request only where validation may see different objects.
func distinctModes(request Request, sent content) []Modes {
	clientSide := request.Modes &^ ServerSide
	if clientSide != 0 && clientSide != request.Modes && (request.Existing != nil || holdsNull(sent)) && request.Object.GroupKind() != CRDKind {
		return []Modes{clientSide, ServerSide}
	}
	return []Modes{request.Modes}
}

func holdsNull(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			if holdsNull(child) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, holdsNull)
	}
	return value == nil
}

// followsFrom reports whether a fault may exist only because a field was taken out before validation.
func followsFrom(fault Fault, unreadable []Fault, encrypted []manifest.Path, modes Modes) bool {
	if len(encrypted) > 0 {
		return !fault.Field.HasPrefix(manifest.Field("metadata")) || slices.ContainsFunc(encrypted, func(field manifest.Path) bool {
			return field.HasPrefix(fault.Field.Parent())
		})
	}
	return slices.ContainsFunc(unreadable, func(cause Fault) bool {
		if cause.Rule == rule.WrongType {
			return fault.Field.HasPrefix(cause.Field) || cause.Field.HasPrefix(fault.Field) || isAboutLabels(fault) && isAboutLabels(cause)
		}
		// Where unknown fields are only dropped, what follows from that is what refuses the object.
		return cause.RefusedIn&modes == modes && cause.meant != nil && fault.Rule == rule.MissingField && cause.meant.HasPrefix(fault.Field)
	})
}

func isAboutLabels(fault Fault) bool {
	return slices.ContainsFunc(fault.Field, func(step manifest.Step) bool { return step.Key == "labels" || step.Key == "selector" })
}

var clusterMetadata = []string{"uid", "resourceVersion", "managedFields", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds"}

// asSent returns a copy of an object without what a dump holds of its life on a cluster.
func asSent(object *manifest.Object) content {
	sent := runtime.DeepCopyJSON(object.Object)
	for _, key := range clusterMetadata {
		unstructured.RemoveNestedField(sent, "metadata", key)
	}
	return sent
}

// An attempt sends screened content in one way.
type attempt struct {
	endpoint   endpoint
	sent       content
	serverSide bool
	// warnings, if set, gets those of an object that is accepted.
	warnings *[]string
}

func (a attempt) run(existing *manifest.Object) (runtime.Object, field.ErrorList) {
	if existing != nil {
		if previous, isKnown := a.previous(existing); isKnown {
			return a.update(previous)
		}
	}
	return a.create(a.sent)
}

func (a attempt) create(sent content) (runtime.Object, field.ErrorList) {
	object, metadata, errs := a.decode(sent)
	if errs != nil {
		return nil, errs
	}
	return a.validateNew(object, metadata)
}

func (a attempt) validateNew(object runtime.Object, metadata metav1.Object) (runtime.Object, field.ErrorList) {
	metadata.SetUID(fixedUID)
	if prefix := metadata.GetGenerateName(); prefix != "" && metadata.GetName() == "" {
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + fixedNameSuffix)
	}
	if errs := allocate(object, nil); errs != nil {
		return object, errs
	}
	ctx, strategy := a.context(metadata), a.endpoint.strategy()
	strategy.PrepareForCreate(ctx, object)
	errs := rest.ValidateCreate(ctx, object, strategy)
	if a.warnings != nil && len(errs) == 0 {
		*a.warnings = strategy.WarningsOnCreate(ctx, object)
	}
	return object, append(errs, nodePortErrors(object, errs)...)
}

func (a attempt) decode(sent content) (runtime.Object, metav1.Object, field.ErrorList) {
	return a.prepare(a.endpoint.decode(sent, a.serverSide))
}

// prepare takes the outcome of decoding.
func (a attempt) prepare(object runtime.Object, err error) (runtime.Object, metav1.Object, field.ErrorList) {
	var metadata metav1.Object
	if err == nil {
		metadata, err = meta.Accessor(object)
	}
	if err != nil {
		return nil, nil, field.ErrorList{field.InternalError(nil, err)}
	}
	if pod, isPod := object.(*core.Pod); isPod && pod.Spec.ServiceAccountName == "" {
		// Admission does this, and validation relies on it.
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "default", "default" //nolint:staticcheck // defaulting keeps the two alike
	}
	if !a.endpoint.strategy().NamespaceScoped() {
		metadata.SetNamespace("")
	}
	return object, metadata, nil
}

func (a attempt) context(metadata metav1.Object) context.Context {
	resource := a.endpoint.resource()
	return request.WithRequestInfo(request.WithNamespace(context.Background(), metadata.GetNamespace()), &request.RequestInfo{
		IsResourceRequest: true,
		APIGroup:          resource.Group,
		APIVersion:        resource.Version,
		Resource:          resource.Resource,
		Namespace:         metadata.GetNamespace(),
		Name:              metadata.GetName(),
	})
}
