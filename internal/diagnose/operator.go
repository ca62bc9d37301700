package diagnose

import (
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// An operatorQuery asks who serves a kind in a namespace.
type operatorQuery struct {
	kind      schema.GroupKind
	namespace string
	// managers are the field managers of the object, joined. domain is that of its group, or of a finalizer.
	managers, domain string
}

// mostOperators is how many are asked where the signs are even.
const mostOperators = 2

// operatorsOf returns the workloads that most likely serve an object, or remove one of its finalizers.
func (q inquiry) operatorsOf(object *manifest.Object, finalizer string) []*manifest.Object {
	query := operatorQuery{object.GroupKind(), object.GetNamespace(), strings.Join(object.Managers, " "), domainOf(object.GroupKind().Group)}
	if q.isBuiltIn(object) {
		owner, _, _ := strings.Cut(finalizer, "/")
		query.domain = domainOf(owner)
	}
	return q.operators.Get(query, func() []*manifest.Object {
		simulated, best := q.simulated(), 0
		var operators []*manifest.Object
		for _, candidate := range q.candidatesFor(simulated, query) {
			if score := q.signsOf(simulated, candidate, query); score > best {
				best, operators = score, []*manifest.Object{candidate}
			} else if score == best && best > 0 && len(operators) < mostOperators {
				operators = append(operators, candidate)
			}
		}
		return operators
	})
}

// candidatesFor returns the workloads in the object's namespace, and in those of accounts with a rule for its project.
func (q inquiry) candidatesFor(simulated *simulate.Cluster, query operatorQuery) []*manifest.Object {
	bindings, areAllKnown := q.Observed.List(kube.ClusterRoleBinding, "")
	if !areAllKnown || query.namespace == "" && len(bindings) == 0 {
		return q.workloadsIn("")
	}
	q.list(kube.ClusterRole, "") // one request in place of one for each binding
	namespaces := []string{query.namespace}
	for _, object := range slices.Concat(bindings, q.list(kube.RoleBinding, "")) {
		binding, _ := simulated.BindingOf(object)
		if object.GetNamespace() != "" && object.GetNamespace() != query.namespace {
			continue
		}
		role, _ := q.Observed.Get(binding.Role)
		if role == nil || !slices.ContainsFunc(simulated.RulesOf(role), func(rule rbacv1.PolicyRule) bool {
			return query.isNamedBy(rule) || slices.Contains(rule.APIGroups, "*")
		}) {
			continue
		}
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				namespaces = append(namespaces, binding.Account(subject).Namespace)
			}
		}
	}
	slices.Sort(namespaces)
	return slices.Concat(each(slices.DeleteFunc(slices.Compact(namespaces), func(name string) bool { return name == "" }), q.workloadsIn)...)
}

func (query operatorQuery) isNamedBy(rule rbacv1.PolicyRule) bool {
	return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return domainOf(group) == query.domain })
}

