package diagnose

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// isAddon is also true of the objects of an AddonKind, once the operator has seen them.
func isAddon(object *manifest.Object) bool {
	return slices.Contains(object.GetFinalizers(), v1alpha1.Finalizer) && object.Text(manifest.Field("status", "release")) != ""
}

// addon examines the objects of its release as they are now. What is gone or was never made is known only from its status.
func (e examiner) addon(object *manifest.Object) graph.Result {
	var status v1alpha1.AddonStatus
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Block(manifest.Field("status")), &status)
	if err != nil || kube.IsBehind(object) {
		return e.custom(object)
	}
	release := record.Release{Namespace: object.GetNamespace(), Name: status.Release}
	results := e.followEach(graph.Owns, where(e.everything(object.GetNamespace(), labels.Everything()), release.Owns))
	state, condition := e.reported(object)
	if condition.Reason == "DependencyNotReady" {
		results = append(results, e.visit.FollowAll(e.addonDependencies(object))...)
	}
	if state == finding.Failing {
		results = append(results, recorded(object, status.Findings, results))
	}
	switch result := graph.All(results); {
	case result.IsFailing():
		return result.Saying("is not ready")
	case state == finding.Healthy:
		return result.And(graph.Healthy("")).Saying("is ready")
	case state == finding.Failing:
		return e.explainStatus(object, condition).Saying("is not ready")
	default:
		return result.And(e.wait(object, condition.Since, "its operator: %s", finding.Brief(condition.Message))).Saying("is not ready")
	}
}

func (e examiner) addonDependencies(addon *manifest.Object) []graph.Dependency {
	var dependencies []graph.Dependency
	for _, field := range addon.Expand("spec.dependsOn.*.name") {
		if needed := e.get(kube.Key(v1alpha1.GroupVersion.WithKind("Addon").GroupKind(), addon.GetNamespace(), addon.Text(field))); needed != nil {
			at := finding.Site{Object: addon, Field: field}
			dependencies = append(dependencies, graph.Dependency{Node: e.nodeOf(needed), Relation: graph.WaitsFor, Site: at})
		}
	}
	return dependencies
}

// recorded returns the errors in a status, but for those of a rule that has been found afresh.
func recorded(addon *manifest.Object, kept []v1alpha1.Finding, fresh []graph.Result) graph.Result {
	isFresh := map[string]bool{}
	for _, result := range fresh {
		cause, _ := result.Best()
		isFresh[cause.Rule] = true
	}
	var causes []finding.Finding
	for i, stored := range kept {
		if finding.Severity(stored.Severity) != finding.Error || isFresh[stored.Rule] {
			continue
		}
		found := finding.Finding{
			Rule: stored.Rule, Severity: finding.Error, Stage: finding.Stage(stored.Stage),
			Message: stored.Message, Fix: stored.Fix, Object: manifest.Ref(stored.Object), Field: stored.Field,
			Target: finding.Target{Object: addon.Key(), Name: strconv.Itoa(i)},
		}
		for _, seen := range stored.Evidence {
			found = found.WithEvidence(finding.Source(seen.Source), seen.Text)
		}
		causes = append(causes, found)
	}
	return blame(causes...)
}
