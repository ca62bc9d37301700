package gitops

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// A Cluster is the units of one root that go to one place, parents first.
type Cluster struct {
	Name  string
	Units []*Unit
	// View is what is known of it, and IsLive means that this is the running cluster.
	View   cluster.View
	IsLive bool
	// IsWhole means that the repository says all that its controller applies.
	IsWhole bool

	expansion *expansion
}

func (e *expansion) clusters() []*Cluster {
	var all []*Cluster
	byDestination := map[string]*Cluster{}
	for _, u := range e.units {
		c := byDestination[u.destination]
		if c == nil {
			c = &Cluster{Name: e.root.name, View: e.viewOf(u.destination), IsLive: e.root.isLive, IsWhole: e.root.isBootstrap, expansion: e}
			if u.destination != "" {
				c.Name, c.IsLive, c.IsWhole = strings.TrimSuffix(fetch.WithoutLogin(u.destination)+" of "+c.Name, " of ."), false, false
			} else if c.Name == "." {
				c.Name = "in-cluster"
			}
			byDestination[u.destination], all = c, append(all, c)
		}
		c.Units = append(c.Units, u)
	}
	return all
}

// Root returns the install that holds its first GitOps objects.
func (c *Cluster) Root() *source.Install { return c.expansion.root.install }

// IsPartial reports whether one of its units could not be rendered in full, and so may create anything.
func (c *Cluster) IsPartial() bool {
	return slices.ContainsFunc(c.Units, func(u *Unit) bool { return u.Incomplete })
}

// Provided returns patterns of what exists because the controllers do.
func (c *Cluster) Provided() []manifest.Ref {
	provided := []manifest.Ref{{Kind: kube.CRD.Kind, Name: "*.fluxcd.io"}, {Kind: kube.CRD.Kind, Name: "*.argoproj.io"}}
	for _, u := range c.Units {
		if u.CreateNamespace && u.Namespace != "" {
			provided = append(provided, manifest.Ref{Kind: kube.Namespace.Kind, Name: u.Namespace})
		}
		if u.parent == nil && u.GitOpsObject.GetNamespace() != "" {
			provided = append(provided, manifest.Ref{Kind: kube.Namespace.Kind, Name: u.GitOpsObject.GetNamespace()})
		}
	}
	return provided
}

// Faults returns those between its units, which come placed and in the order of Units. It is given what was there before them.
func (c *Cluster) Faults(installs []*simulate.Install, env simulate.Environment, hasBase bool) []finding.Finding {
	var findings []finding.Finding
	g := c.expansion.graph()
	for i, u := range c.Units {
		own := slices.Concat(c.missingReferences(u, env, hasBase), g.cycleAt(u), c.lateDefinitions(g, i, installs, env, hasBase), c.misspeltNamespaces(installs[i], env))
		for _, found := range own {
			if !found.Quotes(hasStandIn) {
				findings = append(findings, c.expansion.relocate(u, found))
			}
		}
	}
	return slices.Concat(findings, c.unsetVariables(), c.unusedArtifacts(), c.copiedChartRefs(), c.twoOwners(installs, env.Server))
}

// list returns the known objects of a kind in a namespace, by name.
func (e *expansion) list(destination string, kind schema.GroupKind, namespace string) []*manifest.Object {
	var objects []*manifest.Object
	for at, object := range e.known {
		if at.destination == destination && at.GroupKind == kind && (namespace == "" || at.Namespace == namespace) {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b *manifest.Object) int { return strings.Compare(a.String(), b.String()) })
	if !e.root.isBootstrap {
		objects = append(objects, e.env.List(kind, namespace)...)
	}
	return objects
}
