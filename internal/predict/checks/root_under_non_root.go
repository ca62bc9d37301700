package checks

import (
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkRootUser(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			if who := container.Identity(); who.IsNonRoot && who.User != nil && *who.User == 0 {
				site := w.ContainerSite(container, securityField(w, container, "runAsUser"))
				nonRoot := w.Locate(securityField(w, container, "runAsNonRoot"), manifest.AtKey).Location
				p.report(w.Weigh(rule.RunsAsRoot(site, message.RunsAsUserZero).WithRelated(nonRoot, "runAsNonRoot is set here")))
			}
		}
	}
}

func securityField(w *simulate.Workload, container kube.Container, key string) manifest.Path {
	own := container.Field.Child("securityContext", key)
	if _, isWritten := own.In(w.Object.Object); isWritten {
		return own
	}
	return w.Spec("securityContext", key)
}
