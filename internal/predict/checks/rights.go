package checks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// RuleText writes a rule as it can be pasted into a role.
func RuleText(resource schema.GroupResource, verbs ...string) string {
	quoted := make([]string, len(verbs))
	for i, verb := range verbs {
		quoted[i] = strconv.Quote(verb)
	}
	return fmt.Sprintf("{apiGroups: [%q], resources: [%q], verbs: [%s]}", resource.Group, resource.Resource, strings.Join(quoted, ", "))
}

func (p *pass) markAccountsOf(role *manifest.Object) {
	for _, w := range p.workloads {
		if slices.ContainsFunc(p.AccessOf(w.Account()).Grants, func(grant simulate.Grant) bool { return grant.Role == role }) {
			p.misbound[w.Account()] = true
		}
	}
}

// judgeable returns what the account of a workload may do, unless that is not known or has a finding already.
func (p *pass) judgeable(w *simulate.Workload) (simulate.Access, bool) {
	access := p.AccessOf(w.Account())
	return access, access.IsComplete && !p.misbound[w.Account()]
}

// atRole points a finding at the role that a rule would go into: the install's own that has most to do with the resource.
func (p *pass) atRole(rule *finding.Rule, w *simulate.Workload, resource schema.GroupResource, verbs []string, format string, args ...any) finding.Finding {
	grants := slices.DeleteFunc(slices.Clone(p.AccessOf(w.Account()).Grants), func(grant simulate.Grant) bool { return p.Own(grant.Role.Key()) == nil })
	if len(grants) == 0 {
		return rule.At(w.Object, accountOf(w).field, format, args...).
			WithFix("bind a Role to the ServiceAccount %s, with the rule %s", w.Account().Name, RuleText(resource, verbs...))
	}
	nearest := grants[max(0, slices.IndexFunc(grants, func(grant simulate.Grant) bool { return slices.Contains(grant.APIGroups, resource.Group) }))]
	return rule.AtKey(nearest.Role, nearest.Field.Child("resources"), format, args...).
		WithRelated(w.Locate(accountOf(w).field, manifest.AtKey).Location, "%s runs as %s", w, w.Account().Name).
		WithFix("add to %s the rule %s", nearest.Role, RuleText(resource, verbs...))
}
