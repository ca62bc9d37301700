package rule

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Ports lists what containers declare, in a sentence.
func Ports(ports []corev1.ContainerPort) string {
	names := make([]string, len(ports))
	for i, port := range ports {
		names[i] = namedPort(port.ContainerPort, port.Name)
	}
	return cmp.Or(finding.List(names), "no port")
}

func namedPort(number int32, name string) string {
	if name == "" {
		return strconv.Itoa(int(number))
	}
	return fmt.Sprintf("%d (%s)", number, name)
}

// OnLoopback words a server that a caller cannot reach. The sign is the setting or the address that shows it.
func OnLoopback(at finding.Site, sign, caller string) finding.Finding {
	return ListensOnLoopback.On(at, "%s listens only on loopback (%s), where %s cannot reach it", at, sign, caller).WithFix("listen on 0.0.0.0")
}

// ProbePortUndeclared words a probe that names a port which its container does not declare. The name is empty if it is not known.
func ProbePortUndeclared(at finding.Site, container kube.Container, probe kube.ProbeType, name string) finding.Finding {
	port := "of that name"
	if name != "" {
		port = fmt.Sprintf("named %q", name)
	}
	found := ProbeMissesPort.On(at, "the %s of %s cannot run: the container has no port %s, and declares %s", probe, at, port, Ports(container.Ports))
	if number := kube.PortNumber(intstr.FromString(name), kube.PortsOf(container.Pod)); name != "" && number != 0 {
		return found.WithFix("the name belongs to another container: use the number %d, or a port of this one", number)
	}
	return found.WithFix("give the probe the name or number of the port that the program listens on")
}

// TargetPortWrong words a Service that forwards to another port than its pods use. The reason follows a colon.
func TargetPortWrong(at finding.Site, reason string, likely int32) finding.Finding {
	return ServiceMissesPort.On(at, "%s forwards to the wrong port: %s", at, reason).
		WithFix("set targetPort to the port that the program listens on, probably %d", likely)
}

// ServicePortMissing words a call to a port that a Service does not have. It is false if the Service has it, or has none.
func ServicePortMissing(at finding.Site, called intstr.IntOrString, service manifest.Key, ports []corev1.ServicePort) (finding.Finding, bool) {
	offered := make([]string, len(ports))
	fix := "use a port of the Service, or add this one to it"
	for i, port := range ports {
		if called == intstr.FromInt32(port.Port) || called == intstr.FromString(port.Name) {
			return finding.Finding{}, false
		}
		offered[i] = namedPort(port.Port, port.Name)
		if port.TargetPort == called {
			fix = fmt.Sprintf("use %d, the port of the Service; %s is that of the container", port.Port, called.String())
		}
	}
	caller := at.String() + " calls"
	if at.Object != nil && at.Object.Key() == service {
		caller = "a client calls"
	}
	return MissingBackend.On(at, "%s the port %s of %s, which has only %s", caller, called.String(), service, finding.List(offered)).
		WithFix("%s", fix).
		For(finding.Target{Object: service, Name: called.String()}), len(ports) > 0
}

// HasNoEndpoints is the outcome for a Service that leads to no pod.
const HasNoEndpoints Outcome = "has no endpoints"

// SelectsNothing words a selector that no pod matches, of a Service or of a PodDisruptionBudget.
func SelectsNothing(r *finding.Rule, at finding.Site, outcome Outcome, selector labels.Set) finding.Finding {
	return r.On(at, "%s %s: no pod in its namespace has the labels of its selector, %s", at, outcome, selector).
		WithFix("give it the labels of the pods that it is for, install those, or remove it")
}
