package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// comparison returns the condition that a function such as eq stands for, or nil if it is none of those.
func comparison(function string, arguments []term) *Condition {
	var parts []*Condition
	switch {
	case function == "and":
		for _, argument := range arguments {
			parts = append(parts, isSet(argument, 0))
		}
		return And(parts...)
	case len(arguments) == 1 && (function == "not" || function == "empty"):
		return Negation(isSet(arguments[0], 0))
	case len(arguments) < 2:
		return nil
	}
	a, b := arguments[0], arguments[1]
	switch function {
	case "eq":
		for _, other := range arguments[1:] {
			parts = append(parts, equality(a, other))
		}
		return or(parts...)
	case "ne":
		return Negation(equality(a, b))
	case "gt":
		return excess(a, b)
	case "lt":
		return excess(b, a)
	case "ge":
		return Negation(excess(b, a))
	case "le":
		return Negation(excess(a, b))
	case "hasKey":
		return presence(a, b)
	case "has", "mustHas":
		return membership(a, b)
	case "contains", "hasPrefix", "hasSuffix":
		return compare(Resembles, b, a, 0)
	case "kindIs", "typeIs", "typeIsLike":
		return compare(IsOfKind, b, kindNamed(a), 0)
	case "semverCompare":
		return versionTest(a, b)
	}
	return nil
}

func equality(a, b term) *Condition {
	if _, isConstant := a.(constant); isConstant {
		a, b = b, a
	}
	return compare(Equals, a, b, 0)
}

func excess(a, b term) *Condition {
	if known, isConstant := a.(constant); isConstant {
		number, _ := known.value.(float64)
		return Negation(compare(Exceeds, b, constant{number - 1}, 0))
	}
	return compare(Exceeds, a, b, 0)
}

func presence(container, key term) *Condition {
	name, isKnown := text(key)
	var cases []*Condition
	for _, o := range optionsOf(container) {
		holds := unknown
		if parent, isValue := o.term.(value); isValue && isKnown {
			holds = &Condition{Test: Exists, Key: manifest.Path(parent).Child(name)}
		} else if entries, isDict := o.term.(dict); isDict && isKnown && entries[anyKey] == nil {
			holds = verdict(entries[name] != nil)
		}
		cases = append(cases, And(o.when, holds))
	}
	return or(cases...)
}

func membership(member, container term) *Condition {
	items, isLiteral := container.(list)
	if !isLiteral {
		return compare(Lists, container, member, 0)
	}
	var cases []*Condition
	for _, next := range items {
		cases = append(cases, equality(member, next))
	}
	return or(cases...)
}

// kindNamed turns the name of a Go type into that of its kind.
func kindNamed(t term) term {
	switch name, _ := text(t); {
	case strings.HasPrefix(name, "map["):
		return constant{"map"}
	case strings.HasPrefix(name, "[]"):
		return constant{"slice"}
	case name == "<nil>":
		return constant{"invalid"}
	}
	return t
}

func versionTest(constraint, version term) *Condition {
	if versions, isKnown := text(constraint); isKnown && isKubeVersion(version, 0) {
		return &Condition{Test: Runs, Operand: versions}
	}
	return unknown
}

func isKubeVersion(t term, depth int) bool {
	var parts []term
	switch t := t.(type) {
	case builtIn:
		return strings.HasPrefix(string(t), ".Capabilities.KubeVersion")
	case call:
		parts = t.arguments
	case choice:
		for _, o := range t {
			parts = append(parts, o.term)
		}
	case *output:
		return isKubeVersion(choice(t.pieces), depth)
	}
	return depth < deepest && slices.ContainsFunc(parts, func(part term) bool { return isKubeVersion(part, depth+1) })
}

// conversions keep what a comparison asks about.
var conversions = []string{"toString", "lower", "upper", "trim", "int", "int64", "float64", "atoi", "tpl", "print", "toYaml", "toJson"}

// compare tests a term against a constant.
func compare(how Test, t, operand term, depth int) *Condition {
	known, isConstant := operand.(constant)
	if !isConstant || depth > deepest {
		return unknown
	}
	switch t := t.(type) {
	case value:
		return &Condition{Test: how, Key: manifest.Path(t), Operand: known.value}
	case constant:
		if how == Equals {
			return verdict(strings.TrimSpace(fmt.Sprint(t.value)) == fmt.Sprint(known.value))
		}
	case test:
		if wanted := fmt.Sprint(known.value); how == Equals && wanted == "true" {
			return t.Condition
		} else if how == Equals && wanted == "false" {
			return Negation(t.Condition)
		}
	case *output:
		if how == Equals && known.value == "" {
			return Negation(t.isSet)
		}
		return compare(how, choice(t.pieces), operand, depth)
	case choice:
		var cases []*Condition
		for _, o := range t {
			cases = append(cases, And(o.when, compare(how, o.term, operand, depth+1)))
		}
		return or(cases...)
	case call:
		return t.compare(how, known, depth+1)
	}
	return unknown
}

func (c call) compare(how Test, operand constant, depth int) *Condition {
	switch {
	case len(c.arguments) == 0:
	case c.function == "len" && operand.value == 0.0 && how == Equals:
		return Negation(isSet(c.arguments[0], depth))
	case c.function == "len" && operand.value == 0.0 && how == Exceeds:
		return isSet(c.arguments[0], depth)
	case (c.function == "typeOf" || c.function == "kindOf") && how == Equals:
		return compare(IsOfKind, c.arguments[0], kindNamed(operand), depth)
	case slices.Contains(conversions, c.function):
		return compare(how, c.arguments[0], operand, depth)
	}
	return unknown
}
