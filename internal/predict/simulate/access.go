package simulate

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Grant is one rule that applies to an account.
type Grant struct {
	rbacv1.PolicyRule
	// Namespace is empty if the rule applies everywhere.
	Namespace string
	// Role has the rule at Field.
	Role  *manifest.Object
	Field manifest.Path
}

// Access is what a ServiceAccount may do.
type Access struct {
	Grants []Grant
	// IsComplete means that it may do nothing else.
	IsComplete bool
}

// Anywhere and AnyName ask whether there is some namespace, or some name, for which a request is allowed.
const (
	Anywhere = "*"
	AnyName  = "*"
)

// Allows asks upstream's authorizer. An empty namespace means all at once, and an empty name a request that has none.
func (a Access) Allows(verb string, resource schema.GroupResource, namespace, name string) bool {
	plural, subresource, _ := strings.Cut(resource.Resource, "/")
	return slices.ContainsFunc(a.Grants, func(grant Grant) bool {
		if name == AnyName {
			grant.ResourceNames = nil
		}
		request := authorizer.AttributesRecord{ResourceRequest: true, Verb: verb, APIGroup: resource.Group, Resource: plural, Subresource: subresource, Name: name}
		return (grant.Namespace == "" || grant.Namespace == namespace || namespace == Anywhere) && rbac.RuleAllows(request, &grant.PolicyRule)
	})
}

// A Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	*manifest.Object
	Subjects []rbacv1.Subject
	Role     manifest.Key
}

// BindingOf is false for an object that is no binding.
func (s *Cluster) BindingOf(object *manifest.Object) (Binding, bool) {
	var subjects []rbacv1.Subject
	var role rbacv1.RoleRef
	if object.GroupKind().Group != rbacv1.GroupName {
		return Binding{}, false
	} else if stored := Stored[*rbacv1.RoleBinding](s, object); stored != nil {
		subjects, role = stored.Subjects, stored.RoleRef
	} else if stored := Stored[*rbacv1.ClusterRoleBinding](s, object); stored != nil {
		subjects, role = stored.Subjects, stored.RoleRef
	} else {
		return Binding{}, false
	}
	binding := Binding{Object: object, Subjects: subjects, Role: kube.Key(kube.ClusterRole, "", role.Name)}
	if role.Kind == kube.Role.Kind {
		binding.Role = kube.Key(kube.Role, object.GetNamespace(), role.Name)
	}
	return binding, true
}

// Account returns the ServiceAccount that a subject names.
func (b Binding) Account(subject rbacv1.Subject) manifest.Key {
	if subject.Namespace == "" {
		subject.Namespace = b.GetNamespace()
	}
	return kube.Key(kube.ServiceAccount, subject.Namespace, subject.Name)
}

// Binds reports whether the binding applies to an account, by name or through a group.
func (b Binding) Binds(account manifest.Key) bool {
	return slices.ContainsFunc(b.Subjects, func(subject rbacv1.Subject) bool {
		switch subject.Kind {
		case rbacv1.GroupKind:
			return subject.Name == user.AllAuthenticated || slices.Contains(serviceaccount.MakeGroupNames(account.Namespace), subject.Name)
		case rbacv1.UserKind:
			return serviceaccount.MatchesUsername(account.Namespace, account.Name, subject.Name)
		}
		return b.Account(subject) == account
	})
}

// bindings are all of a simulated cluster, by whom they may bind.
type bindings struct {
	toAccount map[manifest.Key][]Binding
	toGroups  []Binding
	// hasBroken means that one is refused, which is a finding of its own.
	isComplete, hasBroken bool
}

func (s *Cluster) allBindings() *bindings {
	if s.bindings != nil {
		return s.bindings
	}
	everywhere, areAllKnown := s.List(kube.ClusterRoleBinding, "")
	local, areLocalKnown := s.List(kube.RoleBinding, "")
	all, isSeen := &bindings{toAccount: map[manifest.Key][]Binding{}, isComplete: areAllKnown && areLocalKnown}, map[*manifest.Object]bool{}
	for _, object := range slices.Concat(everywhere, local, s.env.Neighbours.List(kube.ClusterRoleBinding, ""), s.env.Neighbours.List(kube.RoleBinding, "")) {
		binding, isBinding := s.BindingOf(object)
		if all.hasBroken = all.hasBroken || s.refused[object]; !isBinding || isSeen[object] {
			continue
		}
		if isSeen[object] = true; slices.ContainsFunc(binding.Subjects, mayBeAccounts) {
			all.toGroups = append(all.toGroups, binding)
			continue
		}
		for _, subject := range binding.Subjects {
			all.toAccount[binding.Account(subject)] = append(all.toAccount[binding.Account(subject)], binding)
		}
	}
	s.bindings = all
	return all
}

// mayBeAccounts is true of a group or a user that may stand for ServiceAccounts.
func mayBeAccounts(subject rbacv1.Subject) bool {
	return subject.Kind != rbacv1.ServiceAccountKind && (subject.Name == user.AllAuthenticated || strings.HasPrefix(subject.Name, "system:serviceaccount"))
}

// AccessOf resolves the bindings of an account. One that the install creates is taken to have no bindings from elsewhere.
func (s *Cluster) AccessOf(account manifest.Key) Access {
	if access, isResolved := s.access[account]; isResolved {
		return access
	}
	all := s.allBindings()
	_, before := s.Before.Get(account)
	isNew := before != cluster.Present && (s.Own(account) != nil || s.CreatesNamespace(account.Namespace))
	access := Access{IsComplete: (all.isComplete || isNew) && !all.hasBroken && !s.mayMakeAnything && !s.assumedNamespace[account]}
	for _, binding := range slices.Concat(all.toGroups, all.toAccount[account]) {
		if binding.Binds(account) {
			role, _ := s.Get(binding.Role)
			access.IsComplete = access.IsComplete && role != nil && !s.refused[role]
			access.Grants = append(access.Grants, s.grantsOf(role, binding.GetNamespace(), map[*manifest.Object]bool{})...)
		}
	}
	s.access[account] = access
	return access
}

// RulesOf returns the rules of a Role or ClusterRole.
func (s *Cluster) RulesOf(role *manifest.Object) []rbacv1.PolicyRule {
	if stored := Stored[*rbacv1.Role](s, role); stored != nil {
		return stored.Rules
	}
	if stored := Stored[*rbacv1.ClusterRole](s, role); stored != nil {
		return stored.Rules
	}
	return nil
}

func (s *Cluster) grantsOf(role *manifest.Object, namespace string, seen map[*manifest.Object]bool) []Grant {
	if role == nil || seen[role] {
		return nil
	}
	seen[role] = true
	var grants []Grant
	stored := Stored[*rbacv1.ClusterRole](s, role)
	// A controller replaces the rules of an aggregated role with those of its parts.
	if stored == nil || stored.AggregationRule == nil || s.Own(role.Key()) == nil {
		for i, rule := range s.RulesOf(role) {
			grants = append(grants, Grant{PolicyRule: rule, Namespace: namespace, Role: role, Field: manifest.Field("rules").Index(i)})
		}
	}
	if stored == nil || stored.AggregationRule == nil {
		return grants
	}
	parts, _ := s.List(kube.ClusterRole, "")
	for _, part := range parts {
		if slices.ContainsFunc(stored.AggregationRule.ClusterRoleSelectors, func(written metav1.LabelSelector) bool {
			return kube.Selects(&written, part.GetLabels())
		}) {
			grants = append(grants, s.grantsOf(part, namespace, seen)...)
		}
	}
	return grants
}
