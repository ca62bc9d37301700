package checks

import (
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbachelper "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A servedResource is one that rules may name.
type servedResource struct {
	schema.GroupResource
	kind string
}

func (p *pass) servedResources() []servedResource {
	var served []servedResource
	for _, api := range lifetime.All() {
		if api.Has(p.Server.Version().Minor()) {
			served = append(served, servedResource{schema.GroupResource{Group: api.Group, Resource: api.Resource}, api.Kind})
		}
	}
	definitions, _ := p.List(kube.CRD, "")
	for _, crd := range definitions {
		served = append(served, definedBy(crd))
	}
	return served
}

func definedBy(crd *manifest.Object) servedResource {
	names := manifest.Field("spec", "names")
	return servedResource{schema.GroupResource{Group: crd.Text(manifest.Field("spec", "group")), Resource: crd.Text(names.Child("plural"))}, crd.Text(names.Child("kind"))}
}

func checkRuleResources(p *pass) {
	roles := p.own(kube.Role, kube.ClusterRole)
	if len(roles) == 0 {
		return
	}
	served := p.servedResources()
	for _, role := range roles {
		rules := p.RulesOf(role)
		for i, policyRule := range rules {
			for j, written := range policyRule.Resources {
				name, subresource, _ := strings.Cut(written, "/")
				meant, isSlip := meantResource(served, policyRule, name)
				if !isSlip || grantsAll(rules, policyRule.Verbs, meant, subresource) {
					continue
				}
				p.markAccountsOf(role)
				found := slipInRule(role, manifest.Field("rules").Index(i), j, policyRule, meant)
				p.report(found.For(finding.Target{Object: role.Key(), Name: meant.Resource}))
				break
			}
		}
	}
}

func grantsAll(rules []rbacv1.PolicyRule, verbs []string, resource schema.GroupResource, subresource string) bool {
	whole := path.Join(resource.Resource, subresource)
	return !slices.ContainsFunc(verbs, func(verb string) bool {
		return !slices.ContainsFunc(rules, func(policyRule rbacv1.PolicyRule) bool {
			return rbachelper.APIGroupMatches(&policyRule, resource.Group) && rbachelper.VerbMatches(&policyRule, verb) &&
				rbachelper.ResourceMatches(&policyRule, whole, subresource)
		})
	})
}

func covers(policyRule rbacv1.PolicyRule, resource schema.GroupResource) bool {
	return rbachelper.APIGroupMatches(&policyRule, resource.Group) && rbachelper.ResourceMatches(&policyRule, resource.Resource, "")
}

func meantResource(served []servedResource, policyRule rbacv1.PolicyRule, name string) (schema.GroupResource, bool) {
	inRule := func(known servedResource) bool { return rbachelper.APIGroupMatches(&policyRule, known.Group) }
	if slices.ContainsFunc(served, func(known servedResource) bool { return inRule(known) && known.Resource == name }) {
		return schema.GroupResource{}, false
	}
	for _, known := range served {
		if inRule(known) && (strings.EqualFold(name, known.kind) || strings.EqualFold(name, known.Resource)) {
			return known.GroupResource, true
		}
	}
	for _, known := range served {
		// Any group with a dot may be that of an API that is not known, and has a resource of the same name.
		if known.Resource == name && !slices.ContainsFunc(policyRule.APIGroups, func(group string) bool { return !isSlipFor(group, known.Group, served) }) {
			return known.GroupResource, true
		}
	}
	return schema.GroupResource{}, false
}

func isSlipFor(written, meant string, served []servedResource) bool {
	isNear := suggest.IsNear(written, meant) && graduated(written) != graduated(meant)
	isBuiltIn := slices.ContainsFunc(lifetime.All(), func(api lifetime.API) bool { return api.Group == written })
	isKnown := slices.ContainsFunc(served, func(known servedResource) bool { return known.Group == written })
	return isBuiltIn || !strings.Contains(written, ".") || strings.HasPrefix(written, meant+"/") || isNear && !isKnown
}

// graduated returns the group that an experimental API moves to. Both are real, and a cluster may serve either.
func graduated(group string) string { return strings.Replace(group, ".x-k8s.io", ".k8s.io", 1) }

func slipInRule(role *manifest.Object, field manifest.Path, index int, policyRule rbacv1.PolicyRule, meant schema.GroupResource) finding.Finding {
	written := policyRule.Resources[index]
	name, subresource, _ := strings.Cut(written, "/")
	isMisspelt := name != meant.Resource
	meant.Resource = path.Join(meant.Resource, subresource)
	if isMisspelt {
		return rule.RuleGrantsNothing.At(role, field.Child("resources").Index(index),
			"a rule of %s grants nothing on %q: RBAC knows a resource by its plural, in lower case", role, written).
			WithFix("write %s", meant.Resource).CorrectedBy(finding.Replace(written, meant.Resource))
	}
	return rule.RuleGrantsNothing.At(role, field.Child("apiGroups").Index(0),
		"a rule of %s grants nothing on %s: they are in the API group %q, and the rule has %s",
		role, meant.Resource, meant.Group, finding.QuotedList(policyRule.APIGroups)).
		WithFix("add the rule %s", rule.PolicyRule(meant, policyRule.Verbs...))
}
