package checks

import (
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkRoleReferences(p *pass) {
	for _, object := range p.own(kube.RoleBinding, kube.ClusterRoleBinding) {
		binding, _ := p.BindingOf(object)
		r := referenceAt(object, manifest.Field("roleRef", "name"), binding.Role)
		if _, presence := p.Get(r.To); presence == cluster.Present {
			continue
		} else if twin := p.roleOfOtherKind(binding); twin != nil && (presence == cluster.Absent || !p.isBound(twin)) {
			found := rule.MissingRole.At(object, manifest.Field("roleRef", "kind"), "%s grants nothing: it refers to a %s %q, and what has that name is a %s", object, r.To.Kind, r.To.Name, twin.GetKind()).
				WithRelated(simulate.Where(twin), "the %s is here", twin.GetKind()).
				WithFix("set roleRef.kind to %s", twin.GetKind())
			if object.GroupKind() == kube.ClusterRoleBinding {
				found = found.WithFix("make the Role a ClusterRole, or bind it with a RoleBinding")
			}
			if presence == cluster.Unknown {
				found = found.As(finding.Warning)
			}
			p.report(found)
		} else if _, missing := p.resolve(r); missing != nil {
			p.reportAbsence(missing, p.finding(missing, "grants nothing"))
		} else {
			continue
		}
		for _, subject := range binding.Subjects {
			p.concerns(binding.Account(subject))
		}
	}
}

func (p *pass) roleOfOtherKind(binding simulate.Binding) *manifest.Object {
	if binding.Role.GroupKind == kube.Role {
		role, _ := p.Get(kube.Key(kube.ClusterRole, "", binding.Role.Name))
		return role
	}
	for _, role := range p.own(kube.Role) {
		if role.GetName() == binding.Role.Name {
			return role
		}
	}
	return nil
}

// isBound reports whether a role has a binding of its own in the install.
func (p *pass) isBound(role *manifest.Object) bool {
	return slices.ContainsFunc(p.own(kube.RoleBinding, kube.ClusterRoleBinding), func(object *manifest.Object) bool {
		binding, _ := p.BindingOf(object)
		return binding.Role == role.Key()
	})
}
