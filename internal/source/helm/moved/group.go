package moved

import (
	"cmp"
	"slices"
	"strings"
)

// grouped joins the values of a map that has moved, or was dropped, as a whole.
func (s *search) grouped() []Value {
	slices.SortFunc(s.found, func(a, b Value) int { return strings.Compare(a.Key.String(), b.Key.String()) })
	var groups []Value
	for _, lost := range s.found {
		lost = s.widened(lost)
		i := slices.IndexFunc(groups, func(group Value) bool { return slices.Equal(group.Key, lost.Key) })
		if i < 0 {
			groups = append(groups, lost)
			continue
		}
		for _, effect := range lost.Effects {
			if !slices.Contains(groups[i].Effects, effect) {
				groups[i].Effects = append(slices.Clip(groups[i].Effects), effect)
			}
		}
		groups[i].Refusal = cmp.Or(groups[i].Refusal, lost.Refusal)
	}
	return groups
}

// widened returns the smallest map that holds all the values which have gone the same way as one.
func (s *search) widened(lost Value) Value {
	most := 1
	for wider := lost; len(wider.Key) > 1; {
		isSameName := len(wider.Successor) > 1 && wider.Successor.LastKey() == wider.Key.LastKey()
		switch {
		case wider.Fate == Moved && isSameName:
			wider.Successor = wider.Successor.Parent()
		case wider.Fate == Gated, wider.Fate == Dropped && !s.keys.isKnown(wider.Key.Parent()):
		default:
			return lost
		}
		wider.Key = wider.Key.Parent()
		count := s.sharing(wider)
		if count == 0 {
			break
		}
		if count > most {
			lost, most = wider, count
		}
	}
	return lost
}

// sharing counts the values of a map that had an effect, if all have its fate.
func (s *search) sharing(whole Value) (count int) {
	block, _ := whole.Key.In(s.supplied)
	for _, key := range leavesOf(block, whole.Key) {
		if s.idle[key.String()] {
			continue
		}
		successor := whole.Successor
		if whole.Fate == Moved {
			successor = successor.Join(key[len(whole.Key):])
		}
		if !slices.ContainsFunc(s.found, func(v Value) bool {
			return slices.Equal(v.Key, key) && v.Fate == whole.Fate && v.IsSet == whole.IsSet &&
				slices.Equal(v.Successor, successor) && slices.Equal(v.Gate, whole.Gate)
		}) {
			return 0
		}
		count++
	}
	return count
}
