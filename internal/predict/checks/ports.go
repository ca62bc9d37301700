package checks

import (
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A probe is one that connects to a port of its own pod.
type probe struct {
	kind      kube.ProbeType
	port      intstr.IntOrString
	container manifest.Path
	handler   string
}

func (p probe) field() manifest.Path { return p.container.Child(string(p.kind), p.handler, "port") }

func probesOf(container kube.Container) []probe {
	var probes []probe
	for _, written := range container.Probes() {
		if port, handler := written.Port(); handler != "" {
			probes = append(probes, probe{written.Type, port, container.Field, handler})
		}
	}
	return probes
}

func declares(declared []corev1.ContainerPort, number int32) bool {
	return slices.ContainsFunc(declared, func(port corev1.ContainerPort) bool { return port.ContainerPort == number })
}

// podMentionsPort is mentionsPort for any container of a pod.
func (p *pass) podMentionsPort(w *simulate.Workload, port int32) bool {
	return slices.ContainsFunc(slices.Collect(w.Containers()), func(container kube.Container) bool { return p.mentionsPort(w, container, port) })
}

// A caller is something that connects to a port of a container.
type caller struct {
	name    string
	port    int32
	isProbe bool
}

// callersOf returns the probes of a container, and the Services of the install that lead to a port that it declares.
func (p *pass) callersOf(w *simulate.Workload, container kube.Container) []caller {
	var callers []caller
	for _, probe := range probesOf(container) {
		callers = append(callers, caller{"its " + string(probe.kind), kube.PortNumber(probe.port, container.Ports), true})
	}
	for _, object := range p.selectors(w) {
		for _, port := range simulate.Stored[*corev1.Service](p.Cluster, object).Spec.Ports {
			if number := kube.PortNumber(port.TargetPort, container.Ports); declares(container.Ports, number) || len(w.Pod.Spec.Containers) == 1 && !container.IsInit {
				callers = append(callers, caller{object.String(), number, false})
			}
		}
	}
	return slices.DeleteFunc(callers, func(c caller) bool { return c.port == 0 })
}

func selects(selector, podLabels map[string]string) bool {
	return len(selector) > 0 && labels.ValidatedSetSelector(selector).Matches(labels.Set(podLabels))
}

// A listener is a setting that tells a server where to listen.
type listener struct {
	setting
	host string
	// port is -1 if the setting has only a host.
	port int32
}

var (
	listenValue = regexp.MustCompile(`^(?:(\d+\.\d+\.\d+\.\d+|localhost|\[[0-9a-f:]*\]|::1?)|(\d{1,5})|(\d+\.\d+\.\d+\.\d+|localhost|\[[0-9a-f:]*\]|):(\d{1,5}))$`)
	// socketParts end the name of a setting for an address or a port.
	socketParts = []string{"port", "addr", "address", "listen", "bind", "host"}
	// plainParts make up the name of a setting for a program's main port.
	plainParts  = []string{"port", "addr", "address", "listen", "bind", "host", "http", "https", "server", "web", "secure", "serve", "grpc"}
	healthParts = []string{"health", "healthz", "healthcheck", "probe", "probes", "liveness", "readiness", "readyz", "livez"}
)

func (p *pass) listenersOf(w *simulate.Workload, container kube.Container) []listener {
	var listeners []listener
	for _, s := range p.settingsOf(w, container) {
		if !s.endsWith(socketParts...) || s.has("upstream", "backend", "target", "remote", "advertise", "external", "client") {
			continue
		}
		match := listenValue.FindStringSubmatch(s.value)
		if match == nil {
			continue
		}
		next := listener{setting: s, host: match[1] + match[3], port: -1}
		if number, err := strconv.ParseInt(match[2]+match[4], 10, 32); err == nil {
			next.port = int32(number)
		}
		listeners = append(listeners, next)
	}
	return listeners
}
