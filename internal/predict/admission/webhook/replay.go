package webhook

import (
	"context"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Caller posts JSON to a Service, through the API server's proxy.
type Caller interface {
	Call(ctx context.Context, namespace, service string, port int32, path string, body []byte) ([]byte, error)
}

// A Step is what one hook did to an object.
type Step struct {
	Hook          Hook
	Before, After *manifest.Object
	Patch         jsonpatch.Patch
	// Err says why the hook was not replayed. After is then Before.
	Err error
}

// Replay sends an object through some mutating hooks as dry runs, each getting what the one before has made.
func Replay(ctx context.Context, caller Caller, hooks []Hook, request Request) []Step {
	var steps []Step
	for _, hook := range hooks {
		step := Step{Hook: hook, Before: request.Object, After: request.Object}
		if patch, after, err := hook.call(ctx, caller, request); err != nil {
			step.Err = err
		} else if after != nil {
			step.Patch, step.After, request.Object = patch, after, after
		}
		steps = append(steps, step)
	}
	return steps
}

func (h Hook) call(ctx context.Context, caller Caller, request Request) (jsonpatch.Patch, *manifest.Object, error) {
	service, effects := h.ClientConfig.Service, ptr.Deref(h.SideEffects, admissionv1.SideEffectClassUnknown)
	switch {
	case caller == nil:
		return nil, nil, errors.New("replay is off")
	case service == nil:
		return nil, nil, errors.New("it is not reached through a Service")
	case effects != admissionv1.SideEffectClassNone && effects != admissionv1.SideEffectClassNoneOnDryRun:
		return nil, nil, errors.New("it may have side effects")
	}
	object, err := json.Marshal(request.Object.Object)
	if err != nil {
		return nil, nil, err
	}
	body, err := json.Marshal(h.review(request, object))
	if err != nil {
		return nil, nil, err
	}
	answer, err := caller.Call(ctx, service.Namespace, service.Name, h.Port(), ptr.Deref(service.Path, "/"), body)
	if err != nil {
		return nil, nil, err
	}
	var review reviewv1.AdmissionReview
	if err := json.Unmarshal(answer, &review); err != nil || review.Response == nil {
		return nil, nil, errors.New("its answer is no AdmissionReview")
	}
	if len(review.Response.Patch) == 0 {
		return nil, nil, nil
	}
	patch, err := jsonpatch.DecodePatch(review.Response.Patch)
	if err == nil {
		object, err = patch.Apply(object)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("its patch does not apply: %w", err)
	}
	after := &manifest.Object{}
	return patch, after, json.Unmarshal(object, &after.Object)
}

func (h Hook) review(request Request, object []byte) reviewv1.AdmissionReview {
	// The two versions of a review have the same fields.
	version := "v1"
	if len(h.AdmissionReviewVersions) > 0 && h.AdmissionReviewVersions[0] == "v1beta1" {
		version = "v1beta1"
	}
	kind, resource := metav1.GroupVersionKind(request.Object.GroupVersionKind()), metav1.GroupVersionResource(request.Resource)
	return reviewv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: reviewv1.GroupName + "/" + version, Kind: "AdmissionReview"},
		Request: &reviewv1.AdmissionRequest{
			UID: uuid.NewUUID(), Kind: kind, RequestKind: &kind, Resource: resource, RequestResource: &resource,
			Namespace: request.Object.GetNamespace(), Name: request.Object.GetName(),
			Operation: reviewv1.Create, DryRun: new(true),
			UserInfo: authenticationv1.UserInfo{Username: "berth"},
			Object:   runtime.RawExtension{Raw: object},
		},
	}
}

// Operations writes the step's patch without its values, which may be secrets that the hook injects.
func (s Step) Operations() []string {
	var operations []string
	for _, operation := range s.Patch {
		path, _ := operation.Path() // the patch has applied, so it has one
		operations = append(operations, operation.Kind()+" "+path)
	}
	return operations
}
