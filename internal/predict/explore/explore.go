// Package explore looks for the bugs of a chart that only other values show.
//
// An outline of the templates says what opens each branch, and where each value lands. Each try renders only the templates
// that its values touch. A fault is then cut down to the fewest values that show it, blamed on the chart or on those values,
// and found again by a full render, which has its line.
package explore

import (
	"context"
	"time"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Judge returns the findings of a render. It must be safe for concurrent use.
type Judge func(Render) []finding.Finding

// A Render is the output of one try.
type Render struct {
	plain.Result
	// Release and Namespace are empty unless they differ from the user's.
	Release, Namespace string
	// IsAlone asks to take the cluster for one that has nothing else.
	IsAlone bool
}

// A Budget ends a search. Only one of tries gives the same result on every machine.
type Budget struct {
	Tries int
	Time  time.Duration
}

// DefaultBudget is enough for all but the largest charts.
var DefaultBudget = Budget{Tries: 3000}

// Options say how to search.
type Options struct {
	Budget Budget
	// Seed picks the switches that are tried together.
	Seed uint64
	// Progress, if set, is called between tries, one call at a time.
	Progress func(finding.Exploration)
}

// A Result is what a search has found.
type Result struct {
	Findings []finding.Finding
	finding.Exploration
	// InBase counts the findings that are left out, since the base has them too.
	InBase int
	// IsAppeased means that the chart refuses the values that it was given, and renders with those that it asks for.
	IsAppeased bool
}

// Run explores a chart. The base is its previous revision, or nil.
func Run(ctx context.Context, chart, base *helm.Workbench, judge Judge, options Options) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s := newSearch(ctx, cancel, chart, judge)
	s.options, s.started = options, time.Now()
	s.findGround()
	var before *search
	if base != nil {
		before = newSearch(ctx, cancel, base, judge)
		before.findGround()
		s.explore(s.touchedSince(before))
	}
	s.explore(everywhere)
	result := Result{Exploration: s.exploration(), IsAppeased: s.ground.given > 0}
	for _, found := range s.discoveries() {
		if before != nil && found.recursIn(before) {
			result.InBase++
		} else {
			result.Findings = append(result.Findings, found.Finding)
		}
	}
	result.Findings = append(result.Findings, s.coverageNotes()...)
	return result, context.Cause(ctx)
}

// A discovery is a finding, and a way to tell whether another revision of the chart has it too.
type discovery struct {
	finding.Finding
	recursIn func(*search) bool
}

func (s *search) discoveries() []discovery {
	all := append(s.confirmedFaults(), s.observations...)
	for _, found := range s.idleValues() {
		all = append(all, discovery{found, func(other *search) bool { return hasCause(other.idleValues(), found.Cause()) }})
	}
	return all
}

func hasCause(findings []finding.Finding, cause finding.Cause) bool {
	for _, found := range findings {
		if found.Cause() == cause {
			return true
		}
	}
	return false
}
