package check

import (
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

const (
	// namedParts is how many parts the note of a gap gives as examples, if they fit into examplesWidth.
	namedParts    = 3
	examplesWidth = 100
)

// foldGaps replaces the notes that have the same reason with one, where the first of them stood.
func foldGaps(findings []finding.Finding) []finding.Finding {
	notes, parts := map[finding.Gap]int{}, map[finding.Gap][]string{}
	for _, found := range findings {
		if found.IsAboutGap() {
			notes[found.Gap]++
			parts[found.Gap] = append(parts[found.Gap], found.Parts...)
		}
	}
	var folded []finding.Finding
	for _, found := range findings {
		switch gap := found.Gap; {
		case !found.IsAboutGap() || notes[gap] == 1:
			folded = append(folded, found)
		case parts[gap] != nil:
			folded = append(folded, noteOfGap(found, parts[gap]))
			delete(parts, gap)
		}
	}
	return folded
}

func noteOfGap(first finding.Finding, parts []string) finding.Finding {
	of := rule.NotChecked
	if first.Is(rule.ExpectedOnCluster) {
		of = rule.ExpectedOnCluster
	}
	parts = slices.Compact(slices.Sorted(slices.Values(parts)))
	named := namedParts
	for named > 1 && len(finding.ListOf(named, parts)) > examplesWidth {
		named--
	}
	return of.New("%s %s", finding.Plural(len(parts), first.Gap.Noun), first.Gap.Predicate).
		WithRemark("%s", finding.ListOf(named, parts)).
		WithFix("%s; --list-unchecked lists all", first.Gap.Fix).
		Within(first.Gap, parts...)
}

// mostRepeats is how many more places a finding lists, which is within what GitHub takes in SARIF. Its message counts all.
const mostRepeats = 500

// foldSameMessages joins the findings that say the same in different places, as the copies of a file do.
func foldSameMessages(findings []finding.Finding) []finding.Finding {
	var folded []finding.Finding
	indexes, repeats := map[finding.Wording]int{}, map[int]int{}
	for _, found := range findings {
		i, isRepeat := indexes[found.Wording()]
		if !isRepeat || found.IsAboutGap() {
			indexes[found.Wording()], folded = len(folded), append(folded, found)
			continue
		}
		if repeats[i] += 1 + found.Repeats; repeats[i] <= mostRepeats {
			folded[i] = folded[i].WithRelated(found.Location, "also %s", whereElse(folded[i], found))
		}
		folded[i] = folded[i].StandingFor(found)
	}
	for i, n := range repeats {
		folded[i] = folded[i].WithRepeats(n, "")
	}
	return folded
}

// foldServerWarnings joins those that say the same of any field of any object.
func foldServerWarnings(findings []finding.Finding) []finding.Finding {
	var folded []finding.Finding
	indexes := map[finding.Cause]int{}
	for _, found := range findings {
		i, isRepeat := indexes[found.Cause()]
		if !isRepeat || !found.Is(rule.ServerWarning) {
			indexes[found.Cause()], folded = len(folded), append(folded, found)
			continue
		}
		if found.Severity != finding.Note && folded[i].Repeats < mostRepeats && found.Location != folded[i].Location {
			folded[i] = folded[i].WithRelated(found.Location, "also %s", whereElse(folded[i], found))
		}
		folded[i] = folded[i].WithRepeats(1, "")
		folded[i] = folded[i].StandingFor(found)
	}
	return folded
}

// fewLeftovers is how many leftovers of one rule are still told one by one.
const fewLeftovers = 3

// foldKindred joins the sorted warnings that ask the same of one object, and the leftovers of a rule that has many.
func foldKindred(findings []finding.Finding) []finding.Finding {
	leftovers := map[string]int{}
	for _, found := range findings {
		if found.IsLeftover && found.Severity == finding.Warning {
			leftovers[found.Rule]++
		}
	}
	var folded []finding.Finding
	firstLeftover, repeats := map[string]int{}, map[int]int{}
	for _, found := range findings {
		i, isKindred := len(folded)-1, len(folded) > 0 && finding.NeedSameFix(folded[len(folded)-1], found)
		if found.IsLeftover && found.Severity == finding.Warning && leftovers[found.Rule] > fewLeftovers {
			if i, isKindred = firstLeftover[found.Rule]; !isKindred {
				firstLeftover[found.Rule] = len(folded)
			}
		}
		if !isKindred {
			folded = append(folded, found)
			continue
		}
		repeats[i] += 1 + found.Repeats
		folded[i] = folded[i].WithRelated(found.Location, "also: %s", found.Text())
		folded[i] = folded[i].StandingFor(found)
	}
	for i, n := range repeats {
		folded[i] = folded[i].WithRepeats(n, "")
	}
	return folded
}

func whereElse(first, repeat finding.Finding) string {
	if repeat.Object == first.Object {
		return "here"
	}
	return repeat.Object.String()
}
