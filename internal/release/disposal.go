package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A removal is why objects leave a release.
type removal int

const (
	pruning removal = iota
	rollingBack
	deleting
)

// A disposal is what becomes of one object that leaves a release.
type disposal struct {
	object *manifest.Object
	// keptFor is why it stays, or empty if it is deleted.
	keptFor string
	// claims are those that would go with it. Unless the user wants that, they are detached first.
	claims []claim
}

// disposals decides on those of some objects that exist and belong to the release. It is the only place that does, and it only reads.
func (r *run) disposals(ctx context.Context, leaving inventory, why removal) ([]disposal, error) {
	objects, err := r.owned(ctx, leaving.names)
	if err != nil {
		return nil, err
	}
	finder := &claimFinder{Manager: r.Manager}
	recorded := cluster.NewSet(r.lastContent().Objects)
	disposals := make([]disposal, len(objects))
	for i, object := range objects {
		disposals[i] = disposal{object: object, keptFor: r.reasonToKeep(ctx, object, recorded.Get(object.Key()), why)}
		if disposals[i].keptFor == "" {
			disposals[i].claims, disposals[i].keptFor = r.claimsOf(ctx, finder, object)
		}
	}
	for i, d := range disposals {
		if d.keptFor == "" && (isAmong(leaving.secrets, d.object) || isFilledIn(d.object)) {
			disposals[i].keptFor = r.reasonToKeepSecret(ctx, finder, d.object, disposals, why)
		}
	}
	return disposals, ctx.Err()
}

func (o Options) mayDelete(sort record.Protection) bool { return slices.Contains(o.AlsoDelete, sort) }

// reasonToKeep goes by the live object and its record, which may be nil. It is empty for one that may be deleted.
func (r *run) reasonToKeep(ctx context.Context, object, recorded *manifest.Object, why removal) string {
	// Helm prunes by the annotation on the cluster, and uninstalls by that in its record.
	switch {
	case record.IsKeptByPolicy(object):
		return "it has " + record.PolicyAnnotation + ": keep"
	case why == deleting && recorded != nil && record.HasPolicy(recorded):
		return "it has " + record.PolicyAnnotation + ", with which Helm too would leave it"
	}
	var sorts []string
	for _, sort := range record.ProtectionsOf(object) {
		if !r.mayDelete(sort) {
			sorts = append(sorts, string(sort))
		}
	}
	switch isPrunedHook := why != deleting && helm.IsHook(object); {
	case len(sorts) > 0:
		return fmt.Sprintf("--also-delete %s would delete it", strings.Join(sorts, ","))
	case isPrunedHook && !runsCode(object):
		// Charts render a hook only once, to make a password that lasts.
		return "it is a hook, which goes only with the release"
	case isPrunedHook && r.isRunning(ctx, object):
		return "it is a hook that is still running"
	case object.GroupKind() == kube.CRD:
		return r.reasonToKeepCRD(ctx, object)
	}
	return ""
}

// reasonToKeepCRD finds the resources of another release, which would go with their CRD.
func (r *run) reasonToKeepCRD(ctx context.Context, crd *manifest.Object) string {
	listed := r.list(ctx, manifest.KindDefinedBy(crd), "")
	if listed.err != nil {
		return "its resources cannot be listed, and may be those of another release: " + finding.Brief(listed.err.Error())
	}
	for _, resource := range listed.objects {
		isManaged := resource.GetAnnotations()[record.ReleaseAnnotation] != "" || record.HelmReleaseOf(resource).Name != ""
		if isManaged && !r.release.Owns(resource) {
			return fmt.Sprintf("it would take %s of %s along", resource, record.Manager(resource))
		}
	}
	return ""
}

// claimsOf returns the claims that would go with an object, and a reason if it must stay for them. Only those of a
// StatefulSet can be detached: another controller may put its reference back, or delete them from a finalizer.
func (r *run) claimsOf(ctx context.Context, finder *claimFinder, object *manifest.Object) (claims []claim, keptFor string) {
	claims, err := finder.goingWith(ctx, object)
	switch {
	case r.mayDelete(record.Claims):
		return claims, ""
	case err != nil:
		return nil, "it may own claims, and --also-delete claims would delete it even so: " + finding.Brief(err.Error())
	case len(claims) > 0 && object.GroupKind() != kube.StatefulSet:
		return nil, fmt.Sprintf("it would take %s along; --also-delete claims would delete both", listOfClaims(claims))
	}
	return claims, ""
}

// reasonToKeepSecret takes any claim that stays in the namespace for one that may need a generated value, since nothing tells which do.
func (r *run) reasonToKeepSecret(ctx context.Context, finder *claimFinder, secret *manifest.Object, others []disposal, why removal) string {
	if r.mayDelete(record.Secrets) {
		return ""
	}
	const flag = "--also-delete secrets would delete it"
	if why == rollingBack {
		return "it holds a generated value, which the next try will use; " + flag
	}
	claims, err := finder.in(ctx, secret.GetNamespace())
	staying := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool {
		return r.mayDelete(record.Claims) && slices.ContainsFunc(others, func(d disposal) bool {
			return d.keptFor == "" && (d.object.GetUID() == c.GetUID() || c.goesWith(d.object))
		})
	})
	switch {
	case len(staying) > 0:
		return fmt.Sprintf("it holds a generated value that %s may need; %s", listOfClaims(staying), flag)
	case err != nil:
		return fmt.Sprintf("it holds a generated value that a claim may need; %s: %s", flag, finding.Brief(err.Error()))
	}
	return ""
}

// isFilledIn reports whether an object is a Secret with a key that only someone else has written.
func isFilledIn(object *manifest.Object) bool {
	if object.GroupKind() != kube.Secret {
		return false
	}
	theirs := fieldsOf(object, func(entry metav1.ManagedFieldsEntry) bool { return !isBerth(entry) }).Difference(fieldsOf(object, isBerth))
	for field := range theirs.All() {
		if name := field[0].FieldName; name != nil && *name == "data" {
			return true
		}
	}
	return false
}

func listOfClaims(claims []claim) string {
	var names []string
	for _, c := range claims {
		names = append(names, c.GetName())
	}
	if len(names) == 1 {
		return "the claim " + names[0]
	}
	return "the claims " + finding.List(names)
}

// isCustom reports whether an object is of a kind that Kubernetes does not bring.
func isCustom(object *manifest.Object) bool {
	_, isBuiltIn := lifetime.Of(object.GroupKind())
	return !isBuiltIn
}
