package explore

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// A search explores one chart. Its goals run side by side in batches, and what they learn is taken in between two batches,
// in their order. So the result depends neither on the number of cores nor on their speed.
type search struct {
	ctx      context.Context
	abort    context.CancelCauseFunc
	chart    *helm.Workbench
	judge    Judge
	options  Options
	started  time.Time
	keys     *key
	examples examples

	// plain has the user's values alone, and ground also those without which the chart refuses to render. Every trial starts with ground.
	plain, ground trial
	// skipped are the templates that fail on the ground.
	skipped      []string
	groundSketch *helm.Sketch
	groundResult *outcome

	tries      atomic.Int64
	outcomes   memo.Map[string, *outcome]
	candidates memo.Map[string, []setting]
	schemas    memo.Map[string, schema]
	answers    memo.Map[clusterQuestion, bool]

	// Goals only read the rest.

	fitted  map[*key]setting
	reached []bool
	// exercised are the uses that have been rendered with a value that was set for the purpose.
	exercised map[useID]bool
	// sound are the trials without a fault.
	sound []trial
	// widest has as many features as go together.
	widest       trial
	suspects     suspects
	observations []discovery
	isCutShort   bool
}

type useID struct {
	key *key
	outline.Site
}

func newSearch(ctx context.Context, abort context.CancelCauseFunc, chart *helm.Workbench, judge Judge) *search {
	s := &search{
		ctx: ctx, abort: abort, chart: chart, judge: judge,
		keys: keysOf(chart.Outline), examples: examples{}, plain: trial{values: chart.Values},
		fitted: map[*key]setting{}, reached: make([]bool, len(chart.Outline.Branches)), exercised: map[useID]bool{},
	}
	s.examples.addComments(chart.ValuesFile(), chart.Defaults(), s.keys)
	for _, file := range chart.Files("ci/*.yaml") {
		s.examples.addFile(file)
	}
	return s
}

// without returns a trial without some of its own settings.
func (s *search) without(t trial, isDropped func(setting) bool) trial {
	return s.ground.with(slices.DeleteFunc(slices.Clone(t.own()), isDropped)...)
}

// sketch renders a trial.
func (s *search) sketch(t trial) *helm.Sketch {
	s.tries.Add(1)
	earlier, changed := s.groundSketch, []manifest.Path(nil)
	for _, next := range t.own() {
		if changed = append(changed, next.key); next.key == nil {
			earlier = nil
		}
	}
	variation := t.variation()
	variation.Skipped = s.skipped
	sketch, err := s.chart.Sketch(s.ctx, variation, earlier, changed)
	if err != nil {
		s.abort(err)
		return &helm.Sketch{Failure: &helm.Failure{Kind: helm.Refusal}}
	}
	return sketch
}

// try renders and judges a trial, once.
func (s *search) try(t trial) *outcome {
	return s.outcomes.Get(t.id(), func() *outcome { return s.outcomeOf(t, s.sketch(t)) })
}

// mostSkipped bounds how many templates that fail are left out, one after the other.
const mostSkipped = 20

// findGround gives the chart what it asks for, and leaves out the templates that fail all the same.
func (s *search) findGround() {
	s.ground = s.plain
	for range mostSkipped + mostConcessions {
		sketch := s.sketch(s.ground)
		if sketch.Failure == nil {
			s.ground.given = len(s.ground.settings)
			s.groundResult, s.groundSketch = s.outcomeOf(s.ground, sketch), sketch
			s.learn(&errand{tried: []*outcome{s.groundResult}})
			return
		}
		next, isAppeased := s.appease(s.ground, &outcome{failure: sketch.Failure, reached: sketch.Reached})
		switch template := sketch.Failure.Template; {
		case isAppeased && sketch.Failure.Kind == helm.Refusal:
			s.ground = next
		case s.chart.Template(template) != nil && !slices.Contains(s.skipped, template):
			s.skipped = append(s.skipped, template)
		default:
			return
		}
	}
}

// A goal is a few tries that belong together.
type goal func(*errand)

// An errand is the run of one goal.
type errand struct {
	*search
	tried []*outcome
	// believed are the trials whose faults count.
	believed     []trial
	newlyFitted  map[*key]setting
	observations []discovery
}

// probe tries a trial only to learn of its values.
func (e *errand) probe(t trial) *outcome {
	result := e.try(t)
	e.tried = append(e.tried, result)
	return result
}

// mostConcessions is how often a chart that stops is given what it asks for.
const mostConcessions = 6

// settle probes a trial, with what the chart then asks for.
func (e *errand) settle(t trial) (trial, *outcome) {
	result := e.probe(t)
	for range mostConcessions {
		next, isAppeased := e.appease(t, result)
		if !isAppeased {
			break
		}
		t, result = next, e.probe(next)
	}
	return t, result
}

// believe settles a trial, and takes its faults for suspects.
func (e *errand) believe(t trial) (trial, *outcome) {
	settled, result := e.settle(t)
	if e.believed = append(e.believed, t); len(settled.settings) > len(t.settings) {
		e.believed = append(e.believed, settled)
	}
	return settled, result
}

// batch is how many goals run between two looks at the budget.
const batch = 24

// pursue runs goals until the budget is spent.
func (s *search) pursue(goals []goal) {
	for some := range slices.Chunk(goals, batch) {
		if s.isSpent() {
			return
		}
		// While one goal waits for its render, another can be judged.
		for _, done := range parallel.MapN(2*runtime.GOMAXPROCS(0), some, func(next goal) *errand {
			e := &errand{search: s, newlyFitted: map[*key]setting{}}
			next(e)
			return e
		}) {
			s.learn(done)
		}
		if s.options.Progress != nil {
			s.options.Progress(s.exploration())
		}
	}
}

func (s *search) isSpent() bool {
	budget := s.options.Budget
	if budget.Tries > 0 && s.tries.Load() >= int64(budget.Tries) || budget.Time > 0 && time.Since(s.started) >= budget.Time {
		s.isCutShort = true
	}
	return s.isCutShort || s.groundSketch == nil || s.ctx.Err() != nil
}

func (s *search) learn(e *errand) {
	for _, result := range e.tried {
		for _, branch := range result.reached {
			s.reached[branch] = true
		}
	}
	maps.Copy(s.fitted, e.newlyFitted)
	for _, t := range e.believed {
		result := s.try(t)
		if faults := result.beyond(s.groundResult); len(faults) > 0 {
			s.suspects.add(faults, t)
		} else if result.failure == nil {
			s.sound = append(s.sound, t)
		}
		s.markExercised(t, result)
	}
	for _, found := range e.observations {
		isSame := func(known discovery) bool {
			return known.Cause() == found.Cause() || spotOf(known.Finding) == spotOf(found.Finding)
		}
		if !slices.ContainsFunc(s.observations, isSame) {
			s.observations = append(s.observations, found)
		}
	}
}

func (s *search) markExercised(t trial, result *outcome) {
	for _, next := range t.own() {
		k := s.keys.find(next.key)
		for _, use := range k.uses {
			if result.failure == nil && result.hasReached(use.Branch) {
				s.exercised[useID{k, use.Site}] = true
			}
		}
	}
}

func (s *search) exploration() finding.Exploration {
	all := finding.Exploration{Tries: int(s.tries.Load()), Branches: len(s.reached)}
	for _, isReached := range s.reached {
		if isReached {
			all.Reached++
		}
	}
	return all
}
