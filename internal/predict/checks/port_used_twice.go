package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/rule"
)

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
					p.concerns(w.Key())
					p.report(rule.PortUsedTwice.At(w.Object, container.Field.Child("ports").Index(i).Child("containerPort"),
						"the containers %q and %q of %s both use the port %d, and only one can listen on it", holder, container.Name, w, port.ContainerPort).
						WithFix("move one of them to another port"))
				}
			}
		}
	}
}
