package checks

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A wiring is a Service and the pods that it selects.
type wiring struct {
	object   *manifest.Object
	service  *corev1.Service
	targets  []*simulate.Workload
	declared []corev1.ContainerPort
}

func checkTargetPorts(p *pass) {
	for _, object := range p.own(kube.Service) {
		w, isKnown := p.wiringOf(object)
		if !isKnown {
			continue
		}
		for i, port := range w.service.Spec.Ports {
			if found, isMissed := p.missedPort(w, manifest.Field("spec", "ports").Index(i), port); isMissed {
				p.report(found.WithRelated(simulate.Where(w.targets[0].Object), "it selects the pods of %s", w.targets[0]))
			}
		}
	}
}

// wiringOf is false unless the ports of all pods behind a Service are known.
func (p *pass) wiringOf(object *manifest.Object) (wiring, bool) {
	w := wiring{object: object, service: simulate.Stored[*corev1.Service](p.Cluster, object)}
	if w.service == nil {
		return w, false
	}
	w.targets = p.selected(w.service.Namespace, w.service.Spec.Selector)
	for _, target := range w.targets {
		if !target.IsValid || p.isMasked(target.Key()) || isPlaceholder(target) {
			return w, false
		}
		w.declared = append(w.declared, kube.PortsOf(target.Pod)...)
	}
	// Where a part did not render, that may hold the pods which the Service is for.
	isMeant := func(target *simulate.Workload) bool {
		return !p.Incomplete || strings.HasPrefix(object.GetName(), target.GetName())
	}
	return w, slices.ContainsFunc(w.targets, isMeant)
}

// isPlaceholder reports whether a mesh replaces a container of a pod, along with its ports.
func isPlaceholder(w *simulate.Workload) bool {
	return slices.ContainsFunc(w.Pod.Spec.Containers, func(container corev1.Container) bool { return container.Image == "auto" })
}

// spare returns the ports that no port of the Service leads to, and that one which misses may be meant for.
func (w wiring) spare() []corev1.ContainerPort {
	return slices.DeleteFunc(slices.Clone(w.declared), func(candidate corev1.ContainerPort) bool {
		return slices.ContainsFunc(w.service.Spec.Ports, func(port corev1.ServicePort) bool {
			return kube.PortNumber(port.TargetPort, w.declared) == candidate.ContainerPort && port.Protocol == candidate.Protocol
		})
	})
}

// undeclared returns the ports of the Service that lead to no port of the pods.
func (w wiring) undeclared() []corev1.ServicePort {
	return slices.DeleteFunc(slices.Clone(w.service.Spec.Ports), func(port corev1.ServicePort) bool {
		return declares(w.declared, kube.PortNumber(port.TargetPort, w.declared))
	})
}

func (p *pass) missedPort(w wiring, field manifest.Path, port corev1.ServicePort) (finding.Finding, bool) {
	at, number, spare := field.Child("targetPort"), kube.PortNumber(port.TargetPort, w.declared), w.spare()
	hasProtocol := slices.ContainsFunc(w.declared, func(other corev1.ContainerPort) bool {
		return other.ContainerPort == number && other.Protocol == port.Protocol
	})
	mayListen := func(target *simulate.Workload) bool { return p.mayListenOn(target, number) }
	switch {
	case hasProtocol:
	case number == 0:
		return p.undeclaredName(w, at, port), true
	case declares(spare, number):
		found := rule.ServiceMissesPort.At(w.object, field.Child("protocol"),
			"the port %d of %s is %s, and the pods declare its targetPort %d for another protocol", port.Port, w.object, port.Protocol, number)
		// TCP is the default, so it says little of a container. Only a name is looked up by its protocol.
		isSlip := port.Protocol == corev1.ProtocolTCP || port.TargetPort.Type == intstr.String
		return found.As(finding.Warning).WithFix("give both the same protocol"), isSlip
	case len(spare) > 0 && !declares(w.declared, number) && !kube.IsHeadless(w.object) && !slices.ContainsFunc(w.targets, mayListen):
		reason := fmt.Sprintf("its targetPort is %d", number)
		if !w.object.Has(at) {
			at, reason = field.Child("port"), fmt.Sprintf("it has no targetPort, so it forwards to %d", number)
		}
		reason += ", and the pods declare " + rule.Ports(w.declared)
		found := rule.TargetPortWrong(finding.Site{Object: w.object, Field: at}, reason, likeliest(spare, port).ContainerPort)
		return found.As(finding.Warning), p.hasSymptom || p.hasLikelierTarget(w, port)
	}
	return finding.Finding{}, false
}

