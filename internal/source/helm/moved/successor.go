package moved

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// An heir is a key of the new chart, and the value with which it does what an old one did.
type heir struct {
	key   manifest.Path
	value any
	fate  Fate
	// share is how much of the old influence it has.
	share float64
}

const (
	// mostCandidates bounds the keys that are rendered with, for one value.
	mostCandidates = 14
	// enoughShare allows for what a new version changes besides.
	enoughShare = 0.5
)

// successorOf renders the new chart with the likeliest keys, and returns the one that comes nearest to an old influence.
func (s *search) successorOf(key manifest.Path, value any, was influence) (best heir, isFound bool) {
	hints := []string{s.refusalOf(key)}
	for _, at := range was.spots() {
		hints = append(hints, at.tail+" "+at.item)
	}
	candidates := slices.Concat(s.followers(key), s.keys.candidates(key, value, hints[:min(len(hints), 4)]))
	for _, candidate := range candidates[:min(len(candidates), mostCandidates)] {
		if best.share == 1 || s.isLate() {
			break
		}
		next, isHeir := s.weigh(candidate, value, was)
		if !isHeir || isFound && next.share <= best.share {
			continue
		}
		if s.next.Violations(with(s.next.values, next.key, next.value)) <= s.next.Violations(with(s.next.values, next.key, unset{})) {
			best, isFound = next, true
		}
	}
	return best, isFound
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

func (s *search) weigh(c candidate, value any, was influence) (_ heir, isHeir bool) {
	is, hasEffect := s.next.compare(s.next.values, c.key, value, was.contrast)
	if !hasEffect {
		return heir{}, false
	}
	if share := s.share(was, is.on, is.off); share >= enoughShare {
		return heir{c.key, value, Moved, share}, true
	}
	if state, isSwitch := value.(bool); isSwitch {
		if share := s.share(was, is.off, is.on); share >= enoughShare {
			return heir{c.key, !state, Inverted, share}, true
		}
	}
	isReworked := c.isKnown && c.likeness >= closeLikeness && !s.keys.wasKnown(c.key) && s.touchesSame(was, is)
	return heir{c.key, value, Reworked, 0}, isReworked
}

// share tells how much of an old influence is in a new one.
func (s *search) share(was influence, on, off facts) float64 {
	// A key that does much else, such as the switch of a whole component, is not the same.
	const slack = 4
	if size := len(was.on) + len(was.off); len(on)+len(off) > slack*size+slack {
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
