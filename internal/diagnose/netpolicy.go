package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// blocked is silent unless NetworkPolicies forbid a connection to a Service that was seen to fail.
func (e examiner) blocked(p program, service *manifest.Object, port int32) graph.Result {
	ports := typed[corev1.Service](e.Diagnoser, service).Spec.Ports
	i := slices.IndexFunc(ports, func(offered corev1.ServicePort) bool { return offered.Port == port || port == anyPort })
	if i < 0 || !p.isSpecKnown() {
		return graph.Result{}
	}
	pods := e.podsBehind(service)
	if len(pods) == 0 {
		return e.blockedEndpoints(p, service)
	}
	server := typed[corev1.Pod](e.Diagnoser, pods[0])
	target, protocol := kube.PortNumber(ports[i].TargetPort, kube.PortsOf(server)), ports[i].Protocol
	between := func(pod *corev1.Pod, direction networkingv1.PolicyType, peer *corev1.Pod) kube.Flow {
		flow := kube.Flow{Pod: pod, Direction: direction, Peer: peer, PeerIP: peer.Status.PodIP, Port: target, Protocol: protocol}
		if namespace := e.get(kube.Key(kube.Namespace, "", peer.Namespace)); namespace != nil {
			flow.PeerNamespace = typed[corev1.Namespace](e.Diagnoser, namespace)
		}
		return flow
	}
	if policy := e.denyingPolicy(between(p.Pod, networkingv1.PolicyTypeEgress, server)); policy != nil {
		reason := fmt.Sprintf("no egress rule allows its pods' port %d", target)
		return blame(policyBlocks(policy, "egress", p, service.String(), reason).
			WithFix("add an egress rule to the pods of %s, on the %s port %d", service, protocol, target))
	}
	if policy := e.denyingPolicy(between(server, networkingv1.PolicyTypeIngress, p.Pod)); policy != nil && !p.Pod.Spec.HostNetwork {
		reason := fmt.Sprintf("no ingress rule lets them in on the port %d", target)
		return blame(policyBlocks(policy, "ingress", p, service.String(), reason).
			WithFix("add an ingress rule from the pods with %s in the namespace %s, on the port %d", stableLabels(p.Pod), p.namespace(), target))
	}
	return graph.Result{}
}

func policyBlocks(policy *manifest.Object, rules string, p program, server, reason string) finding.Finding {
	return rule.NetworkPolicyBlocks.At(policy, manifest.Field("spec", rules), "%s keeps the pods of %s from reaching %s: %s",
		policy, p.workload, server, reason).Confirmed()
}

// blockedEndpoints is for a Service whose addresses are no pods, such as the API server's.
func (e examiner) blockedEndpoints(p program, service *manifest.Object) graph.Result {
	for _, slice := range e.endpointSlicesOf(service) {
		if len(slice.Ports) > 0 {
			return e.egressDenied(p, slice.Endpoints[0].Addresses[0], ptr.Deref(slice.Ports[0].Port, 0))
		}
	}
	return graph.Result{}
}

func (e examiner) egressDenied(p program, ip string, port int32) graph.Result {
	if _, err := netip.ParseAddr(ip); err != nil || port == 0 || !p.isSpecKnown() {
		return graph.Result{}
	}
	policy := e.denyingPolicy(kube.Flow{Pod: p.Pod, Direction: networkingv1.PolicyTypeEgress, PeerIP: ip, Port: port, Protocol: corev1.ProtocolTCP})
	if policy == nil {
		return graph.Result{}
	}
	return blame(policyBlocks(policy, "egress", p, net.JoinHostPort(ip, fmt.Sprint(port)), "no egress rule allows that").
		WithFix("add an egress rule with an ipBlock for %s, on the port %d", ip, port))
}

// denyingPolicy returns a policy that isolates a pod, if all are known and none allows a flow.
func (e examiner) denyingPolicy(flow kube.Flow) *manifest.Object {
	if !e.knowsAll(kube.NetworkPolicy, flow.Pod.Namespace) || flow.Pod.Spec.HostNetwork {
		return nil
	}
	var isolating *manifest.Object
	for _, policy := range e.list(kube.NetworkPolicy, flow.Pod.Namespace) {
		switch spec := typed[networkingv1.NetworkPolicy](e.Diagnoser, policy).Spec; {
		case !flow.IsolatedBy(spec):
		case flow.AllowedBy(spec):
			return nil
		default:
			isolating = cmp.Or(isolating, policy)
		}
	}
	return isolating
}

// stableLabels leaves out those that differ from one pod or rollout to the next.
func stableLabels(pod *corev1.Pod) labels.Set {
	stable := maps.Clone(pod.Labels)
	maps.DeleteFunc(stable, func(key, _ string) bool { return strings.HasSuffix(key, "-hash") || strings.Contains(key, "pod-") })
	return stable
}