// sideParts are in the names of ports that are not a program's main one.
var sideParts = regexp.MustCompile(`metric|stat|health|probe|prom|admin|debug|prof`)

// hasLikelierTarget looks for a sign beyond the port being undeclared, since programs open many by default.
func (p *pass) hasLikelierTarget(w wiring, port corev1.ServicePort) bool {
	if _, isNeeded := p.backendAt(w.object, port); isNeeded {
		return true
	}
	// With more undeclared ports than spare ones, the pods are known to leave some out.
	couldAllBeSlips := len(w.undeclared()) <= len(w.spare())
	return slices.ContainsFunc(w.spare(), func(candidate corev1.ContainerPort) bool {
		if candidate.Name != "" && candidate.Name == port.Name {
			return true
		}
		isAlike := sideParts.MatchString(candidate.Name) == sideParts.MatchString(w.object.GetName()+" "+port.Name)
		isOnly := len(w.declared) == 1 && len(w.service.Spec.Ports) == 1
		return (isOnly || isAlike && couldAllBeSlips) && !p.isTargetOfAny(w.targets[0], candidate)
	})
}

// isTargetOfAny reports whether some Service of the install leads to a port of a workload.
func (p *pass) isTargetOfAny(w *simulate.Workload, declared corev1.ContainerPort) bool {
	return slices.ContainsFunc(p.selectors(w), func(object *manifest.Object) bool {
		ports := simulate.Stored[*corev1.Service](p.Cluster, object).Spec.Ports
		return !kube.IsHeadless(object) && slices.ContainsFunc(ports, func(port corev1.ServicePort) bool {
			return kube.PortNumber(port.TargetPort, kube.PortsOf(w.Pod)) == declared.ContainerPort
		})
	})
}

// undeclaredName is an error only where something of the install sends its requests to the port.
func (p *pass) undeclaredName(w wiring, at manifest.Path, port corev1.ServicePort) finding.Finding {
	found := rule.ServiceMissesPort.At(w.object, at, "the port %d of %s has no endpoints: its targetPort is %q, and the pods declare %s",
		port.Port, w.object, port.TargetPort.StrVal, rule.Ports(w.declared)).
		WithFix("use the name or number of a port that the pods declare")
	var names []string
	for _, declared := range w.declared {
		names = append(names, declared.Name)
	}
	if likely, _ := suggest.Closest(port.TargetPort.StrVal, slices.Values(names)); suggest.IsCertainName(port.TargetPort.StrVal, likely, slices.Values(names)) {
		found = found.WithFix("did you mean %s?", likely).CorrectedBy(finding.Replace(port.TargetPort.StrVal, likely))
	}
	backend, isNeeded := p.backendAt(w.object, port)
	if !isNeeded || p.Incomplete || slices.ContainsFunc(w.targets, mayGainContainers) {
		return found.As(finding.Warning)
	}
	return found.WithRelated(backend.From.Locate(backend.PortField, manifest.AtValue).Location, "%s sends requests to that port", backend.From)
}

// backendAt finds the route, the webhook or the API of the install that cannot do without a port of a Service.
func (p *pass) backendAt(service *manifest.Object, port corev1.ServicePort) (kube.Backend, bool) {
	for _, object := range p.own(kube.KindsWithBackends()...) {
		for _, b := range kube.Backends(object) {
			isPort := b.Port == intstr.FromInt32(port.Port) || b.Port == intstr.FromString(port.Name)
			if b.To == service.Key() && isPort && whyDispensable(b) == "" {
				return b, true
			}
		}
	}
	return kube.Backend{}, false
}

func likeliest(spare []corev1.ContainerPort, port corev1.ServicePort) corev1.ContainerPort {
	return spare[max(0, slices.IndexFunc(spare, func(candidate corev1.ContainerPort) bool { return candidate.Name == port.Name }))]
}

func (p *pass) mayListenOn(w *simulate.Workload, port int32) bool {
	return p.podMentionsPort(w, port) || slices.ContainsFunc(slices.Collect(w.Containers()), func(container kube.Container) bool {
		return slices.ContainsFunc(probesOf(container), func(probe probe) bool { return probe.port.IntVal == port })
	})
}

// mayGainContainers reports whether a pod asks for a sidecar, which may declare ports.
func mayGainContainers(w *simulate.Workload) bool {
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Keys(w.Pod.Labels)), slices.Collect(maps.Keys(w.Pod.Annotations))), func(key string) bool {
		return strings.Contains(key, "inject")
	})
}
