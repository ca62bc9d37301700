package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A denial is what an account was not allowed to do with one resource. An empty namespace means all.
type denial struct {
	verbs     []string
	resource  schema.GroupResource
	namespace string
}

func (d denial) String() string {
	where := "across the cluster"
	if d.namespace != "" {
		where = "in " + d.namespace
	}
	return fmt.Sprintf("%s %s %s", finding.List(d.verbs), d.resource, where)
}

// rule has the verbs that come next too, so that one change is enough.
func (d denial) rule() string {
	verbs := d.verbs
	if slices.Contains(verbs, "list") || slices.Contains(verbs, "watch") {
		verbs = append([]string{"get", "list", "watch"}, verbs...)
	}
	if d.resource.Resource == "leases" {
		verbs = append([]string{"get", "create", "update"}, verbs...)
	}
	var unique []string
	for _, verb := range verbs {
		if !slices.Contains(unique, verb) {
			unique = append(unique, verb)
		}
	}
	return checks.RuleText(d.resource, unique...)
}

func (d denial) isAllowedBy(access simulate.Access) bool {
	return !slices.ContainsFunc(d.verbs, func(verb string) bool { return !access.Allows(verb, d.resource, d.namespace, "") })
}

// denialsIn gathers what a log says that a user was refused and still may not do, starting with one clue.
func denialsIn(log runLog, first logs.Clue, access simulate.Access) []denial {
	var denials []denial
	for _, clue := range append([]logs.Clue{first}, log.clues...) {
		next := denial{[]string{clue.Verb}, schema.GroupResource{Group: clue.Group, Resource: clue.Resource}, clue.Namespace}
		if clue.Fault != logs.Forbidden || clue.User != first.User || next.isAllowedBy(access) {
			continue
		}
		if i := slices.IndexFunc(denials, func(other denial) bool { return other.resource == next.resource }); i < 0 {
			denials = append(denials, next)
		} else if !slices.Contains(denials[i].verbs, clue.Verb) {
			denials[i].verbs = append(denials[i].verbs, clue.Verb)
		}
	}
	return denials
}

// MissingRight words a refusal of the authorizer that Berth itself has met. It is false for any other text.
func MissingRight(text string) (finding.Finding, bool) {
	clue := logs.Read(text)
	if clue.Fault != logs.Forbidden {
		return finding.Finding{}, false
	}
	wanted := denial{[]string{clue.Verb}, schema.GroupResource{Group: clue.Group, Resource: clue.Resource}, clue.Namespace}
	found := RequestForbidden.New("%s may not %s", clue.User, wanted).During(finding.Apply)
	// An installer needs all of these sooner or later.
	wanted.verbs = []string{"get", "list", "watch", "create", "patch", "delete"}
	return found.WithFix("bind a role to it, with the rule %s", wanted.rule()), true
}

// missingRole is what the authorizer adds where a binding of the user leads nowhere.
var missingRole = regexp.MustCompile(`RBAC: \[?(clusterrole|role)\.rbac\.authorization\.k8s\.io \\*"([^"\\]+)\\*" not found`)

// forbidden turns a refusal of the authorizer into the account, the missing rule and the role to put it in.
func (q inquiry) forbidden(c container, clue logs.Clue, log runLog) verdict {
	namespace, name, err := serviceaccount.SplitUsername(clue.User)
	if err != nil {
		wanted := denialsIn(log, clue, simulate.Access{})[0]
		return because(c.at(RequestForbidden, nil, "%s acts as the user %q, who may not %s", c, clue.User, wanted).WithFix("bind a role to that user, with the rule %s", wanted.rule()))
	}
	account := kube.Key(kube.ServiceAccount, namespace, name)
	denials := denialsIn(log, clue, q.simulated().AccessOf(account))
	if len(denials) == 0 {
		return starting("%s has got its rights since it was refused, and the next try is due", account)
	}
	var refused []string
	for _, d := range denials {
		refused = append(refused, d.String())
	}
	fact := fmt.Sprintf("%s runs as the ServiceAccount %q, which may not %s", c.owner, name, finding.List(refused))
	if c.owner.GetName() == "" {
		fact = fmt.Sprintf("%s may not %s", account, finding.List(refused))
	}
	if match := missingRole.FindStringSubmatch(clue.Text()); match != nil && !q.simulated().AccessOf(account).IsComplete && len(q.accessFaults(c.owner)) == 0 {
		role := map[string]string{"role": "Role", "clusterrole": "ClusterRole"}[match[1]]
		return becauseOf("rights of "+account.String(), c.at(checks.MissingRole, nil, "%s: it is bound to the %s %q, which does not exist", fact, role, match[2]).
			WithFix("create that %s with %s, or correct the binding's roleRef", role, denials[0].rule()))
	}
	v := confirmed(q.accessFaults(c.owner), func(found finding.Finding) bool {
		return found.Rule != checks.RuleGrantsNothing.Name || strings.Contains(found.Message+found.Fix, denials[0].resource.Resource)
	})
	if !v.isSilent() {
		return v.amend(func(found finding.Finding) finding.Finding {
			return found.WithRemark("so %s", fact)
		})
	}
	found := q.grant(c.owner, account, denials)
	if found.Message = fact; !q.simulated().AccessOf(account).IsComplete {
		found.Fix += "; if it should have that already, check the binding's subject and roleRef"
	}
	return becauseOf("rights of "+account.String(), found)
}

