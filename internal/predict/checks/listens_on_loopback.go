package checks

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// ListensOnLoopback reports a server that only its own pod can reach.
var ListensOnLoopback = newRule("listens-on-loopback", finding.Warning, finding.Run,
	"A server is bound to 127.0.0.1, and a probe or Service calls it",
	`The kubelet and other pods come in through the pod's address. Berth is silent where another container of the pod serves the port, as a
proxy does, and where a probe names its own host.`)

func checkLoopback(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			listeners := p.listenersOf(w, container)
			for _, l := range listeners {
				if !IsLoopback(l.host) || !l.has("listen", "bind") && !l.hasOnly(plainParts...) && !l.has(healthParts...) {
					continue
				}
				for _, c := range p.callersOf(w, container) {
					hasOwnSetting := slices.ContainsFunc(listeners, func(other listener) bool {
						return other.port == c.port && !IsLoopback(other.host) && (other.host != "" || strings.HasPrefix(other.value, ":") || !other.hasOnly(plainParts...))
					})
					if (l.port == c.port || l.port < 0 && l.hasOnly(plainParts...)) && !hasOwnSetting && !p.isServedByAnother(w, container, c.port) {
						p.report(ListensOnLoopback.At(w.Object, l.field(), "the container %q of %s listens only on loopback (%s=%s), where %s cannot reach it", container.Name, w, l.name, l.value, c.name).
							WithFix("listen on 0.0.0.0"))
						break
					}
				}
			}
		}
	}
}

// IsLoopback reports whether only its own pod can reach a host.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (p *pass) isServedByAnother(w *simulate.Workload, container simulate.Container, port int32) bool {
	return slices.ContainsFunc(slices.Collect(w.Containers()), func(other simulate.Container) bool {
		return other.Name != container.Name && declares(other.Ports, port)
	})
}
