package diagnose

import (
	"slices"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// operatorAspect is the node for why the operator of a resource has not done its work, whatever else fails.
func (e examiner) operatorAspect(object *manifest.Object) graph.Node {
	return e.aspectOf(object, "operator", func(e examiner) graph.Result {
		state, condition := e.reported(object)
		result := e.operated(object, state != finding.Healthy)
		if state == finding.Failing && !result.IsFailing() {
			// A status that only repeats the symptom says less than the need that has led here.
			if own := e.explainStatus(object, condition); own.IsNamed() {
				result = own
			}
		}
		return result.Saying("is not reconciled")
	})
}

// operated asks the operator of a resource: what it logs about it, and whether it runs at all.
func (e examiner) operated(object *manifest.Object, isTroubled bool) graph.Result {
	operators := e.operatorsOf(object, "")
	for _, operator := range operators {
		if logged := e.reconciliation(object, operator, isTroubled); logged.HasCause() {
			return logged
		}
	}
	isUntouched := object.Object["status"] == nil
	switch {
	case len(operators) == 0 && isUntouched:
		return e.noOperator(object)
	case len(operators) == 0, !isTroubled && !isUntouched:
		return graph.Result{}
	}
	if wanted, _ := kube.Replicas(operators[0]); wanted == 0 && len(operators) == 1 {
		replicas := manifest.Field("spec", "replicas")
		return blame(rule.NoOperator.At(operators[0], replicas, "nothing serves %s: its operator, %s, runs no pods", object, operators[0]).
			WithFix("scale it up"))
	}
	// What an operator that runs fails at for other resources is not this one's cause.
	return graph.All(where(e.followEach(graph.OperatedBy, operators), func(result graph.Result) bool { return result.State != finding.Unknown }))
}

func (e examiner) noOperator(object *manifest.Object) graph.Result {
	served, _ := e.Server.Resource(object.GroupKind())
	crd := e.get(kube.Key(kube.CRD, "", served.String()))
	expectsStatus := crd != nil && slices.ContainsFunc(crd.Expand("spec.versions.*.subresources.status"), crd.Has)
	if !expectsStatus || !e.knowsAll(kube.ClusterRoleBinding, "") || !e.isOver(settleTime, created(object)) {
		return graph.Result{}
	}
	group := object.GroupKind().Group
	return blame(rule.NoOperator.At(object, nil, "%s has no status, and Berth finds no operator for its kind", object).
		WithFix("install the operator of %s, or see whether it watches this namespace", group).
		For(finding.Target{Name: group}))
}

// programsOf returns the containers that run in a few pods of a workload, those of its leader first.
// In an excerpt without its pods, they are those whose log is shown.
func (e examiner) programsOf(workload *manifest.Object) []program {
	pods := e.podsOf(workload)
	if len(pods) == 0 {
		return e.loggedProgramsOf(workload)
	}
	leader := e.leaderAmong(pods)
	pods = append([]*manifest.Object{leader}, where(pods, func(pod *manifest.Object) bool { return pod != leader })...)
	var programs []program
	for _, pod := range pods[:min(len(pods), maxPods)] {
		for _, c := range e.podOf(pod).containers() {
			if !c.runsOnce() && !c.isInjected {
				programs = append(programs, c.program)
			}
		}
	}
	return programs
}
