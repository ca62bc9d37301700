package kube

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/manifest"
)

// PortNumber resolves a port among some that are declared. It returns 0 for a name that is not.
func PortNumber(port intstr.IntOrString, declared []corev1.ContainerPort) int32 {
	if port.Type == intstr.Int {
		return port.IntVal
	}
	if i := slices.IndexFunc(declared, func(other corev1.ContainerPort) bool { return other.Name == port.StrVal }); i >= 0 {
		return declared[i].ContainerPort
	}
	return 0
}

// PortsOf returns what the containers of a pod declare, but for the init containers that have exited once it runs.
func PortsOf(pod *corev1.Pod) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for i := range pod.Spec.InitContainers {
		if c := (Container{Container: &pod.Spec.InitContainers[i], IsInit: true}); c.RunsAlongside() {
			ports = append(ports, c.Ports...)
		}
	}
	for _, c := range pod.Spec.Containers {
		ports = append(ports, c.Ports...)
	}
	return ports
}

// IsLoopback reports whether only its own pod can reach a host.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && address.IsLoopback()
}

// PortVariable returns the variable in which the kubelet gives pods the address of a Service.
func PortVariable(service *manifest.Object) string {
	return strings.ToUpper(strings.ReplaceAll(service.GetName(), "-", "_")) + "_PORT"
}

// IsHeadless reports whether the name of a Service resolves to the addresses of its ready pods.
func IsHeadless(service *manifest.Object) bool {
	return service.Text(manifest.Field("spec", "clusterIP")) == corev1.ClusterIPNone
}
