package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func (p *pass) markAccountsOf(role *manifest.Object) {
	for _, w := range p.workloads {
		if slices.ContainsFunc(p.AccessOf(w.Account()).Grants, func(grant simulate.Grant) bool { return grant.Role == role }) {
			p.concerns(w.Account())
		}
	}
}

// judgeable returns what the account of a workload may do, unless that is not known or has a finding already.
func (p *pass) judgeable(w *simulate.Workload) (simulate.Access, bool) {
	access := p.AccessOf(w.Account())
	return access, access.IsComplete && !p.isMasked(w.Account())
}

// atRole points a finding at the role that a rule would go into: the install's own that has most to do with the resource.
func (p *pass) atRole(w *simulate.Workload, resource schema.GroupResource, verbs []string, format string, args ...any) finding.Finding {
	grants := slices.DeleteFunc(slices.Clone(p.AccessOf(w.Account()).Grants), func(grant simulate.Grant) bool { return p.Own(grant.Role.Key()) == nil })
	if len(grants) == 0 {
		return p.rule.At(w.Object, accountOf(w).Field, format, args...).
			WithFix("bind a Role to the ServiceAccount %s, with the rule %s", w.Account().Name, rule.PolicyRule(resource, verbs...))
	}
	nearest := grants[max(0, slices.IndexFunc(grants, func(grant simulate.Grant) bool { return slices.Contains(grant.APIGroups, resource.Group) }))]
	return p.rule.AtKey(nearest.Role, nearest.Field.Child("resources"), format, args...).
		WithRelated(w.Locate(accountOf(w).Field, manifest.AtKey).Location, "%s runs as %s", w, w.Account().Name).
		WithFix("add to %s the rule %s", nearest.Role, rule.PolicyRule(resource, verbs...))
}
