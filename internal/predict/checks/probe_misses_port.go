package checks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// ProbeMissesPort reports a probe that goes to a port which its container does not have.
var ProbeMissesPort = newRule("probe-misses-port", finding.Error, finding.Run,
	"A probe goes to a port that its container does not declare",
	`The kubelet looks up a port's name only in the container that is probed. A number need not be declared, so it is a warning, and only
where it stands nowhere in the pod's settings and another probe or a declared port suggests a different one.`)

func checkProbePorts(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			for _, probe := range probesOf(container) {
				number := PortNumber(probe.port, container.Ports)
				if number == 0 {
					p.report(w.Weigh(unnamedPort(w, container, probe)))
					break
				}
				if other, disagrees := p.rivalProbe(w, container, probe); disagrees && !p.misported[w] {
					p.report(ProbeMissesPort.At(w.Object, probe.field(), "the %s of the container %q of %s goes to the port %d, its %s to %d, and it declares neither", probe.kind, container.Name, w, number, other.kind, other.port.IntVal).
						As(finding.Warning).
						WithRelated(w.Locate(other.field(), manifest.AtValue).Location, "the other probe is here").
						WithFix("probe the port that the program listens on, and declare it"))
					break
				}
				if !p.misported[w] && !declares(portsOf(w), number) && p.hasLikelierPort(w, container, number) {
					p.report(ProbeMissesPort.At(w.Object, probe.field(), "the %s of the container %q of %s goes to the port %d, and the container declares %s", probe.kind, container.Name, w, number, describePorts(container.Ports)).
						As(finding.Warning).
						WithFix("probe the port that the program listens on; if that is %d, declare it", number))
					break
				}
			}
		}
	}
}

// rivalProbe finds a probe to another undeclared port, where nothing speaks for this one.
func (p *pass) rivalProbe(w *simulate.Workload, container simulate.Container, first probe) (probe, bool) {
	// A file of settings may open several ports without naming them, as a Corefile does.
	if slices.ContainsFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.ConfigMap != nil }) {
		return probe{}, false
	}
	isUndeclared := func(candidate probe) bool {
		return candidate.port.IntVal != 0 && !declares(portsOf(w), candidate.port.IntVal)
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
func (p *pass) hasLikelierPort(w *simulate.Workload, container simulate.Container, probed int32) bool {
	if p.podMentionsPort(w, probed) || w.Pod.Spec.HostNetwork && len(container.Ports) == 0 {
		return false
	}
	otherIsProbed := slices.ContainsFunc(probesOf(container), func(other probe) bool { return declares(container.Ports, PortNumber(other.port, container.Ports)) })
	// An operator that is built on controller-runtime answers probes there without being told to.
	isUsual := probed == controllerRuntimeProbePort && slices.ContainsFunc(p.AccessOf(w.Account()).Grants, func(grant simulate.Grant) bool { return p.Own(grant.Role.Key()) != nil })
	return otherIsProbed || slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool {
		name := newSetting(port.Name, "", nil)
		return name.has(healthParts...) || len(container.Ports) == 1 && name.hasOnly(plainParts...) && !isUsual
	})
}

func unnamedPort(w *simulate.Workload, container simulate.Container, probe probe) finding.Finding {
	found := ProbeMissesPort.At(w.Object, probe.field(), "the %s of the container %q of %s cannot run: the container has no port named %q, and declares %s",
		probe.kind, container.Name, w, probe.port.StrVal, describePorts(container.Ports))
	if number := PortNumber(probe.port, portsOf(w)); number != 0 {
		return found.WithFix("the name belongs to another container: use the number %d, or a port of this one", number)
	}
	return found.WithFix("give the probe the name or number of the port that the program listens on")
}