// signsOf weighs what speaks for a workload being the operator: its rights, its name among the field managers, its lease and its words.
func (q inquiry) signsOf(simulated *simulate.Cluster, workload *manifest.Object, query operatorQuery) int {
	w := simulated.WorkloadOf(workload)
	if w == nil {
		return 0
	}
	resource, _ := q.Server.Resource(query.kind)
	access := simulated.AccessOf(w.Account())
	named := simulate.Access{Grants: slices.DeleteFunc(slices.Clone(access.Grants), func(grant simulate.Grant) bool { return !query.isNamedBy(grant.PolicyRule) })}
	may := func(access simulate.Access, subresource string, verbs ...string) bool {
		target := schema.GroupResource{Group: resource.Group, Resource: resource.Resource + subresource}
		return slices.ContainsFunc(verbs, func(verb string) bool { return access.Allows(verb, target, query.namespace, simulate.AnyName) })
	}
	project, _, _ := strings.Cut(query.domain, ".")
	words, isManager := strings.ToLower(workload.GetName()), false
	for c := range w.Containers() {
		words += " " + strings.ToLower(strings.Join(slices.Concat([]string{c.Image}, c.Command, c.Args), " "))
		for _, name := range []string{workload.GetName(), c.Name, path.Base(append(slices.Clip(c.Command), "")[0])} {
			isManager = isManager || name != "manager" && slices.Contains(strings.Fields(query.managers), name)
		}
	}
	isTold := strings.Contains(words, query.domain) || len(project) > 3 && project != "example" && strings.Contains(words, project)
	isNamesake := strings.Contains(words, strings.ToLower(query.kind.Kind)) && (strings.Contains(words, "operator") || strings.Contains(words, "controller"))
	// Rights to everything say nothing, but one without any cannot be it. Where they are unknown, names are all there is.
	hasSign := may(named, "", "list", "watch", "get") || isManager || isTold || isNamesake
	hasNoRight := access.IsComplete && len(named.Grants) == 0 && !may(access, "", "list")
	if !hasSign || hasNoRight && (!isTold || !isNamesake) {
		return 0
	}
	score := 0
	for _, sign := range []struct {
		weight int
		holds  bool
	}{
		{1, may(named, "", "list", "watch")},
		{3, may(named, "/status", "update", "patch") || may(named, "/finalizers", "update", "patch")},
		{1, may(named, "", "update", "patch")},
		{4, isManager},
		{2, isTold},
		{1, isNamesake},
		{3, q.holdsLeaseOf(workload, query.domain)},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

// holdsLeaseOf goes by the name that kubebuilder gives to a lease: a hash, and the project's domain.
func (q inquiry) holdsLeaseOf(workload *manifest.Object, domain string) bool {
	return slices.ContainsFunc(q.list(kube.Lease, workload.GetNamespace()), func(lease *manifest.Object) bool {
		return strings.HasSuffix(lease.GetName(), domain) && strings.HasPrefix(lease.Text(manifest.Field("spec", "holderIdentity")), workload.GetName()+"-")
	})
}

// containersIn returns the containers of a few pods of a workload, those of its leader first.
func (q inquiry) containersIn(workload *manifest.Object) []container {
	pods := q.owned(workload, kube.Pod)
	for _, set := range q.owned(workload, kube.ReplicaSet) {
		pods = append(pods, q.owned(set, kube.Pod)...)
	}
	if len(pods) == 0 {
		return nil
	}
	leader := q.leaderAmong(pods)
	pods = slices.Insert(slices.DeleteFunc(pods, func(pod *manifest.Object) bool { return pod == leader }), 0, leader)
	var containers []container
	for _, pod := range pods[:min(len(pods), mostPods)] {
		containers = append(containers, slices.DeleteFunc(q.podOf(pod).containers(), func(c container) bool { return c.runsOnce() || c.isInjected })...)
	}
	return containers
}

// operated asks the operator of a resource: what it logs about it, and whether it runs at all.
func (q inquiry) operated(object *manifest.Object, isTroubled bool) verdict {
	operators := q.operatorsOf(object, "")
	for _, operator := range operators {
		if v := q.reconciliation(object, operator, isTroubled); len(v.causes) > 0 {
			return v
		}
	}
	isUntouched := object.Object["status"] == nil
	if len(operators) == 0 {
		if isUntouched && q.expectsStatus(object) && q.isOver(moment, created(object)) {
			return becauseOf("operator of "+object.GroupKind().Group, NoOperator.At(object, nil, "%s has no status, and Berth finds no operator for its kind", object).
				WithFix("install the operator of %s, or see whether it watches this namespace", object.GroupKind().Group))
		}
		return verdict{}
	}
	if !isTroubled && !isUntouched {
		return verdict{}
	}
	// What an operator fails at for other resources is not this one's cause.
	v := all(each(operators, q.follow))
	v.causes = slices.DeleteFunc(v.causes, func(c cause) bool { return c.Severity != finding.Error })
	if wanted, _ := replicasOf(operators[0]); wanted == 0 && len(operators) == 1 {
		return because(NoOperator.At(operators[0], manifest.Field("spec", "replicas"), "nothing serves %s: its operator, %s, runs no pods", object, operators[0]).WithFix("scale it up"))
	} else if v.state == finding.Unknown {
		return verdict{}
	}
	return v
}

func (q inquiry) expectsStatus(object *manifest.Object) bool {
	resource, _ := q.Server.Resource(object.GroupKind())
	crd := q.get(kube.CRD, "", resource.String())
	_, areAllKnown := q.Observed.List(kube.ClusterRoleBinding, "")
	return crd != nil && areAllKnown && slices.ContainsFunc(crd.Expand("spec.versions.*.subresources.status"), func(field manifest.Path) bool { _, isSet := field.In(crd.Object); return isSet })
}
