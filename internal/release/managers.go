package release

import (
	"context"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// installerAnnotations are those by which Helm and kubectl know an object as theirs.
var installerAnnotations = []string{record.HelmNameAnnotation, record.HelmNamespaceAnnotation, corev1.LastAppliedConfigAnnotation}

// The field managers of installers. Those of kubectl's commands for one change, such as edit and scale, are not among them.
var (
	declarativeManagers = []string{
		"helm", "kubectl", "kubectl-client-side-apply", "kubectl-last-applied", "before-first-apply",
		"helm-controller", "kustomize-controller", "argocd-controller", "kubeadm",
	}
	imperativeManagers = []string{"kubectl-create", "kubectl-replace"}
)

// needsAdoption reports whether the run takes an object from another installer, or one that Helm still counts as its own.
// Once it is taken, what someone writes with kubectl is theirs, also while --take-ownership stays set.
func (r *run) needsAdoption(live *manifest.Object) bool {
	return r.TakeOwnership && (!r.release.Owns(live) || record.HelmReleaseOf(live).Name != "" && r.isAdopted(live))
}

// inheritsFrom reports whether Berth gets the fields of a manager, so that they go when the input lacks them.
func (r *run) inheritsFrom(live *manifest.Object, entry metav1.ManagedFieldsEntry) bool {
	if !r.needsAdoption(live) || !r.isAdopted(live) || entry.Subresource != "" || isBerth(entry) {
		return false
	}
	// The keys of a Secret that someone has created by hand are in no input.
	if slices.Contains(imperativeManagers, entry.Manager) {
		return live.GroupKind() != kube.Secret
	}
	// Helm's manager is named after the program that embeds it.
	return slices.Contains(declarativeManagers, entry.Manager) || slices.ContainsFunc(installerAnnotations, func(key string) bool {
		return fieldsIn(entry).Has(fieldpath.MakePathOrDie("metadata", "annotations", key))
	})
}

// adopt marks an object as the release's, and gives Berth the fields of its former installer. It changes nothing else.
func (r *run) adopt(ctx context.Context, name manifest.Ref) error {
	return r.edit(ctx, name, record.FieldManager, func(live *manifest.Object) (*manifest.Object, error) {
		adopted := r.release.Mark(live, r.isAdopted(live))
		for _, key := range installerAnnotations {
			removeAt(adopted.Object, manifest.Field("metadata", "annotations", key))
		}
		return adopted, mergeManagers(adopted, record.FieldManager, func(entry metav1.ManagedFieldsEntry) bool { return r.inheritsFrom(live, entry) })
	})
}

// mergeManagers gives the fields of some managers to one that applies server-side.
func mergeManagers(object *manifest.Object, heir string, counts func(metav1.ManagedFieldsEntry) bool) error {
	var managers []ssa.FieldManager
	for _, entry := range object.GetManagedFields() {
		if counts(entry) {
			managers = append(managers, ssa.FieldManager{Name: entry.Manager, ExactMatch: true, OperationType: entry.Operation})
		}
	}
	patches, err := ssa.PatchReplaceFieldsManagers(&object.Unstructured, managers, heir)
	for _, patch := range patches {
		object.SetManagedFields(patch.Value)
	}
	return err
}

// ownRollingUpdate makes Berth the only manager of a strategy's rollingUpdate, which its next apply then removes.
func (r *run) ownRollingUpdate(ctx context.Context, name manifest.Ref, strategy manifest.Path) error {
	return r.edit(ctx, name, record.FieldManager, func(live *manifest.Object) (*manifest.Object, error) {
		rolling := fieldpath.MakePathOrDie("spec", strategy.LastKey(), "rollingUpdate")
		fields := fieldpath.NewSet(rolling)
		for key := range live.Block(strategy.Child("rollingUpdate")) {
			fields.Insert(append(rolling.Copy(), fieldpath.PathElement{FieldName: &key}))
		}
		entries := live.GetManagedFields()
		for i, entry := range entries {
			owned := fieldsIn(entry).Difference(fields)
			if isBerth(entry) && entry.Operation == metav1.ManagedFieldsOperationApply {
				owned = owned.Union(fields)
			}
			encoded, err := ssa.SetToFields(*owned)
			if err != nil {
				return nil, err
			}
			entries[i].FieldsV1 = &encoded
		}
		edited := copyOf(live)
		edited.SetManagedFields(entries)
		return edited, nil
	})
}

// edit patches an object to the copy that a function returns, and starts again if someone has changed it meanwhile.
// It passes over an object that is gone.
func (m *Manager) edit(ctx context.Context, name manifest.Ref, manager string, change func(live *manifest.Object) (*manifest.Object, error)) error {
	return refusal(stub(name), retry(ctx, func() error {
		live, err := m.existing(ctx, name)
		if live == nil {
			return err
		}
		edited, err := change(live)
		if err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(&live.Unstructured, client.MergeFromWithOptimisticLock{})
		return client.IgnoreNotFound(m.client.Patch(ctx, &edited.Unstructured, patch, client.FieldOwner(manager)))
	}))
}
