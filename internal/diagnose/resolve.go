package diagnose

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// resolve finds the Service of a host, as a pod of a namespace would. It also returns the key that a name of the cluster's form stands for.
func (d *Diagnoser) resolve(namespace, host string) (*manifest.Object, manifest.Key) {
	if address, err := netip.ParseAddr(host); err == nil {
		return d.serviceWithAddress(namespace, address), manifest.Key{}
	}
	name, _, isQualified := strings.Cut(strings.TrimSuffix(host, ".")+".", ".svc.")
	parts := strings.Split(strings.TrimSuffix(name, "."), ".")
	key := kube.Key(kube.Service, namespace, parts[0])
	switch n := len(parts); {
	case n == 2 && !isQualified && d.get(kube.Key(kube.Service, namespace, parts[1])) != nil:
		key.Name = parts[1] // a pod of a headless Service
	case n > 1 && (isQualified || n <= 3 && d.get(kube.Key(kube.Namespace, "", parts[n-1])) != nil):
		key.Namespace, key.Name = parts[n-1], parts[n-2]
	case n > 1:
		return nil, manifest.Key{}
	}
	return d.get(key), key
}

var (
	byClusterIP = index{"cluster IP", func(_ *Diagnoser, service *manifest.Object) []string {
		addresses := append(service.Texts("spec.clusterIPs.*"), service.Text(manifest.Field("spec", "clusterIP")))
		return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
	}}
	byPodIP = index{"pod IP", func(d *Diagnoser, service *manifest.Object) []string {
		var addresses []string
		for _, pod := range d.podsBehind(service) {
			addresses = append(addresses, pod.Text(manifest.Field("status", "podIP")))
		}
		return addresses
	}}
)

// serviceWithAddress also takes the address of a pod, which is what the name of a headless Service resolves to.
func (d *Diagnoser) serviceWithAddress(namespace string, address netip.Addr) *manifest.Object {
	services := d.find(byClusterIP, kube.Service, namespace, address.String())
	if len(services) == 0 && address.IsPrivate() {
		services = d.find(byClusterIP, kube.Service, "", address.String())
	}
	if len(services) == 0 {
		services = d.find(byPodIP, kube.Service, namespace, address.String())
	}
	if len(services) == 0 {
		return nil
	}
	return services[0]
}

// selectorOf is empty for an object that is no Service.
func (d *Diagnoser) selectorOf(service *manifest.Object) labels.Set {
	if service.GroupKind() != kube.Service {
		return nil
	}
	return typed[corev1.Service](d, service).Spec.Selector
}

// selects reports whether an object is a Service for the pods with some labels.
func (d *Diagnoser) selects(service *manifest.Object, podLabels labels.Set) bool {
	selector := d.selectorOf(service)
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(podLabels)
}

// podLabelsOf takes a pod or a workload.
func podLabelsOf(object *manifest.Object) labels.Set {
	podLabels := labels.Set{}
	for key, value := range object.Block(kube.TemplateIn(object).Child("metadata", "labels")) {
		podLabels[key], _ = value.(string)
	}
	return podLabels
}

var byPodLabel = index{"pod label", func(_ *Diagnoser, object *manifest.Object) []string {
	var pairs []string
	for key, value := range podLabelsOf(object) {
		pairs = append(pairs, key+"="+value)
	}
	return pairs
}}

// selectedBy returns the pods that a Service selects, or the workloads of one kind that make such pods.
func (d *Diagnoser) selectedBy(service *manifest.Object, kind schema.GroupKind) []*manifest.Object {
	var withLabel [][]*manifest.Object
	for key, value := range d.selectorOf(service) {
		withLabel = append(withLabel, d.find(byPodLabel, kind, service.GetNamespace(), key+"="+value))
	}
	if len(withLabel) == 0 {
		return nil
	}
	fewest := slices.MinFunc(withLabel, func(a, b []*manifest.Object) int { return cmp.Compare(len(a), len(b)) })
	return where(fewest, func(object *manifest.Object) bool { return d.selects(service, podLabelsOf(object)) })
}

// podsBehind returns the pods that a Service selects, and that have not ended.
func (d *Diagnoser) podsBehind(service *manifest.Object) []*manifest.Object {
	return d.endpointPods.Get(service.Key(), func() []*manifest.Object {
		return slices.Clip(slices.DeleteFunc(d.selectedBy(service, kube.Pod), kube.HasPodEnded))
	})
}

// serverKinds are the workloads whose pods run for good.
var serverKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet}

func (d *Diagnoser) workloadsBehind(service *manifest.Object) []*manifest.Object {
	return slices.Concat(each(serverKinds, func(kind schema.GroupKind) []*manifest.Object { return d.selectedBy(service, kind) })...)
}

func (d *Diagnoser) serversIn(namespace string) []*manifest.Object {
	return slices.Concat(each(serverKinds, func(kind schema.GroupKind) []*manifest.Object { return d.list(kind, namespace) })...)
}

var byService = index{"service", func(_ *Diagnoser, slice *manifest.Object) []string {
	return []string{slice.GetLabels()[discoveryv1.LabelServiceName]}
}}

// endpointSlicesOf returns those of a Service that have an address.
func (d *Diagnoser) endpointSlicesOf(service *manifest.Object) []*discoveryv1.EndpointSlice {
	var found []*discoveryv1.EndpointSlice
	for _, object := range d.find(byService, kube.EndpointSlice, service.GetNamespace(), service.GetName()) {
		if slice := typed[discoveryv1.EndpointSlice](d, object); len(slice.Endpoints) > 0 && len(slice.Endpoints[0].Addresses) > 0 {
			found = append(found, slice)
		}
	}
	return found
}
