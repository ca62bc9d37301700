package explore

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/kube/lifetime"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

const (
	// mostSteps bounds the work on one condition.
	mostSteps = 20_000
	// oldestMinor is the first release of Kubernetes 1 that is tried.
	oldestMinor = 16
)

// A solver finds the settings that make a condition hold.
type solver struct {
	*search
	steps int
}

// solutions returns up to some trials in which a condition may hold, each of which adds to a given one.
func (s *search) solutions(c *outline.Condition, from trial, most int) []trial {
	var found []trial
	v := &solver{search: s}
	keep := func(t trial) bool {
		if v.evaluate(c, t) != no && !slices.ContainsFunc(found, func(other trial) bool { return other.id() == t.id() }) {
			found = append(found, t)
		}
		return len(found) < most
	}
	// A later part may have undone what an earlier one found true. The second pass takes another way to that.
	v.solve(c, true, from, func(t trial) bool {
		if v.evaluate(c, t) != no {
			return keep(t)
		}
		return v.solve(c, true, t, keep)
	})
	return found
}

// solution returns the first one.
func (s *search) solution(c *outline.Condition, from trial) (_ trial, isFound bool) {
	found := s.solutions(c, from, 1)
	return append(found, from)[0], len(found) > 0
}

// solve passes each solution to yield, and returns false once that has had enough.
func (v *solver) solve(c *outline.Condition, wanted bool, t trial, yield func(trial) bool) bool {
	if v.steps > mostSteps {
		return false
	}
	now := v.evaluate(c, t)
	switch {
	case now == truthOf(wanted):
		return yield(t)
	case c.Test == outline.Not:
		return v.solve(c.Of[0], !wanted, t, yield)
	case c.Test == outline.All && wanted, c.Test == outline.Any && !wanted:
		return v.solveAll(c.Of, wanted, t, yield)
	case c.Test == outline.Unknown:
		return yield(t)
	}
	for _, part := range c.Of {
		if !v.solve(part, wanted, t, yield) {
			return false
		}
	}
	if len(c.Of) > 0 || c.Test == outline.All || c.Test == outline.Any {
		return true
	}
	for _, next := range v.settingsFor(c, wanted, t) {
		if !yield(t.with(next)) {
			return false
		}
	}
	return true
}

func (v *solver) solveAll(parts []*outline.Condition, wanted bool, t trial, yield func(trial) bool) bool {
	if len(parts) == 0 {
		return yield(t)
	}
	return v.solve(parts[0], wanted, t, func(next trial) bool { return v.solveAll(parts[1:], wanted, next, yield) })
}

// A truth is one of three answers.
type truth int

