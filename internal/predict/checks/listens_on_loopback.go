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
					hasOwnSetting := slices.ContainsFunc(listeners, func(other listener) bool {
						return other.port == c.port && !kube.IsLoopback(other.host) && (other.host != "" || strings.HasPrefix(other.value, ":") || !other.hasOnly(plainParts...))
					})
					if (l.port == c.port || l.port < 0 && l.hasOnly(plainParts...)) && !hasOwnSetting && !p.isServedByAnother(w, container, c.port) {
						p.report(rule.OnLoopback(w.ContainerSite(container, l.field()), l.name+"="+l.value, c.name))
						break
					}
				}
			}
		}
	}
}

func (p *pass) isServedByAnother(w *simulate.Workload, container kube.Container, port int32) bool {
	return slices.ContainsFunc(slices.Collect(w.Containers()), func(other kube.Container) bool {
		return other.Name != container.Name && declares(other.Ports, port)
	})
}