// grant returns a finding without a message, which points at where an account would get some rights.
func (q inquiry) grant(workload *manifest.Object, account manifest.Key, denials []denial) finding.Finding {
	simulated, accountField := q.simulated(), podSpecIn(workload).Child("serviceAccountName")
	var texts []string
	for _, d := range denials {
		texts = append(texts, d.rule())
	}
	wanted := "the rule " + strings.Join(texts, " and ")
	if account.Name == "default" {
		for _, other := range q.list(kube.ServiceAccount, account.Namespace) {
			if denials[0].isAllowedBy(simulated.AccessOf(other.Key())) {
				return RequestForbidden.At(workload, accountField, "").WithFix("set serviceAccountName: %s, which has that right; the pod names none, and so gets the default ServiceAccount", other.GetName())
			}
		}
	}
	scope := denials[0].namespace
	if slices.ContainsFunc(denials, func(d denial) bool { return d.namespace != scope }) {
		scope = ""
	}
	own := slices.DeleteFunc(slices.Clone(simulated.AccessOf(account).Grants), func(grant simulate.Grant) bool { return isStock(grant.Role) })
	usable := slices.DeleteFunc(slices.Clone(own), func(grant simulate.Grant) bool { return grant.Namespace != "" && grant.Namespace != scope })
	if len(usable) > 0 {
		nearest := slices.MaxFunc(usable, func(a, b simulate.Grant) int { return cmp.Compare(nearness(a, denials[0]), nearness(b, denials[0])) })
		return RequestForbidden.AtKey(nearest.Role, nearest.Field, "").WithFix("add to %s %s", nearest.Role, wanted)
	}
	binding := "a ClusterRoleBinding to a ClusterRole"
	if scope != "" {
		binding = "a RoleBinding in " + scope + " to a Role"
	}
	found := RequestForbidden.At(workload, accountField, "").WithFix("give %s %s with %s", account, binding, wanted)
	if i := slices.IndexFunc(own, func(grant simulate.Grant) bool { return nearness(grant, denials[0]) > 3 }); i >= 0 {
		found = found.WithFix("%s grants that only in %s: have the program keep to that namespace, or %s", own[i].Role, own[i].Namespace, found.Fix)
	} else if account.Name == "default" {
		found = found.WithFix("the pod has no serviceAccountName, and so gets the default ServiceAccount: name the account that is meant for it, or give it one that has %s with %s", binding, wanted)
	}
	return found
}

// canI writes the command that asks the authorizer about an account.
func canI(account manifest.Key, words ...string) string {
	namespace := cmp.Or(account.Namespace, "NAMESPACE")
	return "`" + shellescape.QuoteCommand(slices.Concat([]string{"kubectl", "auth", "can-i"}, words, []string{"-n", namespace, "--as", serviceaccount.MakeUsername(namespace, account.Name)})) + "`"
}

// isStock reports whether a role comes with Kubernetes, and so is not for the user to edit.
func isStock(role *manifest.Object) bool {
	return role.GetLabels()["kubernetes.io/bootstrapping"] != ""
}

// nearness is higher for a rule about the same resource, then for one about its group, then for one in a Role.
func nearness(grant simulate.Grant, d denial) int {
	score := 0
	if slices.Contains(grant.APIGroups, d.resource.Group) {
		score += 2
		if slices.Contains(grant.Resources, d.resource.Resource) {
			score += 2
		}
	}
	if grant.Namespace != "" {
		score++
	}
	return score
}

// accessFaults asks the rules about the bindings and roles that are meant for the account of a workload.
func (q inquiry) accessFaults(workload *manifest.Object) []finding.Finding {
	simulated := q.simulated()
	w := simulated.WorkloadOf(workload)
	if w == nil || w.Account().Name == "default" {
		return nil
	}
	objects := []*manifest.Object{workload}
	if account, _ := q.Observed.Get(w.Account()); account != nil {
		objects = append(objects, account)
	}
	for _, object := range slices.Concat(q.list(kube.RoleBinding, ""), q.list(kube.ClusterRoleBinding, "")) {
		binding, _ := simulated.BindingOf(object)
		isMeant := slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return subject.Kind == rbacv1.ServiceAccountKind && (binding.Account(subject) == w.Account() || q.isSlipFor(binding.Account(subject), w.Account()))
		})
		if !isMeant {
			continue
		}
		objects = append(objects, object)
		if role := cmp.Or(q.get(binding.Role.GroupKind, binding.Role.Namespace, binding.Role.Name), q.get(kube.Role, w.GetNamespace(), binding.Role.Name)); role != nil && !isStock(role) && !slices.Contains(objects, role) {
			objects = append(objects, role)
		}
	}
	return q.predict(objects, checks.MissingRole, checks.BindingMissesAccount, checks.RuleGrantsNothing)
}

// isSlipFor reports whether a subject has an account's name in another namespace, or another name in its namespace, and does not exist.
func (q inquiry) isSlipFor(named, account manifest.Key) bool {
	if named.Name != account.Name && named.Namespace != account.Namespace {
		return false
	}
	_, presence := q.Observed.Get(named)
	return presence != cluster.Present
}
