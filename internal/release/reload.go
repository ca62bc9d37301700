package release

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	// A kubelet updates the volumes of a pod that has changed at once, and those of others within its period.
	touchedSyncTime = 15 * time.Second
	kubeletSyncTime = 90 * time.Second
	reloadPause     = 2 * time.Second
)

// awaitReloads waits for the pods that load a configuration without a restart, which was written after some time.
// One that refuses it fails the revision. A program that says nothing in time is taken to have accepted it.
func (r *run) awaitReloads(ctx context.Context, objects []*manifest.Object, written time.Time) error {
	changed := r.changedFiles(ctx, objects)
	workloads := slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return !reloadsAny(object, changed) })
	syncTime := touchedSyncTime
	for _, workload := range workloads {
		r.observer.Step(fmt.Sprintf("Waiting for %s to reload its configuration", workload))
		if r.touchPods(ctx, workload) != nil {
			syncTime = kubeletSyncTime
		}
	}
	synced := time.Now().Add(syncTime)
	for deadline := synced.Add(reloadTime - touchedSyncTime); len(workloads) > 0 && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return nil // deploy tells an interrupt from the end of the time
		case <-time.After(reloadPause):
		}
		seen, err := r.diagnose(ctx, namesOf(workloads), nil, inRun)
		if err != nil {
			continue
		}
		since := seen.observed.Now().Add(-time.Since(written)) // on the cluster's clock
		refusals := slices.DeleteFunc(slices.Clone(seen.Findings), func(found finding.Finding) bool {
			file := found.Target.Object
			isOfOldFile := found.Since.Before(since) && r.hasConfigured(file)
			return !found.Is(rule.ConfigurationNotReloaded) || found.Severity != finding.Error || changed.Get(file) == nil || isOfOldFile
		})
		// Until its volume is updated, a pod may go on refusing the file that this revision replaces.
		if len(refusals) > 0 && time.Now().After(synced) {
			return faultOf(refusals...)
		}
		workloads = slices.DeleteFunc(workloads, func(workload *manifest.Object) bool {
			live, _ := seen.observed.Get(workload.Key())
			return len(refusals) == 0 && (live == nil || seen.diagnoser.HasLoadedSince(ctx, live, since))
		})
	}
	return nil
}

func (r *run) hasConfigured(key manifest.Key) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.ContainsFunc(r.outcome.Changes, func(change Change) bool { return change.Object.Key() == key && change.Action == Configured })
}

// changedFiles returns the ConfigMaps and Secrets that differ from those of the last good revision.
func (r *run) changedFiles(ctx context.Context, objects []*manifest.Object) cluster.Set {
	var before record.Content
	if good := r.history.LastGood(); good != nil {
		before, _ = r.contentOf(ctx, good) // without it, no file is known to have changed
	}
	earlier := cluster.NewSet(before.Objects)
	return cluster.NewSet(slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		old, kind := earlier.Get(object.Key()), object.GroupKind()
		return kind != kube.ConfigMap && kind != kube.Secret || old == nil || maps.EqualFunc(old.Entries(), object.Entries(), haveSameText)
	}))
}

func haveSameText(a, b manifest.Entry) bool { return a.Text == b.Text }

// reloadDirective is that of a Corefile.
var reloadDirective = regexp.MustCompile(`(?m)^\s*reload\b`)

// reloadsAny reports whether an object is a workload that mounts one of some sources, and shows signs of reloading it.
func reloadsAny(workload *manifest.Object, sources cluster.Set) bool {
	if !slices.Contains(lastingKinds, workload.GroupKind()) {
		return false
	}
	containers := kube.PodField(workload, "containers").String()
	hasReloader := slices.ContainsFunc(workload.Texts(containers+".*.name"), func(name string) bool { return strings.Contains(name, "reload") })
	return slices.ContainsFunc(kube.PodSources(workload), func(source kube.PodSource) bool {
		// A file that is mounted with a subPath is never updated.
		isUpdated := slices.ContainsFunc(workload.Expand(containers+".*.volumeMounts.*"), func(mount manifest.Path) bool {
			return workload.Text(mount.Child("name")) == source.Volume && workload.Text(mount.Child("subPath")) == ""
		})
		files := sources.Get(source.To)
		return isUpdated && files != nil && (hasReloader || files.Find(manifest.Field("data"), reloadDirective.MatchString) != nil)
	})
}

// touchPods changes an annotation of a workload's pods, on which their kubelets update their volumes at once.
func (r *run) touchPods(ctx context.Context, workload *manifest.Object) error {
	var selector metav1.LabelSelector
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(workload.Block(manifest.Field("spec", "selector")), &selector); err != nil {
		return err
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
