package checks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkTargets(p *pass) {
	for _, object := range p.own(kube.HorizontalPodAutoscaler) {
		checkScaleTarget(p, object)
	}
	for _, object := range p.own(kube.PodDisruptionBudget) {
		budget := simulate.Stored[*policyv1.PodDisruptionBudget](p.Cluster, object)
		if budget == nil || budget.Spec.Selector == nil || len(budget.Spec.Selector.MatchLabels) == 0 {
			continue
		}
		if found, isEmpty := p.emptySelection(object, manifest.Field("spec", "selector", "matchLabels"), budget.Spec.Selector.MatchLabels, "protects nothing"); isEmpty {
			p.report(found.As(finding.Warning))
		}
	}
}

func checkScaleTarget(p *pass, autoscaler *manifest.Object) {
	field := manifest.Field("spec", "scaleTargetRef")
	kind := schema.FromAPIVersionAndKind(autoscaler.Text(field.Child("apiVersion")), autoscaler.Text(field.Child("kind"))).GroupKind()
	r := referenceAt(autoscaler, field.Child("name"), kube.Key(kind, autoscaler.GetNamespace(), autoscaler.Text(field.Child("name"))))
	_, presence := p.Get(r.To)
	var near []*simulate.Workload
	if presence != cluster.Present {
		near = p.labelled(r.To.Namespace, nil)
	}
	namesake := slices.IndexFunc(near, func(w *simulate.Workload) bool { return w.GetName() == r.To.Name && !w.Completes() })
	switch {
	case kind == kube.DaemonSet:
		p.report(rule.MissingTarget.At(autoscaler, field.Child("kind"), "%s cannot scale a DaemonSet, which runs one pod on each node", autoscaler).WithFix("remove the autoscaler, or use a Deployment"))
	case namesake >= 0:
		w := near[namesake]
		found := rule.MissingTarget.At(autoscaler, field.Child("kind"), "%s scales nothing: it names the %s %q, and what has that name is a %s", autoscaler, kind, r.To.Name, w.GroupKind()).
			WithRelated(simulate.Where(w.Object), "the %s is here", w.GetKind()).
			WithFix("set scaleTargetRef to apiVersion %s and kind %s", w.GetAPIVersion(), w.GetKind())
		if presence == cluster.Unknown {
			found = found.As(finding.Warning)
		}
		p.report(found)
	default:
		if target, missing := p.resolve(r); missing != nil {
			p.reportAbsence(missing, p.finding(missing, "scales nothing"))
		} else if w := p.WorkloadOf(target); w != nil && w.IsValid {
			checkUtilization(p, autoscaler, w)
		}
	}
}

func checkUtilization(p *pass, autoscaler *manifest.Object, w *simulate.Workload) {
	if ranges, _ := p.List(kube.LimitRange, w.GetNamespace()); len(ranges) > 0 || w.Pod.Spec.Resources != nil {
		return
	}
	for _, metric := range autoscaler.Expand("spec.metrics.*.resource") {
		name := corev1.ResourceName(autoscaler.Text(metric.Child("name")))
		for container := range w.Containers() {
			if _, isSet := container.Resources.Requests[name]; !isSet && container.RunsAlongside() && autoscaler.Text(metric.Child("target", "type")) == "Utilization" {
				p.report(rule.MissingTarget.At(autoscaler, metric.Child("name"), "%s cannot work out the utilization of %s: the container %q of %s requests none", autoscaler, name, container.Name, w).
					As(finding.Warning).
					WithRelated(w.Locate(container.Field.Child("resources"), manifest.AtKey).Location, "that container is here").
					WithFix("give the container a %s request", name))
				return
			}
		}
	}
}
