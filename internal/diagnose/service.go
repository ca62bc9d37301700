package diagnose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// A demand is a connection to a Service that was seen to fail. Without one, a Service that leads nowhere may just be unused.
type demand struct {
	isSeen bool
	// port is 0 if it is not known.
	port int32
}

func (q inquiry) service(object *manifest.Object) verdict {
	v := q.endpoints(object, demand{})
	if address := q.loadBalancer(object); v.isSound() && !address.isSilent() {
		return address.saying("has no external address")
	}
	return v
}

// reach examines a Service for a client that cannot connect to it.
func (q inquiry) reach(service *manifest.Object, port int32) verdict {
	return q.followService(service, demand{isSeen: true, port: port})
}

// followService is follow for only the endpoints of a Service.
func (q inquiry) followService(service *manifest.Object, d demand) verdict {
	if q.cameFrom(service.Key()) {
		return unknown()
	}
	q.path = append(slices.Clip(q.path), service.Key())
	return q.endpoints(service, d).of(service).saying("")
}

func (q inquiry) endpoints(object *manifest.Object, d demand) verdict {
	service := typed[corev1.Service](q.Doctor, object)
	var offered []string
	for _, port := range service.Spec.Ports {
		offered = append(offered, fmt.Sprint(port.Port))
	}
	switch {
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return healthy("stands for %s", service.Spec.ExternalName)
	case d.port != 0 && len(offered) > 0 && service.Spec.ClusterIP != corev1.ClusterIPNone && !slices.Contains(offered, fmt.Sprint(d.port)):
		return because(checks.MissingBackend.At(object, manifest.Field("spec", "ports"), "%s is called on the port %d, and has only %s", object, d.port, finding.List(offered)).
			WithFix("call a port of the Service, not of the container, or add this one to it"))
	case len(service.Spec.Selector) == 0 && object.Detail == manifest.Sketched:
		return q.namesake(object, d)
	case len(service.Spec.Selector) == 0:
		return q.ownEndpoints(object, d)
	}
	pods := q.podsBehind(object)
	if ready := slices.DeleteFunc(slices.Clone(pods), func(pod *manifest.Object) bool { return !isReady(pod) }); len(ready) > 0 {
		if v := q.targetPorts(object, q.podOf(ready[0]), d); len(v.causes) > 0 {
			return v
		}
		// A pod without a readiness probe is ready between two crashes.
		if d.isSeen && q.lookOf(ready[0]) != "" {
			if v := q.follow(q.workloadOf(ready[0])); v.isFailing() {
				return v.saying("has pods that keep crashing")
			}
		}
		return healthy("leads to %s", finding.Plural(len(ready), "ready pod"))
	}
	return q.withoutEndpoints(object, pods, d)
}

// namesake stands in for a selector that is not shown.
func (q inquiry) namesake(service *manifest.Object, d demand) verdict {
	for _, object := range slices.Concat(q.workloadsIn(service.GetNamespace()), q.list(kube.Pod, service.GetNamespace())) {
		if d.isSeen && (object.GetName() == service.GetName() || object.GetName() == service.GetName()+"-0") {
			if v := q.follow(object); v.isFailing() {
				return v.saying("is probably served by %s", object)
			}
		}
	}
	return verdict{}
}

func (q inquiry) withoutEndpoints(service *manifest.Object, pods []*manifest.Object, d demand) verdict {
	workloads := q.workloadsBehind(service)
	for _, pod := range pods {
		if owner := q.workloadOf(pod); !slices.Contains(workloads, owner) && len(workloads) < mostPods {
			workloads = append(workloads, owner)
		}
	}
	if len(workloads) == 0 {
		return q.selectsNothing(service, d).saying("has no endpoints")
	}
	v := all(each(workloads, q.follow))
	if wanted, _ := replicasOf(workloads[0]); v.isSound() && wanted == 0 && d.isSeen {
		v = because(checks.ServiceSelectsNothing.At(workloads[0], manifest.Field("spec", "replicas"), "%s has no endpoints: %s runs no pods", service, workloads[0]).WithFix("scale it up"))
	} else if v.isSound() {
		return healthy("has no pods for now")
	}
	return v.saying("has no ready pods")
}

