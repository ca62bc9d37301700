package checks

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// RootUnderNonRoot reports a container that is told both to be root and not to be.
var RootUnderNonRoot = newRule("root-under-non-root", finding.Error, finding.Start,
	"A container has runAsNonRoot and runs as user 0",
	`The kubelet refuses to create it. Each of the two settings may come from the container or from the pod. The user of an image is
not known before the install.`)

// An identity is who a container runs as, with what it inherits from its pod.
type identity struct {
	user, group *int64
	isNonRoot   bool
}

func identityOf(w *simulate.Workload, container simulate.Container) identity {
	pod, own := ptr.Deref(w.Pod.Spec.SecurityContext, corev1.PodSecurityContext{}), ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	return identity{
		user:      cmp.Or(own.RunAsUser, pod.RunAsUser),
		group:     cmp.Or(own.RunAsGroup, pod.RunAsGroup),
		isNonRoot: ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false),
	}
}

func checkRootUser(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			if who := identityOf(w, container); who.isNonRoot && who.user != nil && *who.user == 0 {
				p.report(w.Weigh(RootUnderNonRoot.At(w.Object, securityField(w, container, "runAsUser"), "%s will not start: the container %q has runAsUser: 0 under runAsNonRoot", w, container.Name).
					WithRelated(w.Locate(securityField(w, container, "runAsNonRoot"), manifest.AtKey).Location, "runAsNonRoot is set here").
					WithFix("run it as another user, or set runAsNonRoot: false on this container")))
			}
		}
	}
}

func securityField(w *simulate.Workload, container simulate.Container, key string) manifest.Path {
	own := container.Field.Child("securityContext", key)
	if _, isWritten := own.In(w.Object.Object); isWritten {
		return own
	}
	return w.Spec("securityContext", key)
}
