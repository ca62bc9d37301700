// Package graph joins what is known of single objects into the causes of a failure. It knows no kind of Kubernetes.
//
// An examiner looks at one node, and returns its state, its own causes, and edges to the nodes that it fails for.
// It may ask for the result of other nodes on the way. The graph runs each examiner once, only when someone asks for it,
// and side by side with others. The results do not depend on which finishes first.
package graph

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// An ID names a node: an object, or one aspect of an object that is examined on its own.
type ID struct {
	Object manifest.Key
	Aspect string
}

// A Node is something to examine. Of two with the same ID, the first that is asked for counts.
type Node struct {
	ID
	Examine func(*Visit) Result
}

// A Relation is why one node depends on another. Where examiners wait for each other, the graph cuts the weakest.
type Relation int

// The relations, the weakest first.
const (
	// MayNeed is a guess, such as a Job that may create a missing Secret.
	MayNeed Relation = iota
	OperatedBy
	WaitsFor
	Calls
	RunsOn
	Mounts
	Selects
	Owns
)

// blocks reports whether a cycle of the relation is a deadlock.
func (r Relation) blocks() bool { return r == WaitsFor || r == Calls }

// A Dependency is a node that an examiner asks for.
type Dependency struct {
	Node
	Relation Relation
	// Site is the field that makes the dependency. A cycle is reported at one of these.
	Site finding.Site
}

// maxExaminers bounds the examiners that are at work, and so the requests to a cluster. Most of their work is waiting for it.
const maxExaminers = 16

// A Graph holds the nodes of one diagnosis.
type Graph struct {
	ctx   context.Context // the graph lasts for one call
	slots chan struct{}

	mutex  sync.Mutex
	visits map[ID]*Visit
	// blocked are the visits that wait for another. running counts all others that have not finished.
	blocked map[*Visit]bool
	running int
	// finished is closed once no visit is left.
	finished chan struct{}
}

// A Visit is the examination of one node.
type Visit struct {
	graph  *Graph
	result Result
	isDone bool

	// waits are for its dependencies, and open counts those that are not over.
	waits []*wait
	open  int
	// waiters are the waits of other visits for this one.
	waiters []*wait
	wake    chan struct{}
}

// A wait is that of one visit for the result of another.
type wait struct {
	from, to *Visit
	relation Relation
	// isOver means that the result has come, or that the wait was cut because it is part of a cycle.
	isOver, isCut bool
}

// Examine returns the graph that some subjects lead to. Once the context is canceled, all other nodes are unknown.
// Past a deadline it goes on, so that what was read in time is reported.
func Examine(ctx context.Context, subjects []Node) *Graph {
	g := &Graph{
		ctx: ctx, slots: make(chan struct{}, maxExaminers), finished: make(chan struct{}),
		visits: map[ID]*Visit{}, blocked: map[*Visit]bool{}, running: 1,
	}
	g.mutex.Lock()
	for _, subject := range subjects {
		g.start(subject)
	}
	g.pause()
	g.mutex.Unlock()
	// A node behind a wait that was cut may outlast the subjects.
	<-g.finished
	return g
}

// Result returns what the examiner of a node has found. It is silent for a node that no one has asked for.
func (g *Graph) Result(id ID) Result {
	if visit := g.visits[id]; visit != nil {
		return visit.result
	}
	return Result{}
}

// Follow returns the state of another node, with an edge to it. Only the examiner's own goroutine may call it.
func (v *Visit) Follow(dependency Dependency) Result { return v.FollowAll([]Dependency{dependency})[0] }

// FollowAll is Follow for nodes that are examined side by side.
func (v *Visit) FollowAll(dependencies []Dependency) []Result {
	g := v.graph
	waits := make([]*wait, len(dependencies))
	g.mutex.Lock()
	for i, dependency := range dependencies {
		waits[i] = &wait{from: v, to: g.start(dependency.Node), relation: dependency.Relation}
		if to := waits[i].to; to.isDone {
			waits[i].isOver = true
		} else {
			to.waiters = append(to.waiters, waits[i])
			v.open++
		}
	}
	mustWait := v.open > 0
	if mustWait {
		v.waits = waits
		g.blocked[v] = true
		g.pause()
	}
	g.mutex.Unlock()
	if mustWait {
		<-g.slots
		<-v.wake
		g.slots <- struct{}{}
	}
	results := make([]Result, len(waits))
	for i, w := range waits {
		if w.isCut {
			results[i] = inCycle(dependencies[i])
		} else {
			results[i] = w.to.result.reachedBy(dependencies[i])
		}
	}
	return results
}

// start returns the visit of a node, and begins it if it is the first. The caller holds the mutex.
func (g *Graph) start(node Node) *Visit {
	visit := g.visits[node.ID]
	if visit == nil {
		visit = &Visit{graph: g, wake: make(chan struct{}, 1)}
		g.visits[node.ID] = visit
		g.running++
		go visit.run(node.Examine)
	}
	return visit
}

func (v *Visit) run(examine func(*Visit) Result) {
	g := v.graph
	result := Unknown()
	g.slots <- struct{}{}
	if !errors.Is(g.ctx.Err(), context.Canceled) {
		result = examine(v)
	}
	<-g.slots

	g.mutex.Lock()
	defer g.mutex.Unlock()
	v.result, v.isDone = result, true
	for _, w := range v.waiters {
		g.end(w)
	}
	v.waiters = nil
	g.pause()
}

// end wakes a visit with its last wait.
func (g *Graph) end(w *wait) {
	if w.isOver {
		return
	}
	w.isOver = true
	w.from.open--
	if w.from.open == 0 {
		delete(g.blocked, w.from)
		g.running++
		w.from.wake <- struct{}{}
	}
}

// pause notes that a visit has finished or is blocked. Once all are, those that are blocked wait for each other.
// That state is the same in every run, and so is what gets cut.
func (g *Graph) pause() {
	g.running--
	for g.running == 0 && len(g.blocked) > 0 {
		g.cutCycles()
	}
	if g.running == 0 {
		close(g.finished)
	}
}

// cutCycles ends the waits of the weakest relation in each cycle.
func (g *Graph) cutCycles() {
	next := func(visit *Visit) []*Visit {
		var others []*Visit
		for _, w := range visit.waits {
			if !w.isOver {
				others = append(others, w.to)
			}
		}
		return others
	}
	for _, members := range cycles(slices.Collect(maps.Keys(g.blocked)), next) {
		inner := waitsAmong(members)
		weakest := slices.MinFunc(inner, func(a, b *wait) int { return cmp.Compare(a.relation, b.relation) }).relation
		for _, w := range inner {
			if w.relation == weakest {
				w.isCut = true
				g.end(w)
			}
		}
	}
}

func waitsAmong(members []*Visit) []*wait {
	isMember := setOf(members)
	var inner []*wait
	for _, member := range members {
		for _, w := range member.waits {
			if !w.isOver && isMember[w.to] {
				inner = append(inner, w)
			}
		}
	}
	return inner
}
