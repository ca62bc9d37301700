package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// grant says where and how an account gets some rights. The site is where the pod names its account.
func (e examiner) grant(named finding.Site, account manifest.Key, denials []rule.RBACDenial) (at finding.Site, fix string) {
	const getsDefault = "the pod has no serviceAccountName, and so gets the default ServiceAccount"
	first := denials[0]
	if account.Name == "default" {
		for _, other := range e.list(kube.ServiceAccount, account.Namespace) {
			if allows(e.accessOf(other.Key()), first) {
				return named, fmt.Sprintf("set serviceAccountName: %s, which has that right; %s", other.GetName(), getsDefault)
			}
		}
	}
	scope := first.Namespace
	policyRules := make([]string, len(denials))
	for i, denial := range denials {
		policyRules[i] = denial.PolicyRule()
		if denial.Namespace != scope {
			scope = ""
		}
	}
	wanted := "the rule " + strings.Join(policyRules, " and ")

	editable := where(e.accessOf(account).Grants, func(grant simulate.Grant) bool { return !isBuiltInRole(grant.Role) })
	if inScope := where(editable, func(grant simulate.Grant) bool { return grant.Namespace == "" || grant.Namespace == scope }); len(inScope) > 0 {
		nearest := slices.MaxFunc(inScope, func(a, b simulate.Grant) int { return cmp.Compare(nearness(a, first), nearness(b, first)) })
		return finding.Site{Object: nearest.Role, Field: nearest.Field}.Key(), fmt.Sprintf("add to %s %s", nearest.Role, wanted)
	}
	binding := "a ClusterRoleBinding to a ClusterRole with " + wanted
	if scope != "" {
		binding = fmt.Sprintf("a RoleBinding in %s to a Role with %s", scope, wanted)
	}
	if elsewhere := where(editable, func(grant simulate.Grant) bool { return isAbout(grant, first.Resource) }); len(elsewhere) > 0 {
		return named, fmt.Sprintf("%s grants that only in %s: have the program keep to that namespace, or give %s %s",
			elsewhere[0].Role, elsewhere[0].Namespace, account, binding)
	}
	if account.Name == "default" {
		return named, fmt.Sprintf("%s: name the account that is meant for it, or give it one that has %s", getsDefault, binding)
	}
	return named, fmt.Sprintf("give %s %s", account, binding)
}

// isBuiltInRole reports whether a role comes with Kubernetes, and so is not for the user to edit.
func isBuiltInRole(role *manifest.Object) bool {
	return role.GetLabels()["kubernetes.io/bootstrapping"] != ""
}

func isAbout(grant simulate.Grant, resource schema.GroupResource) bool {
	return slices.Contains(grant.APIGroups, resource.Group) && slices.Contains(grant.Resources, resource.Resource)
}

// nearness is higher for a rule about the same resource, then for one about its group, then for one in a Role.
func nearness(grant simulate.Grant, denial rule.RBACDenial) int {
	score := 0
	if isAbout(grant, denial.Resource) {
		score += 2
	}
	if slices.Contains(grant.APIGroups, denial.Resource.Group) {
		score += 2
	}
	if grant.Namespace != "" {
		score++
	}
	return score
}
