package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// otherName stands for any release name and any namespace but the ones that Berth has guessed. It is short, as most are.
const otherName = "app"

// guessedFlags names the flags that would replace a guess.
func (o Options) guessedFlags() string {
	var flags []string
	if o.Release == "" {
		flags = append(flags, "--release")
	}
	if o.Namespace == "" {
		flags = append(flags, "--namespace")
	}
	return strings.Join(flags, " and ")
}

// markGuesses marks the failures that another release name or namespace avoids. It runs in the child.
func (r *release) markGuesses(failures []failure) {
	if len(failures) == 0 || r.options.guessedFlags() == "" {
		return
	}
	other := *r
	other.name, other.options.Namespace = cmp.Or(r.options.Release, otherName), cmp.Or(r.options.Namespace, otherName)
	rendered, templates := other.renderAll(), r.templates()
	if rendered.Files == nil {
		return // it has stopped early, and so may not have met them
	}
	for i, failed := range failures {
		failures[i].RestsOnGuess = !slices.ContainsFunc(rendered.Failures, func(again failure) bool {
			return slices.Equal(framesOf(again.Text, templates), framesOf(failed.Text, templates))
		})
	}
}

// A Renamer renders a chart again, under another release name than the one that Berth has guessed.
type Renamer func(context.Context) (Result, error)

// renamer returns nil if the user has named the release, or if it is an upgrade of one of that name.
// It keeps the values, since a pipe can be read only once.
func (j job) renamer() Renamer {
	if j.Options.Release != "" || j.Options.IsUpgrade {
		return nil
	}
	j.Options.Release = otherName
	return j.run
}
