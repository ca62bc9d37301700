package report

import (
	"fmt"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// mostStandings keeps a cluster that is coming up from filling the screen. JSON has them all.
const mostStandings = 20

// notable returns the subjects that no finding speaks for. Of many, the healthy ones are only counted.
func notable(result finding.Result) []finding.Subject {
	affected := map[manifest.Ref]bool{}
	for _, f := range result.Findings {
		for _, object := range f.Affects {
			affected[object] = true
		}
	}
	subjects := slices.DeleteFunc(slices.Clone(result.Subjects), func(subject finding.Subject) bool {
		return affected[subject.Object] || subject.State == finding.Failing || subject.State == finding.Healthy && len(result.Subjects) > 1
	})
	return subjects[:min(len(subjects), mostStandings)]
}

// Standing says how an object fares, in a sentence.
func Standing(subject finding.Subject) string {
	text := subject.Object.String()
	if subject.Message != "" {
		text += " " + subject.Message
	}
	if subject.WaitsFor != "" {
		text += ": " + subject.WaitsFor
	}
	return text
}

// states counts subjects: "12 healthy and 1 failing".
func states(subjects []finding.Subject) string {
	counts := map[finding.State]int{}
	for _, subject := range subjects {
		counts[subject.State]++
	}
	var parts []string
	for _, state := range finding.States {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return finding.List(parts)
}

// chainOf returns the way to a finding as remarks, for the formats that draw no tree.
func chainOf(f finding.Finding) []manifest.Related {
	var links []manifest.Related
	for _, link := range f.Chain {
		links = append(links, manifest.Related{Message: link.Object.String() + " " + link.Message})
	}
	return links
}

// remarksOf returns the related remarks, and one for what is affected and not in the chain.
func remarksOf(f finding.Finding) []manifest.Related {
	f = withFewRemarks(f)
	if len(f.Clusters) > 0 {
		f.Related = append(slices.Clip(f.Related), manifest.Related{Message: "it affects " + finding.List(f.Clusters)})
	}
	var others []string
	for _, object := range f.Affects {
		if object != f.Object && !slices.ContainsFunc(f.Chain, func(link finding.Link) bool { return link.Object == object }) {
			others = append(others, object.String())
		}
	}
	if len(others) == 0 {
		return f.Related
	}
	return append(slices.Clip(f.Related), manifest.Related{Message: "it also affects " + finding.List(others)})
}
