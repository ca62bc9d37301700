package diagnose

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// nodeOf is silent unless the node of a pod is known and not ready.
func (q inquiry) nodeOf(p pod) verdict {
	node := q.get(kube.Node, "", p.Spec.NodeName)
	// A network plugin runs on the host's network, and is what such a node waits for.
	if ready := conditionOf(cmp.Or(node, p.object), corev1.NodeReady); node == nil || ready.isTrue() || ready.isFalse() && p.Spec.HostNetwork {
		return verdict{}
	}
	return q.follow(node)
}

func pressureOn(node *manifest.Object) condition {
	for _, kind := range []corev1.NodeConditionType{corev1.NodeDiskPressure, corev1.NodeMemoryPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable} {
		if state := conditionOf(node, kind); state.isTrue() {
			return state
		}
	}
	return condition{}
}

func (q inquiry) node(object *manifest.Object) verdict {
	ready, pressure := conditionOf(object, corev1.NodeReady), pressureOn(object)
	found := NodeNotReady.At(object, nil, "%s is not ready: %s", object, finding.Brief(cmp.Or(ready.message, "it gives no reason"))).WithFix("see the kubelet's log on that node")
	switch {
	case ready.isTrue() && pressure.kind == "":
		return healthy("is ready")
	case !q.isOver(patience/2, created(object)):
		return starting("%s is joining the cluster", object).saying("is not ready")
	case ready.isTrue():
		ready, found = pressure, NodeNotReady.At(object, nil, "%s takes no pods: it has %s", object, pressure.kind).WithFix("free that resource on the node, or replace it")
	case !ready.isFalse():
		found = NodeNotReady.At(object, nil, "the kubelet of %s has stopped reporting", object).WithFix("start that machine or its kubelet; if it is gone, run %s", kubectl("delete", object))
	case strings.Contains(ready.message, "NetworkReady=false"):
		return becauseOf("no pod network", ready.seen.backs(NodeNotReady.At(object, nil, "%s is not ready: it has no network plugin", object).
			WithFix("install one, or see why its pod on that node does not run")))
	}
	return because(ready.seen.backs(found))
}

func (q inquiry) apiService(object *manifest.Object) verdict {
	available := conditionOf(object, apiregistrationv1.Available)
	if !available.isFalse() {
		return healthy("is available")
	}
	field := manifest.Field("spec", "service")
	found := APIUnavailable.At(object, field, "%s is not available: %s", object, finding.Brief(available.message)).
		WithFix("let the control plane reach the port of its pods: a firewall, a NetworkPolicy, or a pod network that it is not on may be in the way")
	key := kube.Key(kube.Service, object.Text(field.Child("namespace")), object.Text(field.Child("name")))
	var v verdict
	if service, _ := q.Observed.Get(key); service != nil {
		v = q.reach(service, int32(count(object, "spec", "service", "port")))
	}
	switch {
	case !v.isSound():
	case available.reason == "ServiceNotFound":
		found.Message = object.String() + " is not available: it calls " + key.String() + ", which does not exist"
		v = because(found.WithFix("install its add-on again or, if that was removed, run %s", kubectl("delete", object)))
	case available.reason == "MissingEndpoints":
		v = because(found.WithFix("see why the pods of %s are not ready", key))
	case !q.isOver(moment, available.since):
		v = starting("%s waits for its server to answer", object)
	default:
		v = because(found)
	}
	return v.seenIn(available.seen).saying("is not available")
}

func (q inquiry) definition(object *manifest.Object) verdict {
	if names := conditionOf(object, apiextensionsv1.NamesAccepted); names.isFalse() {
		return because(names.seen.backs(simulate.CRDNameTaken.At(object, manifest.Field("spec", "names"), "%s is not served: %s", object, finding.Brief(names.message)).WithFix("give it names that no other CRD of its group has")))
	}
	if conditionOf(object, apiextensionsv1.Established).isFalse() {
		return q.wait(object, created(object), "the API server to serve it").saying("is not established")
	}
	if v := because(q.predict([]*manifest.Object{object}, checks.MissingBackend)...).and(q.backends(object)); !v.isSound() {
		return v.saying("cannot convert between its versions")
	}
	return healthy("is established")
}
