package release

import (
	"context"
	"slices"

	"github.com/fluxcd/pkg/ssa/normalize"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// A projection is what applying one object would do. The same one serves apply, diff and status.
type projection struct {
	// live is nil for an object that does not exist.
	live *manifest.Object
	// wanted is what is sent, and merged what the API server would store.
	wanted, merged *manifest.Object
}

// project asks the API server by dry runs. For an object that does not exist it asks nothing, and merged is wanted.
func (r *run) project(ctx context.Context, object *manifest.Object) (projection, error) {
	live, err := r.existing(ctx, object.Ref())
	if err != nil {
		return projection{}, err
	}
	wanted := r.wanted(ctx, object, live)
	p := projection{live: live, wanted: wanted, merged: wanted}
	if live == nil {
		return p, nil
	}
	p.merged = copyOf(wanted)
	strategy, dropsRollingUpdate := p.changedStrategy()
	if dropsRollingUpdate {
		p.merged.Block(strategy.Parent())[strategy.LastKey()] = copyOf(live).Block(strategy)
	}
	err = r.send(ctx, p.merged, client.DryRunAll)
	if dropsRollingUpdate && err == nil {
		p.merged.Block(strategy.Parent())[strategy.LastKey()] = wanted.Block(strategy)
	}
	if r.needsAdoption(live) {
		return r.projectAdoption(ctx, p, err)
	}
	return p, err
}

// projectAdoption also removes the fields that a takeover would, which no dry run of an apply can show.
func (r *run) projectAdoption(ctx context.Context, p projection, refused error) (projection, error) {
	isInherited := func(entry metav1.ManagedFieldsEntry) bool { return r.inheritsFrom(p.live, entry) }
	isOther := func(entry metav1.ManagedFieldsEntry) bool { return !isInherited(entry) }
	inherited := fieldsOf(p.live, isInherited).Difference(fieldsOf(p.live, isOther))
	switch {
	case apierrors.IsInvalid(refused) && !inherited.Empty():
		// The cause may be an old field beside a new one, such as two handlers of a probe.
		p.merged = copyOf(p.wanted)
		p.merged.SetResourceVersion(p.live.GetResourceVersion())
	case refused != nil:
		return p, refused
	default:
		removeUnwanted(p.merged.Object, inherited, p.wanted.Object)
	}
	// An update brings the defaults back.
	defaulted := copyOf(p.merged)
	if err := r.client.Update(ctx, &defaulted.Unstructured, client.DryRunAll); err != nil {
		return p, refused
	}
	p.merged = defaulted
	return p, nil
}

// wanted returns an object as the release sends it, given the one on the cluster.
func (r *run) wanted(ctx context.Context, object, live *manifest.Object) *manifest.Object {
	wanted := r.release.Mark(object, r.isAdopted(live))
	dropPlaceholders(wanted)
	// Upstream normalizes through Go types, which would drop an unknown field in silence. Only a Secret needs it.
	if wanted.GroupKind() == kube.Secret && wanted.Object["stringData"] != nil {
		_ = normalize.Unstructured(&wanted.Unstructured) // the server words the fault better
	}
	if live != nil {
		r.yieldReplicas(ctx, wanted, live)
		r.yieldPlaceholders(wanted, live)
		r.yieldRotated(wanted, live)
	}
	return wanted
}

// send applies an object, and replaces it with the answer. It takes fields from other managers.
func (m *Manager) send(ctx context.Context, object *manifest.Object, options ...client.ApplyOption) error {
	options = append(options, client.ForceOwnership, client.FieldOwner(record.FieldManager))
	return m.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(&object.Unstructured), options...)
}

// changedStrategy finds a strategy that is to lose its rollingUpdate. That is a default which nobody owns,
// so server-side apply would keep it, and then refuse it beside Recreate or OnDelete.
func (p projection) changedStrategy() (_ manifest.Path, dropsRollingUpdate bool) {
	for _, name := range []string{"strategy", "updateStrategy"} {
		strategy := manifest.Field("spec", name)
		rolling := strategy.Child("rollingUpdate")
		isOther := slices.Contains([]string{"Recreate", "OnDelete"}, p.wanted.Text(strategy.Child("type")))
		if slices.Contains(lastingKinds, p.live.GroupKind()) && isOther && p.live.Has(rolling) && !p.wanted.Has(rolling) {
			return strategy, true
		}
	}
	return nil, false
}

// changedFields returns the fields that applying would change in an object that exists.
func (p projection) changedFields() []manifest.Path {
	return differingFields(nil, comparableForm(p.live).Object, comparableForm(p.merged).Object)
}

// takenFields returns those of the changed fields that someone else has set.
func (p projection) takenFields() []manifest.Path {
	var theirs []manifest.Path
	for field := range fieldsOf(p.live, func(entry metav1.ManagedFieldsEntry) bool { return !isBerth(entry) }).Leaves().All() {
		if path, isFound := pathIn(p.live.Object, field); isFound {
			theirs = append(theirs, path)
		}
	}
	return slices.DeleteFunc(p.changedFields(), func(changed manifest.Path) bool { return !slices.ContainsFunc(theirs, changed.HasPrefix) })
}

func comparableForm(object *manifest.Object) *unstructured.Unstructured {
	clean := &withoutServerFields(object).Unstructured
	delete(clean.Object, "status")
	_ = normalize.DryRunUnstructured(clean) // it only undoes a fault in the dry runs of old servers
	return clean
}

func copyOf(object *manifest.Object) *manifest.Object {
	return &manifest.Object{Unstructured: *object.DeepCopy()}
}
