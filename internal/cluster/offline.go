package cluster

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Any is a cluster of which only what every cluster has is known.
func Any() View { return offline{} }

// Fresh is a cluster on which nothing was installed.
func Fresh() View { return offline{isFresh: true} }

type offline struct{ isFresh bool }

func (v offline) Get(key manifest.Key) (*manifest.Object, Presence) {
	if object := builtIn(key.GroupKind).Get(key); object != nil {
		return object, Present
	}
	if v.isFresh && !distributionMayAdd(key) {
		return nil, Absent
	}
	return nil, Unknown
}

func (v offline) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	return builtIn(kind).List(kind, namespace), v.isFresh && !distributionMayAdd(kube.Key(kind, namespace, ""))
}

// distributionKinds differ from one fresh cluster to the next.
var distributionKinds = []schema.GroupKind{kube.Node, kube.StorageClass, kube.PersistentVolume, kube.IngressClass, kube.APIService}

// distributionNames are how distributions name what they put into kube-system.
var distributionNames = regexp.MustCompile(`^(kube|coredns|cluster|extension-apiserver|metrics-server$|cloud|aws|azure|gke|k3s|rke2|konnectivity|traefik)`)

func distributionMayAdd(key manifest.Key) bool {
	return slices.Contains(distributionKinds, key.GroupKind) || strings.HasPrefix(key.Name, "system:") ||
		key.Namespace == "kube-system" && (key.Name == "" || distributionNames.MatchString(key.Name))
}

// With returns a view in which some objects exist too.
func With(view View, objects []*manifest.Object) View {
	if len(objects) == 0 {
		return view
	}
	return overlay{NewSet(objects), view}
}

type overlay struct {
	given Set
	below View
}

func (v overlay) Get(key manifest.Key) (*manifest.Object, Presence) {
	if object := v.given.Get(key); object != nil {
		return object, Present
	}
	object, presence := v.below.Get(key)
	if presence == Unknown && v.givesAll(key.GroupKind) {
		return nil, Absent
	}
	return object, presence
}

func (v overlay) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	below, isComplete := v.below.List(kind, namespace)
	return v.given.Over(below, kind, namespace), isComplete || v.givesAll(kind)
}

// givesAll holds for the nodes once any is given, and on a fresh cluster for all that a distribution adds.
func (v overlay) givesAll(kind schema.GroupKind) bool {
	return (kind == kube.Node || v.below == Fresh() && slices.Contains(distributionKinds, kind)) && v.given.Count(kind, "") > 0
}
