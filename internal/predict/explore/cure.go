package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// mostCures is how many values are tried, one by one, against a fault.
const mostCures = 40

// cures reports whether a trial renders without a fault, in any object, and without a worse one.
func (s *search) cures(f fault, before, t trial) bool {
	_, after := (&errand{search: s}).settle(t)
	isStillThere := func(other fault) bool {
		return other.faultID == f.faultID || f.field != "" && other.rule == f.rule && other.field == f.field
	}
	if slices.ContainsFunc(after.beyond(s.groundResult), isStillThere) || after.has(f.faultID) {
		return false
	}
	return f.failure != nil && after.failure == nil || after.harmBeyond(s.try(before)) < unreadable
}

// keysBehind returns those that the template of a fault has read on its way, the ones that are named like its field first.
func (s *search) keysBehind(f fault, t trial, counts func(outline.Use) bool) []*key {
	result := s.try(t)
	isPassed := func(use outline.Use) bool {
		return use.Template == f.template && result.hasReached(use.Branch) && counts(use)
	}
	var keys []*key
	for k := range s.keys.all() {
		if slices.ContainsFunc(k.uses, isPassed) {
			keys = append(keys, k)
		}
	}
	distance := func(k *key) int {
		if name := strings.ToLower(lastKey(f.finding)); name != "" && strings.Contains(strings.ToLower(k.name()), name) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(keys, func(a, b *key) int { return cmp.Compare(distance(a), distance(b)) })
	return keys
}

func anyUse(outline.Use) bool { return true }

// isCuredByFilling reports whether a fault only comes of a blank that the user is meant to fill in too.
func (s *search) isCuredByFilling(f fault, t trial) bool {
	keys := s.keysBehind(f, t, func(use outline.Use) bool { return !f.isSyntax() || !isTest(use.Function) })
	blanks := slices.DeleteFunc(keys, func(k *key) bool {
		_, value, _ := t.resolve(k.path)
		// An empty list or map must be no reason for broken YAML.
		return !isBlank(value) || f.isSyntax() && kindOf(value) > scalar
	})
	isInField := func(k *key) bool {
		return !k.isGivenTo(outline.Tested) && slices.ContainsFunc(k.outputs(), func(use outline.Use) bool {
			return use.Template == f.template && cmp.Or(use.Landing.PartOf, use.Landing.Field) == lastKey(f.finding)
		})
	}
	if f.finding.Is(rule.InvalidValue) && slices.ContainsFunc(blanks, isInField) {
		return true
	}
	cures := func(some ...*key) bool {
		filled := t
		for _, k := range some {
			filled = s.fill(filled, k)
		}
		return s.cures(f, t, filled)
	}
	printed := slices.DeleteFunc(slices.Clone(blanks), func(k *key) bool { return k.isGivenTo(outline.Tested) })
	if cures(printed...) || cures(blanks...) {
		return true
	}
	// One value can spoil what another cures.
	return slices.ContainsFunc(blanks[:min(len(blanks), mostCures)], func(k *key) bool { return cures(k) })
}

// isCuredBySwitching reports whether a fault only comes of a feature that needs another, as a monitor needs its exporter.
func (s *search) isCuredBySwitching(f fault, t trial) bool {
	if s.cures(f, t, s.merged(t, []trial{s.widest})) {
		return true
	}
	var settings []setting
	for _, k := range s.keysBehind(f, t, anyUse) {
		path, value, isResolved := t.resolve(k.path)
		choices := s.choicesOf(k.path)
		// To turn off what has the fault is no cure, unless the fault is that very value.
		if isOn, isSwitch := value.(bool); isSwitch && (!isOn || k.name() == lastKey(f.finding)) {
			choices = []setting{flipped(path, isOn)}
		} else if isSwitch {
			continue
		}
		for _, next := range choices {
			if next.key = path; isResolved && !t.isPinned(path) {
				settings = append(settings, next)
			}
		}
	}
	return slices.ContainsFunc(settings[:min(len(settings), mostCures)], func(next setting) bool { return s.cures(f, t, t.with(next)) })
}

// isCuredByExample reports whether a fault only comes of a made-up value that has another shape than the chart's own example.
func (s *search) isCuredByExample(f fault, t trial) bool {
	for i, made := range t.own() {
		if !made.isMadeUp() {
			continue
		}
		for _, shown := range s.candidatesFor(s.keys.find(made.key)) {
			if shown.origin != example || kindOf(shown.value) == kindOf(made.value) {
				continue
			}
			settings := slices.Clone(t.own())
			settings[i].value = shown.value
			if s.cures(f, t, s.ground.with(settings...)) {
				return true
			}
		}
	}
	return false
}

// isCuredByMoving reports whether a fault is gone once the release is in a namespace that the chart's defaults name.
func (s *search) isCuredByMoving(f fault, t trial) bool {
	if t.has(namespace) {
		return false
	}
	for k := range s.keys.all() {
		_, value, _ := s.plain.resolve(k.path)
		name, _ := value.(string)
		if k.name() == "namespace" && name != "" && s.cures(f, t, t.with(setting{origin: namespace, value: name})) {
			return true
		}
	}
	return false
}
