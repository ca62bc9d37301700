package diagnose

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// anyPort stands for a port that is not known.
const anyPort = 0

// traffic is what leads to a Service. Without any, one that leads nowhere may just be unused.
type traffic struct {
	// isReferenced means that something sends requests to it, or that the user suspects it.
	isReferenced bool
	// hasFailed means that a connection was seen to fail, on a port.
	hasFailed bool
	port      int32
}

func (e examiner) service(object *manifest.Object) graph.Result {
	result := e.endpoints(object, traffic{isReferenced: e.IsSuspected})
	if balancer := e.loadBalancer(object); result.IsFine() && !balancer.IsSilent() {
		return balancer.Saying("has no external address")
	}
	return result
}

// calledService is the node for a Service to which a client cannot connect.
func (e examiner) calledService(service *manifest.Object, port int32) graph.Node {
	return e.aspectOf(service, fmt.Sprint("port ", port), func(e examiner) graph.Result {
		return e.endpoints(service, traffic{isReferenced: true, hasFailed: true, port: port})
	})
}

// call follows a connection that was seen to fail. The site is that of the client.
func (e examiner) call(at finding.Site, service *manifest.Object, port int32) graph.Result {
	relation := graph.Calls
	if at.Object == nil {
		relation = graph.MayNeed // nothing can lead back to a client that is not known
	}
	return e.visit.Follow(graph.Dependency{Node: e.calledService(service, port), Relation: relation, Site: at})
}

// backends examines the Services that an object sends requests to.
func (e examiner) backends(object *manifest.Object) graph.Result {
	var dependencies []graph.Dependency
	for _, service := range each(kube.BackendServices(object), e.get) {
		if service != nil {
			node := e.aspectOf(service, "backend", func(e examiner) graph.Result { return e.endpoints(service, traffic{isReferenced: true}) })
			dependencies = append(dependencies, graph.Dependency{Node: node, Relation: graph.Selects})
		}
	}
	return graph.All(e.visit.FollowAll(dependencies))
}

func (e examiner) endpoints(object *manifest.Object, d traffic) graph.Result {
	spec := typed[corev1.Service](e.Diagnoser, object).Spec
	if spec.Type == corev1.ServiceTypeExternalName {
		return graph.Healthy("stands for %s", spec.ExternalName)
	}
	if d.port != anyPort && !kube.IsHeadless(object) {
		at := finding.Site{Object: object, Field: manifest.Field("spec", "ports")}
		if found, isMissing := rule.ServicePortMissing(at, intstr.FromInt32(d.port), object.Key(), spec.Ports); isMissing {
			return blame(found.Confirmed())
		}
		if wrong := wrongProtocol(object, spec.Ports, d.port); !wrong.IsSilent() {
			return wrong
		}
	}
	if len(spec.Selector) == 0 {
		return e.withoutSelector(object, d)
	}
	pods := e.podsBehind(object)
	ready := where(pods, kube.IsPodReady)
	if len(ready) == 0 {
		return e.withoutReadyPods(object, pods, d)
	}
	if wrong := e.targetPorts(object, e.podOf(ready[0]), d); wrong.HasCause() {
		return wrong
	}
	// A pod without a readiness probe is ready between two crashes.
	if d.hasFailed && e.symptomsOf(ready[0]) != "" {
		if server := e.follow(graph.Selects, e.workloadOf(ready[0])); server.IsFailing() {
			return server.Saying("has pods that keep crashing")
		}
	}
	return graph.Healthy("leads to %s", finding.Plural(len(ready), "ready pod"))
}

// wrongProtocol finds a Service that has the port of a failed TCP connection only for another protocol.
func wrongProtocol(service *manifest.Object, ports []corev1.ServicePort, called int32) graph.Result {
	isCalled := func(port corev1.ServicePort) bool { return port.Port == called }
	isTCP := func(port corev1.ServicePort) bool { return port.Protocol == corev1.ProtocolTCP || port.Protocol == "" }
	i := slices.IndexFunc(ports, isCalled)
	if i < 0 || slices.ContainsFunc(where(ports, isCalled), isTCP) {
		return graph.Result{}
	}
	field := manifest.Field("spec", "ports").Index(i).Child("protocol")
	return blame(rule.ServiceMissesPort.At(service, field, "%s has the port %d only for %s, and its clients use TCP", service, called, ports[i].Protocol).
		WithFix("set its protocol to TCP").
		Confirmed())
}

// withoutSelector examines a Service whose addresses someone else writes, or whose selector is not shown.
func (e examiner) withoutSelector(service *manifest.Object, d traffic) graph.Result {
	switch {
	case isSketch(service) && d.hasFailed:
		return e.serverByName(service)
	case isSketch(service):
		return graph.Result{}
	case !d.hasFailed || !e.knowsAll(kube.EndpointSlice, service.GetNamespace()) || len(e.endpointSlicesOf(service)) > 0:
		return graph.Healthy("has no selector")
	}
	return blame(rule.ServiceSelectsNothing.At(service, manifest.Field("spec"), "%s has no selector, and nothing has given it endpoints", service).
		WithFix("give it the labels of its pods as a selector"))
}

