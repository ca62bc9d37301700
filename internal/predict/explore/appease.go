package explore

import (
	"slices"

	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// appease returns a trial with what a chart has stopped for, if the outline tells.
func (s *search) appease(t trial, result *outcome) (_ trial, isAppeased bool) {
	failure := result.failure
	var next trial
	switch {
	case failure == nil, failure.Kind == helm.Mistake, failure.Kind != helm.Refusal && failure.File == "":
		return t, false
	case failure.Kind != helm.Refusal:
		next = s.filled(t, func(k *key) bool {
			return slices.ContainsFunc(k.uses, func(use outline.Use) bool { return use.File == failure.File && s.lineOf(use.Site) == failure.Line })
		})
	case failure.Template == "":
		next = s.filled(t, func(k *key) bool { return s.isRequired(k.path) && s.isUnsetText(t, k) })
	default:
		next = s.filled(t, func(k *key) bool {
			return slices.ContainsFunc(k.uses, func(use outline.Use) bool {
				return use.Function == outline.Required && use.Template == failure.Template && s.hasPassed(use.Place, t, result)
			})
		})
		if len(next.settings) == len(t.settings) {
			next = s.aroundFail(t, result)
		}
	}
	return next, len(next.settings) > len(t.settings)
}

// aroundFail returns a trial that keeps out of the branch in which the chart has called fail.
func (s *search) aroundFail(t trial, result *outcome) trial {
	for _, call := range s.chart.Outline.Failures {
		if call.Template == result.failure.Template && call.Branch != outline.Unconditional && result.hasReached(call.Branch) {
			next, _ := s.solution(outline.Negation(call.Guard), t)
			return next
		}
	}
	return t
}

// hasPassed reports whether the render of a trial may have come by a place.
func (s *search) hasPassed(place outline.Place, t trial, result *outcome) bool {
	return result.hasReached(place.Branch) && (&solver{search: s}).evaluate(place.Guard, t) != no
}

func (s *search) isUnsetText(t trial, k *key) bool {
	_, value, _ := t.resolve(k.path)
	return kindOf(value) <= scalar
}

// filled returns a trial with a sample for each of some keys that is blank in it.
func (s *search) filled(t trial, isWanted func(*key) bool) trial {
	for k := range s.keys.all() {
		if isWanted(k) {
			t = s.fill(t, k)
		}
	}
	return t
}

func (s *search) fill(t trial, k *key) trial {
	path, value, isResolved := t.resolve(k.path)
	if !isResolved || !isBlank(value) || t.isPinned(path) {
		return t
	}
	sample := s.samplesOf(k)[0]
	sample.key = path
	return t.with(sample)
}

func (s *search) lineOf(site outline.Site) int {
	return s.chart.Template(site.File).AtOffset(site.Offset, 0).Line
}
