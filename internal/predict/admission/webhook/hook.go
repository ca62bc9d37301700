// Package webhook tells which admission webhooks match an object, and what each one does to it.
package webhook

import (
	"cmp"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Hook is one webhook of a configuration. A validating one has the same fields as a mutating one, but for one.
type Hook struct {
	admissionv1.MutatingWebhook
	Configuration *manifest.Object
	Field         manifest.Path
}

// String names the hook in a sentence.
func (h Hook) String() string { return fmt.Sprintf("the webhook %s of %s", h.Name, h.Configuration) }

// IsMutating reports whether the hook may change an object.
func (h Hook) IsMutating() bool { return h.Configuration.GroupKind() == kube.MutatingWebhooks }

// FailsClosed reports whether an object is refused while the hook does not answer.
func (h Hook) FailsClosed() bool {
	return h.FailurePolicy == nil || *h.FailurePolicy == admissionv1.Fail
}

// Port returns the port of the hook's Service.
func (h Hook) Port() int32 {
	if service := h.ClientConfig.Service; service != nil && service.Port != nil {
		return *service.Port
	}
	return 443
}

// Of returns the hooks of one configuration that can be read.
func Of(configuration *manifest.Object) []Hook {
	var hooks []Hook
	for field := range configuration.Items(manifest.Field("webhooks")) {
		hook := Hook{Configuration: configuration, Field: field}
		value, _ := field.In(configuration.Object)
		if fields, isMap := value.(map[string]any); isMap && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &hook.MutatingWebhook) == nil {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// All returns the known hooks of a cluster in the order in which the API server calls them.
func All(view cluster.View) []Hook {
	mutating, _ := view.List(kube.MutatingWebhooks, "")
	validating, _ := view.List(kube.ValidatingWebhooks, "")
	byName := func(a, b *manifest.Object) int { return cmp.Compare(a.GetName(), b.GetName()) }
	var hooks []Hook
	for _, configuration := range slices.Concat(slices.SortedFunc(slices.Values(mutating), byName), validating) {
		hooks = append(hooks, Of(configuration)...)
	}
	return hooks
}

// Matches reports whether the rules and selectors of the hook take in a request. Its matchConditions may still leave it out.
func (h Hook) Matches(request Request) bool {
	return request.Selected(h.NamespaceSelector, h.ObjectSelector) && slices.ContainsFunc(h.Rules, request.Matches)
}

// Mutators returns the hooks that may change the object of a request.
func Mutators(view cluster.View, request Request) []Hook {
	return slices.DeleteFunc(All(view), func(hook Hook) bool { return !hook.IsMutating() || !hook.Matches(request) })
}
