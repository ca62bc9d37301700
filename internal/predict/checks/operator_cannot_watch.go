package checks

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

var operatorName = regexp.MustCompile(`operator|controller|manager`)

func checkOperatorAccess(p *pass) {
	var shipped []servedResource
	for _, crd := range p.own(kube.CRD) {
		shipped = append(shipped, definedBy(crd))
	}
	running := slices.DeleteFunc(p.valid(), (*simulate.Workload).Completes)
	if len(shipped) == 0 || slices.ContainsFunc(running, func(w *simulate.Workload) bool { return p.isMasked(w.Account()) }) {
		return
	}
	unwatched := map[*simulate.Workload][]servedResource{}
	for _, resource := range shipped {
		if !slices.ContainsFunc(running, func(w *simulate.Workload) bool { return p.watches(w, resource) }) {
			if operator := p.operatorOf(resource, shipped, running); operator != nil {
				unwatched[operator] = append(unwatched[operator], resource)
			}
		}
	}
	for _, w := range running {
		if _, isJudgeable := p.judgeable(w); len(unwatched[w]) > 0 && isJudgeable {
			var names []string
			for _, resource := range unwatched[w] {
				names = append(names, resource.String())
			}
			p.concerns(w.Account())
			p.report(p.atRole(w, unwatched[w][0].GroupResource, readVerbs,
				"%s ships with a CRD that it may not list and watch: no Role grants its ServiceAccount %q that for %s", w, w.Account().Name, finding.List(names)))
		}
	}
}

func (p *pass) watches(w *simulate.Workload, resource servedResource) bool {
	access := p.AccessOf(w.Account())
	return access.Allows("list", resource.GroupResource, simulate.Anywhere, simulate.AnyName) && access.Allows("watch", resource.GroupResource, simulate.Anywhere, simulate.AnyName)
}

// operatorOf returns the workload that shows signs of serving a kind, or nil.
func (p *pass) operatorOf(resource servedResource, shipped []servedResource, running []*simulate.Workload) *simulate.Workload {
	var siblings []servedResource
	for _, other := range shipped {
		// Of a shared API, such as Gateway API, a controller ships all kinds and implements some.
		if other.Group == resource.Group && other != resource && !strings.HasSuffix(other.Group, "k8s.io") {
			siblings = append(siblings, other)
		}
	}
	status := schema.GroupResource{Group: resource.Group, Resource: resource.Resource + "/status"}
	scale := schema.GroupResource{Group: resource.Group, Resource: resource.Resource + "/scale"}
	for _, w := range running {
		access := p.AccessOf(w.Account())
		may := func(verb string, on schema.GroupResource) bool {
			return access.Allows(verb, on, simulate.Anywhere, simulate.AnyName)
		}
		// One that scales a kind reaches each object by its name.
		if may("get", scale) && !may("watch", resource.GroupResource) {
			continue
		}
		isPartial := may("watch", resource.GroupResource) || may("update", status) || may("patch", status)
		hasRule := slices.ContainsFunc(access.Grants, func(grant simulate.Grant) bool { return covers(grant.PolicyRule, resource.GroupResource) })
		watched := len(slices.DeleteFunc(slices.Clone(siblings), func(other servedResource) bool { return !p.watches(w, other) }))
		// One that may only create or get a kind does so on purpose.
		if isPartial || namesKind(w, resource) || !hasRule && watched > 0 && watched == len(siblings) && p.isInUse(w, resource, siblings) {
			return w
		}
	}
	// An operator with no rights to any of its kinds has lost its role, if the install deals in RBAC at all.
	if slices.ContainsFunc(running, func(w *simulate.Workload) bool {
		return slices.ContainsFunc(shipped, func(other servedResource) bool { return p.watches(w, other) })
	}) {
		return nil
	}
	if i := slices.IndexFunc(running, func(w *simulate.Workload) bool {
		return operatorName.MatchString(w.GetName()) && p.Own(w.Account()) != nil && len(p.own(kube.Role, kube.ClusterRole)) > 0
	}); i >= 0 {
		return running[i]
	}
	return nil
}

// isInUse tells a kind whose rule was forgotten from one that is retired or optional, as an operator with many kinds has.
func (p *pass) isInUse(operator *simulate.Workload, resource servedResource, siblings []servedResource) bool {
	const fewKinds = 3
	if p.hasSymptom || len(siblings) < fewKinds || len(p.OfKinds(schema.GroupKind{Group: resource.Group, Kind: resource.kind})) > 0 {
		return true
	}
	_, before := p.Before.Get(kube.Key(kube.CRD, "", resource.String()))
	return before != cluster.Present && p.Previous(operator) != nil // the upgrade adds it
}

func namesKind(w *simulate.Workload, resource servedResource) bool {
	for container := range w.Containers() {
		for _, word := range wordsOf(container) {
			tokens := strings.FieldsFunc(word.text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			if strings.Contains(word.text, resource.Group) && (slices.Contains(tokens, resource.kind) || slices.Contains(tokens, resource.Resource)) {
				return true
			}
		}
	}
	return false
}
