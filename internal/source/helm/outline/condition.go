package outline

import (
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Condition is a statement about the values, the release or the cluster.
type Condition struct {
	Test Test
	// Key is the value that is tested, and Operand what it is compared with.
	Key     manifest.Path
	Operand any
	// Of are the parts of All, Any and Not.
	Of []*Condition
}

// A Test is the kind of a condition.
type Test int

// The tests.
const (
	// Unknown is what an outline cannot tell, such as the result of a lookup.
	Unknown Test = iota
	All
	Any
	Not
	// IsSet is true of what an if takes for true.
	IsSet
	Exists
	Equals
	// Resembles means that a text has the operand in it.
	Resembles
	// Exceeds compares a number.
	Exceeds
	// Lists means that a list has the operand among its items.
	Lists
	// IsOfKind takes the name of a kind in Go's reflect, such as "slice".
	IsOfKind
	// Serves takes an API, and Runs a range of Kubernetes versions.
	Serves
	Runs
	IsUpgrade
)

var (
	always  = &Condition{Test: All}
	never   = &Condition{Test: Any}
	unknown = &Condition{}
)

func verdict(holds bool) *Condition {
	if holds {
		return always
	}
	return never
}

// And returns the condition that all of some hold.
func And(parts ...*Condition) *Condition { return join(always, never, parts) }

func or(parts ...*Condition) *Condition { return join(never, always, parts) }

func join(neutral, decisive *Condition, parts []*Condition) *Condition {
	var kept []*Condition
	for _, part := range parts {
		if part == decisive {
			return decisive
		}
		if part != neutral && !slices.Contains(kept, part) {
			kept = append(kept, part)
		}
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return &Condition{Test: neutral.Test, Of: kept}
}

// Negation returns the opposite of a condition.
func Negation(c *Condition) *Condition {
	switch {
	case c == always || c == never:
		return verdict(c == never)
	case c.Test == Not:
		return c.Of[0]
	}
	return &Condition{Test: Not, Of: []*Condition{c}}
}
