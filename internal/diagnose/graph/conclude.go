package graph

import (
	"cmp"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Subject is a node that a diagnosis reports on. One without a name is a text, such as a lone log.
type Subject struct {
	ID
	Ref manifest.Ref
}

// A Deadlock words a cycle. It gets the site of each dependency that is part of it, in the order in which they wait.
type Deadlock func(sites []finding.Site) finding.Finding

// Conclude makes one finding of each cause that some subjects lead to, with a chain and all that it affects, and ranks them.
func (g *Graph) Conclude(subjects []Subject, deadlock Deadlock) finding.Result {
	c := conclusion{graph: g, subjects: subjects, position: map[ID]int{}, dependents: map[ID][]dependent{}, failing: map[ID]bool{}}
	ids := make([]ID, len(subjects))
	for i, subject := range slices.Backward(subjects) {
		ids[i], c.position[subject.ID] = subject.ID, i
	}
	var roots []root
	for _, id := range c.walk(ids) {
		for _, cause := range g.Result(id).causes {
			roots = append(roots, root{id, cause})
		}
	}
	for _, members := range cycles(ids, c.successors) {
		roots = append(roots, c.deadlockOf(members, deadlock)...)
	}
	var result finding.Result
	for _, same := range byCause(roots) {
		result.Findings = append(result.Findings, c.merge(same))
	}
	slices.SortStableFunc(result.Findings, Compare)
	for _, subject := range subjects {
		if subject.Ref.Name != "" {
			result.Subjects = append(result.Subjects, c.stateOf(subject))
		}
	}
	return result
}

type conclusion struct {
	graph    *Graph
	subjects []Subject
	// position has that of each subject.
	position   map[ID]int
	dependents map[ID][]dependent
	// failing are the subjects that an error affects.
	failing map[ID]bool
}

// A dependent is a node with an edge to another.
type dependent struct {
	id   ID
	edge edge
}

// A root is a cause, at the node that has it.
type root struct {
	id    ID
	cause finding.Finding
}

func (c *conclusion) successors(id ID) []ID {
	var ids []ID
	for _, e := range c.graph.Result(id).edges {
		ids = append(ids, e.to)
	}
	return ids
}

// walk returns the nodes that some lead to, depth first, and notes each edge at the node that it leads to.
func (c *conclusion) walk(ids []ID) []ID {
	var order []ID
	isSeen := map[ID]bool{}
	var visit func(id ID)
	visit = func(id ID) {
		if isSeen[id] {
			return
		}
		isSeen[id] = true
		order = append(order, id)
		for _, e := range c.graph.Result(id).edges {
			c.dependents[e.to] = append(c.dependents[e.to], dependent{id, e})
			visit(e.to)
		}
	}
	for _, id := range ids {
		visit(id)
	}
	return order
}

// deadlockOf returns the cause for nodes that all lead to each other, if one of them blocks on another.
func (c *conclusion) deadlockOf(members []ID, deadlock Deadlock) []root {
	loop := slices.DeleteFunc(c.loopAmong(members), func(step dependent) bool { return !step.edge.relation.blocks() })
	if len(loop) == 0 {
		return nil
	}
	sites := make([]finding.Site, len(loop))
	for i, step := range loop {
		sites[i] = step.edge.site
	}
	cause := deadlock(sites)
	cause.Chain = loop[0].edge.via
	if slices.ContainsFunc(loop, func(step dependent) bool { return step.edge.isDoubted }) {
		cause.Severity = finding.Warning
	}
	return []root{{loop[0].id, cause}}
}

// loopAmong returns the steps of a shortest cycle through the first blocking edge between some nodes, starting with that.
func (c *conclusion) loopAmong(members []ID) []dependent {
	isMember := setOf(members)
	for _, id := range members {
		for _, e := range c.graph.Result(id).edges {
			if isMember[e.to] && e.relation.blocks() {
				return append([]dependent{{id, e}}, c.shortestWay(e.to, id, isMember)...)
			}
		}
	}
	return nil
}

// shortestWay returns the steps from one node to another, which must lie within one cycle.
func (c *conclusion) shortestWay(from, to ID, isMember map[ID]bool) []dependent {
	next := map[ID]dependent{}
	for queue := []ID{to}; len(queue) > 0; queue = queue[1:] {
		for _, step := range c.dependents[queue[0]] {
			if _, isReached := next[step.id]; isMember[step.id] && !isReached {
				next[step.id], queue = step, append(queue, step.id)
			}
		}
	}
	var way []dependent
	for id := from; id != to; id = next[id].edge.to {
		way = append(way, next[id])
	}
	return way
}

func byCause(roots []root) [][]root {
	var groups [][]root
	index := map[finding.Cause]int{}
	for _, r := range roots {
		i, isKnown := index[r.cause.Cause()]
		if !isKnown {
			i = len(groups)
			index[r.cause.Cause()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}

// A path leads from a node to a root.
type path struct {
	id   ID
	root *root
	// edge leads to the rest of the path. Both are zero at the root.
	edge edge
	rest *path
	// links counts those of the chain.
	links     int
	isDoubted bool
}

// merge returns one finding for the roots of one cause. It shows the surest of them, with its longest chain.
func (c *conclusion) merge(roots []root) finding.Finding {
	var shown *path
	var affected []int
	for _, p := range c.pathsTo(roots) {
		i, isSubject := c.position[p.id]
		if !isSubject {
			continue
		}
		affected = append(affected, i)
		c.failing[p.id] = c.failing[p.id] || !p.isDoubted
		if shown == nil || c.comparePaths(p, shown) < 0 {
			shown = p
		}
	}
	found := shown.finding()
	slices.Sort(affected)
	for _, i := range affected {
		if ref := c.subjects[i].Ref; ref.Name != "" {
			found.Affects = append(found.Affects, ref)
		}
	}
	for _, r := range roots {
		if byAge(r.cause, found) < 0 {
			found.Since = r.cause.Since
		}
	}
	return found
}

func (c *conclusion) comparePaths(a, b *path) int {
	return cmp.Or(
		trueFirst(!a.isDoubted, !b.isDoubted),
		bySureness(a.root.cause, b.root.cause),
		cmp.Compare(b.links, a.links),
		cmp.Compare(c.position[a.id], c.position[b.id]),
	)
}

// pathsTo returns a shortest path from each node that leads to one of some roots. A path without a doubt wins over any with one.
func (c *conclusion) pathsTo(roots []root) []*path {
	var sure, doubted, paths []*path
	enqueue := func(p *path) {
		if p.isDoubted {
			doubted = append(doubted, p)
		} else {
			sure = append(sure, p)
		}
	}
	for i, r := range roots {
		enqueue(&path{id: r.id, root: &roots[i], links: len(r.cause.Chain), isDoubted: r.cause.Severity != finding.Error})
	}
	isReached := map[ID]bool{}
	for _, queue := range []*[]*path{&sure, &doubted} {
		for len(*queue) > 0 {
			p := (*queue)[0]
			*queue = (*queue)[1:]
			if isReached[p.id] {
				continue
			}
			isReached[p.id] = true
			paths = append(paths, p)
			for _, d := range c.dependents[p.id] {
				enqueue(&path{id: d.id, root: p.root, edge: d.edge, rest: p, links: p.links + len(d.edge.via), isDoubted: p.isDoubted || d.edge.isDoubted})
			}
		}
	}
	return paths
}

// finding returns the cause at the end of a path, with what its edges add.
func (p *path) finding() finding.Finding {
	found := p.root.cause
	var chain []finding.Link
	for step := p; step.rest != nil; step = step.rest {
		chain = append(chain, step.edge.via...)
		for _, remark := range step.edge.remarks {
			found = found.WithRemark("%s", remark)
		}
		// Only a failure makes an examiner follow these.
		if relation := step.edge.relation; relation.blocks() || relation == RunsOn || relation == Mounts {
			found.Basis = finding.Seen
		}
	}
	found.Chain = append(chain, found.Chain...)
	if p.isDoubted && found.Severity == finding.Error {
		found.Severity = finding.Warning
	}
	return found
}

// stateOf calls a subject failing exactly if an error affects it.
func (c *conclusion) stateOf(subject Subject) finding.Subject {
	result := c.graph.Result(subject.ID)
	reported := finding.Subject{Object: subject.Ref, State: result.State, Message: result.Summary}
	switch {
	case c.failing[subject.ID]:
		reported.State = finding.Failing
	case result.IsSilent(), result.IsFailing():
		reported.State = finding.Unknown
	case result.State == finding.Starting:
		reported.WaitsFor = result.WaitsFor
	}
	return reported
}
