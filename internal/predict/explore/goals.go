package explore

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// A focus tells the places that a pass is about. The key is nil for a branch.
type focus func(outline.Place, *key) bool

func everywhere(outline.Place, *key) bool { return true }

// touchedSince is the focus on the templates and the defaults that differ from those of an earlier revision.
func (s *search) touchedSince(before *search) focus {
	isTouched := map[string]bool{}
	touches := func(name string) bool {
		if _, isKnown := isTouched[name]; !isKnown && name != "" {
			old := before.chart.Template(name)
			isTouched[name] = old == nil || old.Text != s.chart.Template(name).Text
		}
		return isTouched[name]
	}
	return func(place outline.Place, k *key) bool {
		if touches(place.File) || touches(place.Template) || k == nil {
			return isTouched[place.File] || isTouched[place.Template]
		}
		_, old, _ := before.plain.resolve(k.path)
		_, current, _ := s.plain.resolve(k.path)
		return !reflect.DeepEqual(old, current)
	}
}

// explore runs each kind of goal, those first that find the most for a try.
func (s *search) explore(isWanted focus) {
	s.pursue(s.branchGoals(isWanted, 1, func(t trial) bool { return !slices.ContainsFunc(t.own(), s.isUnfitted) }))
	// The place of one value may need another, which is fitted first.
	const rounds = 3
	for round := range rounds {
		s.pursue(s.fittingGoals(isWanted, round == rounds-1))
	}
	s.pursue(s.branchGoals(isWanted, 3, func(trial) bool { return true }))
	s.pursue(s.useGoals(isWanted))
	s.widest = s.findWidest()
	s.pursue(s.edgeGoals(isWanted, s.widest))
	s.pursue(s.combinationGoals())
}

func (s *search) isUnfitted(next setting) bool {
	k := s.keys.find(next.key)
	_, isFitted := s.fitted[k]
	return next.isMadeUp() && !isFitted && !k.isSwitch()
}

// branchGoals try up to some ways to each branch that is not reached yet.
func (s *search) branchGoals(isWanted focus, most int, isAllowed func(trial) bool) []goal {
	var goals []goal
	for index, branch := range s.chart.Outline.Branches {
		approaches := slices.DeleteFunc(slices.Clone(branch.Approaches), func(place outline.Place) bool { return !isWanted(place, nil) })
		if s.reached[index] || len(approaches) == 0 {
			continue
		}
		goals = append(goals, func(e *errand) {
			if e.reached[index] {
				return
			}
			var ways []trial
			for _, approach := range approaches {
				ways = append(ways, e.solutions(approach.Guard, e.ground, most)...)
			}
			slices.SortStableFunc(ways, func(a, b trial) int { return cmp.Compare(len(a.settings), len(b.settings)) })
			ways = slices.DeleteFunc(ways, func(t trial) bool { return !isAllowed(t) })
			for _, t := range ways[:min(len(ways), 2*most-1)] {
				if _, result := e.believe(t); result.hasReached(index) {
					return
				}
			}
		})
	}
	return goals
}

// reach returns a trial that gets to a use, with the key's own value as the user has it.
func (s *search) reach(k *key, use outline.Use) (_ trial, isReached bool) {
	t, isReached := s.solution(use.Guard, s.ground)
	path, _, isResolved := t.resolve(k.path)
	if !isReached || !isResolved {
		return t, false
	}
	return s.without(t, func(next setting) bool { return next.key.HasPrefix(path) }), true
}

// place returns a trial with a value at a key, and with what it takes to get to a use of it.
func (s *search) place(k *key, use outline.Use, around trial, sample setting) trial {
	if sample.key, _, _ = around.resolve(k.path); sample.key == nil {
		return around
	}
	t, _ := s.solution(use.Guard, around.with(sample))
	return t
}

// tellingUse returns the use that says the most about the shape of a value, and a trial that gets there.
func (s *search) tellingUse(k *key, isWanted focus) (_ outline.Use, around trial, isFound bool) {
	silence := func(use outline.Use) (points int) {
		for _, isMute := range []bool{isTest(use.Function), strings.HasSuffix(use.Template, "NOTES.txt"), use.Landing.IsInText, use.Landing.Field == ""} {
			if points *= 2; isMute {
				points++
			}
		}
		return points
	}
	uses := slices.SortedStableFunc(slices.Values(k.uses), func(a, b outline.Use) int { return cmp.Compare(silence(a), silence(b)) })
	for _, use := range uses {
		if !isWanted(use.Place, k) {
			continue
		}
		if around, isReached := s.reach(k, use); isReached {
			return use, around, true
		}
	}
	return outline.Use{}, trial{}, false
}

