package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkTargetPorts(p *pass) {
	for _, object := range p.own(kube.Service) {
		service := simulate.Stored[*corev1.Service](p.Cluster, object)
		if service == nil {
			continue
		}
		targets := p.selected(service.Namespace, service.Spec.Selector)
		if len(targets) == 0 || slices.ContainsFunc(targets, func(w *simulate.Workload) bool { return !w.IsValid || p.isMasked(w.Key()) }) {
			continue
		}
		var declared []corev1.ContainerPort
		for _, w := range targets {
			declared = append(declared, kube.PortsOf(w.Pod)...)
		}
		for i, port := range service.Spec.Ports {
			field := manifest.Field("spec", "ports").Index(i)
			if found, isMissed := p.missedPort(object, field, port, service, targets, declared); isMissed {
				p.report(found.WithRelated(simulate.Where(targets[0].Object), "it selects the pods of %s", targets[0]))
			}
		}
	}
}

func (p *pass) missedPort(object *manifest.Object, field manifest.Path, port corev1.ServicePort, service *corev1.Service, targets []*simulate.Workload, declared []corev1.ContainerPort) (finding.Finding, bool) {
	at, number := field.Child("targetPort"), kube.PortNumber(port.TargetPort, declared)
	hasProtocol := slices.ContainsFunc(declared, func(other corev1.ContainerPort) bool {
		return other.ContainerPort == number && other.Protocol == port.Protocol
	})
	// What no other port of the Service leads to is what this one may be meant for.
	spare := slices.DeleteFunc(slices.Clone(declared), func(candidate corev1.ContainerPort) bool {
		return slices.ContainsFunc(service.Spec.Ports, func(other corev1.ServicePort) bool {
			return kube.PortNumber(other.TargetPort, declared) == candidate.ContainerPort && other.Protocol == candidate.Protocol
		})
	})
	switch {
	case hasProtocol:
	case number == 0:
		found := rule.ServiceMissesPort.At(object, at, "the port %d of %s has no endpoints: its targetPort is %q, and the pods declare %s", port.Port, object, port.TargetPort.StrVal, rule.Ports(declared)).
			WithFix("use the name or number of a port that the pods declare")
		if slices.ContainsFunc(targets, p.mayGainContainers) {
			found = found.As(finding.Warning)
		}
		return found, true
	case declares(spare, number):
		return rule.ServiceMissesPort.At(object, field.Child("protocol"), "the port %d of %s is %s, and the pods declare its targetPort %d for another protocol", port.Port, object, port.Protocol, number).
			As(finding.Warning).
			WithFix("give both the same protocol"), true
	case len(spare) > 0 && !declares(declared, number) && service.Spec.ClusterIP != corev1.ClusterIPNone && !slices.ContainsFunc(targets, func(w *simulate.Workload) bool { return p.mayListenOn(w, number) }):
		reason := fmt.Sprintf("its targetPort is %d", number)
		if _, isWritten := at.In(object.Object); !isWritten {
			at, reason = field.Child("port"), fmt.Sprintf("it has no targetPort, so it forwards to %d", number)
		}
		reason += ", and the pods declare " + rule.Ports(declared)
		return rule.TargetPortWrong(finding.Site{Object: object, Field: at}, reason, likeliest(spare, port).ContainerPort).As(finding.Warning), true
	}
	return finding.Finding{}, false
}

func likeliest(spare []corev1.ContainerPort, port corev1.ServicePort) corev1.ContainerPort {
	return spare[max(0, slices.IndexFunc(spare, func(candidate corev1.ContainerPort) bool { return candidate.Name == port.Name }))]
}

func (p *pass) mayListenOn(w *simulate.Workload, port int32) bool {
	return p.podMentionsPort(w, port) || slices.ContainsFunc(slices.Collect(w.Containers()), func(container kube.Container) bool {
		return slices.ContainsFunc(probesOf(container), func(probe probe) bool { return probe.port.IntVal == port })
	})
}

// mayGainContainers reports whether a pod asks for a sidecar, which may declare ports.
func (*pass) mayGainContainers(w *simulate.Workload) bool {
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Keys(w.Pod.Labels)), slices.Collect(maps.Keys(w.Pod.Annotations))), func(key string) bool {
		return strings.Contains(key, "inject")
	})
}