const (
	no truth = iota - 1
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (v *solver) evaluate(c *outline.Condition, t trial) truth {
	if v.steps++; v.steps > 2*mostSteps {
		return maybe
	}
	switch c.Test {
	case outline.Unknown:
		return maybe
	case outline.Not:
		return -v.evaluate(c.Of[0], t)
	case outline.All, outline.Any:
		neutral := truthOf(c.Test == outline.All)
		result := neutral
		for _, part := range c.Of {
			if answer := v.evaluate(part, t); answer == -neutral {
				return answer
			} else if answer == maybe {
				result = maybe
			}
		}
		return result
	case outline.Serves, outline.Runs:
		isAdded := func(s setting) bool { return s.origin == servedAPI && s.value == c.Operand }
		return truthOf(slices.ContainsFunc(t.settings, isAdded) || v.holdsAt(c, v.minorOf(t)))
	case outline.IsUpgrade:
		return truthOf(t.has(upgrade))
	default:
		_, value, _ := t.resolve(c.Key)
		return truthOf(holdsFor(c, value))
	}
}

func (s *search) minorOf(t trial) int {
	if i := slices.IndexFunc(t.settings, func(s setting) bool { return s.origin == kubeMinor }); i >= 0 {
		minor, _ := t.settings[i].value.(int)
		return minor
	}
	return s.chart.KubeMinor()
}

type clusterQuestion struct {
	test    outline.Test
	operand string
	minor   int
}

// holdsAt answers a condition about the cluster for a release of Kubernetes.
func (s *search) holdsAt(c *outline.Condition, minor int) bool {
	operand := fmt.Sprint(c.Operand)
	return s.answers.Get(clusterQuestion{c.Test, operand, minor}, func() bool {
		if c.Test == outline.Serves {
			return s.chart.Serves(operand, minor)
		}
		return chartutil.IsCompatibleRange(operand, fmt.Sprintf("1.%d.0", minor))
	})
}

func holdsFor(c *outline.Condition, value any) bool {
	switch c.Test {
	case outline.Exists:
		return value != nil
	case outline.Equals:
		return strings.EqualFold(textOf(value), textOf(c.Operand))
	case outline.Resembles:
		return strings.Contains(textOf(value), textOf(c.Operand))
	case outline.Exceeds:
		number, _ := strconv.ParseFloat(textOf(value), 64) // as for a template, what is no number is 0
		bound, _ := c.Operand.(float64)
		return number > bound
	case outline.Lists:
		items, _ := value.([]any)
		return slices.ContainsFunc(items, func(item any) bool { return textOf(item) == textOf(c.Operand) })
	case outline.IsOfKind:
		return reflect.ValueOf(value).Kind().String() == c.Operand
	default:
		holds, _ := template.IsTrue(value)
		return holds
	}
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// settingsFor returns some of which each gives a simple condition the wanted truth.
func (v *solver) settingsFor(c *outline.Condition, wanted bool, t trial) []setting {
	switch {
	case c.Test == outline.IsUpgrade && wanted:
		return []setting{{origin: upgrade}}
	case c.Test == outline.Serves, c.Test == outline.Runs:
		return v.clustersFor(c, wanted, t)
	}
	key, current, isResolved := t.resolve(c.Key)
	if !isResolved || len(key) == 0 || t.isPinned(key) {
		return nil
	}
	// A later condition may ask for another kind of value, or for one that is none of some constants.
	k, most := v.keys.find(c.Key), 1
	all := v.valuesFor(c, wanted, current)
	if _, isSwitch := current.(bool); !isSwitch && (len(k.comparedWith) > 0 || k.isGivenTo("kindIs", "typeIs", "kindOf", "typeOf")) {
		all = slices.Concat(all[:1], v.choicesOf(c.Key), all[1:], anyKind)
		most = len(all)
	}
	var settings []setting
	for _, next := range all {
		if next.key = key; holdsFor(c, next.value) == wanted && len(settings) < most {
			settings = append(settings, next)
		}
	}
	return settings
}

func (v *solver) clustersFor(c *outline.Condition, wanted bool, t trial) []setting {
	var settings []setting
	for minor := lifetime.Newest; minor >= oldestMinor && !t.has(kubeMinor); minor-- {
		if v.holdsAt(c, minor) == wanted {
			settings = append(settings, setting{origin: kubeMinor, value: minor})
		}
	}
	if len(settings) == 0 && wanted && c.Test == outline.Serves {
		return []setting{{origin: servedAPI, value: c.Operand}}
	}
	return settings
}

// valuesFor returns those that may give a condition the wanted truth, the most natural first.
func (v *solver) valuesFor(c *outline.Condition, wanted bool, current any) []setting {
	if isOn, isSwitch := current.(bool); isSwitch && c.Test != outline.Exists && c.Test != outline.IsOfKind {
		return []setting{flipped(c.Key, isOn), {origin: compared, value: c.Operand}}
	}
	samples := v.samplesOf(v.keys.find(c.Key))
	bound, _ := c.Operand.(float64)
	switch {
	case c.Test == outline.Exceeds:
		return []setting{{origin: compared, value: bound + 1}, {origin: compared, value: bound}}
	case c.Test == outline.Equals && wanted && !isBlank(c.Operand):
		return []setting{{origin: compared, value: c.Operand}}
	case c.Test == outline.Equals && !isBlank(c.Operand):
		return slices.Concat(v.choicesOf(c.Key), samples, []setting{{origin: guessed, value: "example", isDubious: true}})
	case c.Test == outline.Resembles && wanted:
		return append(samples, setting{origin: guessed, value: c.Operand, isDubious: true})
	case c.Test == outline.Lists && wanted:
		items, _ := current.([]any)
		return []setting{{origin: compared, value: append(slices.Clip(items), c.Operand)}}
	case c.Test == outline.IsOfKind:
		return slices.Concat(samples, anyKind)
	}
	return append(samples, setting{origin: cleared, value: zeroOf(current)}, setting{origin: cleared})
}

// anyKind has a value of each kind that a template may ask for.
var anyKind = []setting{
	{origin: guessed, isDubious: true, value: "example"},
	{origin: guessed, isDubious: true, value: table{"example": "example"}},
	{origin: guessed, isDubious: true, value: []any{"example"}},
	{origin: guessed, isDubious: true, value: true},
	{origin: guessed, isDubious: true, value: 2.0},
	{origin: cleared},
}

// negative is the name of a switch that leaves something to the user when it is true.
var negative = regexp.MustCompile(`^(?:disable|skip|no[A-Z]|existing|use(?:External|Existing))|[dD]isabled$`)

func flipped(key manifest.Path, isOn bool) setting {
	if isOn != negative.MatchString(key.LastKey()) {
		return setting{origin: switchedOff, value: !isOn}
	}
	return setting{origin: switchedOn, value: !isOn}
}

// zeroOf returns what empties a value. For a map that is null, since Helm merges maps.
func zeroOf(value any) any {
	switch value.(type) {
	case string:
		return ""
	case float64:
		return 0.0
	case []any:
		return []any{}
	}
	return nil
}

// choicesOf returns the values that the schema allows at a key, or that the templates compare it with.
func (s *search) choicesOf(key manifest.Path) []setting {
	var choices []setting
	for _, value := range slices.Concat(s.schemaAt(key).Enum, s.keys.find(key).comparedWith) {
		if !isBlank(value) {
			choices = append(choices, setting{origin: compared, value: value})
		}
	}
	return choices
}
