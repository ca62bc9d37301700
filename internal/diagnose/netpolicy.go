package diagnose

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// A flow is a connection as a NetworkPolicy sees it, after the Service's address is translated.
type flow struct {
	// peer is the other end. It is nil for one that is no pod.
	peer   *corev1.Pod
	peerIP string
	// server has the names of ports.
	server   *corev1.Pod
	port     int32
	protocol corev1.Protocol
}

// blocked is silent unless policies forbid a connection that was seen to fail.
func (q inquiry) blocked(c container, service *manifest.Object, port int32) verdict {
	ports := typed[corev1.Service](q.Doctor, service).Spec.Ports
	i := slices.IndexFunc(ports, func(offered corev1.ServicePort) bool { return offered.Port == port || port == 0 })
	pods := q.podsBehind(service)
	if i < 0 || c.object.IsPartial() {
		return verdict{}
	}
	if len(pods) == 0 {
		return q.blockedEndpoints(c, service)
	}
	server := q.podOf(pods[0])
	out := flow{peer: server.Pod, peerIP: server.Status.PodIP, server: server.Pod, port: portNumber(ports[i].TargetPort, server.Pod), protocol: ports[i].Protocol}
	if policy := q.denyingPolicy(c.Pod, networkingv1.PolicyTypeEgress, out); policy != nil {
		return because(NetworkPolicyBlocks.At(policy, manifest.Field("spec", "egress"), "%s keeps the pods of %s from reaching %s: no egress rule allows its pods' port %d", policy, c.owner, service, out.port).
			WithFix("add an egress rule to the pods of %s, on the %s port %d", service, out.protocol, out.port))
	}
	in := out
	in.peer, in.peerIP = c.Pod, c.Status.PodIP
	if policy := q.denyingPolicy(server.Pod, networkingv1.PolicyTypeIngress, in); policy != nil && !c.Spec.HostNetwork {
		return because(NetworkPolicyBlocks.At(policy, manifest.Field("spec", "ingress"), "%s keeps the pods of %s from reaching %s: no ingress rule lets them in on the port %d", policy, c.owner, service, in.port).
			WithFix("add an ingress rule from the pods with %s in the namespace %s, on the port %d", labels.Set(ownLabels(c.Labels)), c.Namespace, in.port))
	}
	return verdict{}
}

// blockedEndpoints is for a Service whose addresses are no pods, such as the API server's.
func (q inquiry) blockedEndpoints(c container, service *manifest.Object) verdict {
	for _, slice := range q.slicesOf(service) {
		for _, address := range slice.Texts("endpoints.*.addresses.*") {
			port, _ := manifest.Field("ports").Index(0).Child("port").In(slice.Object)
			number, _ := port.(int64)
			return q.egressDenied(c, net.JoinHostPort(address, strconv.FormatInt(number, 10)))
		}
	}
	return verdict{}
}

func (q inquiry) egressDenied(c container, address string) verdict {
	target, err := netip.ParseAddrPort(address)
	if err != nil || c.object.IsPartial() {
		return verdict{}
	}
	policy := q.denyingPolicy(c.Pod, networkingv1.PolicyTypeEgress, flow{peerIP: target.Addr().String(), port: int32(target.Port()), protocol: corev1.ProtocolTCP})
	if policy == nil {
		return verdict{}
	}
	return because(NetworkPolicyBlocks.At(policy, manifest.Field("spec", "egress"), "%s keeps the pods of %s from reaching %s: no egress rule allows that", policy, c.owner, address).
		WithFix("add an egress rule with an ipBlock for %s, on the port %d", target.Addr(), target.Port()))
}

// denyingPolicy returns a policy that isolates a pod, if all are known and none allows a flow.
func (q inquiry) denyingPolicy(subject *corev1.Pod, direction networkingv1.PolicyType, f flow) *manifest.Object {
	policies, areAllKnown := q.Observed.List(kube.NetworkPolicy, subject.Namespace)
	if !areAllKnown || subject.Spec.HostNetwork {
		return nil
	}
	var isolating *manifest.Object
	for _, object := range policies {
		spec := typed[networkingv1.NetworkPolicy](q.Doctor, object).Spec
		if !slices.Contains(spec.PolicyTypes, direction) || !kube.Selects(&spec.PodSelector, subject.Labels) {
			continue
		}
		allowed := spec.Egress
		if direction == networkingv1.PolicyTypeIngress {
			allowed = nil
			for _, rule := range spec.Ingress {
				allowed = append(allowed, networkingv1.NetworkPolicyEgressRule{To: rule.From, Ports: rule.Ports})
			}
		}
		if slices.ContainsFunc(allowed, func(rule networkingv1.NetworkPolicyEgressRule) bool {
			return (len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, f.usesPort)) &&
				(len(rule.To) == 0 || slices.ContainsFunc(rule.To, func(peer networkingv1.NetworkPolicyPeer) bool { return q.isPeer(peer, subject.Namespace, f) }))
		}) {
			return nil
		}
		if isolating == nil {
			isolating = object
		}
	}
	return isolating
}

func (f flow) usesPort(allowed networkingv1.NetworkPolicyPort) bool {
	if ptr.Deref(allowed.Protocol, corev1.ProtocolTCP) != f.protocol {
		return false
	}
	if allowed.Port == nil {
		return true
	}
	first := portNumber(*allowed.Port, f.server)
	return first <= f.port && f.port <= ptr.Deref(allowed.EndPort, first)
}

// isPeer gives the benefit of the doubt where the labels of a namespace are not known.
func (q inquiry) isPeer(peer networkingv1.NetworkPolicyPeer, home string, f flow) bool {
	if block := peer.IPBlock; block != nil {
		holds := func(cidr string) bool {
			prefix, prefixErr := netip.ParsePrefix(cidr)
			address, addressErr := netip.ParseAddr(f.peerIP)
			return prefixErr == nil && addressErr == nil && prefix.Contains(address)
		}
		return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
	}
	if f.peer == nil || peer.PodSelector != nil && !kube.Selects(peer.PodSelector, f.peer.Labels) {
		return false
	}
	if peer.NamespaceSelector == nil {
		return f.peer.Namespace == home
	}
	namespace := q.get(kube.Namespace, "", f.peer.Namespace)
	return namespace == nil || kube.Selects(peer.NamespaceSelector, namespace.GetLabels())
}

// portNumber is 0 for a name that a pod does not declare.
func portNumber(port intstr.IntOrString, pod *corev1.Pod) int32 {
	var declared []corev1.ContainerPort
	if pod != nil {
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			declared = append(declared, c.Ports...)
		}
	}
	return checks.PortNumber(port, declared)
}

// ownLabels leaves out those that differ from one pod or rollout to the next.
func ownLabels(all map[string]string) map[string]string {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(key, _ string) bool { return strings.HasSuffix(key, "-hash") || strings.Contains(key, "pod-") })
	return own
}
