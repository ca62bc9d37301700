package diagnose

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) apiService(object *manifest.Object) graph.Result {
	available := kube.ConditionOf(object, apiregistrationv1.Available)
	if !available.IsFalse() {
		return graph.Healthy("is available")
	}
	return e.unavailableAPI(object, available).WithOwn(conditionQuote(object, available).support).Saying("is not available")
}

func (e examiner) unavailableAPI(object *manifest.Object, available kube.Condition) graph.Result {
	at := finding.Site{Object: object, Field: manifest.Field("spec", "service")}
	key := kube.Key(kube.Service, object.Text(at.Field.Child("namespace")), object.Text(at.Field.Child("name")))
	if service := e.get(key); service != nil {
		backend := ptr.Deref(typed[apiregistrationv1.APIService](e.Diagnoser, object).Spec.Service, apiregistrationv1.ServiceReference{})
		port := ptr.Deref(backend.Port, anyPort)
		if server := e.call(at, service, port); !server.IsFine() {
			return server
		}
	}
	found := rule.APIUnavailable.On(at, "%s is not available: %s", object, finding.Brief(available.Message))
	switch {
	case available.Reason == "ServiceNotFound":
		return blame(rule.APIUnavailable.On(at, "%s is not available: it calls %s, which does not exist", object, key).
			WithFix("install its add-on again or, if that was removed, run %s", kubectl("delete", object.Key())))
	case available.Reason == "MissingEndpoints":
		return blame(found.WithFix("see why the pods of %s are not ready", key))
	case !e.isOver(settleTime, available.Since):
		return graph.Starting("%s waits for its server to answer", object)
	}
	return blame(found.WithFix("let the control plane reach the port of its pods: " +
		"a firewall, a NetworkPolicy, or a pod network that it is not on may be in the way"))
}

func (e examiner) definition(object *manifest.Object) graph.Result {
	if names := kube.ConditionOf(object, apiextensionsv1.NamesAccepted); names.IsFalse() {
		found := rule.CRDNameTaken.At(object, manifest.Field("spec", "names"), "%s is not served: %s", object, finding.Brief(names.Message))
		return conditionQuote(object, names).blame(found.WithFix("give it names that no other CRD of its group has"))
	}
	if kube.ConditionOf(object, apiextensionsv1.Established).IsFalse() {
		return e.wait(object, created(object), "the API server to serve it").Saying("is not established")
	}
	if conversion := e.predict(finding.NoStatus, object).asPredicted().And(e.backends(object)); !conversion.IsFine() {
		return conversion.Saying("cannot convert between its versions")
	}
	return graph.Healthy("is established")
}
