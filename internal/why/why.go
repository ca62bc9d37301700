// Package why answers "berth why" and "berth snapshot": for a running cluster, or for a bug report, a dump or a snapshot of one.
package why

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/evidence/paste"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
)

// A Scope says which objects a diagnosis starts from.
type Scope struct {
	// Namespace is empty for all.
	Namespace string
	Targets   []Target
	Selector  labels.Selector
	// Release is the name of a Helm release.
	Release string
	// Gathers asks for observations.
	Gathers bool
}

// A Target is a kind as the user writes it, and a name unless all of that kind are meant.
type Target struct{ Kind, Name string }

// ParseTargets takes kubectl's two forms: "KIND/NAME..." and "KIND NAME...".
func ParseTargets(args []string) ([]Target, error) {
	var targets []Target
	for i, arg := range args {
		kind, name, hasSlash := strings.Cut(arg, "/")
		switch isFirstBare := !strings.Contains(args[0], "/"); {
		case hasSlash == isFirstBare, hasSlash && (kind == "" || name == "" || strings.Contains(name, "/")):
			return nil, fmt.Errorf("%q is not of the form KIND/NAME; give the namespace with -n", arg)
		case hasSlash:
			targets = append(targets, Target{kind, name})
		case i > 0:
			targets = append(targets, Target{args[0], arg})
		case len(args) == 1:
			targets = append(targets, Target{Kind: arg})
		}
	}
	return targets, nil
}

// key resolves the kind without a cluster.
func (t Target) key() manifest.Key { return kube.Key(paste.KindNamed(t.Kind), "", t.Name) }

func (t Target) names(object manifest.Key) bool {
	return strings.EqualFold(t.key().Kind, object.Kind) && (t.Name == "" || t.Name == object.Name)
}

// holds reports whether an object of a file is in the scope.
func (s Scope) holds(object *manifest.Object) bool {
	isInNamespace := s.Namespace == "" || object.GetNamespace() == "" || object.GetNamespace() == s.Namespace
	isTarget := len(s.Targets) == 0 || slices.ContainsFunc(s.Targets, func(t Target) bool { return t.names(object.Key()) })
	return isInNamespace && isTarget && s.Selector.Matches(labels.Set(object.GetLabels()))
}

func (s Scope) among(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return !s.holds(object) })
}

// missedAmong returns the first target that names none of some objects.
func (s Scope) missedAmong(objects []manifest.Key) (target manifest.Key, isMissed bool) {
	for _, t := range s.Targets {
		if !slices.ContainsFunc(objects, t.names) {
			return t.key(), true
		}
	}
	return manifest.Key{}, false
}

// serverOf takes the version of a cluster. For one that Berth does not know, the newest serves.
func serverOf(kubernetes string) (*apiserver.Server, error) {
	version, _ := apiserver.ParseVersion(kubernetes)
	return apiserver.New(version)
}
