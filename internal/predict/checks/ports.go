package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A probe is one that connects to a port of its own pod.
type probe struct {
	kind      string
	port      intstr.IntOrString
	container manifest.Path
	handler   string
}

func (p probe) field() manifest.Path { return p.container.Child(p.kind, p.handler, "port") }

func probesOf(container simulate.Container) []probe {
	var probes []probe
	for _, written := range []struct {
		kind string
		*corev1.Probe
	}{{"startupProbe", container.StartupProbe}, {"livenessProbe", container.LivenessProbe}, {"readinessProbe", container.ReadinessProbe}} {
		switch {
		case written.Probe == nil:
		case written.HTTPGet != nil && written.HTTPGet.Host == "":
			probes = append(probes, probe{written.kind, written.HTTPGet.Port, container.Field, "httpGet"})
		case written.TCPSocket != nil && written.TCPSocket.Host == "":
			probes = append(probes, probe{written.kind, written.TCPSocket.Port, container.Field, "tcpSocket"})
		case written.GRPC != nil:
			probes = append(probes, probe{written.kind, intstr.FromInt32(written.GRPC.Port), container.Field, "grpc"})
		}
	}
	return probes
}

// PortNumber resolves a port among some that are declared. It returns 0 for a name that is not.
func PortNumber(port intstr.IntOrString, declared []corev1.ContainerPort) int32 {
	if port.Type == intstr.Int {
		return port.IntVal
	}
	if i := slices.IndexFunc(declared, func(other corev1.ContainerPort) bool { return other.Name == port.StrVal }); i >= 0 {
		return declared[i].ContainerPort
	}
	return 0
}

func declares(declared []corev1.ContainerPort, number int32) bool {
	return slices.ContainsFunc(declared, func(port corev1.ContainerPort) bool { return port.ContainerPort == number })
}

// portsOf returns what the running containers of a pod declare.
func portsOf(w *simulate.Workload) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for container := range w.Containers() {
		if container.RunsAlongside() {
			ports = append(ports, container.Ports...)
		}
	}
	return ports
}

func describePorts(ports []corev1.ContainerPort) string {
	var names []string
	for _, port := range ports {
		name := strconv.Itoa(int(port.ContainerPort))
		if port.Name != "" {
			name += " (" + port.Name + ")"
		}
		names = append(names, name)
	}
	return cmp.Or(finding.List(names), "no port")
}

// podMentionsPort is mentionsPort for any container of a pod.
func (p *pass) podMentionsPort(w *simulate.Workload, port int32) bool {
	return slices.ContainsFunc(slices.Collect(w.Containers()), func(container simulate.Container) bool { return p.mentionsPort(w, container, port) })
}

// A caller is something that connects to a port of a container.
type caller struct {
	name string
	port int32
}

// callersOf returns the probes of a container, and the Services of the install that lead to a port that it declares.
func (p *pass) callersOf(w *simulate.Workload, container simulate.Container) []caller {
	var callers []caller
	for _, probe := range probesOf(container) {
		callers = append(callers, caller{"its " + probe.kind, PortNumber(probe.port, container.Ports)})
	}
	for _, object := range p.selectors(w) {
		for _, port := range simulate.Stored[*corev1.Service](p.Cluster, object).Spec.Ports {
			if number := PortNumber(port.TargetPort, container.Ports); declares(container.Ports, number) || len(w.Pod.Spec.Containers) == 1 && !container.IsInit {
				callers = append(callers, caller{object.String(), number})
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
	// plainParts make up the name of a setting for a program's main port.
	plainParts  = []string{"port", "addr", "address", "listen", "bind", "host", "http", "https", "server", "web", "secure", "serve", "grpc"}
	healthParts = []string{"health", "healthz", "healthcheck", "probe", "probes", "liveness", "readiness", "readyz", "livez"}
)

func (p *pass) listenersOf(w *simulate.Workload, container simulate.Container) []listener {
	var listeners []listener
	for _, s := range p.settingsOf(w, container) {
		if !s.endsWith("port", "addr", "address", "listen", "bind", "host") || s.has("upstream", "backend", "target", "remote", "advertise", "external", "client") {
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
