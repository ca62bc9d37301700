package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// isAddon is also true of the objects of an AddonKind, once the operator has seen them.
func isAddon(object *manifest.Object) bool {
	return slices.Contains(object.GetFinalizers(), v1alpha1.Finalizer) && object.Text(manifest.Field("status", "release")) != ""
}

// addon examines the objects of its release as they are now. What is gone or was never made is known only from its status.
func (q inquiry) addon(object *manifest.Object) verdict {
	var status v1alpha1.AddonStatus
	content := object.Block(manifest.Field("status"))
	if runtime.DefaultUnstructuredConverter.FromUnstructured(content, &status) != nil || isBehind(object) {
		return q.custom(object)
	}
	release := record.Release{Namespace: object.GetNamespace(), Name: status.Release}
	parts := slices.DeleteFunc(q.everything(object.GetNamespace(), labels.Everything()), func(part *manifest.Object) bool { return !release.Owns(part) })
	state, said := standingOf(object)
	if said.reason == "DependencyNotReady" {
		for _, name := range object.Texts("spec.dependsOn.*.name") {
			if needed := q.get(v1alpha1.GroupVersion.WithKind("Addon").GroupKind(), object.GetNamespace(), name); needed != nil {
				parts = append(parts, needed)
			}
		}
	}
	v := all(each(parts, q.follow))
	if state == finding.Failing {
		v = v.and(recorded(status.Findings, v))
	}
	switch {
	case v.isFailing():
		return v.saying("is not ready")
	case state == finding.Healthy:
		return v.and(healthy("is ready")).saying("is ready")
	case state == finding.Failing:
		return q.ownWords(object, said).saying("is not ready")
	}
	return v.and(q.wait(object, said.since, "its operator: %s", finding.Brief(said.message))).saying("is not ready")
}

// recorded returns the errors in a status, but for those of a rule that has been found afresh.
func recorded(findings []v1alpha1.Finding, fresh verdict) verdict {
	var v verdict
	for _, kept := range findings {
		if finding.Severity(kept.Severity) != finding.Error || slices.ContainsFunc(fresh.causes, func(c cause) bool { return c.Rule == kept.Rule }) {
			continue
		}
		found := finding.Finding{
			Rule: kept.Rule, Severity: finding.Error, Stage: finding.Stage(kept.Stage),
			Message: kept.Message, Fix: kept.Fix, Object: manifest.Ref(kept.Object), Field: kept.Field,
		}
		for _, seen := range kept.Evidence {
			found = found.WithEvidence(finding.Source(seen.Source), seen.Text)
		}
		v = v.and(becauseOf(found.Rule+found.Message, found))
	}
	return v
}
