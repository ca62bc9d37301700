package checks

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkPortSettings(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			for _, l := range p.listenersOf(w, container) {
				if found, disagrees := p.disagreement(w, container, l); disagrees && !p.isMasked(w.Key()) {
					p.concerns(w.Key())
					p.report(found)
				}
			}
		}
	}
}

func (p *pass) disagreement(w *simulate.Workload, container kube.Container, l listener) (finding.Finding, bool) {
	at, callers := w.ContainerSite(container, l.field()), p.callersOf(w, container)
	if l.port < 0 || slices.ContainsFunc(callers, func(c caller) bool { return c.port == l.port }) {
		return finding.Finding{}, false
	}
	effect := fmt.Sprintf("listens on %d", l.port)
	if l.port == 0 {
		effect = "turns that server off or leaves its port to the program"
	}
	if i := slices.IndexFunc(callers, func(c caller) bool { return isMeantFor(l, c, container) && !p.podMentionsPort(w, c.port) }); i >= 0 {
		c := callers[i]
		return rule.PortSettingDisagrees.On(at, "%s has %s=%s, so it %s, and %s goes to the port %d", at, l.name, l.value, effect, c.name, c.port).
			WithFix("set %s to the port %d, or change the port that is called", l.name, c.port), true
	}
	// A manifest that someone has cut may have lost its probes.
	if mayBeProbed := w.Detail == manifest.Sketched && len(callers) == 0 && l.has(healthParts...); !mayBeProbed || l.port != 0 {
		return finding.Finding{}, false
	}
	return rule.PortSettingDisagrees.On(at, "%s has %s=%s, so it %s, where no probe can reach it", at, l.name, l.value, effect).
		WithFix("set %s to the port that the probes ask", l.name), true
}

func isMeantFor(l listener, c caller, container kube.Container) bool {
	if l.has(healthParts...) {
		return c.isProbe
	}
	if i := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.ContainerPort == c.port }); i >= 0 {
		name := container.Ports[i].Name
		isNamesake := l.has(name) || l.has("secure") && name == "https"
		if isNamesake && l.hasOnly(append(slices.Clip(plainParts), name)...) && !declares(container.Ports, l.port) {
			return true
		}
	}
	// A program with one port has no other that the caller could mean.
	return l.hasOnly(plainParts...) && l.port != 0 && len(container.Ports) <= 1 && !declares(container.Ports, l.port)
}
