package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func (d *Diagnoser) accessOf(account manifest.Key) simulate.Access {
	return d.access.Get(account, func() simulate.Access { return d.simulated().AccessOf(account) })
}

func allows(access simulate.Access, denial rule.RBACDenial) bool {
	return !slices.ContainsFunc(denial.Verbs, func(verb string) bool { return !access.Allows(verb, denial.Resource, denial.Namespace, "") })
}

// denialsIn gathers what a user was refused and still may not do: in one message, and in the rest of its log.
func denialsIn(first message.Message, clues logs.Clues, access simulate.Access) []rule.RBACDenial {
	refusals := []message.Message{first}
	for _, clue := range clues {
		if clue.Said.Is(message.Forbidden) && clue.Said.User == first.User {
			refusals = append(refusals, clue.Said)
		}
	}
	var denials []rule.RBACDenial
	for _, said := range refusals {
		next := rule.DenialIn(said)
		isAlike := func(other rule.RBACDenial) bool {
			return other.Resource == next.Resource && other.Namespace == next.Namespace
		}
		switch i := slices.IndexFunc(denials, isAlike); {
		case allows(access, next):
		case i < 0:
			denials = append(denials, next)
		case !slices.Contains(denials[i].Verbs, said.Verb):
			denials[i].Verbs = append(denials[i].Verbs, said.Verb)
		}
	}
	return denials
}

// forbidden turns a refusal of the authorizer into the account, the missing rule and the role to put it in.
func (e examiner) forbidden(p program, said message.Message, clues logs.Clues) graph.Result {
	namespace, name, err := serviceaccount.SplitUsername(said.User)
	if err != nil {
		denial := denialsIn(said, clues, simulate.Access{})[0]
		return blame(rule.RequestForbidden.On(p.site(), "%s acts as the user %q, who may not %s", p, said.User, denial).
			WithFix("bind a role to that user, with the rule %s", denial.PolicyRule()))
	}
	account := kube.Key(kube.ServiceAccount, namespace, name)
	access := e.accessOf(account)
	denials := denialsIn(said, clues, access)
	if len(denials) == 0 {
		return awaitsRetry("%s has those rights now", account)
	}
	fact, target := describeDenials(p, account, denials), finding.Target{Object: account}
	faults := where(e.accessFaults(p.workload), func(found finding.Finding) bool {
		return !found.Is(rule.RuleGrantsNothing) || found.Target.Name == denials[0].Resource.Resource
	})
	if len(faults) > 0 {
		return faults.confirm().WithRemark("so %s", fact)
	}
	if role, isMissing := message.Find(said.Text, message.RoleNotFound); isMissing && !access.IsComplete {
		kind := kube.ClusterRole.Kind
		if strings.EqualFold(role.Resource, kube.Role.Kind) {
			kind = kube.Role.Kind
		}
		return blame(rule.MissingRole.On(p.site(), "%s: it is bound to the %s %q, which does not exist", fact, kind, role.Name).
			WithFix("create that %s with %s, or correct the binding's roleRef", kind, denials[0].PolicyRule()).
			For(target))
	}
	at, fix := e.grant(p.podSite("serviceAccountName"), account, denials)
	found := rule.RequestForbidden.On(at, "%s", fact).WithFix("%s", fix).For(target)
	if !access.IsComplete {
		return blame(found.WithOtherFix("if it should have that already, check the binding's subject and roleRef"))
	}
	return blame(found.Confirmed())
}

// probablyForbidden words a refusal that does not name the account, or a watch that never gets its first list.
func probablyForbidden(p program, said message.Message) finding.Finding {
	at, what := p.podSite("serviceAccountName"), cmp.Or(said.Resource, said.ObjectKind, "what it asks for")
	if said.Is(message.RequestRefused) {
		return rule.RequestForbidden.On(at, "the ServiceAccount of %s may not %s %s", p, cmp.Or(said.Verb, "use"), what).
			WithFix("install the RBAC objects of its release, and see that the binding names its ServiceAccount and namespace")
	}
	return rule.RequestForbidden.On(at, "%s never gets its list of %s: its ServiceAccount probably may not list and watch that kind", p, what).
		WithFix("add the rule to its role, and see that the binding names its namespace; "+
			"otherwise the cluster does not serve %s in %s, or the API server cannot be reached", what, said.Version)
}

func describeDenials(p program, account manifest.Key, denials []rule.RBACDenial) string {
	refused := make([]string, len(denials))
	for i, denial := range denials {
		refused[i] = denial.String()
	}
	if p.workload == nil || p.workload.GetName() == "" {
		return fmt.Sprintf("%s may not %s", account, finding.List(refused))
	}
	return fmt.Sprintf("%s runs as the ServiceAccount %q, which may not %s", p.workload, account.Name, finding.List(refused))
}

// accessFaults asks the rules about the bindings and roles that are meant for the account of a workload, which may be nil.
func (e examiner) accessFaults(workload *manifest.Object) predictions {
	if workload == nil {
		return nil
	}
	simulated := e.simulated()
	w := simulated.WorkloadOf(workload)
	if w == nil || w.Account().Name == "default" {
		return nil
	}
	objects := []*manifest.Object{workload, e.get(w.Account())}
	for _, object := range slices.Concat(e.list(kube.RoleBinding, ""), e.list(kube.ClusterRoleBinding, "")) {
		binding, _ := simulated.BindingOf(object)
		if !e.isMeantFor(binding, w.Account()) {
			continue
		}
		objects = append(objects, object)
		role := cmp.Or(e.get(binding.Role), e.get(kube.Key(kube.Role, w.GetNamespace(), binding.Role.Name)))
		if role != nil && !isBuiltInRole(role) && !slices.Contains(objects, role) {
			objects = append(objects, role)
		}
	}
	return e.predict(finding.AccessDenied, objects...)
}

// isMeantFor is also true of a subject that does not exist, and has the account's name or its namespace.
func (e examiner) isMeantFor(binding simulate.Binding, account manifest.Key) bool {
	return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
		named := binding.Account(subject)
		isAlike := subject.Kind == rbacv1.ServiceAccountKind && (named.Name == account.Name || named.Namespace == account.Namespace)
		return isAlike && (named == account || e.presenceOf(named) != cluster.Present)
	})
}
