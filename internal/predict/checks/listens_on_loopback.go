package checks

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkLoopback(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			listeners := p.listenersOf(w, container)
			for _, l := range listeners {
				if !kube.IsLoopback(l.host) || !l.has("listen", "bind") && !l.hasOnly(plainParts...) && !l.has(healthParts...) {
					continue
				}
				for _, c := range p.callersOf(w, container) {
					if l.serves(c.port, listeners) && !hasOwnSetting(c.port, listeners) && !p.isServedByAnother(w, container, c.port) {
						p.report(rule.OnLoopback(w.ContainerSite(container, l.field()), l.name+"="+l.value, c.name))
						break
					}
				}
			}
		}
	}
}

// serves reports whether a setting has the address on which a port is opened.
func (l listener) serves(port int32, all []listener) bool {
	if l.port >= 0 {
		return l.port == port
	}
	if !l.hasOnly(plainParts...) {
		return false
	}
	ports := slices.DeleteFunc(slices.Clone(all), func(other listener) bool { return other.port < 0 || other.host != "" })
	// Settings come in pairs, such as --http-address and --http-port.
	if i := slices.IndexFunc(ports, func(other listener) bool { return slices.Equal(other.stem(), l.stem()) }); i >= 0 {
		return ports[i].port == port
	}
	// A host may also be the name that a program announces, for a port of another setting.
	return !l.endsWith("host") || !slices.ContainsFunc(ports, func(other listener) bool { return other.port != port })
}

// stem is the name of a setting without the words that tell an address from a port.
func (l listener) stem() []string {
	return slices.DeleteFunc(slices.Clone(l.parts), func(part string) bool { return slices.Contains(socketParts, part) })
}

func hasOwnSetting(port int32, listeners []listener) bool {
	return slices.ContainsFunc(listeners, func(other listener) bool {
		isOwn := other.host != "" || strings.HasPrefix(other.value, ":") || !other.hasOnly(plainParts...)
		return other.port == port && !kube.IsLoopback(other.host) && isOwn
	})
}

func (p *pass) isServedByAnother(w *simulate.Workload, container kube.Container, port int32) bool {
	return slices.ContainsFunc(slices.Collect(w.Containers()), func(other kube.Container) bool {
		return other.Name != container.Name && declares(other.Ports, port)
	})
}