func (q inquiry) selectsNothing(service *manifest.Object, d demand) verdict {
	predictions := q.predict(append(q.workloadsIn(service.GetNamespace()), service), checks.ServiceSelectsNothing)
	pods, areAllKnown := q.Observed.List(kube.Pod, service.GetNamespace())
	if hasNoLabels := func(pod *manifest.Object) bool { return pod.IsPartial() && len(pod.GetLabels()) == 0 }; len(predictions) == 0 && (!areAllKnown || slices.ContainsFunc(pods, hasNoLabels)) {
		return unknown()
	}
	if !q.isOver(moment/2, created(service)) && (len(predictions) == 0 || predictions[0].Severity != finding.Error) {
		return starting("%s waits for its pods", service)
	}
	if len(predictions) == 0 {
		selector := labels.Set(typed[corev1.Service](q.Doctor, service).Spec.Selector)
		predictions = append(predictions, checks.ServiceSelectsNothing.At(service, manifest.Field("spec", "selector"), "%s has no endpoints: no pod in its namespace has the labels of its selector, %s", service, selector).
			WithFix("give it the labels of the pods that it is for, or install those"))
	}
	// Charts leave Services behind for parts that are turned off.
	if !d.isSeen && (len(q.path) == 1 && !q.isAsked || q.Observed.Now().IsZero()) {
		return because(predictions[0].As(finding.Warning))
	}
	return confirmed(predictions, nil)
}

// ownEndpoints examines a Service without a selector, whose addresses someone else writes.
func (q inquiry) ownEndpoints(service *manifest.Object, d demand) verdict {
	if !d.isSeen {
		return healthy("has no selector")
	}
	_, areAllKnown := q.Observed.List(kube.EndpointSlice, service.GetNamespace())
	if !areAllKnown || slices.ContainsFunc(q.slicesOf(service), func(slice *manifest.Object) bool { return len(slice.Texts("endpoints.*.addresses.*")) > 0 }) {
		return healthy("has no selector")
	}
	return because(checks.ServiceSelectsNothing.At(service, manifest.Field("spec"), "%s has no selector, and nothing has given it endpoints", service).WithFix("give it the labels of its pods as a selector"))
}

func (q inquiry) slicesOf(service *manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(q.list(kube.EndpointSlice, service.GetNamespace()), func(slice *manifest.Object) bool {
		return slice.GetLabels()[discoveryv1.LabelServiceName] != service.GetName()
	})
}

// targetPorts compares where a Service forwards to with what a ready pod declares and logs.
func (q inquiry) targetPorts(service *manifest.Object, server pod, d demand) verdict {
	predictions := q.predict([]*manifest.Object{service, server.owner}, checks.ServiceMissesPort)
	if len(predictions) == 0 && !d.isSeen && !q.isAsked {
		return verdict{}
	}
	var listeners []logs.Listener
	var log runLog
	for _, c := range server.containers() {
		if own := q.log(c, false); !c.runsOnce() && len(own.Listeners()) > 0 {
			listeners, log = append(listeners, own.Listeners()...), own
		}
	}
	for i, port := range typed[corev1.Service](q.Doctor, service).Spec.Ports {
		target, field := portNumber(port.TargetPort, server.Pod), manifest.Field("spec", "ports").Index(i)
		if d.port != 0 && port.Port != d.port {
			continue
		}
		isPredicted := func(found finding.Finding) bool { return strings.HasPrefix(found.Field, field.String()) }
		own := slices.DeleteFunc(slices.Clone(listeners), func(l logs.Listener) bool { return l.Port != target })
		switch {
		case len(own) > 0 && !slices.ContainsFunc(own, func(l logs.Listener) bool { return !checks.IsLoopback(l.Host) }) && len(server.Spec.Containers) == 1:
			return because(log.quote(own[0].Entry).backs(checks.ListensOnLoopback.At(server.owner, nil, "%s leads nowhere: the log of %s says that it listens only on loopback (%s:%d)", service, server.owner, own[0].Host, target).
				As(finding.Error).WithFix("listen on 0.0.0.0")))
		case len(own) > 0:
			predictions = slices.DeleteFunc(predictions, isPredicted)
		case slices.ContainsFunc(predictions, isPredicted) && (d.isSeen || len(listeners) > 0 && len(predictions) == len(typed[corev1.Service](q.Doctor, service).Spec.Ports)):
			return confirmed(predictions, isPredicted)
		case d.isSeen && len(listeners) > 0 && !listeners[len(listeners)-1].IsAuxiliary && target != 0 && !probesPort(server, target):
			last := listeners[len(listeners)-1]
			return because(log.quote(last.Entry).backs(checks.ServiceMissesPort.At(service, field.Child("targetPort"), "%s leads nowhere: its targetPort is %d, and the log of %s says that it listens on %d", service, target, server.owner, last.Port).
				As(finding.Error).WithFix("set targetPort to %d, or have the program listen on %d", last.Port, target)))
		}
	}
	return because(predictions...)
}

