package checks

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A member is a Service, or an object that stands for its pods.
type member struct {
	*manifest.Object
	labels labels.Set
}

// labelsField returns where an object has the labels that it is selected by.
func labelsField(object *manifest.Object) manifest.Path {
	if object.GroupKind() == kube.Service {
		return manifest.Field("metadata", "labels")
	}
	return kube.TemplateIn(object).Child("metadata", "labels")
}

// A pool is what a selector chooses from, in one namespace or in all.
type pool struct {
	members []member
	// byLabel has no namespace in its keys.
	byLabel map[label][]member
	// isComplete means that there can be no other members.
	isComplete bool
}

// A poolKey has no namespace for all of them. Unless it isWide, the pool has only the objects of the install.
type poolKey struct {
	kind      schema.GroupKind
	namespace string
	isWide    bool
}

var podKinds = append(slices.Clip(kube.WorkloadKinds), kube.Pod)

func (p *pass) poolOf(key poolKey) *pool {
	return p.pools.Get(key, func() *pool {
		made := &pool{byLabel: map[label][]member{}, isComplete: key.isWide}
		kinds := []schema.GroupKind{key.kind}
		if key.kind == kube.Pod {
			// A custom resource, such as a Rollout, may have a pod template too.
			kinds = podKinds
			made.add(p.Operands(key.namespace))
		}
		for _, kind := range kinds {
			if !key.isWide {
				made.add(p.OwnIn(kind, key.namespace))
				continue
			}
			known, isComplete := p.List(kind, key.namespace)
			made.add(known)
			isOwn := func(sibling *manifest.Object) bool { return p.Own(sibling.Key()) != nil }
			made.add(slices.DeleteFunc(p.SiblingsIn(kind, key.namespace), isOwn))
			made.isComplete = made.isComplete && isComplete
		}
		return made
	})
}

func (p *pool) add(objects []*manifest.Object) {
	for _, object := range objects {
		written := object.Block(labelsField(object))
		if object.Phase == manifest.PhaseOnDemand || written == nil && object.GroupKind() != kube.Service {
			continue
		}
		m := member{object, make(labels.Set, len(written))}
		for key, value := range written {
			m.labels[key], _ = value.(string)
			l := label{key: key, value: m.labels[key]}
			p.byLabel[l] = append(p.byLabel[l], m)
		}
		p.members = append(p.members, m)
	}
}

// narrowed returns lists with all members that may have some labels: one list for each value of the rarest key.
func (p *pool) narrowed(wanted []kube.SelectedLabel) [][]member {
	if len(wanted) == 0 {
		return [][]member{p.members}
	}
	lists, counts := map[string][][]member{}, map[string]int{}
	for _, l := range wanted {
		members := p.byLabel[label{key: l.Key, value: l.Value}]
		lists[l.Key] = append(lists[l.Key], members)
		counts[l.Key] += len(members)
	}
	rarest := slices.MinFunc(wanted, func(a, b kube.SelectedLabel) int { return counts[a.Key] - counts[b.Key] })
	return lists[rarest.Key]
}

// A scope is the pools of the namespaces that a selection looks in.
type scope []*pool

func (p *pass) scopeOf(s kube.Selection, isWide bool) scope {
	namespaces := s.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{p.namespaceOf(s.From)}
	}
	pools := make(scope, len(namespaces))
	for i, namespace := range namespaces {
		pools[i] = p.poolOf(poolKey{s.Kind, namespace, isWide})
	}
	return pools
}

// namespaceOf fills in the namespace of an object whose kind is not known.
func (p *pass) namespaceOf(object *manifest.Object) string {
	if object.GetNamespace() == "" {
		return p.TargetNamespace()
	}
	return object.GetNamespace()
}

func (pools scope) narrowed(wanted []kube.SelectedLabel) (lists [][]member) {
	for _, pool := range pools {
		lists = append(lists, pool.narrowed(wanted)...)
	}
	return lists
}

// matching yields the members that a selection selects. Those may be thousands, and most questions are settled by the first.
func (pools scope) matching(s kube.Selection) iter.Seq[member] {
	return func(yield func(member) bool) {
		for _, members := range pools.narrowed(s.Labels) {
			for _, m := range members {
				if s.Selector.Matches(m.labels) && !yield(m) {
					return
				}
			}
		}
	}
}

func (pools scope) firstMatch(s kube.Selection) (_ member, isFound bool) {
	for m := range pools.matching(s) {
		return m, true
	}
	return member{}, false
}

// matchingBut returns a bounded number of the members that a selection would select if it did not look at one key.
func (pools scope) matchingBut(s kube.Selection, key string) []member {
	requirements, _ := s.Selector.Requirements()
	requirements = slices.DeleteFunc(slices.Clone(requirements), func(r labels.Requirement) bool { return r.Key() == key })
	rest := labels.NewSelector().Add(requirements...)
	others := slices.DeleteFunc(slices.Clone(s.Labels), func(l kube.SelectedLabel) bool { return l.Key == key })
	var matches []member
	for _, members := range pools.narrowed(others) {
		for _, m := range around(members, 0) {
			if rest.Matches(m.labels) {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

func (pools scope) has(l kube.SelectedLabel) bool {
	return slices.ContainsFunc(pools, func(p *pool) bool { return len(p.byLabel[label{key: l.Key, value: l.Value}]) > 0 })
}

func (pools scope) isComplete() bool {
	return !slices.ContainsFunc(pools, func(p *pool) bool { return !p.isComplete })
}