// serverByName takes a failing workload or pod with the name of a Service for its server.
func (e examiner) serverByName(service *manifest.Object) graph.Result {
	for _, kind := range append(slices.Clip(serverKinds), kube.Pod) {
		for _, name := range []string{service.GetName(), service.GetName() + "-0"} {
			object := e.get(kube.Key(kind, service.GetNamespace(), name))
			if object == nil {
				continue
			}
			if wanted, _ := kube.Replicas(object); wanted == 0 && object.Has(manifest.Field("spec", "replicas")) {
				return scaledToZero(service, object)
			}
			if server := e.follow(graph.MayNeed, object); server.IsFailing() {
				return server.Saying("is probably served by %s", object)
			}
		}
	}
	return graph.Result{}
}

func (e examiner) withoutReadyPods(service *manifest.Object, pods []*manifest.Object, d traffic) graph.Result {
	workloads := e.workloadsBehind(service)
	for _, pod := range pods {
		if len(workloads) >= maxPods {
			break
		}
		if owner := e.workloadOf(pod); !slices.ContainsFunc(workloads, func(w *manifest.Object) bool { return w.Key() == owner.Key() }) {
			workloads = append(workloads, owner)
		}
	}
	if len(workloads) == 0 && isSketch(service) && d.hasFailed {
		if server := e.serverByName(service); !server.IsSilent() {
			return server
		}
	}
	if len(workloads) == 0 {
		return e.selectsNothing(service, d).Saying("has no endpoints")
	}
	result := e.followAll(graph.Selects, workloads)
	if result.IsFine() {
		if wanted, _ := kube.Replicas(workloads[0]); wanted > 0 || !d.hasFailed {
			return graph.Healthy("has no pods for now")
		}
		result = scaledToZero(service, workloads[0])
	}
	return result.Saying("has no ready pods")
}

func scaledToZero(service, workload *manifest.Object) graph.Result {
	found := rule.ServiceSelectsNothing.At(workload, manifest.Field("spec", "replicas"), "%s has no endpoints: %s is scaled to 0", service, workload)
	return blame(found.WithFix("scale it up").Confirmed())
}

var byLabelsKnown = index{"labels known", func(_ *Diagnoser, pod *manifest.Object) []string {
	return []string{strconv.FormatBool(!pod.IsPartial() || len(pod.GetLabels()) > 0)}
}}

func (e examiner) selectsNothing(service *manifest.Object, d traffic) graph.Result {
	namespace := service.GetNamespace()
	found := rule.SelectsNothing(rule.ServiceSelectsNothing, finding.Site{Object: service, Field: manifest.Field("spec", "selector")},
		rule.HasNoEndpoints, e.selectorOf(service)).As(finding.Warning)
	if predicted := e.selectorFaultsIn(namespace)[service.Key()]; len(predicted) > 0 {
		found = predicted[0]
	} else if !e.knowsAll(kube.Pod, namespace) || len(e.find(byLabelsKnown, kube.Pod, namespace, "false")) > 0 {
		return graph.Unknown()
	}
	switch {
	case !e.isOver(settleTime/2, created(service)) && found.Severity != finding.Error:
		return graph.Starting("%s waits for its pods", service)
	case d.hasFailed, d.isReferenced && !e.IsExcerpt:
		return blame(found.Confirmed())
	}
	return graph.Because(found.As(finding.Warning)) // charts leave Services behind for parts that are turned off
}

func (d *Diagnoser) selectorFaultsIn(namespace string) map[manifest.Key]predictions {
	return d.selectorFaults.Get(namespace, func() map[manifest.Key]predictions {
		byService := map[manifest.Key]predictions{}
		for _, found := range d.predict(finding.NoEndpoints, slices.Concat(d.serversIn(namespace), d.list(kube.Service, namespace))...) {
			byService[found.Object.Key()] = append(byService[found.Object.Key()], found)
		}
		return byService
	})
}

func (e examiner) loadBalancer(object *manifest.Object) graph.Result {
	service := typed[corev1.Service](e.Diagnoser, object)
	hasAddress := len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) > 0
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || hasAddress || object.Object["status"] == nil {
		return graph.Result{}
	}
	all, field := e.events(object), manifest.Field("spec", "type")
	if failure, hasFailed := all.warnings().last(); hasFailed && e.isOver(settleTime, created(object)) {
		found := rule.NoLoadBalancer.At(object, field, "%s gets no external address: %s", object, finding.Brief(failure.Text)).
			WithFix("%s", remedyFor(failure.Text, "fix what the load balancer's controller names"))
		return cloudFault(finding.Site{Object: object}, "the controller of load balancers", failure.Text).
			Or(func() graph.Result { return blame(found) }).WithOwn(failure.support)
	}
	if len(all) > 0 || !e.isOver(provisionTime, created(object)) {
		return e.wait(object, created(object), "its load balancer")
	}
	return blame(rule.NoLoadBalancer.At(object, field, "%s gets no external address: no controller on the cluster serves its type LoadBalancer", object).
		WithFix("install a load balancer's controller, such as the cloud's or MetalLB, or use the type NodePort").
		For(finding.Target{Name: string(corev1.ServiceTypeLoadBalancer)}))
}
