package outline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/berth-dev/berth/internal/manifest"
)

// A term is what is known of the result of a pipeline. Nothing is known of nil.
type term interface{ isTerm() }

type (
	// A value is one of the chart's values, by its key.
	value manifest.Path
	// A builtIn is the top object of a template, or a field of it such as ".Release.Name".
	builtIn  string
	constant struct{ value any }
	dict     map[string]term
	list     []term
	// A test is the result of a function such as not or eq.
	test struct{ *Condition }
	// A call is the result of any other function.
	call struct {
		function  string
		arguments []term
	}
	// A choice is one of several terms.
	choice []option
	option struct {
		when *Condition
		term term
	}
	// An output is what a named template writes: all the pieces whose conditions hold.
	output struct {
		pieces []option
		isSet  *Condition
	}
)

func (value) isTerm()    {}
func (builtIn) isTerm()  {}
func (constant) isTerm() {}
func (dict) isTerm()     {}
func (list) isTerm()     {}
func (test) isTerm()     {}
func (call) isTerm()     {}
func (choice) isTerm()   {}
func (*output) isTerm()  {}

const top builtIn = ""

func isTop(t term) bool {
	name, isBuiltIn := t.(builtIn)
	return isBuiltIn && name == top
}

// Terms share their parts, so these bound the work on one.
const (
	deepest     = 5
	mostOptions = 8
)

// choose returns a choice in which no option is a choice itself.
func choose(options ...option) term {
	var flat choice
	for _, next := range options {
		inner, isChoice := next.term.(choice)
		if !isChoice {
			inner = choice{{always, next.term}}
		}
		for _, o := range inner {
			if when := And(next.when, o.when); when != never && len(flat) < mostOptions {
				flat = append(flat, option{when, o.term})
			}
		}
	}
	if len(flat) == 1 && flat[0].when == always {
		return flat[0].term
	}
	return flat
}

// optionsOf returns what a term may be.
func optionsOf(t term) choice {
	if options, isChoice := t.(choice); isChoice {
		return options
	}
	return choice{{always, t}}
}

// mapOptions applies a function to each thing that a term may be.
func mapOptions(t term, change func(term) term) term {
	options := slices.Clone(optionsOf(t))
	for i, o := range options {
		options[i].term = change(o.term)
	}
	return choose(options...)
}

// firstSet returns the first of some terms that is set, or else the last.
func firstSet(terms ...term) term {
	var options []option
	noneYet := always
	for i, t := range terms {
		holds := always
		if i < len(terms)-1 {
			holds = isSet(t, 0)
		}
		options = append(options, option{And(noneYet, holds), t})
		noneYet = And(noneYet, Negation(holds))
	}
	return choose(options...)
}

// field takes any field named Values for the values, since helpers get them in many wrappings.
func field(t term, name string) term {
	return mapOptions(t, func(t term) term {
		entries, isDict := t.(dict)
		switch {
		case isDict && entries[name] != nil:
			return entries[name]
		case name == "Values":
			return value{}
		case name == "AsMap":
			return t
		case isDict && entries[anyKey] == nil:
			return constant{}
		}
		switch t := t.(type) {
		case value:
			return value(manifest.Path(t).Child(name))
		case builtIn:
			return t + builtIn("."+name)
		}
		return nil
	})
}

// anyKey holds what a dict has under keys that are not known.
const anyKey = "\x00"

// item returns any item of a list or a map.
func item(t term) term {
	return mapOptions(t, func(t term) term {
		switch t := t.(type) {
		case value:
			if len(t) > 0 {
				return value(manifest.Path(t).Index(0))
			}
		case list:
			return firstSet(t...)
		}
		return nil
	})
}

func text(t term) (string, bool) {
	known, _ := t.(constant)
	s, isText := known.value.(string)
	return s, isText
}

// isSet returns the condition on which an if takes a term for true.
func isSet(t term, depth int) *Condition {
	if depth > deepest {
		return unknown
	}
	var cases []*Condition
	switch t := t.(type) {
	case value:
		return &Condition{Test: IsSet, Key: manifest.Path(t)}
	case builtIn:
		return t.isSet()
	case constant:
		holds, _ := template.IsTrue(t.value)
		return verdict(holds)
	case test:
		return t.Condition
	case *output:
		return t.isSet
	case list:
		return verdict(len(t) > 0)
	case dict:
		for _, key := range slices.Sorted(maps.Keys(t)) {
			for _, o := range optionsOf(t[key]) {
				cases = append(cases, o.when)
			}
		}
	case choice:
		for _, o := range t {
			cases = append(cases, And(o.when, isSet(o.term, depth+1)))
		}
	case call: // most functions give something for something
		for _, argument := range t.variables() {
			cases = append(cases, isSet(argument, depth+1))
		}
		if len(cases) == 0 {
			return unknown
		}
	default:
		return unknown
	}
	return or(cases...)
}

func (b builtIn) isSet() *Condition {
	switch b {
	case ".Release.IsUpgrade":
		return &Condition{Test: IsUpgrade}
	case ".Release.IsInstall":
		return Negation(&Condition{Test: IsUpgrade})
	case top, ".Release.Name", ".Release.Namespace", ".Chart.Name", ".Chart.Version":
		return always
	}
	return unknown
}

// variables returns the arguments that may differ between renders.
func (c call) variables() []term {
	var variables []term
	for _, argument := range c.arguments {
		switch argument := argument.(type) {
		case constant, builtIn:
		case list:
			variables = append(variables, argument...)
		default:
			variables = append(variables, argument)
		}
	}
	return variables
}

// signature is equal for two terms that a named template treats alike.
func signature(t term, depth int) string {
	if depth > deepest {
		return ""
	}
	var parts []string
	switch t := t.(type) {
	case value, builtIn, constant:
		return fmt.Sprintf("%T%v", t, t)
	case dict:
		for _, key := range slices.Sorted(maps.Keys(t)) {
			parts = append(parts, key, signature(t[key], depth+2))
		}
	case list:
		for _, next := range t {
			parts = append(parts, signature(next, depth+2))
		}
	case choice:
		for _, o := range t {
			parts = append(parts, signature(o.term, depth+1))
		}
	}
	return "(" + strings.Join(parts, " ") + ")"
}
