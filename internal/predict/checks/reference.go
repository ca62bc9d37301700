package checks

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	rbachelper "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func referenceAt(from *manifest.Object, field manifest.Path, to manifest.Key) kube.Reference {
	return kube.Reference{From: from, Field: field, To: to}
}

// An absence is an object that is referred to and is not there.
type absence struct {
	kube.Reference
	// lookalike is the object that was probably meant, if any.
	lookalike *manifest.Object
	// isCertain is false where only the lookalike suggests it, or that it isNew.
	isCertain bool
	// isNew means that the change which is being checked leaves the reference dangling.
	isNew bool
}

// resolve returns the object if its content is known, or else its absence, or neither.
func (p *pass) resolve(r kube.Reference) (*manifest.Object, *absence) {
	object, missing, isExpected := p.lookUp(r)
	if isExpected {
		p.expected = append(p.expected, r)
	}
	return object, missing
}

// lookUp is resolve without the note. isExpected means that only the cluster can have the object.
func (p *pass) lookUp(r kube.Reference) (_ *manifest.Object, _ *absence, isExpected bool) {
	if r.To.Name == "" {
		return nil, nil, false // validation reports an empty name
	}
	object, presence := p.Get(r.To)
	if presence == cluster.Present {
		return object, nil, false
	}
	// This is asked before anything else, so that a base tells of all that it does without.
	missing := &absence{Reference: r, isCertain: presence == cluster.Absent, isNew: p.IsLeftDangling(r)}
	if p.mayBeCreated(r) {
		return nil, nil, false
	}
	if missing.lookalike = p.misplaced(r); missing.lookalike != nil {
		return nil, missing, false
	}
	// Where the object may be on the cluster, only a lookalike that nothing uses tells of a slip, and those are few.
	if missing.isCertain || missing.isNew || p.nearest(r.To, p.unusedBeside(r.To)) != nil {
		missing.lookalike = p.lookalikes.Get(r.To, func() *manifest.Object { return p.lookalike(r.To) })
	}
	if missing.isNew && missing.lookalike == nil {
		missing.lookalike = p.lookalikeInSiblings(r.To)
	}
	isSlip := missing.lookalike != nil && missing.lookalike.GetName() != r.To.Name && !p.isUsed(missing.lookalike)
	if !missing.isCertain && !missing.isNew && !isSlip {
		return nil, nil, true
	}
	return nil, missing, false
}

// slip returns the absence of an object that only a lookalike tells of. It is nil without one, or if the object is there after all.
func (p *pass) slip(r kube.Reference, lookalike *manifest.Object) *absence {
	if lookalike == nil {
		return nil
	}
	_, presence := p.Get(r.To)
	if presence == cluster.Present || p.mayBeCreated(r) {
		return nil
	}
	return &absence{Reference: r, lookalike: lookalike, isCertain: presence == cluster.Absent}
}

// mayBeCreated reports whether a workload of the install may make the object before it is needed.
// Many may create ConfigMaps and Services without making anyone else's, so for those only a Job counts.
func (p *pass) mayBeCreated(r kube.Reference) bool {
	resource, _ := p.Server.Resource(r.To.GroupKind)
	if r.To.GroupKind == kube.Secret && p.hasFaultInRBAC() && p.meansToGrant("create", r.To.Kind) {
		return true // once the fault in its RBAC is fixed
	}
	return slices.ContainsFunc(p.allowedTo("create", resource.GroupResource, r.To.Namespace, ""), func(w *simulate.Workload) bool {
		if w.Object == r.From {
			return w.CanCreateFor(r.Field)
		}
		return w.Completes() || r.To.GroupKind == kube.Secret || r.To.GroupKind == kube.ConfigMap && p.mayStartWithout(w, r.To)
	})
}

// mayStartWithout reports whether a workload knows of an object, and does not need it to start.
func (p *pass) mayStartWithout(w *simulate.Workload, key manifest.Key) bool {
	if i := slices.IndexFunc(p.sourcesOf(w), func(source kube.PodSource) bool { return source.To == key }); i >= 0 {
		return p.sourcesOf(w)[i].IsOptional
	}
	return slices.Contains(p.settingValues(w), key.Name)
}