// probesPort reports whether a probe of a ready pod shows that something listens on a port.
func probesPort(p pod, port int32) bool {
	return slices.ContainsFunc(p.containers(), func(c container) bool {
		return slices.ContainsFunc(c.probes(), func(written probe) bool { return written.port(c) == port })
	})
}

func (q inquiry) loadBalancer(object *manifest.Object) verdict {
	service := typed[corev1.Service](q.Doctor, object)
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) > 0 || object.Object["status"] == nil {
		return verdict{}
	}
	events, field := q.events(object), manifest.Field("spec", "type")
	if failure, hasFailed := events.warnings().last(); hasFailed && q.isOver(moment, created(object)) {
		return because(failure.backs(NoLoadBalancer.At(object, field, "%s gets no external address: %s", object, finding.Brief(failure.Text)).WithFix("mend what the load balancer's controller names")))
	}
	if len(events) > 0 || !q.isOver(provisioning, created(object)) {
		return q.wait(object, created(object), "its load balancer")
	}
	return becauseOf(NoLoadBalancer.Name, NoLoadBalancer.At(object, field, "%s gets no external address: nothing on the cluster has taken up its type LoadBalancer", object).
		WithFix("install a load balancer's controller, such as the cloud's or MetalLB, or use the type NodePort"))
}

func (d *Doctor) selectorOf(service *manifest.Object) labels.Selector {
	if service.GroupKind() == kube.Service {
		if selector := typed[corev1.Service](d, service).Spec.Selector; len(selector) > 0 {
			return labels.SelectorFromValidatedSet(selector)
		}
	}
	return labels.Nothing()
}

// podsBehind returns the pods that a Service selects, and that have not ended.
func (d *Doctor) podsBehind(service *manifest.Object) []*manifest.Object {
	selector := d.selectorOf(service)
	return slices.DeleteFunc(d.list(kube.Pod, service.GetNamespace()), func(pod *manifest.Object) bool {
		return !selector.Matches(labels.Set(pod.GetLabels())) || phaseOf(pod) == corev1.PodSucceeded || phaseOf(pod) == corev1.PodFailed
	})
}

func (d *Doctor) workloadsBehind(service *manifest.Object) []*manifest.Object {
	selector := d.selectorOf(service)
	return slices.DeleteFunc(d.workloadsIn(service.GetNamespace()), func(workload *manifest.Object) bool {
		podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
		return !selector.Matches(labels.Set(podLabels))
	})
}

// workloadsIn returns those whose pods run for good.
func (d *Doctor) workloadsIn(namespace string) []*manifest.Object {
	return slices.Concat(each([]schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet}, func(kind schema.GroupKind) []*manifest.Object { return d.list(kind, namespace) })...)
}
