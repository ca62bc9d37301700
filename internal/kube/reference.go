package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Reference is a field that names another object.
type Reference struct {
	From  *manifest.Object
	Field manifest.Path
	To    manifest.Key
}

// A PodSource is a ConfigMap, a Secret or a claim that a pod takes variables or files from.
type PodSource struct {
	Reference
	// Keys are those that must be in it.
	Keys []SourceKey
	// Volume is the name of the volume, for a source that is one.
	Volume     string
	IsOptional bool
}

// A SourceKey is a key of a source, and the field that names it.
type SourceKey struct {
	Name  string
	Field manifest.Path
}

// sourceFields has every way for a pod to name a source. Each pattern leads to the map that holds the name.
var sourceFields = []struct {
	pattern, name string
	kind          schema.GroupKind
}{
	{"volumes.*.configMap", "name", ConfigMap},
	{"volumes.*.secret", "secretName", Secret},
	{"volumes.*.projected.sources.*.configMap", "name", ConfigMap},
	{"volumes.*.projected.sources.*.secret", "name", Secret},
	{"volumes.*.persistentVolumeClaim", "claimName", PersistentVolumeClaim},
	{"volumes.*.csi.nodePublishSecretRef", "name", Secret},
	{"volumes.*.azureFile", "secretName", Secret},
	{"volumes.*.cephfs.secretRef", "name", Secret},
	{"volumes.*.rbd.secretRef", "name", Secret},
	{"volumes.*.iscsi.secretRef", "name", Secret},
	{"volumes.*.flexVolume.secretRef", "name", Secret},
	{"initContainers.*.env.*.valueFrom.configMapKeyRef", "name", ConfigMap},
	{"initContainers.*.env.*.valueFrom.secretKeyRef", "name", Secret},
	{"initContainers.*.envFrom.*.configMapRef", "name", ConfigMap},
	{"initContainers.*.envFrom.*.secretRef", "name", Secret},
	{"containers.*.env.*.valueFrom.configMapKeyRef", "name", ConfigMap},
	{"containers.*.env.*.valueFrom.secretKeyRef", "name", Secret},
	{"containers.*.envFrom.*.configMapRef", "name", ConfigMap},
	{"containers.*.envFrom.*.secretRef", "name", Secret},
}

// PodSources reads a workload or a Pod as it is written, so it works on one that is invalid too.
func PodSources(object *manifest.Object) []PodSource {
	var sources []PodSource
	spec := PodField(object)
	for _, known := range sourceFields {
		for _, field := range object.Existing(spec, known.pattern) {
			name := object.Text(field.Child(known.name))
			if name == "" {
				continue
			}
			source := PodSource{
				Reference:  Reference{object, field.Child(known.name), Key(known.kind, object.GetNamespace(), name)},
				IsOptional: object.IsTrue(field.Child("optional")),
			}
			if field[len(spec)].Key == "volumes" {
				source.Volume = object.Text(field[:len(spec)+2].Child("name"))
			}
			for _, holder := range slices.AppendSeq([]manifest.Path{field}, object.Items(field.Child("items"))) {
				if key := object.Text(holder.Child("key")); key != "" {
					source.Keys = append(source.Keys, SourceKey{key, holder.Child("key")})
				}
			}
			sources = append(sources, source)
		}
	}
	return sources
}

// SourceField returns where a workload names a source, or nil.
func SourceField(object *manifest.Object, key manifest.Key) manifest.Path {
	for _, source := range PodSources(object) {
		if source.To == key {
			return source.Field
		}
	}
	return nil
}

// A Backend is a port of a Service that an object sends requests to.
type Backend struct {
	Reference
	Port      intstr.IntOrString
	PortField manifest.Path
}

// RouteKinds are those that send requests from outside the cluster to Services.
var RouteKinds = []schema.GroupKind{Ingress, HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute}

// backendFields has the maps that name a Service, by the kind that holds them.
var backendFields = map[schema.GroupKind][]string{
	Ingress:            {"spec.defaultBackend.service", "spec.rules.*.http.paths.*.backend.service"},
	MutatingWebhooks:   {"webhooks.*.clientConfig.service"},
	ValidatingWebhooks: {"webhooks.*.clientConfig.service"},
	APIService:         {"spec.service"},
	CRD:                {"spec.conversion.webhook.clientConfig.service"},
	HTTPRoute:          {"spec.rules.*.backendRefs.*"},
	GRPCRoute:          {"spec.rules.*.backendRefs.*"},
	TLSRoute:           {"spec.rules.*.backendRefs.*"},
	TCPRoute:           {"spec.rules.*.backendRefs.*"},
	UDPRoute:           {"spec.rules.*.backendRefs.*"},
}

// KindsWithBackends returns the kinds that Backends knows, in no order.
func KindsWithBackends() []schema.GroupKind { return slices.Collect(maps.Keys(backendFields)) }

// Backends returns those of a route, a webhook configuration, an APIService or a CRD.
func Backends(object *manifest.Object) []Backend {
	var backends []Backend
	for _, pattern := range backendFields[object.GroupKind()] {
		for _, field := range object.Expand(pattern) {
			if backend, isService := backendAt(object, field); isService {
				backends = append(backends, backend)
			}
		}
	}
	return backends
}

func backendAt(object *manifest.Object, field manifest.Path) (_ Backend, isService bool) {
	text := func(keys ...string) string { return object.Text(field.Child(keys...)) }
	// One controller takes this port name to mean that the backend is no Service.
	if text("name") == "" || cmp.Or(text("kind"), Service.Kind) != Service.Kind || text("group") != "" || text("port", "name") == "use-annotation" {
		return Backend{}, false
	}
	service := Key(Service, cmp.Or(text("namespace"), object.GetNamespace()), text("name"))
	backend := Backend{Reference{object, field.Child("name"), service}, intstr.FromInt32(443), field}
	for _, at := range []manifest.Path{field.Child("port"), field.Child("port", "number"), field.Child("port", "name")} {
		if value, _ := at.In(object.Object); value != nil && object.Block(at) == nil {
			backend.Port, backend.PortField = intstr.Parse(fmt.Sprint(value)), at
		}
	}
	return backend, true
}

// BackendServices returns the Service of each backend, once.
func BackendServices(object *manifest.Object) []manifest.Key {
	var services []manifest.Key
	for _, backend := range Backends(object) {
		if !slices.Contains(services, backend.To) {
			services = append(services, backend.To)
		}
	}
	return services
}
