package diagnose

import (
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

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

// maxOperators is how many candidates with the same score are asked.
const maxOperators = 2

// operatorsOf returns the workloads that most likely serve an object, or remove one of its finalizers.
func (d *Diagnoser) operatorsOf(object *manifest.Object, finalizer string) []*manifest.Object {
	query := operatorQuery{object.GroupKind(), object.GetNamespace(), strings.Join(object.Managers, " "), domainOf(object.GroupKind().Group)}
	if d.isBuiltIn(object) {
		owner, _, _ := strings.Cut(finalizer, "/")
		query.domain = domainOf(owner)
	}
	return d.operators.Get(query, func() []*manifest.Object {
		simulated, best := d.simulated(), 0
		var operators []*manifest.Object
		for _, candidate := range d.candidatesFor(simulated, query) {
			if score := d.signsOf(simulated, candidate, query).score(); score > best {
				best, operators = score, []*manifest.Object{candidate}
			} else if score == best && best > 0 && len(operators) < maxOperators {
				operators = append(operators, candidate)
			}
		}
		return operators
	})
}

// candidatesFor returns the workloads in the object's namespace, and in those of accounts with a rule for its project.
func (d *Diagnoser) candidatesFor(simulated *simulate.Cluster, query operatorQuery) []*manifest.Object {
	bindings := d.listing(kube.ClusterRoleBinding, "")
	if !bindings.isComplete || query.namespace == "" && len(bindings.objects) == 0 {
		return d.serversIn("")
	}
	d.list(kube.ClusterRole, "") // one request in place of one for each binding
	mayServe := func(rule rbacv1.PolicyRule) bool {
		return query.isNamedBy(rule) || slices.Contains(rule.APIGroups, "*")
	}
	namespaces := sets.New(query.namespace)
	for _, object := range slices.Concat(bindings.objects, d.list(kube.RoleBinding, "")) {
		if object.GetNamespace() != "" && object.GetNamespace() != query.namespace {
			continue
		}
		binding, _ := simulated.BindingOf(object)
		if role := d.get(binding.Role); role == nil || !slices.ContainsFunc(simulated.RulesOf(role), mayServe) {
			continue
		}
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				namespaces.Insert(binding.Account(subject).Namespace)
			}
		}
	}
	return slices.Concat(each(sets.List(namespaces.Delete("")), d.serversIn)...)
}

func (query operatorQuery) isNamedBy(rule rbacv1.PolicyRule) bool {
	return slices.ContainsFunc(rule.APIGroups, func(group string) bool { return domainOf(group) == query.domain })
}

// operatorSigns speak for a workload being the operator of a kind.
type operatorSigns struct {
	// These go by the rules that name the project. Rights to everything say nothing.
	mayWatch, mayWrite, mayWriteStatus bool
	isFieldManager, holdsLease         bool
	// These go by its name, images and commands.
	namesProject, namesKind bool
}

func (s operatorSigns) score() int {
	weigh := func(holds bool, weight int) int {
		if holds {
			return weight
		}
		return 0
	}
	return weigh(s.isFieldManager, 4) + weigh(s.mayWriteStatus, 3) + weigh(s.holdsLease, 3) + weigh(s.namesProject, 2) +
		weigh(s.mayWatch, 1) + weigh(s.mayWrite, 1) + weigh(s.namesKind, 1)
}

func (d *Diagnoser) signsOf(simulated *simulate.Cluster, workload *manifest.Object, query operatorQuery) operatorSigns {
	w := simulated.WorkloadOf(workload)
	if w == nil {
		return operatorSigns{}
	}
	served, _ := d.Server.Resource(query.kind)
	may := func(access simulate.Access, subresource string, verbs ...string) bool {
		target := schema.GroupResource{Group: served.Group, Resource: served.Resource + subresource}
		return slices.ContainsFunc(verbs, func(verb string) bool { return access.Allows(verb, target, query.namespace, simulate.AnyName) })
	}
	access := d.accessOf(w.Account())
	named := simulate.Access{Grants: where(access.Grants, func(grant simulate.Grant) bool { return query.isNamedBy(grant.PolicyRule) })}

	signs := signsInNames(w.Workload, query)
	hasSign := may(named, "", "list", "watch", "get") || signs != operatorSigns{}
	hasNoRight := access.IsComplete && len(named.Grants) == 0 && !may(access, "", "list")
	// One without any right is taken for it only if all its names say so. Where rights are unknown, names are all there is.
	if !hasSign || hasNoRight && (!signs.namesProject || !signs.namesKind) {
		return operatorSigns{}
	}
	signs.mayWatch = may(named, "", "list", "watch")
	signs.mayWrite = may(named, "", "update", "patch")
	signs.mayWriteStatus = may(named, "/status", "update", "patch") || may(named, "/finalizers", "update", "patch")
	signs.holdsLease = d.holdsLeaseOf(workload, query.domain)
	return signs
}

func signsInNames(w kube.Workload, query operatorQuery) (signs operatorSigns) {
	words, names := []string{w.GetName()}, []string{w.GetName()}
	for c := range w.Containers() {
		words = slices.Concat(words, []string{c.Image}, c.Command, c.Args)
		names = append(names, c.Name)
		if len(c.Command) > 0 {
			names = append(names, path.Base(c.Command[0]))
		}
	}
	text := strings.ToLower(strings.Join(words, " "))
	has := func(word string) bool { return strings.Contains(text, word) }
	project, _, _ := strings.Cut(query.domain, ".")
	signs.namesProject = has(query.domain) || len(project) > 3 && has(project)
	signs.namesKind = has(strings.ToLower(query.kind.Kind)) && (has("operator") || has("controller"))
	// kubebuilder calls every program "manager".
	signs.isFieldManager = slices.ContainsFunc(strings.Fields(query.managers), func(manager string) bool {
		return manager != "manager" && slices.Contains(names, manager)
	})
	return signs
}

// holdsLeaseOf goes by the name that kubebuilder gives to a lease: a hash, and the project's domain.
func (d *Diagnoser) holdsLeaseOf(workload *manifest.Object, domain string) bool {
	return slices.ContainsFunc(d.list(kube.Lease, workload.GetNamespace()), func(lease *manifest.Object) bool {
		return strings.HasSuffix(lease.GetName(), domain) && strings.HasPrefix(holderOf(lease), workload.GetName()+"-")
	})
}
