package explore

import (
	"cmp"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A suspect is a fault, and a trial that has shown it.
type suspect struct {
	fault
	trial trial
}

// suspects has the shortest few trials for each fault, in the order in which the faults were met.
type suspects struct {
	order []faultID
	byID  map[faultID][]suspect
}

func (all *suspects) add(faults []fault, t trial) {
	const mostTrials = 3
	if all.byID == nil {
		all.byID = map[faultID][]suspect{}
	}
	for _, f := range faults {
		known, isKnown := all.byID[f.faultID]
		if !isWorthCutting(f) || slices.ContainsFunc(known, func(other suspect) bool { return other.trial.id() == t.id() }) {
			continue
		}
		if !isKnown {
			all.order = append(all.order, f.faultID)
		}
		known = append(known, suspect{f, t})
		slices.SortStableFunc(known, func(a, b suspect) int { return cmp.Compare(a.weight(), b.weight()) })
		all.byID[f.faultID] = known[:min(len(known), mostTrials)]
	}
}

// weight is low for a trial that is short, and likely to show a bug.
func (s suspect) weight() int {
	const unlikely = 100
	weight := len(s.trial.settings)
	for _, next := range s.trial.settings {
		if next.isDubious || !mayShow(next, s.fault) {
			weight += unlikely
		}
	}
	return weight
}

// cut returns a trial without the settings that a fault does not need. It takes away halves, and then ever smaller parts.
func (s *search) cut(t trial, id faultID) trial {
	own := t.own()
	for size := (len(own) + 1) / 2; size > 0; size /= 2 {
		for end := len(own); end > 0; end -= size {
			start := max(0, end-size)
			// The values that hold one port only make sense together.
			ports := slices.DeleteFunc(slices.Clone(own[start:end]), func(next setting) bool { return next.origin != otherPort })
			if rest := slices.Concat(own[:start], ports, own[end:]); len(rest) < len(own) && s.try(s.ground.with(rest...)).has(id) {
				own = rest
			}
		}
	}
	if rest := s.without(s.ground.with(own...), func(next setting) bool { return next.origin == otherPort }); s.try(rest).has(id) {
		return rest
	}
	return s.ground.with(own...)
}

// convict returns the fault with the fewest settings that show it, if it is the chart's.
func (s *search) convict(id faultID) *suspect {
	for _, next := range s.suspects.byID[id] {
		next.trial = s.cut(next.trial, id)
		faults := s.try(next.trial).faults
		if i := slices.IndexFunc(faults, func(f fault) bool { return f.faultID == id }); i >= 0 && s.isChartsFault(faults[i], next.trial) {
			return &suspect{faults[i], next.trial}
		}
	}
	return nil
}

// A spot tells one finding of a full render from the others.
type spot struct {
	rule string
	at   manifest.Location
}

func spotOf(found finding.Finding) spot {
	return spot{found.Rule, manifest.Location{File: found.Location.File, Line: found.Location.Line}}
}

// confirmedFaults returns the findings that a full render has for the faults of the chart. Those of the user's own values are left to the check.
func (s *search) confirmedFaults() []discovery {
	if len(s.ground.settings) > 0 && s.groundSketch != nil {
		s.suspects.add(s.groundResult.faults, s.ground)
	}
	convicted := slices.DeleteFunc(parallel.Map(s.suspects.order, s.convict), func(next *suspect) bool { return next == nil })
	if len(convicted) == 0 {
		return nil
	}
	slices.SortStableFunc(convicted, func(a, b *suspect) int { return cmp.Compare(len(a.trial.settings), len(b.trial.settings)) })
	renders := map[string]func() []finding.Finding{}
	for _, next := range convicted {
		renders[next.renderID()] = sync.OnceValue(func() []finding.Finding { return s.findingsOf(next.trial, next.needsEmptyCluster) })
	}
	matches := parallel.Map(convicted, func(next *suspect) []finding.Finding {
		return slices.DeleteFunc(slices.Clone(renders[next.renderID()]()), func(found finding.Finding) bool { return !next.matches(found) })
	})
	isKnown := map[spot]bool{}
	for _, found := range s.findingsOf(s.plain, false) {
		isKnown[spotOf(found)] = true
	}
	var all []discovery
	// What one set of values breaks in one way is one finding.
	indexes := map[[2]string]int{}
	for i, next := range convicted {
		for _, found := range matches[i] {
			group := [2]string{next.trial.id(), found.Rule}
			switch first, isRepeat := indexes[group]; {
			case isKnown[spotOf(found)]:
			case isRepeat:
				all[first].Finding = all[first].WithRelated(found.Location, "also: %s", found.Text()).WithRepeats(1, "")
			default:
				if next.needsEmptyCluster {
					found = found.WithFix("the chart now gives that object another name: take it from the same helper or value here").
						WithRemark("a plain check needs --fresh to know that it is not on the cluster")
				}
				indexes[group], all = len(all), append(all, discovery{s.withValues(found, next.trial), next.recursIn})
			}
			isKnown[spotOf(found)] = true
		}
	}
	return all
}

func (s *suspect) renderID() string {
	if s.needsEmptyCluster {
		return s.trial.id() + " alone"
	}
	return s.trial.id()
}

func (s *suspect) matches(found finding.Finding) bool {
	if s.failure != nil {
		return found.Is(rule.TemplateFails) && !found.AsksForValues
	}
	id := idOf(found)
	return found.Severity != finding.Note && id.rule == s.rule && id.kind == s.kind && id.field == s.field
}

func (s *suspect) recursIn(other *search) bool {
	if other.groundSketch == nil {
		return false
	}
	return other.try(other.ground.with(s.trial.own()...)).has(s.faultID)
}

func (s *search) findingsOf(t trial, isAlone bool) []finding.Finding {
	// The render is not sandboxed, so the templates that the sketches leave out must be seen to end too.
	if sketch, err := s.chart.Sketch(s.ctx, t.variation(), nil, nil); err != nil || sketch.Failure != nil && sketch.Failure.Kind == helm.Overrun {
		return nil
	}
	result, err := s.chart.Render(t.variation())
	if err != nil {
		return nil
	}
	if t.has(kubeMinor, upgrade) {
		return result.Findings
	}
	render := renderOf(t, &helm.Sketch{Result: result})
	render.IsAlone = isAlone
	return s.judge(render)
}
