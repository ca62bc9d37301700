package checks

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// PortSettingDisagrees reports a program that is told to listen where nobody calls.
var PortSettingDisagrees = newRule("port-setting-disagrees", finding.Warning, finding.Run,
	"A port flag is 0, or differs from the port of the probes or the Service",
	`Berth infers what a flag or variable is for from its name: the health port, the main port, or the port of the same name. It warns only
if nothing uses the port that is set, and nothing in the pod's settings has the port that is called.`)

func checkPortSettings(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			for _, l := range p.listenersOf(w, container) {
				callers := p.callersOf(w, container)
				if l.port < 0 || slices.ContainsFunc(callers, func(c caller) bool { return c.port == l.port }) {
					continue
				}
				i := slices.IndexFunc(callers, func(c caller) bool { return isMeantFor(l, c, container) && !p.podMentionsPort(w, c.port) })
				if i < 0 || p.misported[w] {
					continue
				}
				effect := fmt.Sprintf("listens on %d", l.port)
				if l.port == 0 {
					effect = "turns that server off or leaves its port to the program"
				}
				p.misported[w] = true
				p.report(PortSettingDisagrees.At(w.Object, l.field(), "the container %q of %s has %s=%s, so it %s, and %s goes to the port %d", container.Name, w, l.name, l.value, effect, callers[i].name, callers[i].port).
					WithFix("set %s to the port %d, or change the port that is called", l.name, callers[i].port))
			}
		}
	}
}

func isMeantFor(l listener, c caller, container simulate.Container) bool {
	isProbe := strings.HasSuffix(c.name, "Probe")
	if l.has(healthParts...) {
		return isProbe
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
