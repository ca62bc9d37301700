package diagnose

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

var routeKinds = []schema.GroupKind{
	kube.Ingress, kube.HTTPRoute, kube.GRPCRoute,
	kube.TLSRoute, kube.TCPRoute, kube.UDPRoute,
}

func (q inquiry) route(object *manifest.Object) verdict {
	own := []*manifest.Object{object}
	v := because(q.predict(own, checks.MissingBackend, checks.RouteNotAttached, checks.DuplicateRoute)...).and(q.backends(object))
	for _, field := range object.Expand("spec.tls.*.secretName") {
		key := kube.Key(kube.Secret, object.GetNamespace(), object.Text(field))
		if _, presence := q.Observed.Get(key); presence == cluster.Absent && key.Name != "" {
			secret := q.absent(need{checks.MissingTLSSecret, object, field, key, "has no certificate"})
			// Most controllers serve a certificate of their own instead.
			if simulate.ProviderOn(q.Observed, key) == nil {
				secret = secret.doubted("its controller may serve a default certificate")
			}
			v = v.and(secret)
		}
	}
	for _, field := range object.Expand("status.parents.*.conditions.*") {
		if state := conditionAt(object, field); state.isFalse() && !v.isFailing() && (state.kind == "Accepted" || state.kind == "ResolvedRefs") {
			v = v.and(because(state.seen.backs(checks.RouteNotAttached.At(object, manifest.Field("spec"), "the Gateway does not serve %s (%s): %s", object, state.reason, finding.Brief(state.message)).
				WithFix("change what its controller names, in the route or in the Gateway's listeners"))))
		}
	}
	if v.isSound() {
		return healthy("leads to ready pods")
	}
	return v.saying("does not serve all of its requests")
}

// backends examines the Services that an object sends requests to.
func (q inquiry) backends(object *manifest.Object) verdict {
	var services []*manifest.Object
	for _, key := range checks.Backends(object) {
		if service, _ := q.Observed.Get(key); service != nil {
			services = append(services, service)
		}
	}
	return all(each(services, func(service *manifest.Object) verdict { return q.followService(service, demand{}) }))
}
