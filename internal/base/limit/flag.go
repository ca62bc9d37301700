package limit

import (
	"fmt"
	"slices"
	"strings"
)

// largest is far from overflowing when it is doubled.
const largest = 1 << 50

type setting interface {
	fmt.Stringer
	set(value string) error
}

var all = []setting{FileSize, Input, Nesting, Aliases, Archive, Files, RenderTime, RenderMemory}

func (l *Limit[A]) String() string { return l.name + "=" + l.Max().String() }

func (l *Limit[A]) set(value string) error {
	most, err := l.usual.parse(value)
	if err != nil || most <= 0 || most > largest {
		return fmt.Errorf("%s takes a positive amount such as %s", l.name, l.usual)
	}
	l.chosen = most
	return nil
}

// Flag is the value of --limit.
type Flag struct{}

// Type implements pflag.Value.
func (Flag) Type() string { return "name=value" }

// String returns all limits, in the form that Set takes.
func (Flag) String() string {
	var pairs []string
	for _, limit := range all {
		pairs = append(pairs, limit.String())
	}
	return strings.Join(pairs, ",")
}

// Set takes pairs of NAME=VALUE, with commas between them.
func (f Flag) Set(pairs string) error {
	for pair := range strings.SplitSeq(pairs, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		i := slices.IndexFunc(all, func(limit setting) bool { return strings.HasPrefix(limit.String(), name+"=") })
		if i < 0 {
			return fmt.Errorf("there is no limit %q; the limits are %s", name, f)
		}
		if err := all[i].set(value); err != nil {
			return err
		}
	}
	return nil
}
