package kube

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Container is one container of a workload's pod.
type Container struct {
	*corev1.Container
	Pod *corev1.Pod
	// Field is where the workload has it. That is nil if a webhook has injected it, or if the template is not known.
	Field  manifest.Path
	IsInit bool
}

// RunsAlongside is true of an ordinary container and of a native sidecar.
func (c Container) RunsAlongside() bool {
	return !c.IsInit || ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// An Identity is who a container runs as, with what it inherits from its pod. Without a user, it runs as that of its image.
type Identity struct {
	User, Group *int64
	IsNonRoot   bool
}

// Identity returns who the container runs as.
func (c Container) Identity() Identity {
	pod := ptr.Deref(c.Pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
	return Identity{
		User:      cmp.Or(own.RunAsUser, pod.RunAsUser),
		Group:     cmp.Or(own.RunAsGroup, pod.RunAsGroup),
		IsNonRoot: ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false),
	}
}

// HasReadOnlyRoot reports whether the container has readOnlyRootFilesystem.
func (c Container) HasReadOnlyRoot() bool {
	return c.SecurityContext != nil && ptr.Deref(c.SecurityContext.ReadOnlyRootFilesystem, false)
}

// A ProbeType is the field in which a container has a probe.
type ProbeType string

// The probes of a container.
const (
	Startup   ProbeType = "startupProbe"
	Liveness  ProbeType = "livenessProbe"
	Readiness ProbeType = "readinessProbe"
)

// A Probe is one probe of a container.
type Probe struct {
	corev1.Probe
	Type ProbeType
}

// Probes returns those that the container has, in the order in which the kubelet starts them.
func (c Container) Probes() []Probe {
	var probes []Probe
	add := func(probe *corev1.Probe, probeType ProbeType) {
		if probe != nil {
			probes = append(probes, Probe{*probe, probeType})
		}
	}
	add(c.StartupProbe, Startup)
	add(c.LivenessProbe, Liveness)
	add(c.ReadinessProbe, Readiness)
	return probes
}

// Port returns the port of its own pod that a probe connects to, and the key of its handler. That is empty for any other probe.
func (p Probe) Port() (port intstr.IntOrString, handler string) {
	switch {
	case p.HTTPGet != nil && p.HTTPGet.Host == "":
		return p.HTTPGet.Port, "httpGet"
	case p.TCPSocket != nil && p.TCPSocket.Host == "":
		return p.TCPSocket.Port, "tcpSocket"
	case p.GRPC != nil:
		return intstr.FromInt32(p.GRPC.Port), "grpc"
	}
	return intstr.IntOrString{}, ""
}

// Deadline is how long the probe gives a new container before it counts as failed.
func (p Probe) Deadline() time.Duration {
	const defaultPeriod, defaultThreshold = 10, 3
	tries := int64(cmp.Or(p.PeriodSeconds, defaultPeriod)) * int64(cmp.Or(p.FailureThreshold, defaultThreshold))
	return time.Duration(int64(p.InitialDelaySeconds)+tries) * time.Second
}
