package checks

import (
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
			made.add(slices.DeleteFunc(p.SiblingsIn(kind, key.namespace), func(other *manifest.Object) bool { return p.Own(other.Key()) != nil }))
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

// narrowed returns the members that may have some labels: those with the rarest key, under any of its values.
func (p *pool) narrowed(wanted []kube.SelectedLabel) []member {
	counts := map[string]int{}
	for _, l := range wanted {
		counts[l.Key] += len(p.byLabel[label{key: l.Key, value: l.Value}])
	}
	if len(wanted) == 0 {
		return p.members
	}
	rarest := slices.MinFunc(wanted, func(a, b kube.SelectedLabel) int { return counts[a.Key] - counts[b.Key] })
	var members []member
	for _, l := range wanted {
		if l.Key == rarest.Key {
			members = append(members, p.byLabel[label{key: l.Key, value: l.Value}]...)
		}
	}
	return members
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

// matching returns the members that a selection selects.
func (pools scope) matching(s kube.Selection) []member {
	var members []member
	for _, pool := range pools {
		for _, m := range pool.narrowed(s.Labels) {
			if s.Selector.Matches(m.labels) {
				members = append(members, m)
			}
		}
	}
	return members
}

// matchingBut returns a bounded number of the members that a selection would select if it did not look at one key.
func (pools scope) matchingBut(s kube.Selection, key string) []member {
	requirements, _ := s.Selector.Requirements()
	rest := labels.NewSelector().Add(slices.DeleteFunc(slices.Clone(requirements), func(r labels.Requirement) bool { return r.Key() == key })...)
	others := slices.DeleteFunc(slices.Clone(s.Labels), func(l kube.SelectedLabel) bool { return l.Key == key })
	var members []member
	for _, pool := range pools {
		for _, m := range around(pool.narrowed(others), 0) {
			if rest.Matches(m.labels) {
				members = append(members, m)
			}
		}
	}
	return members
}

func (pools scope) has(l kube.SelectedLabel) bool {
	return slices.ContainsFunc(pools, func(p *pool) bool { return len(p.byLabel[label{key: l.Key, value: l.Value}]) > 0 })
}

func (pools scope) isComplete() bool {
	return !slices.ContainsFunc(pools, func(p *pool) bool { return !p.isComplete })
}
