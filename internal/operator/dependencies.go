package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/api/v1alpha1"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/addon"
)

// awaitDependencies says in the status what is waited for, if anything is.
func (t *reconciliation) awaitDependencies(ctx context.Context) (mayGo bool, err error) {
	for _, needed := range t.request.Spec.DependsOn {
		other, err := t.addonNamed(ctx, needed.Name)
		if err != nil {
			return false, err
		}
		if other != nil && isReady(other) {
			continue
		}
		t.status.LastAttempt, t.status.Findings = &v1alpha1.Attempt{}, nil
		if other == nil {
			return false, t.setStatus(ctx, reconciling, "DependencyNotReady", fmt.Sprintf("waiting: the Addon %s does not exist", needed.Name))
		}
		if cycle := t.wayBack(ctx, other, map[string]bool{}); cycle != nil {
			return false, t.setStatus(ctx, stalled, "DependencyCycle", "it depends on itself: "+strings.Join(slices.Insert(cycle, 0, t.object.GetName()), " → "))
		}
		return false, t.setStatus(ctx, reconciling, "DependencyNotReady", fmt.Sprintf("waiting: the Addon %s is not ready", needed.Name))
	}
	return true, nil
}

func (t *reconciliation) addonNamed(ctx context.Context, name string) (*manifest.Object, error) {
	return t.get(ctx, addon.OfAddon, client.ObjectKey{Namespace: t.object.GetNamespace(), Name: name})
}

func isReady(object *manifest.Object) bool {
	status, err := statusOf(object)
	return err == nil && status.ObservedGeneration == object.GetGeneration() && readinessOf(status).Status == metav1.ConditionTrue
}

// wayBack returns the names by which an Addon depends on that of the reconciliation, or nil.
func (t *reconciliation) wayBack(ctx context.Context, from *manifest.Object, isSeen map[string]bool) []string {
	if from == nil || isSeen[from.GetName()] {
		return nil
	}
	if isSeen[from.GetName()] = true; from.GetUID() == t.object.GetUID() {
		return []string{from.GetName()}
	}
	for _, name := range from.Texts("spec.dependsOn.*.name") {
		next, _ := t.addonNamed(ctx, name) // without it, the next reconciliation asks again
		if rest := t.wayBack(ctx, next, isSeen); rest != nil {
			return slices.Insert(rest, 0, from.GetName())
		}
	}
	return nil
}
