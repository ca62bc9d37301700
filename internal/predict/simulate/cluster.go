// Package simulate plays an install as a cluster would: it submits each object
// in the installer's order, makes the pods that controllers would make, and
// puts them through admission and scheduling.
package simulate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/admission/policy"
	"github.com/berth-dev/berth/internal/predict/admission/webhook"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source"
)

// Environment are all that an install meets.
type Environment struct {
	// Cluster is the cluster before the install.
	Cluster cluster.View
	// Server knows the CRDs of the cluster and of every install.
	Server *apiserver.Server
	// Neighbours are the objects of all installs that are checked in one run. Any may be on the cluster.
	Neighbours cluster.Set
	// Provided are patterns of objects that the user says exist.
	Provided []manifest.Ref
	// Peers are the objects that Flux or Argo CD put on the same cluster. IsPartial means that there may be any others.
	Peers     []*manifest.Object
	IsPartial bool
	// Siblings are the objects of the installs that surely go to the same cluster, with those of this one.
	Siblings cluster.Set
	// IsNewlyMissing is set for a change. It is asked about each object that is referred to and not known to exist.
	IsNewlyMissing func(manifest.Key) bool
	// Pruned are the objects that the change deletes.
	Pruned cluster.Set

	// Read, if set, shares the decoded objects of the cluster between simulated clusters.
	Read *memo.Map[*manifest.Object, runtime.Object]

	// DryRunner is nil without a running cluster, and Caller also if webhooks are not to be replayed.
	DryRunner DryRunner
	Caller    webhook.Caller
	// Updater is set with a DryRunner for an install that is to be applied.
	Updater Updater
	// RunningVersion is set if the running cluster is of another Kubernetes than Server.
	RunningVersion string
}

// A Cluster is the cluster as it will be once an install is applied.
// It is a cluster.View, but not safe for concurrent use.
type Cluster struct {
	// WithoutSchema are the custom resources that Apply had neither a CRD nor a schema for.
	WithoutSchema []*manifest.Object

	*Install
	// Before is the cluster without the install.
	Before cluster.View
	Server *apiserver.Server

	env Environment
	own cluster.Set
	// ambiguous are the keys that loose manifests define in more than one folder.
	ambiguous map[manifest.Key]bool
	stored    map[*manifest.Object]runtime.Object
	warnings  serverWarnings
	// refused are the objects that are not valid, and denied those that admission turns away.
	refused, denied map[*manifest.Object]bool
	workloads       map[*manifest.Object]*Workload
	access          map[manifest.Key]Access
	policies        []*policy.Policy
	index
	// mayMakeAnything means that a part of the install cannot be seen into.
	mayMakeAnything bool
}

// NewCluster puts an install into its environment.
func NewCluster(install *Install, env Environment) *Cluster {
	s := &Cluster{
		Install:   install,
		Before:    env.Cluster,
		env:       env,
		own:       cluster.NewSet(install.Objects),
		ambiguous: map[manifest.Key]bool{},
		stored:    map[*manifest.Object]runtime.Object{},
		refused:   map[*manifest.Object]bool{},
		denied:    map[*manifest.Object]bool{},
		workloads: map[*manifest.Object]*Workload{},
		access:    map[manifest.Key]Access{},

		mayMakeAnything: install.Incomplete || env.IsPartial || env.Peers == nil && slices.ContainsFunc(install.Objects, InstallsMore),
	}
	var definitions []*manifest.Object
	for _, object := range install.Objects {
		if last := s.own.Get(object.Key()); last != object && !install.Together(object, last) {
			s.ambiguous[object.Key()] = true
		}
		if object.GroupKind() != kube.CRD {
			continue
		}
		if kept := s.keptInstead(object); kept != nil {
			object = kept
		}
		definitions = append(definitions, object)
	}
	if s.Server = env.Server; len(definitions) > 0 {
		s.Server = env.Server.With(definitions)
	}
	return s
}

// Observe returns the simulated cluster of objects that are on the cluster already.
func Observe(objects []*manifest.Object, env Environment) *Cluster {
	return NewCluster(&Install{Install: &source.Install{Kind: source.Manifests}, Objects: objects}, env)
}

// keptInstead returns the CRD that stays on the cluster because Helm never upgrades crds/.
func (s *Cluster) keptInstead(object *manifest.Object) *manifest.Object {
	if object.Phase != manifest.PhaseCRDs || !s.RunsHelm || s.ReplacesCRDs {
		return nil
	}
	existing, _ := s.Before.Get(object.Key())
	return existing
}

// Own returns the install's object with a key, or nil.
func (s *Cluster) Own(key manifest.Key) *manifest.Object { return s.own.Get(key) }

// Deployed returns the object with a key of the install, or of another that surely goes to the same cluster, or nil.
func (s *Cluster) Deployed(key manifest.Key) *manifest.Object {
	return cmp.Or(s.own.Get(key), s.env.Siblings.Get(key))
}

// IsRefused reports whether the API server has found an error in an object. What follows from it is no news.
func (s *Cluster) IsRefused(object *manifest.Object) bool { return s.refused[object] }

