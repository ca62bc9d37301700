package diagnose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

func badArgument(p program, said message.Message) graph.Result {
	name := strings.TrimLeft(said.Name, "-")
	at := p.settingSite("--"+name, "-"+name, name)
	switch said.Kind {
	case message.UnknownFlag:
		return blame(rule.BadArgument.On(at, "%s is given the argument %s, which its program does not know", p, said.Name).
			WithFix("correct or remove it; the image may be of another version than the manifest was written for"))
	case message.BadFlagValue:
		return blame(rule.BadArgument.On(at, "%s is given a value for %s that its program refuses: %s", p, said.Name, finding.Brief(said.Text)).
			WithFix("correct that value"))
	default:
		return blame(rule.BadArgument.On(at, "%s needs the setting %s, and is not given it", p, said.Name).
			WithFix("set %s on that container", said.Name))
	}
}

// badValue explains a program that has failed on a value which the kubelet has filled in, or has left as it was written.
func (e examiner) badValue(p program, clue logs.Clue) graph.Result {
	switch said, _ := message.Find(clue.Text(), message.ServiceLinkAsPort, message.ServiceLink, message.UnexpandedVariable); said.Kind {
	case message.ServiceLinkAsPort, message.ServiceLink:
		return e.predictFor(finding.ServiceLinkInLog, p).confirm().Or(func() graph.Result { return e.serviceLink(p, said) })
	case message.UnexpandedVariable:
		return e.predictFor(finding.VariableInLog, p).confirm()
	default:
		return graph.Result{}
	}
}

// serviceLink finds a program that has failed on the address that the kubelet puts into NAME_PORT.
func (e examiner) serviceLink(p program, said message.Message) graph.Result {
	at := p.podSite("enableServiceLinks")
	for _, service := range e.find(byClusterIP, kube.Service, p.namespace(), said.Host) {
		variable := kube.PortVariable(service)
		if !slices.ContainsFunc(p.Env, func(own corev1.EnvVar) bool { return own.Name == variable }) {
			return blame(rule.ServiceLinkRead(at, variable, service.GetName()).Confirmed())
		}
	}
	if said.Is(message.ServiceLinkAsPort) && !e.knowsAll(kube.Service, p.namespace()) {
		return blame(rule.ServiceLinkRead(at, "", "").As(finding.Error))
	}
	return graph.Result{}
}

func (e examiner) cannotBind(p program, said message.Message) graph.Result {
	port := "its port"
	if said.Port != 0 {
		port = fmt.Sprint(port, " ", said.Port)
	}
	switch {
	case said.Is(message.PrivilegedPort):
		return blame(rule.CannotBindPort.On(p.site("ports"), "%s may not listen on %s: only root may use a port below 1024", p, port).
			WithFix("listen on a higher port, or add the capability NET_BIND_SERVICE"))
	case p.Pod.Spec.HostNetwork:
		const reason = "it has hostNetwork, and another program on the node has that port"
		return blame(rule.CannotBindPort.On(p.podSite("hostNetwork"), "%s cannot listen on %s: %s", p, port, reason).
			WithFix("choose another port, or stop the other program"))
	}
	inUse := rule.CannotBindPort.On(p.site("ports"), "%s cannot listen on %s: it is in use already", p, port).
		WithFix("give each container of the pod, and each server in the program, a port of its own")
	return e.predict(finding.PortInUse, p.workload).confirmOr(inUse)
}
