package operator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/rule"
)

// withAllRights tells an account that was refused one right of all that it lacks. The input is nil if it cannot be had.
func (t *reconciliation) withAllRights(ctx context.Context, findings []finding.Finding, input *release.Input) []finding.Finding {
	i := slices.IndexFunc(findings, func(found finding.Finding) bool {
		// To write a role or a binding takes the rights that it grants.
		return found.LacksRights || found.Is(rule.RefusedByCluster) && found.Object.Key().Group == rbacv1.GroupName
	})
	if i < 0 {
		return findings
	}
	needed := t.releases.NeededRights(ctx, t.request.Release, input)
	for _, key := range t.request.Reads() {
		needed.Add(key.Namespace, schema.GroupResource{Resource: strings.ToLower(key.Kind) + "s"}, []string{"get"}, key.Name)
	}
	lacking, err := t.releases.Lacking(ctx, needed)
	if err != nil || len(lacking) == 0 {
		return findings
	}
	var resources []string
	for _, rules := range lacking {
		for _, r := range rules {
			resources = slices.Concat(resources, r.Resources, r.NonResourceURLs)
		}
	}
	found := findings[i].WithConsequence("; in all, it lacks rights to "+finding.List(slices.Compact(slices.Sorted(slices.Values(resources))))).
		WithSpecFix("read the roles in this finding's manifest, and apply them: kubectl get %s %s -n %s -o 'jsonpath={.status.findings[%d].manifest}' | kubectl apply -f -",
			strings.ToLower(t.object.GroupKind().String()), t.object.GetName(), t.object.GetNamespace(), i)
	if input == nil {
		found = found.WithConsequence(", and what its objects need is known once it may read the source")
	}
	findings[i], findings[i].Manifest = found, t.rolesFor(lacking)
	return findings
}

// rolesFor names a role after its rules, so that the next one adds to it.
func (t *reconciliation) rolesFor(rights release.Rights) string {
	var documents []string
	add := func(object runtime.ApplyConfiguration) {
		document, _ := yaml.Marshal(object) // these types cannot fail
		documents = append(documents, string(document))
	}
	subject := rbacapply.Subject().WithKind(rbacv1.ServiceAccountKind).WithNamespace(t.object.GetNamespace()).WithName(t.request.Spec.ServiceAccountName)
	for _, namespace := range slices.Sorted(maps.Keys(rights)) {
		name := fmt.Sprintf("berth-%s-%.4x", t.request.Release.Name, sha256.Sum256(fmt.Append(nil, t.account.Impersonate.UserName, rights[namespace])))
		var rules []*rbacapply.PolicyRuleApplyConfiguration
		for _, r := range rights[namespace] {
			rules = append(rules, rbacapply.PolicyRule().WithAPIGroups(r.APIGroups...).WithResources(r.Resources...).
				WithResourceNames(r.ResourceNames...).WithNonResourceURLs(r.NonResourceURLs...).WithVerbs(r.Verbs...))
		}
		role := rbacapply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithName(name)
		if namespace == "" {
			add(rbacapply.ClusterRole(name).WithRules(rules...))
			add(rbacapply.ClusterRoleBinding(name).WithRoleRef(role.WithKind("ClusterRole")).WithSubjects(subject))
		} else {
			add(rbacapply.Role(name, namespace).WithRules(rules...))
			add(rbacapply.RoleBinding(name, namespace).WithRoleRef(role.WithKind("Role")).WithSubjects(subject))
		}
	}
	return strings.Join(documents, "---\n")
}
