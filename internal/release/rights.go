package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
)

// Rights are rules of RBAC by namespace. The empty one stands for the whole cluster.
type Rights map[string][]rbacv1.PolicyRule

// Add adds the right to use some verbs on a resource, or on its objects of some names.
func (r Rights) Add(namespace string, resource schema.GroupResource, verbs []string, names ...string) {
	r[namespace] = append(r[namespace], rbacv1.PolicyRule{
		APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, Verbs: verbs, ResourceNames: names,
	})
}

// NeededRights returns all that a release asks of its user. Without an input that renders, those are only the rights for its records.
func (m *Manager) NeededRights(ctx context.Context, release record.Release, input *Input) Rights {
	needed := Rights{}
	needed.Add(release.Namespace, schema.GroupResource{Resource: "secrets"}, []string{"get", "list", "create", "patch", "delete"})
	needed.Add(release.Namespace, schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}, []string{"get", "create", "update", "delete"})
	if input == nil {
		return needed
	}
	p := installRun{run: &run{Manager: m, release: release}, Input: *input}
	p.Settings.Release, p.Settings.Namespace = release.Name, release.Namespace
	var err error
	if p.view, err = m.look(ctx); err != nil {
		return needed
	}
	install, err := p.load(ctx, nil)
	if err != nil {
		return needed
	}
	server, own := p.view.server.With(install.Objects), cluster.NewSet(install.Objects)
	for _, object := range install.Objects {
		resource, isKnown := server.Resource(object.GroupKind())
		namespace := cmp.Or(object.GetNamespace(), release.Namespace)
		if mapping, err := m.client.RESTMapper().RESTMapping(object.GroupKind()); err == nil {
			resource.GroupResource, isKnown = mapping.Resource.GroupResource(), true
			resource.Namespaced = mapping.Scope.Name() == meta.RESTScopeNameNamespace
		}
		if !resource.Namespaced {
			namespace = ""
		}
		if isKnown {
			needed.Add(namespace, resource.GroupResource, rule.InstallerVerbs)
		}
		if kube.IsWorkload(object.GroupKind()) {
			needed.addDiagnosis(namespace)
		} else if object.GroupKind().Group == rbacv1.GroupName {
			needed.addGranting(namespace, object, own)
		}
	}
	return needed
}

func (r Rights) addDiagnosis(namespace string) {
	for _, resource := range []string{"pods", "events", "persistentvolumeclaims", "replicasets.apps"} {
		r.Add(namespace, schema.ParseGroupResource(resource), []string{"get", "list", "watch"})
	}
	r.Add(namespace, schema.GroupResource{Resource: "pods/log"}, []string{"get"})
}

// addGranting adds what the API server asks of whoever writes a role or a binding. To hold a role's rules is less than to escalate.
func (r Rights) addGranting(namespace string, object *manifest.Object, own cluster.Set) {
	var role rbacv1.ClusterRole
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role) // the check reports a broken one
	if r[namespace] = append(r[namespace], role.Rules...); role.AggregationRule != nil {
		r.Add("", rbacv1.Resource("clusterroles"), []string{"escalate", "bind"}, role.Name)
	}
	name := object.Text(manifest.Field("roleRef", "name"))
	bound, resource := kube.Key(kube.ClusterRole, "", name), "clusterroles"
	if object.Text(manifest.Field("roleRef", "kind")) == kube.Role.Kind {
		bound, resource = kube.Key(kube.Role, namespace, name), "roles"
	}
	if name != "" && own.Get(bound) == nil {
		r.Add(namespace, rbacv1.Resource(resource), []string{"bind"}, name)
	}
}

// Lacking returns those of some rights that the user does not have.
func (m *Manager) Lacking(ctx context.Context, needed Rights) (Rights, error) {
	lacking := Rights{}
	for _, namespace := range slices.Sorted(maps.Keys(needed)) {
		// No namespace has this name, so only bindings for the whole cluster count there.
		review, err := m.reviewRules(ctx, cmp.Or(namespace, "berth.any"))
		if err != nil {
			return nil, err
		}
		held := slices.Clone(lacking[""])
		for _, r := range review.Status.ResourceRules {
			held = append(held, rbacv1.PolicyRule{Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames})
		}
		for _, r := range review.Status.NonResourceRules {
			held = append(held, rbacv1.PolicyRule{Verbs: r.Verbs, NonResourceURLs: r.NonResourceURLs})
		}
		if isCovered, uncovered := validation.Covers(held, needed[namespace]); !isCovered {
			lacking[namespace] = joinVerbs(uncovered)
		}
	}
	return lacking, nil
}

func (m *Manager) reviewRules(ctx context.Context, namespace string) (*authorizationv1.SelfSubjectRulesReview, error) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	return m.Client.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, review, metav1.CreateOptions{})
}

// joinVerbs takes rules of one verb each, and returns one for each resource, in order.
func joinVerbs(rules []rbacv1.PolicyRule) (joined []rbacv1.PolicyRule) {
	bySubject := map[string]rbacv1.PolicyRule{}
	for _, r := range rules {
		subject := fmt.Sprint(r.NonResourceURLs, r.APIGroups, r.Resources, r.ResourceNames)
		r.Verbs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Verbs, bySubject[subject].Verbs))))
		bySubject[subject] = r
	}
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		joined = append(joined, bySubject[subject])
	}
	return joined
}
