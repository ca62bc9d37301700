package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/health"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// reported returns what a custom resource says of itself, with secrets hidden. The state is empty if that is nothing.
func (e examiner) reported(object *manifest.Object) (finding.State, kube.Condition) {
	state, condition := health.Reported(object)
	condition.Message = e.mask(object.GetNamespace(), condition.Message)
	return state, condition
}

// custom examines a custom resource: what it owns, what it refers to, its operator, and what that says of it.
func (e examiner) custom(object *manifest.Object) graph.Result {
	if state, _ := health.Reported(object); state == finding.Healthy && !e.IsSuspected {
		return graph.Healthy("is ready")
	}
	state, condition := e.reported(object)
	isTroubled := state == finding.Failing || state == finding.Starting
	result := e.followAll(graph.Owns, e.partsOf(object, isTroubled))
	if isTroubled {
		missed := e.dangling(object, condition.Message).WithOwn(conditionQuote(object, condition).support)
		result = result.And(missed).And(e.followAll(graph.MayNeed, e.referents(object)))
	}
	if !result.IsFailing() {
		result = result.And(e.operated(object, isTroubled))
	}
	if !isTroubled && !result.IsFailing() {
		result = result.And(e.dangling(object, "").Doubted("it reports no failure")).And(e.selections(object))
	}
	switch {
	case result.IsFailing(), result.HasCause() && state != finding.Failing:
	case state == finding.Healthy:
		return graph.Healthy("is ready")
	case state == "" && result.IsFine():
		return graph.Healthy("reports no state, and shows no fault")
	case state == finding.Failing, state == finding.Starting && condition.Message != "" && e.isOver(progressDeadline, condition.Since):
		result = result.And(e.explainStatus(object, condition))
	case result.IsFine():
		said := finding.Brief(cmp.Or(condition.Message, condition.Reason))
		result = e.wait(object, cmp.Or(condition.Since, created(object)), "%s", withDetail("its operator", ": ", said))
	}
	if isTroubled {
		return result.Saying("is not ready")
	}
	return result.Saying("does not work")
}

// explainStatus explains a resource by a condition of its own, in which secrets are hidden.
func (e examiner) explainStatus(object *manifest.Object, condition kube.Condition) graph.Result {
	text, seen := condition.Message, conditionQuote(object, condition)
	if condition.Type == "" && condition.Reason != "" {
		seen.Text = withDetail(condition.Reason, ": ", text) // a phase
	}
	if warning, isSeen := e.events(object).warnings().last(); isSeen && text == "" {
		text, seen = warning.Text, warning.quote
	}
	operator, clue := unknownProgram("its operator"), logs.Entry{Message: text}.Clue()
	if operators := e.operatorsOf(object, ""); len(operators) > 0 {
		if programs := e.programsOf(operators[0]); len(programs) > 0 {
			operator = programs[0]
		}
	}
	if result := e.explainFor(object, operator, clue, ""); result.IsFailing() {
		return result.WithOwn(seen.support)
	}
	reason := finding.Brief(cmp.Or(text, condition.Reason, condition.Type))
	return seen.blame(rule.ResourceNotReady.At(object, fieldNamedBy(object, text), "%s is not ready: %s", object, reason).
		WithFix("%s; %s shows more", remedyFor(text, "fix what its operator names"), kubectl("describe", object.Key())))
}

var partKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.ReplicaSet, kube.Job, kube.Pod, kube.PersistentVolumeClaim}

// partsOf returns what a resource owns. For one that is not ready, that includes the custom resources of its project.
func (d *Diagnoser) partsOf(object *manifest.Object, isTroubled bool) []*manifest.Object {
	kinds := partKinds
	if isTroubled {
		domain := domainOf(object.GroupKind().Group)
		kinds = slices.Concat(kinds, where(d.customKinds(true), func(kind schema.GroupKind) bool { return domainOf(kind.Group) == domain }))
	}
	return slices.Concat(each(kinds, func(kind schema.GroupKind) []*manifest.Object {
		owned := d.owned(object, kind)
		// Of runs and attempts, only the last says how things stand.
		if len(owned) > 1 && (kind == kube.Job || slices.ContainsFunc(owned, hasRevision)) {
			return []*manifest.Object{slices.MaxFunc(owned, byAge)}
		}
		return owned
	})...)
}

func hasRevision(object *manifest.Object) bool {
	for key := range object.GetAnnotations() {
		if strings.HasSuffix(key, "revision") {
			return true
		}
	}
	return false
}

// domainOf returns the part of a group that names its project: "cert-manager.io" of "acme.cert-manager.io".
func domainOf(group string) string {
	parts, kept := strings.Split(group, "."), 2
	if strings.HasSuffix(group, "k8s.io") {
		kept = 3
	}
	return strings.Join(parts[max(0, len(parts)-kept):], ".")
}
