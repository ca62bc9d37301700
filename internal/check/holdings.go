package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// A holding is what one release, or one installer outside any release, has sent to a cluster.
// The API server converts what it stores, so only this tells which APIs are still in use.
type holding struct {
	// name says whose it is, in a sentence.
	name string
	// release is the zero value outside any release.
	release   record.Release
	installer simulate.Installer
	// objects are as they were written.
	objects []*manifest.Object
	// writes are those of which only the API is known.
	writes []write
	// chart is the name and the version of a Helm release's, and kubeVersion what that asks of Kubernetes.
	chart, kubeVersion string
}

// A write is the last change by one field manager. Its object has the API that the manager has used.
type write struct {
	object  manifest.Ref
	manager string
}

func helmHoldings(ctx context.Context, connected *live.Cluster, namespace string) ([]holding, error) {
	histories, err := connected.Records().HelmReleases(ctx, namespace)
	var holdings []holding
	for _, history := range histories {
		deployed := history.Current()
		of := record.Release{Namespace: deployed.Namespace, Name: deployed.Name}
		held := holding{
			name: "the Helm release " + of.String(), release: of, installer: simulate.Helm, objects: connected.Placed(deployed.Manifest, of.Namespace),
			chart: deployed.Chart.Name() + "-" + deployed.Chart.Metadata.Version, kubeVersion: deployed.Chart.Metadata.KubeVersion,
		}
		for _, hook := range deployed.Hooks {
			if slices.Contains(hook.Events, helmrelease.HookTest) {
				continue
			}
			for _, object := range connected.Placed(hook.Manifest, of.Namespace) {
				object.Phase = manifest.PhasePostHook
				held.objects = append(held.objects, object)
			}
		}
		holdings = append(holdings, held)
	}
	return holdings, err
}

// berthHoldings gives a note for each release whose record cannot be read.
func berthHoldings(ctx context.Context, connected *live.Cluster, namespace string) (holdings []holding, notes []finding.Finding, err error) {
	histories, err := connected.Records().Histories(ctx, record.Release{Namespace: namespace})
	for _, history := range histories {
		last := cmp.Or(history.LastGood(), history.Last())
		content, err := connected.Records().Content(ctx, last)
		if err = cmp.Or(last.Err, err); err != nil {
			notes = append(notes, rule.NotChecked.New("the Berth release %s was not checked: %s", last.Release, err))
			continue
		}
		holdings = append(holdings, holding{
			name: "the Berth release " + last.String(), release: last.Release, installer: simulate.Berth, objects: content.All(),
		})
	}
	return holdings, notes, err
}

// looseHoldings returns what kubectl has kept of the objects that belong to no release, and the APIs that others have written them with.
func looseHoldings(connected *live.Cluster, namespace string, minor int, isReleased func(manifest.Key) bool) []holding {
	kinds := changingKinds(minor)
	lists := parallel.MapN(parallelLists, kinds, func(kind schema.GroupKind) []metav1.ObjectMeta { return connected.ListMetadata(kind, namespace) })
	var holdings []holding
	index := map[string]int{}
	for i, kind := range kinds {
		for _, metadata := range lists[i] {
			key := kube.Key(kind, metadata.Namespace, metadata.Name)
			// What a controller derives from another object has a copy of that one's annotations.
			if isReleased(key) || metav1.GetControllerOf(&metadata) != nil {
				continue
			}
			applied, writes := lastApplied(key, metadata), writesTo(key, metadata)
			if applied == nil && len(writes) == 0 {
				continue
			}
			name := ownerOf(metadata)
			if _, isKnown := index[name]; !isKnown {
				index[name], holdings = len(holdings), append(holdings, holding{name: name, installer: simulate.Kubectl})
			}
			if held := &holdings[index[name]]; applied != nil {
				held.objects = append(held.objects, applied)
			} else {
				held.writes = append(held.writes, writes...)
			}
		}
	}
	return holdings
}

const parallelLists = 8

// changingKinds are those that have lost a version by some release, and those with pods or ports, whose fields change the most.
func changingKinds(minor int) []schema.GroupKind {
	kinds := append(slices.Clone(kube.WorkloadKinds), kube.Service, kube.PersistentVolumeClaim, kube.PersistentVolume)
	for _, api := range lifetime.All() {
		// There are many of these, and no one installs them.
		isRecord := slices.Contains([]string{"Event", "Lease", "EndpointSlice"}, api.Kind)
		if api.Until != 0 && api.Until <= minor && !isRecord && !slices.Contains(kinds, api.GroupKind()) {
			kinds = append(kinds, api.GroupKind())
		}
	}
	return kinds
}

func lastApplied(key manifest.Key, metadata metav1.ObjectMeta) *manifest.Object {
	applied := &manifest.Object{}
	if json.Unmarshal([]byte(metadata.Annotations[corev1.LastAppliedConfigAnnotation]), &applied.Object) != nil || applied.GetKind() != key.Kind {
		return nil
	}
	applied.SetNamespace(key.Namespace)
	return applied
}

// writesTo leaves out those of Kubernetes itself, which moves on with its APIs.
func writesTo(key manifest.Key, metadata metav1.ObjectMeta) []write {
	var writes []write
	for _, entry := range metadata.ManagedFields {
		isOfKubernetes := slices.Contains([]string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}, entry.Manager) ||
			strings.HasPrefix(entry.Manager, "api-priority-and-fairness-")
		next := write{manifest.Ref{APIVersion: entry.APIVersion, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}, entry.Manager}
		if !isOfKubernetes && !slices.Contains(writes, next) {
			writes = append(writes, next)
		}
	}
	return writes
}

// ownerOf names what has applied an object of no release, by the marks that Flux and Argo CD leave.
func ownerOf(metadata metav1.ObjectMeta) string {
	application, _, _ := strings.Cut(metadata.Annotations["argocd.argoproj.io/tracking-id"], ":")
	switch kustomization := metadata.Labels["kustomize.toolkit.fluxcd.io/name"]; {
	case kustomization != "":
		return fmt.Sprintf("the Kustomization %s/%s", metadata.Labels["kustomize.toolkit.fluxcd.io/namespace"], kustomization)
	case application != "":
		return "the Application " + application
	}
	return "no release"
}
