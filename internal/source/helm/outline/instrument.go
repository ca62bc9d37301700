package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ReachFunction is the template function that an instrumented template calls with the index of each branch that it enters.
const ReachFunction = "berthReach"

// Instrument returns the text of a template with those calls in it. The output and the numbers of the lines stay the same.
func (o *Outline) Instrument(file, text string) string {
	var indexes []int
	for i, branch := range o.Branches {
		if branch.File == file {
			indexes = append(indexes, i)
		}
	}
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Compare(o.Branches[a].body, o.Branches[b].body) })
	var instrumented strings.Builder
	end := 0
	for _, i := range indexes {
		// Any space between the opening of a branch and its first token is trimmed already.
		fmt.Fprintf(&instrumented, "%s{{- %s %d}}", text[end:o.Branches[i].body], ReachFunction, i)
		end = o.Branches[i].body
	}
	return instrumented.String() + text[end:]
}