// fittingGoals find a value that works for each blank key.
func (s *search) fittingGoals(isWanted focus, isLastRound bool) []goal {
	var goals []goal
	for k := range s.keys.all() {
		_, value, _ := s.ground.resolve(k.path)
		if _, isFitted := s.fitted[k]; isFitted || k.isSwitch() || !isBlank(value) && value != 0.0 {
			continue
		}
		use, around, isFound := s.tellingUse(k, isWanted)
		if _, value, _ = around.resolve(k.path); !isFound || !isBlank(value) && value != 0.0 {
			continue
		}
		if isLastRound || !slices.ContainsFunc(around.own(), s.isUnfitted) {
			goals = append(goals, func(e *errand) { e.fit(k, use, around) })
		}
	}
	return goals
}

// fit takes the first sample that works. If none does, it takes the one that is surest to be right, so that the fault is the chart's.
func (e *errand) fit(k *key, use outline.Use, around trial) {
	around, before := e.believe(around)
	samples := e.candidatesFor(k)
	best, least, breaksAlways := samples[0], refused+1, !samples[0].isMisfit
	for _, sample := range samples {
		_, result := e.settle(e.place(k, use, around, sample))
		done := result.harmBeyond(before)
		// A word or an item can join the line before it, and so only seem to have the right shape.
		if sample.isMisfit && sample.isLastResort() && done == invalid {
			done = misshapen
		}
		breaksAlways = breaksAlways && (sample.isMisfit || done >= unreadable)
		if done < least {
			best, least = sample, done
		}
		if done == harmless || done == invalid && sample.origin != guessed {
			break
		}
	}
	isSure := func(sample setting) bool { return sample.origin == typed && !sample.isDubious }
	switch i := slices.IndexFunc(samples, isSure); {
	case before.failure != nil || least == refused:
	case least <= invalid:
		best.isDubious = false
	case i >= 0:
		best = samples[i]
	case breaksAlways:
		best = samples[0]
		best.isDubious = false
	case samples[0].origin == example:
		best = samples[0]
	}
	e.newlyFitted[k] = best
	e.believe(e.place(k, use, around, best))
}

// useGoals bring each fitted value to the rest of its uses, flip each switch, and try each choice of the schema.
func (s *search) useGoals(isWanted focus) []goal {
	var goals []goal
	for k := range s.keys.all() {
		_, value, _ := s.ground.resolve(k.path)
		samples := s.choicesOf(k.path)
		if isOn, isSwitch := value.(bool); isSwitch {
			samples = []setting{flipped(k.path, isOn)}
		} else if sample, isFitted := s.fitted[k]; isFitted {
			samples = append(samples, sample)
		}
		isListed := map[outline.Site]bool{}
		for _, use := range k.outputs() {
			if isListed[use.Site] || len(samples) == 0 || !isWanted(use.Place, k) {
				continue
			}
			isListed[use.Site] = true
			goals = append(goals, func(e *errand) {
				around, isReached := e.reach(k, use)
				if !isReached || e.exercised[useID{k, use.Site}] {
					return
				}
				for _, sample := range samples[max(0, len(samples)-mostSamples):] {
					e.believe(e.place(k, use, around, sample))
				}
			})
		}
	}
	return goals
}

// features returns the sound trials that only turn something on.
func (s *search) features() []trial {
	var features []trial
	isListed := map[string]bool{}
	for _, t := range s.sound {
		isOther := func(next setting) bool { return next.origin != switchedOn && next.origin != servedAPI }
		if id := t.id(); !isListed[id] && len(t.own()) > 0 && !slices.ContainsFunc(t.own(), isOther) {
			isListed[id], features = true, append(features, t)
		}
	}
	return features
}

// merged returns a trial with the settings of others too.
func (s *search) merged(t trial, others []trial) trial {
	for _, other := range others {
		for _, next := range other.own() {
			isSame := func(made setting) bool { return made.origin == servedAPI && made.value == next.value }
			if next.key != nil && !t.isPinned(next.key) || next.key == nil && !slices.ContainsFunc(t.settings, isSame) {
				t = t.with(next)
			}
		}
	}
	return t
}

// findWidest returns a trial that renders, with as many features as a few tries can show to go together.
func (s *search) findWidest() trial {
	const mostTries = 30
	widest := s.ground
	s.pursue([]goal{func(e *errand) {
		for queue := [][]trial{e.features()}; len(queue) > 0 && len(e.tried) < mostTries; queue = queue[1:] {
			some := queue[0]
			if next, result := e.believe(e.merged(widest, some)); result.harmBeyond(e.groundResult) < unreadable {
				widest = next
			} else if len(some) > 1 {
				queue = append(queue, some[:len(some)/2], some[len(some)/2:])
			}
		}
	}})
	return widest
}

// combinationGoals turn on features together, at random.
func (s *search) combinationGoals() []goal {
	const mostCombinations = 48
	features, random := s.features(), rand.New(rand.NewPCG(s.options.Seed, 1))
	var goals []goal
	for i := range min(mostCombinations, len(features)*len(features)/4) {
		random.Shuffle(len(features), func(a, b int) { features[a], features[b] = features[b], features[a] })
		t := s.merged(s.ground, features[:max(2, len(features)>>(1+i%3))])
		goals = append(goals, func(e *errand) { e.believe(t) })
	}
	return goals
}