// doubtAbout says why an object that is absent from the install may be there when it is needed.
func (p *pass) doubtAbout(missing *absence) string {
	to, other := missing.To, missing.lookalike
	if other != nil && other.GetName() != to.Name && suggest.IsNear(to.Name, other.GetName()) && !p.isUsed(other) {
		return ""
	}
	if p.MayBeAddedByHand(to) {
		return "if it is added by hand, list it under provided in .berth.yaml"
	}
	if to.GroupKind != kube.ConfigMap {
		return ""
	}
	// One that may create it in any namespace is a controller. Others have that right for their leader election.
	for _, w := range p.allowedTo("create", corev1.Resource("configmaps"), "", "") {
		if !slices.ContainsFunc(p.sourcesOf(w), func(source kube.PodSource) bool { return source.To == to }) {
			return w.String() + " may create it"
		}
	}
	return ""
}

func (p *pass) hasFaultInRBAC() bool {
	return slices.ContainsFunc(rule.MissingPodSource.MaskedBy, func(mask *finding.Rule) bool { return len(p.concerned[mask]) > 0 })
}

func (p *pass) meansToGrant(verb, kind string) bool {
	return slices.ContainsFunc(p.own(kube.Role, kube.ClusterRole), func(role *manifest.Object) bool {
		return slices.ContainsFunc(p.RulesOf(role), func(rule rbacv1.PolicyRule) bool {
			return rbachelper.VerbMatches(&rule, verb) && slices.ContainsFunc(rule.Resources, func(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, "s"), kind) })
		})
	})
}

// reportAbsence reports an absent object once. A later reference to it becomes a remark.
func (p *pass) reportAbsence(missing *absence, found finding.Finding) {
	i, isReported := p.absent[missing.To]
	if !isReported || !p.findings[i].Severity.Reaches(found.Severity) {
		p.absent[missing.To] = len(p.findings)
		p.report(found)
		return
	}
	// WithRelated would copy all remarks for each.
	p.findings[i].Related = append(p.findings[i].Related, manifest.Related{Location: found.Location, Message: missing.From.String() + " needs it too"})
}

// finding reports an absence as a fault of the running check.
func (p *pass) finding(missing *absence, outcome rule.Outcome) finding.Finding {
	to, other := missing.To, missing.lookalike
	absent := rule.Absence{Key: to, MayExist: !missing.isCertain}
	if other != nil && other.GetName() != to.Name {
		absent.Lookalike = other.GetName()
	} else if other != nil {
		absent.Elsewhere = other.GetNamespace()
	}
	found := rule.Missing(p.rule, finding.Site{Object: missing.From, Field: missing.Field}, outcome, absent)
	if doubt := p.doubtAbout(missing); doubt != "" && found.Severity == finding.Error {
		found = found.Doubted("%s", doubt)
	}
	if missing.isNew && !missing.isCertain {
		found = found.WithRemark("this change leaves the reference dangling; if the cluster has the object, list it under provided in .berth.yaml")
	}
	switch {
	case absent.Lookalike != "":
		found = found.ReplacingIf(suggest.IsCertainName(to.Name, absent.Lookalike, manifest.Names(aroundName(p.beside(to), to.Name))), to.Name, absent.Lookalike)
		return found.WithRelated(simulate.Where(other), "there is %s", other)
	case other != nil:
		return found.WithRelated(simulate.Where(other), "there is one of that name in the namespace %s", other.GetNamespace())
	case p.CreatesNamespace(to.Namespace):
		namespace := p.Own(kube.Key(kube.Namespace, "", to.Namespace))
		return found.WithRelated(simulate.Where(namespace), "this install creates the namespace %s, and no such %s in it", to.Namespace, to.Kind)
	}
	return found
}

func listExpectations(p *pass) {
	slices.SortStableFunc(p.expected, func(a, b kube.Reference) int { return strings.Compare(a.To.String(), b.To.String()) })
	expected := slices.CompactFunc(p.expected, func(a, b kube.Reference) bool { return a.To == b.To })
	if len(expected) == 0 {
		return
	}
	var names []string
	for _, r := range expected {
		names = append(names, r.To.String())
	}
	found := rule.ExpectedOnCluster.New("the install expects the cluster to have %s", finding.List(names)).InFile(manifest.Location{File: p.Path})
	found.Gap, found.Parts = rule.Expected, names
	for _, r := range expected {
		found.Related = append(found.Related, manifest.Related{Location: r.From.Locate(r.Field, manifest.AtKey).Location, Message: fmt.Sprint(r.To, ", for ", r.From)})
	}
	p.report(found)
}
