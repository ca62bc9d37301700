package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rendered"
	"github.com/berth-dev/berth/internal/rule"
)

// How much is gathered: objects in all, pods of one workload, and events and lines of one object.
const mostObjects, mostPods, mostEvents, mostLines = 12, 2, 8, 30

// withObservations adds the status, the events and the end of the logs of what fails for no cause that the result names.
// If nothing is seen to fail, it adds those of the objects that were asked about by name.
func (s Scope) withObservations(ctx context.Context, result finding.Result, view cluster.Observed) finding.Result {
	if !s.Gathers {
		return result
	}
	var keys []manifest.Key
	isExplained := map[manifest.Ref]bool{}
	for _, found := range result.Findings {
		if found.Confidence == finding.SymptomOnly || found.Is(rule.ProbableCause) {
			keys = append(keys, found.Object.Key())
		} else if found.Severity == finding.Error {
			for _, affected := range found.Affects {
				isExplained[affected] = true
			}
		}
	}
	for _, subject := range result.Subjects {
		if !isExplained[subject.Object] && (subject.State != finding.Healthy || len(s.Targets) > 0) {
			keys = append(keys, subject.Object.Key())
		}
	}
	secrets, isGathered := redact.NewCluster(view, s.Namespace), map[manifest.Key]bool{}
	for _, key := range keys {
		for _, object := range withPods(view, key) {
			if !isGathered[object.Key()] && len(isGathered) < mostObjects {
				isGathered[object.Key()] = true
				result.Observations = append(result.Observations, observe(view, secrets.In(ctx, object.GetNamespace()), object)...)
			}
		}
	}
	return result
}

func withPods(view cluster.View, key manifest.Key) []*manifest.Object {
	if key.Name == "" {
		return nil
	}
	object, _ := view.Get(key)
	if object == nil {
		return nil
	}
	objects := []*manifest.Object{object}
	if selector, _, _ := unstructured.NestedStringMap(object.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
		pods, _ := view.List(kube.Pod, key.Namespace)
		for _, pod := range pods {
			if len(objects) <= mostPods && labels.SelectorFromSet(selector).Matches(labels.Set(pod.GetLabels())) {
				objects = append(objects, pod)
			}
		}
	}
	return objects
}

func observe(view cluster.Observed, redactor *redact.Redactor, object *manifest.Object) (observations []finding.Observation) {
	add := func(source finding.Source, container string, lines []string, most int) {
		if text := strings.Join(lines[max(0, len(lines)-most):], "\n"); strings.TrimSpace(text) != "" {
			observations = append(observations, finding.Observation{Object: object.Ref(), Container: container, Evidence: finding.Evidence{Source: source, Text: text}})
		}
	}
	for _, name := range slices.Concat(object.Texts("spec.initContainers.*.name"), object.Texts("spec.containers.*.name")) {
		for _, isPrevious := range []bool{true, false} {
			if log, _ := view.Log(cluster.Run{Source: object.Key(), Container: name, IsPrevious: isPrevious}); log.Text != "" {
				add(finding.FromLog, name, strings.Split(strings.TrimSpace(redactor.Text(log.Text)), "\n"), mostLines)
				break
			}
		}
	}
	events, _ := view.List(kube.Event, cmp.Or(object.GetNamespace(), "default"))
	var lines []string
	for _, event := range events {
		text := func(keys ...string) string { return event.Text(manifest.Field(keys...)) }
		if text("involvedObject", "kind") == object.GetKind() && text("involvedObject", "name") == object.GetName() {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s: %s", text("lastTimestamp"), text("type"), text("reason"), text("message"))))
		}
	}
	slices.Sort(lines)
	add(finding.FromEvent, "", lines, mostEvents)
	if status, hasStatus := redactor.Object(object).Object["status"]; hasStatus {
		add(finding.FromStatus, "", []string{string(rendered.YAML(status))}, 1)
	}
	return observations
}
