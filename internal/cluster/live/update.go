package live

import (
	"context"
	"encoding/json"
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// DryRunUpdate is DryRun for an update in an installer's own way.
func (c *Cluster) DryRunUpdate(ctx context.Context, update cluster.Update) (*manifest.Object, *metav1.Status) {
	gvk, name := update.Object.GroupVersionKind(), update.Object.GetName()
	if !c.Serves(gvk) {
		return nil, nil
	}
	client, dryRun := c.clientFor(gvk, update.Object.GetNamespace()), []string{metav1.DryRunAll}
	if update.Previous == nil {
		options := metav1.ApplyOptions{DryRun: dryRun, FieldManager: update.Manager, Force: update.Forces}
		returned, err := client.Apply(ctx, name, sendable(update.Object), options)
		return c.verdict(gvk, returned, err)
	}
	live := c.InVersion(ctx, update.Object.Ref())
	if live == nil {
		return nil, nil
	}
	kind, patch, err := patchFor(update, live)
	switch {
	case err != nil:
		// Its text may quote a whole Secret.
		return nil, &apierrors.NewBadRequest("no patch can be made for it: an item of a list lacks its key, or has it twice").ErrStatus
	case string(patch) == "{}":
		return live, nil // no installer sends that
	}
	returned, err := client.Patch(ctx, name, kind, patch, metav1.PatchOptions{DryRun: dryRun, FieldManager: update.Manager})
	return c.verdict(gvk, returned, err)
}

// InVersion returns an object in the version that its name has, where Get has the preferred one. It is nil if absent or unknown.
func (c *Cluster) InVersion(ctx context.Context, name manifest.Ref) *manifest.Object {
	preferred, _ := c.Get(name.Key())
	gvk := schema.FromAPIVersionAndKind(name.APIVersion, name.Kind)
	if preferred == nil || preferred.GetAPIVersion() == name.APIVersion || !c.Serves(gvk) {
		return preferred
	}
	fetched, err := c.clientFor(gvk, name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if err != nil {
		c.failed("read "+c.apis.byKind[gvk.GroupKind()].Name, err)
		return nil
	}
	return manifest.FromCluster(fetched)
}

// patchFor makes the patch of a client-side apply: a strategic one for a built-in kind, and else a JSON merge patch.
func patchFor(update cluster.Update, live *manifest.Object) (types.PatchType, []byte, error) {
	previous, previousErr := json.Marshal(update.Previous.Object)
	wanted, wantedErr := json.Marshal(sendable(update.Object).Object)
	current, currentErr := json.Marshal(live.Object)
	if err := errors.Join(previousErr, wantedErr, currentErr); err != nil {
		return "", nil, err
	}
	typed, err := scheme.Scheme.New(update.Object.GroupVersionKind())
	switch {
	case err == nil:
		fields, err := strategicpatch.NewPatchMetaFromStruct(typed)
		if err != nil {
			return "", nil, err
		}
		patch, err := strategicpatch.CreateThreeWayMergePatch(previous, wanted, current, fields, true)
		return types.StrategicMergePatchType, patch, err
	case update.IsTwoWay && update.Object.GroupKind() != kube.CRD:
		patch, err := jsonpatch.CreateMergePatch(previous, wanted)
		return types.MergePatchType, patch, err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(previous, wanted, current)
	return types.MergePatchType, patch, err
}
