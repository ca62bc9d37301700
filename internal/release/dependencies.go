package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
)

// userRights stands among the dependencies for what the user may do in a namespace.
var userRights = schema.GroupKind{Group: authorizationv1.GroupName, Kind: "SelfSubjectRulesReview"}

// volatileKinds change all the time, and are symptoms rather than causes.
var volatileKinds = []schema.GroupKind{kube.Pod, kube.ReplicaSet, kube.Event, kube.Endpoints, kube.EndpointSlice, kube.Lease}

// bearingKinds are those of which any object, also a new one, may remove a cause.
var bearingKinds = []struct {
	rules           []*finding.Rule
	local, anywhere []schema.GroupKind
}{
	{rules: []*finding.Rule{simulate.NoNodeFits, simulate.RolloutStuck}, anywhere: []schema.GroupKind{kube.Node}},
	{rules: []*finding.Rule{simulate.QuotaExceeded, simulate.OutsideLimitRange}, local: []schema.GroupKind{kube.ResourceQuota, kube.LimitRange}},
	{rules: []*finding.Rule{simulate.ClaimNeverBinds}, anywhere: []schema.GroupKind{kube.StorageClass, kube.Volume}},
	{
		rules:    []*finding.Rule{simulate.WebhookDenies, simulate.WebhookDropsField, simulate.SidecarBlocksJob, simulate.PolicyDenies},
		anywhere: []schema.GroupKind{kube.MutatingWebhooks, kube.ValidatingWebhooks, kube.AdmissionPolicy, kube.AdmissionPolicyBinding},
	},
	{
		rules: []*finding.Rule{diagnose.RequestForbidden, simulate.RefusedByCluster, checks.MissingRole, checks.BindingMissesAccount, checks.RuleGrantsNothing},
		local: []schema.GroupKind{userRights, kube.Role, kube.RoleBinding}, anywhere: []schema.GroupKind{kube.ClusterRole, kube.ClusterRoleBinding},
	},
}

func kindsBehind(findings []finding.Finding, home string) []manifest.Key {
	var keys []manifest.Key
	for _, found := range findings {
		for _, entry := range bearingKinds {
			if !isOf(found, entry.rules) {
				continue
			}
			for _, kind := range entry.local {
				keys = append(keys, kube.Key(kind, cmp.Or(found.Object.Namespace, home), ""))
			}
			for _, kind := range entry.anywhere {
				keys = append(keys, kube.Key(kind, "", ""))
			}
		}
	}
	return keys
}

func isOf(found finding.Finding, some []*finding.Rule) bool {
	return slices.ContainsFunc(some, func(rule *finding.Rule) bool { return rule.Name == found.Rule })
}

// dependOn adds what a check or a diagnosis has looked at to the dependencies.
func (r *run) dependOn(keys []manifest.Key) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, key := range keys {
		if !slices.Contains(volatileKinds, key.GroupKind) {
			r.outcome.Dependencies = append(r.outcome.Dependencies, key.Ref())
		}
	}
	slices.SortFunc(r.outcome.Dependencies, func(a, b manifest.Ref) int { return strings.Compare(a.String(), b.String()) })
	r.outcome.Dependencies = slices.Compact(r.outcome.Dependencies)
}

func (r *run) blame(seen diagnosis) {
	r.dependOn(seen.asked)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, key := range seen.asked {
		if _, presence := seen.observed.Get(key); presence == cluster.Absent {
			r.outcome.Missing = append(r.outcome.Missing, key.Ref())
		}
	}
}

// DigestOf returns a text that changes with some dependencies. It leaves out the release's own objects, and what the user may not read.
func (m *Manager) DigestOf(ctx context.Context, release record.Release, dependencies []manifest.Ref) (string, error) {
	v, err := m.look(ctx)
	if err != nil {
		return "", err
	}
	var marks []string
	for _, name := range dependencies {
		var objects []*manifest.Object
		switch key := name.Key(); {
		case key.GroupKind == userRights:
			rights, err := m.rightsIn(ctx, key.Namespace)
			if marks = append(marks, rights...); err != nil {
				return "", err
			}
		case key.Name == "":
			objects, _ = v.List(key.GroupKind, key.Namespace)
		default:
			object, _ := v.Get(key)
			objects = append(objects, object)
		}
		for _, object := range objects {
			if object != nil && !release.Owns(object) {
				marks = append(marks, markOf(object))
			}
		}
	}
	return digestOf(marks), v.Gaps().Err
}

func (m *Manager) rightsIn(ctx context.Context, namespace string) (rights []string, err error) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	if review, err = m.Client.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, review, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	for _, rule := range review.Status.ResourceRules {
		rights = append(rights, rule.String())
	}
	return rights, nil
}

// markOf changes with all of an object but its status. It holds nothing of a Secret's values.
func markOf(object *manifest.Object) string {
	if _, hasStatus := object.Object["status"]; !hasStatus {
		return fmt.Sprint(object.GetUID(), object.GetResourceVersion())
	}
	return fmt.Sprint(object.GetUID(), object.GetGeneration(), object.GetLabels(), object.GetAnnotations(), object.Object["spec"])
}

func digestOf(marks []string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(marks)), "\n"))))
}
