package moved

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A refusal is a value, or a map of them, that the new chart does not render with.
type refusal struct {
	key  manifest.Path
	text string
}

const mostRefusals = 12

func (s *search) refusalOf(key manifest.Path) string {
	for _, refused := range s.refused {
		if key.HasPrefix(refused.key) {
			return refused.text
		}
	}
	return ""
}

// settleNext finds values that the new chart renders with: the user's, without those that it refuses.
func (s *search) settleNext() bool {
	values := s.supplied
	for !s.next.settle(values) {
		_, err := s.next.try(values)
		if len(s.refused) == mostRefusals || s.isLate() {
			return false
		}
		if key := s.misshapen(values, err); key != nil {
			s.refused, values = append(s.refused, refusal{key, err.Error()}), with(values, key, unset{})
		} else if key, moved := s.demanded(values, err); key != nil {
			s.refused, values = append(s.refused, refusal{key, err.Error()}), moved
		} else if key := s.culprit(values, nil, err); key != nil {
			s.refused, values = append(s.refused, refusal{key, err.Error()}), with(values, key, unset{})
		} else {
			return false
		}
	}
	return true
}

// changesError reports whether the new chart gets past an error with some values.
func (s *search) changesError(values Table, err error) bool {
	_, again := s.next.try(values)
	return again == nil || again.Error() != err.Error()
}

// misshapen returns a value that the new chart fails on because it now has a map there.
func (s *search) misshapen(values Table, err error) manifest.Path {
	for _, key := range leavesOf(values, nil) {
		standard, _ := key.In(s.next.Defaults)
		if _, isTable := standard.(Table); isTable && len(key) > 0 && s.changesError(with(values, key, unset{}), err) {
			return key
		}
	}
	return nil
}

// culprit returns the smallest part of the values below a key without which the error goes.
func (s *search) culprit(values Table, at manifest.Path, err error) manifest.Path {
	block, _ := at.In(values)
	children, _ := block.(Table)
	names := slices.Sorted(maps.Keys(children))
	// What the chart names in its error, or has no default for, is likelier than the switch that leads there.
	rank := func(name string) (rank int) {
		if !strings.Contains(err.Error(), name) {
			rank += 2
		}
		if _, isDeclared := at.Child(name).In(s.next.Defaults); isDeclared {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range names {
		key := at.Child(name)
		if s.isLate() || !s.changesError(with(values, key, unset{}), err) {
			continue
		}
		// A map that the chart does not declare is refused whole.
		if _, isDeclared := key.In(s.next.Defaults); isDeclared {
			if below := s.culprit(values, key, err); below != nil {
				return below
			}
		}
		return key
	}
	return nil
}

// isOwnError reports whether a chart has stopped itself, with required or fail.
func isOwnError(text string) bool { return strings.HasPrefix(text, "execution error") }

// demanded looks for a value that the new chart does not know, and asks for under another key.
func (s *search) demanded(values Table, err error) (key manifest.Path, moved Table) {
	if !isOwnError(err.Error()) {
		return nil, nil
	}
	for _, key := range leavesOf(values, nil) {
		value, _ := key.In(values)
		if _, isText := value.(string); !isText || s.keys.isKnown(key) {
			continue
		}
		candidates := s.keys.candidates(key, value, err.Error())
		for _, candidate := range candidates[:min(len(candidates), likeliest)] {
			_, isSet := candidate.key.In(values)
			if isSet || !candidate.isKnown || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(candidate.key.LastKey())) {
				continue
			}
			if s.changesError(with(values, candidate.key, value), err) {
				return key, with(with(values, key, unset{}), candidate.key, value)
			}
		}
	}
	return nil, nil
}
