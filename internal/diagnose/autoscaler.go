package diagnose

import (
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

func (q inquiry) autoscaler(object *manifest.Object) verdict {
	able, active := conditionOf(object, autoscalingv2.AbleToScale), conditionOf(object, autoscalingv2.ScalingActive)
	state := able
	if !able.isFalse() {
		state = active
	}
	predictions := q.predict([]*manifest.Object{object}, checks.MissingTarget)
	if !state.isFalse() || state.reason == "ScalingDisabled" {
		return healthy("can scale").and(because(predictions...))
	}
	if able.isFalse() {
		// Its target may be there as another kind.
		predictions = q.predict(append(q.workloadsIn(object.GetNamespace()), object), checks.MissingTarget)
	}
	return confirmed(predictions, nil).or(func() verdict {
		v := q.withoutMetrics(object, state)
		if !q.isAsked && !able.isFalse() {
			v = v.doubted("its workload keeps the pods that it has")
		}
		return v
	}).seenIn(state.seen).saying("cannot scale")
}

func (q inquiry) withoutMetrics(object *manifest.Object, state condition) verdict {
	group := map[string]string{"FailedGetResourceMetric": "metrics.k8s.io", "FailedGetExternalMetric": "external.metrics.k8s.io", "FailedGetPodsMetric": "custom.metrics.k8s.io", "FailedGetObjectMetric": "custom.metrics.k8s.io"}[state.reason]
	services, areAllKnown := q.Observed.List(kube.APIService, "")
	i := slices.IndexFunc(services, func(service *manifest.Object) bool { return service.Text(manifest.Field("spec", "group")) == group })
	switch {
	case group != "" && i >= 0:
		if v := q.follow(services[i]); !v.isSound() {
			return v
		}
	case group != "" && (areAllKnown || strings.Contains(state.message, "could not find the requested resource")):
		return becauseOf("API "+group, APIUnavailable.At(object, manifest.Field("spec", "metrics"), "%s gets no metrics: nothing on the cluster serves the API %s", object, group).
			WithFix("install metrics-server, or the adapter for these metrics"))
	}
	if !q.isOver(provisioning, state.since) {
		return starting("%s waits for its first metrics", object)
	}
	return because(ResourceNotReady.At(object, nil, "%s cannot scale: %s", object, finding.Brief(state.message)).WithFix("mend what the message names"))
}
