package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) cannotBind(p program, said message.Message) graph.Result {
	port := "its port"
	if said.Port != 0 {
		port = fmt.Sprint(port, " ", said.Port)
	}
	switch {
	case said.Is(message.AddressNotLocal):
		return blame(rule.CannotBindPort.On(p.settingSite(said.Host), "%s is to listen on %s, which is no address of its pod", p, said.Host).
			WithFix("have it listen on 0.0.0.0, or on the pod's own address from the downward API"))
	case said.Is(message.PrivilegedPort):
		return blame(rule.CannotBindPort.On(p.site("ports"), "%s may not listen on %s: only root may use a port below 1024", p, port).
			WithFix("listen on a higher port, or add the capability NET_BIND_SERVICE"))
	case p.Pod.Spec.HostNetwork:
		reason := "it has hostNetwork, and " + e.hostPortHolder(p, said.Port) + " on the node has that port"
		return blame(rule.CannotBindPort.On(p.podSite("hostNetwork"), "%s cannot listen on %s: %s", p, port, reason).
			WithFix("choose another port, or stop the other program"))
	}
	at, holder := p.site("ports"), "it is in use already"
	if said.Port != 0 {
		at, holder = e.portHolder(p, said.Port)
	}
	inUse := rule.CannotBindPort.On(at, "%s cannot listen on %s: %s", p, port, holder).
		WithFix("give each container of the pod, and each server in the program, a port of its own")
	return e.predict(finding.PortInUse, p.workload).confirmOr(inUse)
}

// portHolder returns the setting that gives a program a port, and a clause that says who else in its pod has that.
func (e examiner) portHolder(p program, port int32) (finding.Site, string) {
	number := fmt.Sprint(port)
	own := where(e.inputsOf(p), func(in input) bool { return hasWord(in.text, number) })
	at := p.site("ports")
	if len(own) > 0 {
		at = own[len(own)-1].at
	}
	if p.source != nil && p.source.GroupKind() == kube.Pod {
		for _, other := range e.podOf(p.source).containers() {
			if other.Name == p.Name || other.runsOnce() {
				continue
			}
			isDeclared := slices.ContainsFunc(other.Ports, func(declared corev1.ContainerPort) bool { return declared.ContainerPort == port })
			if isDeclared || other.settingWith(number) != nil || len(e.log(other.program).listeners().on(port)) > 0 {
				return at, fmt.Sprintf("the container %q of its pod has that port", other.Name)
			}
		}
	}
	if len(own) > 1 {
		return at, fmt.Sprintf("both %s and %s give it that port", own[0].holder, own[len(own)-1].holder)
	}
	return at, "it is in use already"
}

// hostPortHolder names another pod on the host's network that declares a port, or else any program.
func (e examiner) hostPortHolder(p program, port int32) string {
	if p.isSpecKnown() {
		for _, object := range e.find(byNode, kube.Pod, p.namespace(), p.Pod.Spec.NodeName) {
			other := typed[corev1.Pod](e.Diagnoser, object)
			hasPort := slices.ContainsFunc(kube.PortsOf(other), func(declared corev1.ContainerPort) bool { return declared.ContainerPort == port })
			if object != p.source && other.Spec.HostNetwork && hasPort && !kube.HasPodEnded(object) {
				return object.String()
			}
		}
	}
	return "another program"
}
