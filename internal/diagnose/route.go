package diagnose

import (
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) route(object *manifest.Object) graph.Result {
	result := e.predict(finding.NoStatus, object).asPredicted().And(e.backends(object)).And(e.certificates(object))
	if !result.IsFailing() {
		result = result.And(refusedByGateway(object))
	}
	if result.IsFine() {
		return graph.Healthy("leads to ready pods")
	}
	return result.Saying("does not serve all of its requests")
}

// certificates examines the TLS Secrets of an Ingress.
func (e examiner) certificates(ingress *manifest.Object) graph.Result {
	var results []graph.Result
	for _, field := range ingress.Expand("spec.tls.*.secretName") {
		secret := kube.Key(kube.Secret, ingress.GetNamespace(), ingress.Text(field))
		if secret.Name == "" || e.presenceOf(secret) != cluster.Absent {
			continue
		}
		result := e.absent(need{rule.MissingTLSSecret, finding.Site{Object: ingress, Field: field}, "has no certificate", secret})
		if simulate.ProviderOn(e.Observed, secret) == nil {
			result = result.Doubted("its controller may serve a default certificate")
		}
		results = append(results, result)
	}
	return graph.All(results)
}

func refusedByGateway(route *manifest.Object) graph.Result {
	for _, field := range route.Expand("status.parents.*.conditions.*") {
		condition := kube.ConditionAt(route, field)
		if condition.IsFalse() && (condition.Type == "Accepted" || condition.Type == "ResolvedRefs") {
			found := rule.RouteNotAttached.At(route, manifest.Field("spec"), "the Gateway does not serve %s (%s): %s",
				route, condition.Reason, finding.Brief(condition.Message))
			return conditionQuote(route, condition).blame(found.WithFix("change what its controller names, in the route or in the Gateway's listeners"))
		}
	}
	return graph.Result{}
}
