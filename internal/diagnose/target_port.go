package diagnose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// targetPorts compares where a Service forwards to with what a ready pod declares and logs.
func (e examiner) targetPorts(service *manifest.Object, server pod, d traffic) graph.Result {
	predicted := e.predict(finding.ConnectionFails, service, server.workload.Object)
	if len(predicted) == 0 && !d.hasFailed && !e.IsSuspected {
		return graph.Result{}
	}
	all, log := e.listenersOf(server)
	ports := typed[corev1.Service](e.Diagnoser, service).Spec.Ports
	missesEveryPort := len(all) > 0 && len(predicted) == len(ports)
	for i, port := range ports {
		if d.port != anyPort && port.Port != d.port {
			continue
		}
		target, field := kube.PortNumber(port.TargetPort, kube.PortsOf(server.Pod)), manifest.Field("spec", "ports").Index(i)
		isAboutPort := func(found finding.Finding) bool { return strings.HasPrefix(found.Field, field.String()) }
		switch own := all.on(target); {
		case own.areOnlyLoopback() && len(server.Spec.Containers) == 1:
			return log.quote(own[0].Entry).blame(rule.OnLoopback(server.siteAt(nil), own.loopbackSign(), service.String()).Confirmed())
		case len(own) > 0:
			predicted = slices.DeleteFunc(predicted, isAboutPort)
		case slices.ContainsFunc(predicted, isAboutPort) && (d.hasFailed || missesEveryPort || target == 0 && d.isReferenced):
			return where(predicted, isAboutPort).confirm()
		case d.hasFailed && len(all) > 0 && !all[len(all)-1].IsAuxiliary && target != 0 && !server.probesPort(target):
			last := all[len(all)-1]
			reason := fmt.Sprintf("its targetPort is %d, and the log of %s says that it listens on %d", target, server.workload, last.Port)
			at := finding.Site{Object: service, Field: field.Child("targetPort")}
			return log.quote(last.Entry).blame(rule.TargetPortWrong(at, reason, last.Port).Confirmed())
		}
	}
	return predicted.asPredicted()
}

// listenersOf also returns the last log that names any.
func (e examiner) listenersOf(server pod) (all listeners, last runLog) {
	for _, c := range server.containers() {
		if c.runsOnce() {
			continue
		}
		log := e.log(c.program)
		if own := log.listeners(); len(own) > 0 {
			all, last = append(all, own...), log
		}
	}
	return all, last
}

// probesPort reports whether a probe of a ready pod shows that something listens on a port.
func (p pod) probesPort(port int32) bool {
	for c := range p.workload.Containers() {
		if slices.ContainsFunc(c.Probes(), func(written kube.Probe) bool { return probe{Probe: written}.portIn(c) == port }) {
			return true
		}
	}
	return false
}
