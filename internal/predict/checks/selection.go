package checks

import (
	"cmp"
	"maps"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// selected returns the known workloads of a namespace that a selector matches. Those of the install come first, and spare a look at the cluster.
func (p *pass) selected(namespace string, selector map[string]string) []*simulate.Workload {
	isOther := func(w *simulate.Workload) bool {
		return w.GetNamespace() != namespace || !selects(selector, w.Pod.Labels)
	}
	if own := slices.DeleteFunc(slices.Clone(p.labelled(namespace, selector)), isOther); len(own) > 0 {
		return own
	}
	others := p.foreign.Get(namespace, func() []*simulate.Workload {
		all, _ := p.WorkloadsIn(namespace)
		return slices.DeleteFunc(all, func(w *simulate.Workload) bool {
			return p.Own(w.Key()) == w.Object && w.Phase != manifest.PhaseOnDemand
		})
	})
	return slices.DeleteFunc(slices.Clone(others), isOther)
}

// controllerLabels differ from pod to pod, so the one simulated pod says nothing of them.
var controllerLabels = []string{
	appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey, appsv1.DefaultDeploymentUniqueLabelKey,
	batchv1.JobCompletionIndexAnnotation,
}

// emptySelection reports a selector of pods that matches none.
func (p *pass) emptySelection(object *manifest.Object, field manifest.Path, selector map[string]string, outcome rule.Outcome) (finding.Finding, bool) {
	namespace := object.GetNamespace()
	if len(p.selected(namespace, selector)) > 0 || slices.ContainsFunc(controllerLabels, func(key string) bool { return selector[key] != "" }) || p.operandHasPods(namespace, selector) {
		return finding.Finding{}, false
	}
	_, isComplete := p.WorkloadsIn(namespace)
	may := func(verb string, resource schema.GroupResource) bool {
		return len(p.allowedTo(verb, resource, namespace, "")) > 0
	}
	mayMake := len(p.Operands(namespace)) > 0 || slices.ContainsFunc(podMakers, func(resource schema.GroupResource) bool { return may("create", resource) })
	mayLabel := may("patch", podMakers[0]) || may("update", podMakers[0])
	near, key := p.nearestWorkload(object, selector, mayMake || !isComplete)
	switch {
	case near == nil && (mayMake || mayLabel || !isComplete), near != nil && mayLabel && !isSlip(selector, key, near.Pod.Labels) && near.Pod.Labels[key] == "":
		return finding.Finding{}, false
	case near == nil:
		return rule.SelectsNothing(p.rule, finding.Site{Object: object, Field: field}, outcome, selector).As(finding.Warning), true
	}
	found := p.rule.At(object, field.Child(key), "%s %s: its selector asks for %s=%s, which the pods of %s do not have", object, outcome, key, selector[key], near).
		WithRelated(near.Locate(near.Template().Child("metadata", "labels"), manifest.AtKey).Location, "those pods have %s", templateLabels(near)).
		WithFix("make the selector and the labels of the pod template agree")
	if near.GetNamespace() != namespace {
		found = p.rule.At(object, manifest.Field("metadata", "namespace"), "%s %s: the pods that its selector matches are in the namespace %s", object, outcome, near.GetNamespace()).
			WithRelated(simulate.Where(near.Object), "those pods are here").
			WithFix("put it into the namespace of its pods")
	}
	if mayMake || !isComplete {
		found = found.As(finding.Warning)
	}
	return found, true
}

var podMakers = []schema.GroupResource{{Resource: "pods"}, {Group: "apps", Resource: "deployments"}, {Group: "apps", Resource: "statefulsets"}, {Group: "apps", Resource: "daemonsets"}}

func templateLabels(w *simulate.Workload) string {
	written := maps.Clone(w.Pod.Labels)
	maps.DeleteFunc(written, func(key, _ string) bool { return slices.Contains(controllerLabels, key) })
	return cmp.Or(labels.Set(written).String(), "no labels")
}

// operandHasPods looks for a custom resource with a pod template, such as a Rollout.
func (p *pass) operandHasPods(namespace string, selector map[string]string) bool {
	return slices.ContainsFunc(p.Operands(namespace), func(operand *manifest.Object) bool {
		podLabels, _, _ := unstructured.NestedStringMap(operand.Object, "spec", "template", "metadata", "labels")
		return selects(selector, podLabels)
	})
}

// nearestWorkload returns the workload of the install that a selector was probably meant for, and a key in which they differ.
// Where other pods may exist, to differ in only one key is not enough.
func (p *pass) nearestWorkload(object *manifest.Object, selector map[string]string, mayBeOthers bool) (nearest *simulate.Workload, key string) {
	var differing []string
	best, keys := 0, slices.Sorted(maps.Keys(selector))
	for _, w := range p.candidatesFor(object) {
		isNamesake := w.GetName() == object.GetName()
		if !isNamesake && w.GetNamespace() != object.GetNamespace() {
			continue
		}
		differing = slices.DeleteFunc(append(differing[:0], keys...), func(key string) bool { return w.Pod.Labels[key] == selector[key] })
		if len(differing) == 0 && isNamesake && !p.HasAssumedNamespace(w.Key()) && !p.HasAssumedNamespace(object.Key()) {
			return w, ""
		}
		if w.GetNamespace() != object.GetNamespace() || len(differing) == 0 || w.Completes() {
			continue
		}
		score := 0
		for _, sign := range []bool{isNamesake, !mayBeOthers && len(differing) == 1 && len(selector) > 1} {
			if sign {
				score++
			}
		}
		// The third sign is costly, and is looked for only where it would win.
		if score >= best && len(differing) == 1 && isSlip(selector, differing[0], w.Pod.Labels) {
			score++
		}
		if score > best {
			nearest, key, best = w, differing[0], score
		}
	}
	return nearest, key
}

// candidatesFor returns the workloads with the name of an object, and those of its namespace that stand nearest to it.
func (p *pass) candidatesFor(object *manifest.Object) []*simulate.Workload {
	byPosition := func(w *simulate.Workload, position int) int { return p.Position(w.Object) - position }
	beside := p.labelled(object.GetNamespace(), nil)
	middle, _ := slices.BinarySearchFunc(beside, p.Position(object), byPosition)
	candidates := slices.Concat(around(beside, middle), p.named(object.GetName()))
	slices.SortFunc(candidates, func(a, b *simulate.Workload) int { return byPosition(a, p.Position(b.Object)) })
	return slices.Compact(candidates)
}

// isSlip reports whether pods have a label of a selector under a like key, or with a like value.
func isSlip(selector map[string]string, key string, podLabels map[string]string) bool {
	if suggest.IsNear(selector[key], podLabels[key]) {
		return true
	}
	for other, value := range podLabels {
		if value == selector[key] && (suggest.IsNear(key, other) || path.Base(other) == path.Base(key) || key == "app" && path.Base(other) == "name") {
			return true
		}
	}
	return false
}
