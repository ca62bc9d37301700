package kube

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"
)

// A Flow is a connection as a NetworkPolicy sees it: of one pod, after the address of a Service has been translated.
type Flow struct {
	// Pod is the one that policies may isolate, and Direction is Egress if it is the client.
	Pod       *corev1.Pod
	Direction networkingv1.PolicyType
	// Peer is the other end. It is nil for one that is no pod.
	Peer   *corev1.Pod
	PeerIP string
	// PeerNamespace is nil if it is not known. Any namespaceSelector then matches.
	PeerNamespace *corev1.Namespace
	Port          int32
	Protocol      corev1.Protocol
}

// IsolatedBy reports whether a policy of the pod's namespace applies to the flow. Some policy must then allow it.
func (f Flow) IsolatedBy(policy networkingv1.NetworkPolicySpec) bool {
	return !f.Pod.Spec.HostNetwork && slices.Contains(policy.PolicyTypes, f.Direction) && Selects(&policy.PodSelector, f.Pod.Labels)
}

// AllowedBy reports whether a rule of a policy lets the flow pass.
func (f Flow) AllowedBy(policy networkingv1.NetworkPolicySpec) bool {
	if f.Direction == networkingv1.PolicyTypeIngress {
		return slices.ContainsFunc(policy.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool { return f.matches(rule.From, rule.Ports) })
	}
	return slices.ContainsFunc(policy.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool { return f.matches(rule.To, rule.Ports) })
}

func (f Flow) matches(peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) bool {
	return (len(ports) == 0 || slices.ContainsFunc(ports, f.usesPort)) && (len(peers) == 0 || slices.ContainsFunc(peers, f.hasPeer))
}

func (f Flow) usesPort(allowed networkingv1.NetworkPolicyPort) bool {
	if ptr.Deref(allowed.Protocol, corev1.ProtocolTCP) != f.Protocol {
		return false
	}
	if allowed.Port == nil {
		return true
	}
	// A port's name is the server's.
	server := f.Peer
	if f.Direction == networkingv1.PolicyTypeIngress {
		server = f.Pod
	}
	first := PortNumber(*allowed.Port, PortsOf(cmp.Or(server, &corev1.Pod{})))
	return first <= f.Port && f.Port <= ptr.Deref(allowed.EndPort, first)
}

func (f Flow) hasPeer(peer networkingv1.NetworkPolicyPeer) bool {
	switch {
	case peer.IPBlock != nil:
		return f.isIn(peer.IPBlock.CIDR) && !slices.ContainsFunc(peer.IPBlock.Except, f.isIn)
	case f.Peer == nil, peer.PodSelector != nil && !Selects(peer.PodSelector, f.Peer.Labels):
		return false
	case peer.NamespaceSelector == nil:
		return f.Peer.Namespace == f.Pod.Namespace
	}
	return f.PeerNamespace == nil || Selects(peer.NamespaceSelector, f.PeerNamespace.Labels)
}

func (f Flow) isIn(cidr string) bool {
	prefix, prefixErr := netip.ParsePrefix(cidr)
	address, addressErr := netip.ParseAddr(f.PeerIP)
	return prefixErr == nil && addressErr == nil && prefix.Contains(address)
}
