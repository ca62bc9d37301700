package gitops

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A milestone is a unit being applied, or being ready.
type milestone struct {
	unit    *Unit
	isReady bool
}

// A graph has what each milestone must wait for.
type graph map[milestone][]milestone

func (e *expansion) graph() graph {
	g, byAddress := graph{}, map[address]*Unit{}
	for _, u := range e.units {
		byAddress[u.address()] = u
	}
	for _, u := range e.units {
		applied, ready := milestone{u, false}, milestone{u, true}
		g[ready] = append(g[ready], applied)
		for _, needed := range u.dependencies() {
			if other := byAddress[needed.to]; other != nil {
				g[applied] = append(g[applied], milestone{other, true})
			}
		}
		if u.parent == nil {
			continue
		}
		if g[applied] = append(g[applied], milestone{u.parent, false}); u.parent.waitsFor(u.GitOpsObject) {
			g[milestone{u.parent, true}] = append(g[milestone{u.parent, true}], ready)
		}
	}
	return g
}

func (u *Unit) waitsFor(held *manifest.Object) bool {
	return u.GitOpsObject.IsTrue(spec("wait")) || slices.ContainsFunc(slices.Collect(u.GitOpsObject.Items(spec("healthChecks"))), func(item manifest.Path) bool {
		return referent(u.GitOpsObject, item, held.GroupKind()) == held.Key()
	})
}

// way returns the units on the shortest way by which one milestone waits for another, or nil.
func (g graph) way(from, to milestone) []*Unit {
	cameFrom := map[milestone]milestone{}
	for queue := []milestone{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if next == to {
				way := []*Unit{to.unit}
				for at := queue[0]; at != from; at = cameFrom[at] {
					way = append(way, at.unit)
				}
				way = append(way, from.unit)
				slices.Reverse(way)
				return slices.Compact(way)
			}
			if _, isSeen := cameFrom[next]; !isSeen && next != from {
				cameFrom[next], queue = queue[0], append(queue, next)
			}
		}
	}
	return nil
}

func namesOf(way []*Unit) []string {
	names := make([]string, len(way))
	for i, u := range way {
		names[i] = u.GitOpsObject.GetName()
	}
	return names
}

func describe(way []*Unit) string { return strings.Join(namesOf(way), " → ") }

// dependencyOn returns the field by which a unit depends on another, or nil.
func (u *Unit) dependencyOn(other *Unit) manifest.Path {
	for _, needed := range u.dependencies() {
		if needed.to == other.address() {
			return needed.field
		}
	}
	return nil
}

// cycleAt reports a cycle only at the first of its members that has a dependsOn in it, and names the others.
func (g graph) cycleAt(u *Unit) []finding.Finding {
	if len(u.dependencies()) == 0 {
		return nil
	}
	way := g.way(milestone{u, false}, milestone{u, false})
	if len(way) == 1 {
		way = append(way, u)
	}
	if way == nil || u.dependencyOn(way[1]) == nil {
		return nil
	}
	found := rule.Cycle(finding.Site{Object: u.GitOpsObject, Field: u.dependencyOn(way[1])}, namesOf(way[:len(way)-1]))
	for i, member := range way[1 : len(way)-1] {
		field := member.dependencyOn(way[i+2])
		if field != nil && member.GitOpsObject.String() > u.GitOpsObject.String() {
			return nil
		} else if field == nil {
			field = spec("wait")
		}
		found = found.WithRelated(member.GitOpsObject.Locate(field, manifest.AtValue).Location, "%s waits for %s", member.GitOpsObject, way[i+2].GitOpsObject.GetName())
	}
	return []finding.Finding{found}
}

// lateDefinitions finds the resources whose CRD comes only once their own unit has been applied. Any other order settles, since controllers retry.
func (c *Cluster) lateDefinitions(g graph, index int, installs []*simulate.Install, env simulate.Environment, hasBase bool) []finding.Finding {
	u := c.Units[index]
	var findings []finding.Finding
	isSeen := map[*manifest.Object]bool{}
	for _, object := range installs[index].Objects {
		resource, _ := env.Server.Resource(object.GroupKind())
		if resource.Definition == nil || isSeen[resource.Definition.Object] || isOfController(object) || u.skipsDryRun(object) {
			continue
		}
		crd := resource.Definition.Object
		isSeen[crd] = true
		way := c.waitOfBringers(g, u, crd, installs)
		_, presence := env.Cluster.Get(crd.Key())
		if way == nil || presence == cluster.Present {
			continue
		}
		found := rule.CRDTooLate.At(object, manifest.Field("kind"), "%s is never applied: its CRD comes with %s, which waits for %s, which holds this object", object, way[0].GitOpsObject, u.GitOpsObject).
			WithRelated(way[0].GitOpsObject.Locate(way[0].subject, manifest.AtKey).Location, "it waits through %s", describe(way)).
			WithFix("move it to an install of its own, which comes after %s", way[0].GitOpsObject.GetName())
		if presence == cluster.Unknown && !hasBase {
			found = found.Doubted("this does not happen if the cluster has it already")
		}
		findings = append(findings, found)
	}
	return findings
}

// waitOfBringers returns nil unless each unit with a CRD waits for another one.
func (c *Cluster) waitOfBringers(g graph, u *Unit, crd *manifest.Object, installs []*simulate.Install) (way []*Unit) {
	for i, other := range c.Units {
		if !slices.ContainsFunc(installs[i].Objects, func(object *manifest.Object) bool {
			return object.GetName() == crd.GetName() && object.Key() == crd.Key()
		}) {
			continue
		}
		if way = g.way(milestone{other, false}, milestone{u, false}); way == nil || other == u {
			return nil
		}
	}
	return way
}

func (u *Unit) skipsDryRun(object *manifest.Object) bool {
	const option = "SkipDryRunOnMissingResource=true"
	return u.hasSyncOption(option) || simulate.HasSyncOption(object, option)
}
