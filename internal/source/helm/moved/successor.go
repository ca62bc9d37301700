package moved

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// An heir is a key of the new chart, and the value with which it does what an old one did.
type heir struct {
	key   manifest.Path
	value any
	fate  Fate
	// gate, if set, is a switch that must be on too.
	gate manifest.Path
	// share is how much of the old influence it has.
	share float64
}

const (
	// mostCandidates bounds the keys that are rendered with, for one value.
	mostCandidates = 14
	// Once the share hurryAt of the time is used, only the likeliest are.
	likeliest, hurryAt = 3, 0.25
	// enoughShare allows for what a new version changes besides.
	enoughShare = 0.5
)

func (h heir) into(values Table) Table {
	if h.gate != nil {
		values = with(values, h.gate, true)
	}
	return with(values, h.key, h.value)
}

func (s *search) candidates(key manifest.Path, value any, was influence) []candidate {
	const hintedSpots = 3
	hint, spots := s.refusalOf(key), was.spots()
	if !isOwnError(hint) {
		hint = ""
	}
	for _, at := range spots[:min(len(spots), hintedSpots)] {
		hint += " " + at.tail + " " + at.item
	}
	all := slices.Concat(s.followers(key), s.keys.candidates(key, value, hint))
	if isOwnError(s.refusalOf(key)) && s.takesAnyKey(key.Parent()) {
		// The chart forbids this one key of a map that it still copies. Another made-up place would only get past that guard.
		all = slices.DeleteFunc(all, func(c candidate) bool { return !c.isKnown })
	}
	if s.timeUsed() > hurryAt {
		return all[:min(len(all), likeliest)]
	}
	return all[:min(len(all), mostCandidates)]
}

// takesAnyKey reports whether the new chart writes out whatever a map holds.
func (s *search) takesAnyKey(block manifest.Path) bool {
	rendered, err := s.next.try(with(s.next.values, block.Child(marker), marker))
	return err == nil && len(s.next.differing(rendered, s.next.base)) > 0
}

// successorOf renders the new chart with some keys, and returns the one that comes nearest to an old influence.
func (s *search) successorOf(value any, was influence, candidates []candidate) (best heir, isFound bool) {
	for i, candidate := range candidates {
		if best.share == 1 || isFound && i >= 2*likeliest || s.isLate() {
			break
		}
		next, isHeir := s.weigh(s.next.values, candidate, value, was)
		if isHeir && (!isFound || next.share > best.share) && s.isAllowed(next) {
			best, isFound = next, true
		}
	}
	return best, isFound
}

// gatedSuccessorOf is successorOf for a key that counts only once a switch is on.
func (s *search) gatedSuccessorOf(value any, was influence, candidates []candidate) (heir, bool) {
	for _, candidate := range candidates {
		for _, gate := range s.switchesAbove(candidate.key) {
			next, isHeir := s.weigh(with(s.next.values, gate, true), candidate, value, was)
			if next.gate = gate; isHeir && next.fate == Moved && s.isAllowed(next) {
				return next, true
			}
		}
	}
	return heir{}, false
}

func (s *search) isAllowed(h heir) bool {
	return s.next.Violations(h.into(s.next.values)) <= s.next.Violations(with(s.next.values, h.key, unset{}))
}

// followers returns where a key would be if it had moved along with a value near it. The nearest comes first.
func (s *search) followers(key manifest.Path) []candidate {
	var all []candidate
	for _, earlier := range slices.Backward(s.found) {
		from, to := earlier.Key, earlier.Successor
		for earlier.Fate == Moved && len(from) > 1 && len(to) > 0 {
			isSameName := from.LastKey() == to.LastKey()
			if from, to = from.Parent(), to.Parent(); key.HasPrefix(from) && !slices.Equal(from, to) {
				next := candidate{key: to.Join(key[len(from):]), likeness: float64(len(from))}
				next.isKnown = s.keys.isKnown(next.key)
				if !slices.ContainsFunc(all, func(other candidate) bool { return slices.Equal(other.key, next.key) }) {
					all = append(all, next)
				}
			}
			if !isSameName {
				break
			}
		}
	}
	slices.SortStableFunc(all, byLikeness)
	return all[:min(len(all), 3)]
}

