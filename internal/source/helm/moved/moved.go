// Package moved finds the values that one version of a chart read and the next does not, and the keys that have taken
// their place. It proves both by rendering.
package moved

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Table is a map of values.
type Table = map[string]any

// A Chart is one version of a chart.
type Chart struct {
	// Render returns the text of each template that makes objects.
	Render func(values Table) (map[string]string, error)
	// Violations counts what the chart's schemas refuse of some values.
	Violations func(values Table) int
	// Defaults has those of the subcharts too.
	Defaults Table
	// Keys are all that the templates, the defaults and the schemas name, and Read those that the templates do.
	Keys, Read []manifest.Path
	// Unknown are the keys of the subcharts that are not at hand.
	Unknown []string
}

// A Fate is what the new chart has in place of a value.
type Fate int

// The fates of a value.
const (
	// Dropped means that no key was found to do the same.
	Dropped Fate = iota
	// Moved means that another key changes the objects as the old one did.
	Moved
	// Reworked means that a key of a like name changes the same objects, in another way.
	Reworked
	// Inverted is Moved, for a switch that now has the opposite sense.
	Inverted
	// Unwrapped is Moved, for a list of one whose new key takes the item itself.
	Unwrapped
	// Gated means that the key is still read, once a switch is on.
	Gated
)

// A Value is one that the old chart read and the new one does not. It may be a map whose keys all share one fate.
type Value struct {
	Key  manifest.Path
	Fate Fate
	// Successor is the new key, or the switch. IsSet means that the user has set it already.
	Successor manifest.Path
	IsSet     bool
	// Gate, if set, is a switch without which the successor does nothing.
	Gate manifest.Path
	// Refusal is Helm's error, if the new chart does not render for this value.
	Refusal string
	// Effects are how the objects differ for want of the value.
	Effects []Effect
}

// A Result is what a new version of a chart does to some values.
type Result struct {
	Values []Value
	// Migrated are the values with each at its new key.
	Migrated Table
	// Untried counts the values that there was no time for.
	Untried int
}

// A search holds the two charts, each with values that it renders with.
type search struct {
	old, next *bench
	// supplied are the user's values. The new chart's lose what it refuses, and gain each successor that is proved.
	supplied Table
	keys     *catalogue
	// timeUsed goes from 0 to 1.
	timeUsed func() float64

	refused []refusal
	found   []Value
	untried int
	// idle are the values that did nothing in the old chart.
	idle map[string]bool
}

// Find compares two versions of a chart. The old one was given the values before, and the new one is given supplied.
// It stops early once timeUsed has reached 1.
func Find(old, next Chart, before, supplied Table, timeUsed func() float64) Result {
	s := &search{
		old: newBench(old), next: newBench(next), supplied: supplied,
		keys: newCatalogue(old, next), timeUsed: timeUsed, idle: map[string]bool{},
	}
	// A value that comes with the upgrade may have been written for the old chart too.
	if !s.old.settle(overlaid(before, supplied)) && !s.old.settle(before) || !s.settleNext() {
		return Result{}
	}
	pending := s.suspects()
	for i, key := range pending {
		if s.isLate() {
			s.untried = len(pending) - i
			break
		}
		s.judge(key)
	}
	s.reconsider()
	s.retry()
	return Result{Values: s.grouped(), Migrated: s.next.values, Untried: s.untried}
}

func (s *search) isLate() bool { return s.timeUsed() >= 1 }

// suspects returns the values that are not seen to reach the new chart's output. Switches come first, since others rest on them.
func (s *search) suspects() []manifest.Path {
	leaves := slices.DeleteFunc(leavesOf(s.supplied, nil), func(key manifest.Path) bool {
		return slices.Contains(s.next.Unknown, key[0].Key) || len(s.next.Unknown) > 0 && key[0].Key == "global"
	})
	leaves = s.next.withoutEchoed(leaves)
	rank := func(key manifest.Path) int {
		value, _ := key.In(s.supplied)
		switch {
		case value == true:
			return 0
		case !s.keys.isRead(key):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(leaves, func(a, b manifest.Path) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a), len(b)))
	})
	return leaves
}

func (s *search) judge(key manifest.Path) {
	value, _ := key.In(s.supplied)
	refusal := s.refusalOf(key)
	if refusal == "" && s.isStillRead(key, value) {
		return
	}
	was, hadEffect := s.old.influenceOf(key, value)
	if !hadEffect {
		s.idle[key.String()] = true
		return
	}
	lost := Value{Key: key, Refusal: refusal}
	before := s.next.base
	if refusal == "" && s.keys.isRead(key) {
		if gate := s.gateOf(key, value); gate != nil {
			lost.Fate, lost.Successor = Gated, gate
			lost.Effects = effects(was.spots(), s.old.base, before, value)
			// Who turns the switch off wants no effect.
			if _, isSet := gate.In(s.supplied); !isSet {
				s.found = append(s.found, lost)
			}
			return
		}
	}
	if heir, isFound := s.successorOf(value, was, s.candidates(key, value, was)); isFound {
		s.inherit(&lost, heir, value)
	} else {
		lost.Effects = effects(was.spots(), s.old.base, before, value)
	}
	s.found = append(s.found, lost)
}

