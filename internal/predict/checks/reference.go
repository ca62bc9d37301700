package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	rbachelper "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// ExpectedOnCluster lists what an install needs and does not hold.
var ExpectedOnCluster = newRule("expected-on-cluster", finding.Note, finding.Start,
	"The install expects to find some objects on the cluster",
	`It refers to them and does not create them, and Berth cannot see whether they exist. One note lists them all. --against,
--cluster and the provided list of .berth.yaml settle the question.`)

// A reference is a field that names another object.
type reference struct {
	from  *manifest.Object
	field manifest.Path
	to    manifest.Key
}

// An absence is an object that is referred to and is not there.
type absence struct {
	reference
	// lookalike is the object that was probably meant, if any.
	lookalike *manifest.Object
	// isCertain is false where only the lookalike suggests it.
	isCertain bool
}

// resolve returns the object if its content is known, or else its absence, or neither.
func (p *pass) resolve(r reference) (*manifest.Object, *absence) {
	if r.to.Name == "" {
		return nil, nil // the API server has a word on that
	}
	object, presence := p.Get(r.to)
	if presence == cluster.Present {
		return object, nil
	}
	if p.mayBeCreated(r) {
		return nil, nil
	}
	missing := &absence{reference: r, isCertain: presence == cluster.Absent}
	// Where the object may be on the cluster, only a lookalike that nothing uses tells of a slip, and those are few.
	if missing.isCertain || p.nearest(r.to.Name, p.unusedBeside(r.to)) != nil {
		missing.lookalike = p.lookalikes.Get(r.to, func() *manifest.Object { return p.lookalike(r.to) })
	}
	if !missing.isCertain && (missing.lookalike == nil || missing.lookalike.GetName() == r.to.Name || p.isUsed(missing.lookalike)) {
		p.expected = append(p.expected, r)
		return nil, nil
	}
	return nil, missing
}

// mayBeCreated reports whether a workload of the install may make the object before it is needed.
// Many may create ConfigMaps and Services without making anyone else's, so for those only a Job counts.
func (p *pass) mayBeCreated(r reference) bool {
	resource, _ := p.Server.Resource(r.to.GroupKind)
	if r.to.GroupKind == kube.Secret && slices.Contains(slices.Collect(maps.Values(p.misbound)), true) && p.meansToGrant("create", r.to.Kind) {
		return true // once the fault in its RBAC is fixed
	}
	return slices.ContainsFunc(p.allowedTo("create", resource.GroupResource, r.to.Namespace, ""), func(w *simulate.Workload) bool {
		if w.Object == r.from {
			return w.CanCreateFor(r.field)
		}
		return w.Completes() || r.to.GroupKind == kube.Secret
	})
}

func (p *pass) meansToGrant(verb, kind string) bool {
	return slices.ContainsFunc(p.own(kube.Role, kube.ClusterRole), func(role *manifest.Object) bool {
		return slices.ContainsFunc(p.RulesOf(role), func(rule rbacv1.PolicyRule) bool {
			return rbachelper.VerbMatches(&rule, verb) && slices.ContainsFunc(rule.Resources, func(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, "s"), kind) })
		})
	})
}

func (p *pass) lookalike(key manifest.Key) *manifest.Object {
	if namesakes := p.Namesakes(key); len(namesakes) > 0 {
		return namesakes[len(namesakes)-1]
	}
	return p.nearest(key.Name, p.beside(key))
}

// nearest takes objects in the order of their names.
func (p *pass) nearest(wanted string, others []*manifest.Object) *manifest.Object {
	middle, _ := slices.BinarySearchFunc(others, wanted, func(other *manifest.Object, name string) int { return strings.Compare(other.GetName(), name) })
	others = around(others, middle)
	if name, isNear := suggest.Closest(wanted, manifest.Names(others)); isNear {
		return others[slices.IndexFunc(others, func(other *manifest.Object) bool { return other.GetName() == name })]
	}
	for _, other := range others {
		// A prefix or suffix that one of the two has gained is a common slip too.
		name := other.GetName()
		if isPart := strings.Contains(name, wanted) || strings.Contains(wanted, name); isPart && 2*min(len(name), len(wanted)) > max(len(name), len(wanted)) && !p.isUsed(other) {
			return other
		}
	}
	return nil
}

// isUsed reports whether another object of the install holds the name of one, outside of labels.
func (p *pass) isUsed(object *manifest.Object) bool {
	return slices.ContainsFunc(p.holders(object.GetName()), func(other *manifest.Object) bool {
		return other != object && manifest.Mentions(other.Object, object.GetName(), "metadata", "matchLabels", "selector", "subjects", unusedKey(object))
	})
}

// unusedKey keeps a binding from counting as a use of anything but a role.
func unusedKey(object *manifest.Object) string {
	if object.GroupKind().Group == rbacv1.GroupName {
		return "spec"
	}
	return "roleRef"
}

// reportAbsence reports an absent object once. A later reference to it becomes a remark.
func (p *pass) reportAbsence(missing *absence, found finding.Finding) {
	i, isReported := p.absent[missing.to]
	if !isReported || !p.findings[i].Severity.Reaches(found.Severity) {
		p.absent[missing.to] = len(p.findings)
		p.report(found)
		return
	}
	// WithRelated would copy all remarks for each.
	p.findings[i].Related = append(p.findings[i].Related, manifest.Related{Location: found.Location, Message: missing.from.String() + " needs it too"})
}

// finding words an absence. The outcome follows the name of the referring object.
func (p *pass) finding(rule *finding.Rule, missing *absence, outcome string) finding.Finding {
	to := missing.to
	found := rule.At(missing.from, missing.field, "%s %s: %s %q does not exist", missing.from, outcome, to.Kind, to.Name).
		WithFix("add a %s named %q to the install", to.Kind, to.Name)
	if to.Namespace != "" {
		found = found.WithFix("add a %s named %q to the namespace %s", to.Kind, to.Name, to.Namespace)
	}
	switch other := missing.lookalike; {
	case other != nil && other.GetName() == to.Name:
		found = found.WithRelated(simulate.Where(other), "there is one of that name in the namespace %s", other.GetNamespace())
	case other != nil:
		found = found.WithRelated(simulate.Where(other), "there is %s", other).WithFix("did you mean %s?", other.GetName())
	case p.CreatesNamespace(to.Namespace):
		namespace := p.Own(kube.Key(kube.Namespace, "", to.Namespace))
		found = found.WithRelated(simulate.Where(namespace), "this install creates the namespace %s, and no such %s in it", to.Namespace, to.Kind)
	}
	if !missing.isCertain {
		found.Message = strings.TrimSuffix(found.Message, "does not exist") + "is not in the install"
		found = found.As(finding.Warning)
	}
	return found
}

func listExpectations(p *pass) {
	slices.SortStableFunc(p.expected, func(a, b reference) int { return strings.Compare(a.to.String(), b.to.String()) })
	expected := slices.CompactFunc(p.expected, func(a, b reference) bool { return a.to == b.to })
	if len(expected) == 0 {
		return
	}
	var names []string
	for _, r := range expected {
		names = append(names, r.to.String())
	}
	found := ExpectedOnCluster.New("the install expects the cluster to have %s", finding.List(names)).InFile(manifest.Location{File: p.Path})
	for _, r := range expected {
		found.Related = append(found.Related, manifest.Related{Location: r.from.Locate(r.field, manifest.AtKey).Location, Message: fmt.Sprint(r.to, ", for ", r.from)})
	}
	p.report(found)
}
