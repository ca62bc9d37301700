package apiserver

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
)

// toSuccessor returns the corrections that take an object of a removed API to the one that has replaced it, if it means the same there.
func (s *Server) toSuccessor(request Request) []finding.Correction {
	object := request.Object
	successor, found := lifetime.Replacement(object.GroupVersionKind(), s.version.Minor())
	if !found || changesMeaning(object) {
		return nil
	}
	corrections := []finding.Correction{finding.Replace(object.GetAPIVersion(), successor.GroupVersion().String())}
	if object.GetKind() == "Ingress" {
		return append(corrections, ingressToV1(object)...)
	}
	request.Object, request.Existing, request.Modes = &manifest.Object{Unstructured: *object.DeepCopy()}, nil, allModes
	request.Object.SetGroupVersionKind(successor)
	if s.submit(request).IsRefused() {
		return nil
	}
	return corrections
}

// changesMeaning is true of an object that is valid in both versions, and relies on a default that differs.
func changesMeaning(object *manifest.Object) bool {
	switch object.GetKind() {
	case "PodDisruptionBudget": // an empty selector selected no pod, and now selects all
		return !object.Has(manifest.Field("spec", "selector", "matchLabels")) && !object.Has(manifest.Field("spec", "selector", "matchExpressions"))
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration": // a failure was ignored, and now refuses the request
		return len(object.Texts("webhooks.*.failurePolicy")) < len(object.Texts("webhooks.*.name"))
	case "DaemonSet", "StatefulSet": // a change left the pods alone, and now restarts them
		return object.GetAPIVersion() != "apps/v1beta2" && !object.Has(manifest.Field("spec", "updateStrategy", "type"))
	}
	return false
}

// ingressToV1 follows the API server's own conversion.
func ingressToV1(ingress *manifest.Object) (corrections []finding.Correction) {
	rekey := func(field manifest.Path, meant string) {
		correction := finding.Replace(field.LastKey(), meant)
		correction.At = ingress.Locate(field, manifest.AtKey).Location
		corrections = append(corrections, correction)
	}
	backend := func(at manifest.Path) {
		name, port := at.Child("serviceName"), at.Child("servicePort")
		if !ingress.Has(name) || !ingress.Has(port) {
			return
		}
		portKeys := "  port:\n    number"
		if ingress.Text(port) != "" {
			portKeys = "  port:\n    name"
		}
		if ingress.Locate(name, manifest.AtKey).Location.Line < ingress.Locate(port, manifest.AtKey).Location.Line {
			rekey(name, "service:\n  name")
			rekey(port, portKeys)
		} else {
			rekey(port, "service:\n"+portKeys)
			rekey(name, "  name")
		}
	}
	if at := manifest.Field("spec", "backend"); ingress.Has(at) {
		rekey(at, "defaultBackend")
		backend(at)
	}
	for _, at := range ingress.Expand("spec.rules.*.http.paths.*.backend") {
		if !ingress.Has(at.Parent().Child("pathType")) {
			rekey(at, "pathType: ImplementationSpecific\nbackend")
		}
		backend(at)
	}
	return corrections
}