// inherit notes the successor of a value, and gives it to the new chart from now on.
func (s *search) inherit(lost *Value, h heir, value any) {
	lost.Fate, lost.Successor, lost.Gate = h.fate, h.key, h.gate
	_, isSet := h.key.In(s.supplied)
	if lost.IsSet = isSet && s.refusalOf(h.key) == ""; lost.IsSet {
		lost.Effects = nil
		return
	}
	// The values may have it already, where the chart does not render without.
	if before, err := s.next.try(with(s.next.values, h.key, unset{})); s.next.settle(h.into(s.next.values)) && err == nil {
		lost.Effects = effects(s.next.differing(s.next.base, before), s.next.base, before, value)
	}
}

// retry looks again for the successors that count only together with other values, as a password does with its user.
func (s *search) retry() {
	type open struct {
		*Value
		value      any
		was        influence
		candidates []candidate
	}
	var all []open
	alone, together := s.next.values, s.next.values
	for i := range s.found {
		if lost := &s.found[i]; lost.Fate == Dropped && !s.isLate() {
			value, _ := lost.Key.In(s.supplied)
			was, _ := s.old.influenceOf(lost.Key, value)
			candidates := slices.DeleteFunc(s.candidates(lost.Key, value, was), func(c candidate) bool { return s.keys.wasKnown(c.key) })
			all = append(all, open{lost, value, was, candidates[:min(len(candidates), likeliest)]})
			if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.isKnown }); i >= 0 && !isList(value) && value != true {
				together = with(together, candidates[i].key, value)
			}
		}
	}
	var heirs []heir
	for _, values := range []Table{alone, together} {
		if !s.next.settle(values) {
			continue
		}
		for _, o := range all {
			if o.Fate != Dropped {
				continue
			}
			h, isFound := s.successorOf(o.value, o.was, o.candidates)
			if !isFound {
				h, isFound = s.gatedSuccessorOf(o.value, o.was, o.candidates)
			}
			if isFound {
				o.Fate, o.Successor, o.Gate, heirs = h.fate, h.key, h.gate, append(heirs, h)
				_, o.IsSet = h.key.In(s.supplied)
			}
		}
	}
	s.next.settle(alone)
	for _, h := range heirs {
		alone = h.into(alone)
	}
	s.next.settle(alone)
}

// isStillRead reports whether the new chart gives anything else for another value at a key.
func (s *search) isStillRead(key manifest.Path, value any) bool {
	if standard, _ := key.In(s.next.Defaults); s.keys.isRead(key) && reflect.DeepEqual(standard, value) {
		return true
	}
	return slices.ContainsFunc(contrastsTo(value), func(other any) bool {
		rendered, err := s.next.try(with(s.next.values, key, other))
		return err != nil || len(s.next.differing(rendered, s.next.base)) > 0
	})
}

// switchesAbove returns those that are off in the maps above a key.
func (s *search) switchesAbove(key manifest.Path) []manifest.Path {
	var switches []manifest.Path
	for above := key.Parent(); len(above) > 0; above = above.Parent() {
		for _, name := range []string{"enabled", "create"} {
			gate := above.Child(name)
			state, isSet := gate.In(s.next.values)
			if !isSet {
				state, _ = gate.In(s.next.Defaults)
			}
			if state == false && !slices.Equal(gate, key) {
				switches = append(switches, gate)
			}
		}
	}
	return switches
}

// gateOf returns a switch with which the new chart reads a key.
func (s *search) gateOf(key manifest.Path, value any) manifest.Path {
	for _, gate := range s.switchesAbove(key) {
		if _, isRead := s.next.compare(with(s.next.values, gate, true), key, value, contrastsTo(value)[0]); isRead {
			return gate
		}
	}
	return nil
}

// reconsider clears the values that a later move has brought back into use.
// It also clears those that the chart still names, unless something has shown what became of them.
func (s *search) reconsider() {
	s.found = slices.DeleteFunc(s.found, func(lost Value) bool {
		if lost.Fate != Dropped || lost.Refusal != "" {
			return false
		}
		value, _ := lost.Key.In(s.supplied)
		return (!s.isLate() || s.keys.isRead(lost.Key)) && s.isStillRead(lost.Key, value) || s.keys.isRead(lost.Key) && s.mayBeSwitchedOff()
	})
}

// mayBeSwitchedOff reports whether the new chart is rendered without a value that it refuses, and that may enable others.
func (s *search) mayBeSwitchedOff() bool {
	return slices.ContainsFunc(s.found, func(lost Value) bool { return lost.Fate == Dropped && lost.Refusal != "" })
}
