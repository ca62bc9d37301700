package check

import (
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// schemaNotes has a note for each custom kind that nothing describes. The groups must have been judged.
func (s *survey) schemaNotes(isOnline bool) []finding.Finding {
	objects := map[string][]string{}
	for _, g := range s.groups {
		for _, object := range g.withoutSchema {
			kind := object.GetAPIVersion() + " " + object.GetKind()
			objects[kind] = append(objects[kind], object.String())
		}
	}
	gap := rule.NoSchema
	if isOnline {
		gap = rule.NoPublicSchema
	}
	var notes []finding.Finding
	for _, kind := range slices.Sorted(maps.Keys(objects)) {
		count := finding.Plural(len(objects[kind]), "object")
		notes = append(notes, rule.NotChecked.New("%s of %s not checked: no CRD or schema is at hand", count, kind).
			For(finding.Target{Name: kind}).
			WithRemark("%s", finding.ListOf(namedParts, slices.Compact(slices.Sorted(slices.Values(objects[kind]))))).
			Within(gap, kind))
	}
	return notes
}
