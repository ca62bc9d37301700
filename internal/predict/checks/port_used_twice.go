package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
)

// PortUsedTwice reports containers that would listen on one port.
var PortUsedTwice = newRule("port-used-twice", finding.Warning, finding.Run,
	"Two containers of a pod declare the same port",
	`They share one network, so the second to start cannot listen and crashes. It is a warning, since a declared port need not be used.`)

func checkPortClashes(p *pass) {
	for _, w := range p.valid() {
		holders := map[corev1.ContainerPort]string{}
		for container := range w.Containers() {
			for i, port := range container.Ports {
				socket := corev1.ContainerPort{ContainerPort: port.ContainerPort, Protocol: port.Protocol}
				switch holder, isTaken := holders[socket]; {
				case !container.RunsAlongside():
				case !isTaken:
					holders[socket] = container.Name
				case holder != container.Name:
					p.misported[w] = true
					p.report(PortUsedTwice.At(w.Object, container.Field.Child("ports").Index(i).Child("containerPort"),
						"the containers %q and %q of %s both use the port %d, and only one can listen on it", holder, container.Name, w, port.ContainerPort).
						WithFix("move one of them to another port"))
				}
			}
		}
	}
}
