package diagnose

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (e examiner) autoscaler(object *manifest.Object) graph.Result {
	if able := kube.ConditionOf(object, autoscalingv2.AbleToScale); able.IsFalse() {
		// Its target may be there as another kind.
		predicted := e.predict(finding.NoStatus, append(e.serversIn(object.GetNamespace()), object)...)
		result := predicted.confirm().Or(func() graph.Result { return e.withoutMetrics(object, able) })
		return result.WithOwn(conditionQuote(object, able).support).Saying("cannot scale")
	}
	predicted := e.predict(finding.NoStatus, object)
	active := kube.ConditionOf(object, autoscalingv2.ScalingActive)
	if !active.IsFalse() || active.Reason == "ScalingDisabled" {
		return graph.Healthy("can scale").And(predicted.asPredicted())
	}
	result := predicted.confirm().Or(func() graph.Result {
		if e.IsSuspected {
			return e.withoutMetrics(object, active)
		}
		return e.withoutMetrics(object, active).Doubted("its workload keeps the pods that it has")
	})
	return result.WithOwn(conditionQuote(object, active).support).Saying("cannot scale")
}

// metricsGroups have the API that an autoscaler has failed to read, by the reason of its condition.
var metricsGroups = map[string]string{
	"FailedGetResourceMetric": "metrics.k8s.io",
	"FailedGetExternalMetric": "external.metrics.k8s.io",
	"FailedGetPodsMetric":     "custom.metrics.k8s.io",
	"FailedGetObjectMetric":   "custom.metrics.k8s.io",
}

func (e examiner) withoutMetrics(object *manifest.Object, condition kube.Condition) graph.Result {
	if group, isKnown := metricsGroups[condition.Reason]; isKnown {
		servers := where(e.list(kube.APIService, ""), func(service *manifest.Object) bool {
			return service.Text(manifest.Field("spec", "group")) == group
		})
		if len(servers) == 0 && (e.knowsAll(kube.APIService, "") || message.Says(condition.Message, message.ResourceNotServed)) {
			found := rule.APIUnavailable.At(object, manifest.Field("spec", "metrics"), "%s gets no metrics: nothing on the cluster serves the API %s",
				object, group)
			return blame(found.WithFix("install metrics-server, or the adapter for these metrics").For(finding.Target{Name: group}))
		}
		if server := e.followAll(graph.OperatedBy, servers[:min(len(servers), 1)]); !server.IsFine() {
			return server
		}
	}
	if !e.isOver(provisionTime, condition.Since) {
		return graph.Starting("%s waits for its first metrics", object)
	}
	return blame(rule.ResourceNotReady.At(object, nil, "%s cannot scale: %s", object, finding.Brief(condition.Message)).
		WithFix("fix what the message names"))
}
