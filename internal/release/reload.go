package release

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

const (
	// reloadTime covers CoreDNS, which looks at its file every 30 seconds, give or take 15.
	reloadTime = 50 * time.Second
	// kubeletSyncTime is how long a kubelet may take to update a volume, unless its pod changes.
	kubeletSyncTime = 90 * time.Second
	reloadPause     = 2 * time.Second
)

// awaitReloads waits for the pods that load a changed configuration without a restart. One that refuses it fails the revision.
// A program that says nothing in time is taken to have accepted it.
func (r *run) awaitReloads(ctx context.Context, objects []*manifest.Object) error {
	workloads := r.reloading(objects)
	if len(workloads) == 0 {
		return nil
	}
	patience := reloadTime
	for _, workload := range workloads {
		r.observer.Step(fmt.Sprintf("Waiting for %s to reload its configuration", workload))
		if r.touchPods(ctx, workload) != nil {
			patience = reloadTime + kubeletSyncTime
		}
	}
	for deadline := time.Now().Add(patience); len(workloads) > 0 && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return nil // deploy tells an interrupt from the end of the time
		case <-time.After(reloadPause):
		}
		seen, err := r.diagnose(ctx, namesOf(workloads), nil, inRun)
		if err != nil {
			continue
		}
		started := seen.observed.Now().Add(-time.Since(r.started)) // on the cluster's clock
		refusals := slices.DeleteFunc(slices.Clone(seen.Findings), func(found finding.Finding) bool {
			return !found.Is(rule.ConfigurationNotReloaded) || found.Severity != finding.Error || found.Since.Before(started)
		})
		if len(refusals) > 0 {
			return faultOf(refusals...)
		}
		workloads = slices.DeleteFunc(workloads, func(workload *manifest.Object) bool {
			live, _ := seen.observed.Get(workload.Key())
			return live == nil || seen.diagnoser.HasLoadedSince(ctx, live, started)
		})
	}
	return nil
}

var (
	// reloadSign is in the name or the flags of a sidecar that triggers reloads, and reloadDirective in a Corefile.
	reloadSign      = regexp.MustCompile(`(?i)\breload`)
	reloadDirective = regexp.MustCompile(`(?m)^\s*reload\b`)
)

// reloading returns the workloads that show signs of reloading a ConfigMap or a Secret which the run has changed.
func (r *run) reloading(objects []*manifest.Object) []*manifest.Object {
	changed, written := map[manifest.Key]bool{}, cluster.NewSet(objects)
	r.mutex.Lock()
	for _, change := range r.outcome.Changes {
		changed[change.Object.Key()] = change.Action == Configured
	}
	r.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(objects), func(workload *manifest.Object) bool {
		if !slices.Contains(lastingKinds, workload.GroupKind()) {
			return true
		}
		hasReloader := workload.Find(kube.PodField(workload, "containers"), reloadSign.MatchString) != nil
		return !slices.ContainsFunc(kube.PodSources(workload), func(source kube.PodSource) bool {
			return source.Volume != "" && changed[source.To] &&
				(hasReloader || written.Get(source.To).Find(manifest.Field("data"), reloadDirective.MatchString) != nil)
		})
	})
}

// touchPods changes an annotation of a workload's pods, on which their kubelets update their volumes at once.
func (r *run) touchPods(ctx context.Context, workload *manifest.Object) error {
	selector := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for key, value := range workload.Block(kube.TemplateIn(workload).Child("metadata", "labels")) {
		if workload.Has(manifest.Field("spec", "selector", "matchLabels", key)) {
			selector.MatchLabels[key] = fmt.Sprint(value)
		}
	}
	if len(selector.MatchLabels) == 0 {
		return fmt.Errorf("%s selects its pods by no label", workload)
	}
	pods := r.Client.CoreV1().Pods(workload.GetNamespace())
	list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)})
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, record.ReloadAnnotation, r.started.UTC().Format(time.RFC3339))
	for _, pod := range list.Items {
		if _, err := pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: record.FieldManager}); err != nil {
			return err
		}
	}
	return nil
}
