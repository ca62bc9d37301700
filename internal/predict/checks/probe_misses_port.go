package checks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkProbePorts(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			for _, probe := range probesOf(container) {
				number := kube.PortNumber(probe.port, container.Ports)
				if number == 0 {
					p.report(w.Weigh(rule.ProbePortUndeclared(w.ContainerSite(container, probe.field()), container, probe.kind, probe.port.StrVal)))
					break
				}
				if other, disagrees := p.rivalProbe(w, container, probe); disagrees && !p.isMasked(w.Key()) {
					p.report(rule.ProbeMissesPort.At(w.Object, probe.field(), "the %s of the container %q of %s goes to the port %d, its %s to %d, and it declares neither", probe.kind, container.Name, w, number, other.kind, other.port.IntVal).
						As(finding.Warning).
						WithRelated(w.Locate(other.field(), manifest.AtValue).Location, "the other probe is here").
						WithFix("probe the port that the program listens on, and declare it"))
					break
				}
				if !p.isMasked(w.Key()) && !declares(kube.PortsOf(w.Pod), number) && p.hasLikelierPort(w, container, number) {
					p.report(rule.ProbeMissesPort.At(w.Object, probe.field(), "the %s of the container %q of %s goes to the port %d, and the container declares %s", probe.kind, container.Name, w, number, rule.Ports(container.Ports)).
						As(finding.Warning).
						WithFix("probe the port that the program listens on; if that is %d, declare it", number))
					break
				}
			}
		}
	}
}

// rivalProbe finds a probe to another undeclared port, where nothing speaks for this one.
func (p *pass) rivalProbe(w *simulate.Workload, container kube.Container, first probe) (probe, bool) {
	// A file of settings may open several ports without naming them, as a Corefile does.
	if slices.ContainsFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.ConfigMap != nil }) {
		return probe{}, false
	}
	isUndeclared := func(candidate probe) bool {
		return candidate.port.IntVal != 0 && !declares(kube.PortsOf(w.Pod), candidate.port.IntVal)
	}
	for _, other := range probesOf(container) {
		if other.port != first.port && isUndeclared(first) && isUndeclared(other) && !p.podMentionsPort(w, first.port.IntVal) {
			return other, true
		}
	}
	return probe{}, false
}

const controllerRuntimeProbePort = 8081

// hasLikelierPort looks for a sign beyond the port being undeclared, since health ports often are.
func (p *pass) hasLikelierPort(w *simulate.Workload, container kube.Container, probed int32) bool {
	if p.podMentionsPort(w, probed) || w.Pod.Spec.HostNetwork && len(container.Ports) == 0 {
		return false
	}
	otherIsProbed := slices.ContainsFunc(probesOf(container), func(other probe) bool { return declares(container.Ports, kube.PortNumber(other.port, container.Ports)) })
	// An operator that is built on controller-runtime answers probes there without being told to.
	isUsual := probed == controllerRuntimeProbePort && slices.ContainsFunc(p.AccessOf(w.Account()).Grants, func(grant simulate.Grant) bool { return p.Own(grant.Role.Key()) != nil })
	return otherIsProbed || slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool {
		name := newSetting(port.Name, "", nil)
		return name.has(healthParts...) || len(container.Ports) == 1 && name.hasOnly(plainParts...) && !isUsual
	})
}