// Get implements cluster.View.
func (s *Cluster) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	if object := s.own.Get(key); object != nil {
		if s.ambiguous[key] {
			return nil, cluster.Present
		}
		return object, cluster.Present
	}
	object, presence := s.Before.Get(key)
	if object != nil && s.isPruned(object) {
		object, presence = nil, cluster.Absent
	}
	switch sibling := s.env.Siblings.Get(key); {
	case sibling != nil && s.env.DryRunner == nil && (object != nil || key.GroupKind == kube.Service):
		// Another install replaces what a base has. Other kinds than a Service may get more content from a controller.
		return sibling, cluster.Present
	case presence == cluster.Present:
		return object, presence
	case cluster.InEveryNamespace(key), s.env.lists(key), makerAmong(s.mayProvide(), key) != nil:
		return nil, cluster.Present
	case s.env.Pruned.Get(key) != nil:
		return nil, cluster.Absent
	case s.mayMakeAnything, s.mayComeByItself(key):
		return nil, cluster.Unknown
	case s.CreatesNamespace(key.Namespace):
		return nil, cluster.Absent
	}
	return nil, presence
}

// mayComeByItself reports whether an object that no install holds may be there all the same, for a reason that the files show.
func (s *Cluster) mayComeByItself(key manifest.Key) bool {
	return s.mayBeInOtherNamespace(key) || s.operatorMayMake(key) || s.operatorMaySend(key) || s.mayBeInjected(key)
}

// MayComeUnseen reports whether a part of the install that was not rendered, or an operator, may bring an object.
func (s *Cluster) MayComeUnseen(key manifest.Key) bool { return s.Incomplete || s.mayComeByItself(key) }

// List implements cluster.View.
func (s *Cluster) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	known := s.lists.Get(kube.Key(kind, namespace, ""), func() listing { return s.list(kind, namespace) })
	return slices.Clone(known.objects), known.isComplete
}

func (s *Cluster) list(kind schema.GroupKind, namespace string) listing {
	before, isComplete := s.Before.List(kind, namespace)
	objects := s.own.Over(slices.DeleteFunc(slices.Clone(before), s.isPruned), kind, namespace)
	isForeign := func(object *manifest.Object) bool { return s.own.Get(object.Key()) == nil }
	mayBeMore := s.mayMakeAnything || slices.ContainsFunc(s.env.Neighbours.List(kind, namespace), isForeign) ||
		slices.ContainsFunc(s.env.Provided, func(pattern manifest.Ref) bool { return matches(pattern.Kind, kind.Kind) })
	return listing{objects, (isComplete || s.CreatesNamespace(namespace)) && !mayBeMore}
}

// isPruned reports whether an upgrade deletes an object that it no longer holds.
func (s *Cluster) isPruned(existing *manifest.Object) bool {
	isOwned := s.RunsHelm && s.Upgrade == nil && s.Owns(existing) ||
		s.IsBerth && record.Release{Namespace: s.TargetNamespace(), Name: s.Release}.Owns(existing) && len(record.ProtectionsOf(existing)) == 0
	return s.env.Pruned.Get(existing.Key()) != nil || isOwned && s.own.Get(existing.Key()) == nil && !record.IsKeptByPolicy(existing)
}

// CreatesNamespace reports whether a namespace starts with the install, and so holds nothing else.
func (s *Cluster) CreatesNamespace(name string) bool {
	key := kube.Key(kube.Namespace, "", name)
	if name == "" || s.own.Get(key) == nil {
		return false
	}
	_, presence := s.Before.Get(key)
	return presence != cluster.Present
}

// Meets reports whether an object of some kind is in any install of the run, or known to be on the cluster.
func (s *Cluster) Meets(kind schema.GroupKind) bool {
	objects, _ := s.List(kind, "")
	return len(objects)+len(s.OfKinds(kind))+s.env.Neighbours.Count(kind, "") > 0
}

// Provides reports whether an object comes from another install, or from what the user has said.
func (s Environment) Provides(key manifest.Key) bool {
	return s.lists(key) || makerAmong(s.Peers, key) != nil
}

func (s Environment) lists(key manifest.Key) bool {
	return s.Neighbours.Get(key) != nil || slices.ContainsFunc(s.Provided, func(pattern manifest.Ref) bool {
		return matches(pattern.Kind, key.Kind) && matches(pattern.Namespace, key.Namespace) && matches(pattern.Name, key.Name)
	})
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // the configuration has refused a bad pattern
	return pattern == "" || matched
}

// mayBeInOtherNamespace reports whether an object would be there if the install went to another namespace than Berth guesses.
func (s *Cluster) mayBeInOtherNamespace(key manifest.Key) bool {
	return key.Namespace != "" && slices.ContainsFunc(s.Namesakes(key), func(object *manifest.Object) bool {
		return s.assumedNamespace[object.Key()] || s.Namespace == "" && key.Namespace == s.TargetNamespace()
	})
}

func (s *Cluster) read(object *manifest.Object) runtime.Object {
	switch {
	case s.workloads[object] != nil: // Apply has kept only its pod
		return s.verdictOn(object).Stored
	case s.env.Read == nil:
		return s.Server.Read(object)
	}
	return s.env.Read.Get(object, func() runtime.Object { return s.Server.Read(object) })
}

// Stored returns an object with its defaults, as a Go type such as *corev1.Service. It returns nil if that is not its type.
func Stored[T runtime.Object](s *Cluster, object *manifest.Object) T {
	stored, isRead := s.stored[object]
	if !isRead && object != nil {
		stored = s.read(object)
		s.stored[object] = stored
	}
	typed, _ := stored.(T)
	return typed
}
