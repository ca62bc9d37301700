package checks

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// An index keeps a rule from going through all objects for each one. Its parts are made when they are first asked for.
type index struct {
	byLabel   map[label][]*simulate.Workload
	byAccount map[string][]*simulate.Workload
	byName    map[string][]*simulate.Workload
	// foreign has the workloads of a namespace that the install does not run.
	foreign    memo.Map[string, []*simulate.Workload]
	sources    map[*simulate.Workload][]kube.PodSource
	servicesOf map[*simulate.Workload][]*manifest.Object
	// links has the Services of a namespace by the variable that each gives to pods.
	links      memo.Map[string, map[string]*manifest.Object]
	settings   memo.Map[*corev1.Container, []setting]
	entitled   memo.Map[right, []*simulate.Workload]
	sorted     memo.Map[manifest.Key, []*manifest.Object]
	unused     memo.Map[manifest.Key, []*manifest.Object]
	lookalikes memo.Map[manifest.Key, *manifest.Object]
	pools      memo.Map[poolKey, *pool]
	mentions   map[mention][]*manifest.Object
	namespaces map[string]bool
	calls      []call
}

// A label without a key stands for all of a namespace.
type label struct{ namespace, key, value string }

// labelled returns the workloads of the install that may match a selector: those with its rarest label.
func (p *pass) labelled(namespace string, selector map[string]string) []*simulate.Workload {
	if p.byLabel == nil {
		p.byLabel = map[label][]*simulate.Workload{}
		for _, w := range p.workloads {
			home := label{namespace: w.GetNamespace()}
			p.byLabel[home] = append(p.byLabel[home], w)
			for key, value := range w.Pod.Labels {
				l := label{home.namespace, key, value}
				p.byLabel[l] = append(p.byLabel[l], w)
			}
		}
	}
	rarest := p.byLabel[label{namespace: namespace}]
	for key, value := range selector {
		if some := p.byLabel[label{namespace, key, value}]; len(some) < len(rarest) {
			rarest = some
		}
	}
	return rarest
}

// selectors returns the Services of the install that select a workload of it.
func (p *pass) selectors(w *simulate.Workload) []*manifest.Object {
	if p.servicesOf == nil {
		p.servicesOf = map[*simulate.Workload][]*manifest.Object{}
		for _, object := range p.own(kube.Service) {
			if service := simulate.Stored[*corev1.Service](p.Cluster, object); service != nil && len(service.Spec.Selector) > 0 {
				for _, target := range p.labelled(service.Namespace, service.Spec.Selector) {
					if selects(service.Spec.Selector, target.Pod.Labels) {
						p.servicesOf[target] = append(p.servicesOf[target], object)
					}
				}
			}
		}
	}
	return p.servicesOf[w]
}

func (p *pass) sourcesOf(w *simulate.Workload) []kube.PodSource {
	if p.sources == nil {
		p.sources = map[*simulate.Workload][]kube.PodSource{}
		for i, sources := range parallel.Map(p.workloads, findSources) {
			p.sources[p.workloads[i]] = sources
		}
	}
	if sources, isOwn := p.sources[w]; isOwn {
		return sources
	}
	return findSources(w)
}

// runningAs returns the workloads whose account has a name, in any namespace.
func (p *pass) runningAs(name string) []*simulate.Workload {
	if p.byAccount == nil {
		p.byAccount = p.workloadsBy(func(w *simulate.Workload) string { return w.Account().Name })
	}
	return p.byAccount[name]
}

// named returns the workloads with a name, in any namespace.
func (p *pass) named(name string) []*simulate.Workload {
	if p.byName == nil {
		p.byName = p.workloadsBy((*simulate.Workload).GetName)
	}
	return p.byName[name]
}

func (p *pass) workloadsBy(keyOf func(*simulate.Workload) string) map[string][]*simulate.Workload {
	by := map[string][]*simulate.Workload{}
	for _, w := range p.workloads {
		by[keyOf(w)] = append(by[keyOf(w)], w)
	}
	return by
}

func (p *pass) linkedService(namespace, variable string) *manifest.Object {
	return p.links.Get(namespace, func() map[string]*manifest.Object {
		links := map[string]*manifest.Object{}
		services, _ := p.List(kube.Service, namespace)
		for _, service := range services {
			links[kube.PortVariable(service)] = service
		}
		return links
	})[variable]
}

type right struct {
	verb     string
	resource schema.GroupResource
}

// allowedTo returns the workloads that have a right in a namespace. The name may be empty.
func (p *pass) allowedTo(verb string, resource schema.GroupResource, namespace, name string) []*simulate.Workload {
	lacks := func(namespace, name string) func(*simulate.Workload) bool {
		return func(w *simulate.Workload) bool {
			return !p.AccessOf(w.Account()).Allows(verb, resource, namespace, name)
		}
	}
	somewhere := p.entitled.Get(right{verb, resource}, func() []*simulate.Workload {
		return slices.DeleteFunc(slices.Clone(p.workloads), lacks(simulate.Anywhere, simulate.AnyName))
	})
	return slices.DeleteFunc(slices.Clone(somewhere), lacks(namespace, name))
}

// beside returns the install's objects with the kind and the namespace of a key, by their names.
func (p *pass) beside(key manifest.Key) []*manifest.Object {
	return p.sorted.Get(kube.Key(key.GroupKind, key.Namespace, ""), func() []*manifest.Object {
		objects := p.OwnIn(key.GroupKind, key.Namespace)
		if key.Namespace == p.TargetNamespace() {
			// The namespace of an object whose kind is not known is not filled in.
			objects = slices.DeleteFunc(p.OwnIn(key.GroupKind, ""), func(o *manifest.Object) bool { return p.namespaceOf(o) != key.Namespace })
		}
		slices.SortStableFunc(objects, func(a, b *manifest.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
		return objects
	})
}

// unusedBeside returns those of them that no other object names.
func (p *pass) unusedBeside(key manifest.Key) []*manifest.Object {
	return p.unused.Get(kube.Key(key.GroupKind, key.Namespace, ""), func() []*manifest.Object { return slices.DeleteFunc(slices.Clone(p.beside(key)), p.isUsed) })
}

// hasObjectsIn reports whether the install puts anything into a namespace.
func (p *pass) hasObjectsIn(namespace string) bool {
	if p.namespaces == nil {
		p.namespaces = map[string]bool{}
		for _, object := range p.Objects {
			p.namespaces[object.GetNamespace()] = p.namespaces[object.GetNamespace()] || object.Phase != manifest.PhaseOnDemand
		}
	}
	return p.namespaces[namespace]
}

// mostCandidates bounds the search for what a broken reference was meant to be, since all in a namespace may be broken.
const mostCandidates = 200

// around returns the candidates that are nearest to a place among them.
func around[T any](candidates []T, middle int) []T {
	first := max(0, min(middle-mostCandidates/2, len(candidates)-mostCandidates))
	return candidates[first:min(first+mostCandidates, len(candidates))]
}