func (s *search) weigh(values Table, c candidate, value any, was influence) (_ heir, isHeir bool) {
	next, contrast, texts := heir{key: c.key, value: value, fate: Moved}, was.contrast, textsOf(value)
	if standard, _ := c.key.In(s.next.Defaults); soleItem(value) != nil && reflect.TypeOf(standard) == reflect.TypeFor[string]() {
		next.value, next.fate = soleItem(value), Unwrapped
		contrast = contrastsTo(next.value)[0]
	}
	is, hasEffect := s.next.compare(values, c.key, next.value, contrast)
	if !hasEffect {
		return heir{}, false
	}
	if next.share = s.share(was.carrying(texts), is.on, is.off, len(was.on)+len(was.off)); next.share >= enoughShare {
		return next, true
	}
	if state, isSwitch := value.(bool); isSwitch {
		if next.share = s.share(was, is.off, is.on, len(was.on)+len(was.off)); next.share >= enoughShare {
			next.value, next.fate = !state, Inverted
			return next, true
		}
	}
	isAlike := next.fate == Moved && c.isKnown && c.likeness >= closeLikeness && !s.keys.wasKnown(c.key)
	next.fate, next.share = Reworked, 0
	return next, isAlike && s.touchesSame(was, is)
}

// textsOf returns the texts of a list, which are what a successor must bring to the same fields.
func textsOf(value any) (texts []string) {
	if isList(value) {
		manifest.EachText(value, func(text string) { texts = append(texts, text) })
	}
	return texts
}

// carrying narrows an influence to the facts that are one of some texts, if it has any.
func (i influence) carrying(texts []string) influence {
	on := maps.Clone(i.on)
	maps.DeleteFunc(on, func(at spot, text string) bool {
		return !slices.Contains(texts, text) && !slices.Contains(texts, at.item)
	})
	if len(on) == 0 {
		return i
	}
	return influence{i.contrast, on, nil}
}

// share tells how much of an old influence, which had size facts in all, is in a new one.
func (s *search) share(was influence, on, off facts, size int) float64 {
	// A key that does much else, such as the switch of a whole component, is not the same.
	const slack = 4
	if len(on)+len(off) > slack*size+slack {
		return 0
	}
	shared := 0
	for _, pair := range [][2]facts{{was.on, on}, {was.off, off}} {
		for at, text := range pair[0] {
			if pair[1].holds(at, text, s.next.base) && (at.field != "" || s.isSameObject(at, pair[1])) {
				shared++
			}
		}
	}
	return float64(shared) / float64(len(was.on)+len(was.off))
}

// isSameObject reports whether a switch makes the object that an old one made, though the chart may name it a little otherwise.
func (s *search) isSameObject(at spot, made facts) bool {
	if _, has := made[at]; has {
		return true
	}
	for own := range made {
		_, isOlder := s.old.base[own]
		isAlike := strings.Contains(own.name, at.name) || strings.Contains(at.name, own.name)
		if own == own.object() && own.kind == at.kind && isAlike && !isOlder {
			return true
		}
	}
	return false
}

func (s *search) touchesSame(was, is influence) bool {
	return carries(was, is) || slices.ContainsFunc(was.spots(), func(old spot) bool {
		_, keepsName := s.next.base[old.object()]
		return slices.ContainsFunc(is.spots(), func(at spot) bool {
			return at.object() == old.object() || !keepsName && family(at.kind) == family(old.kind)
		})
	})
}

// carries reports whether both charts write a text into their objects, wherever that is.
func carries(was, is influence) bool {
	isMarked := func(f facts) bool {
		for at, text := range f {
			if strings.Contains(at.item+text, marker) {
				return true
			}
		}
		return false
	}
	return isMarked(was.off) && isMarked(is.off)
}
