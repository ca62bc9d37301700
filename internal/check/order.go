package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source/helm"
)

// inOrder sorts findings by severity and then by place. One that several installs share, as from a base, is kept once.
func inOrder(findings []finding.Finding) []finding.Finding {
	compare := func(a, b finding.Finding) int {
		return cmp.Or(
			cmp.Compare(slices.Index(finding.Severities, a.Severity), slices.Index(finding.Severities, b.Severity)),
			strings.Compare(a.Location.File, b.Location.File),
			cmp.Compare(a.Location.Line, b.Location.Line),
			cmp.Compare(a.Location.Column, b.Location.Column),
			strings.Compare(a.Rule, b.Rule),
			strings.Compare(a.Message, b.Message),
		)
	}
	slices.SortStableFunc(findings, compare)
	return slices.CompactFunc(findings, func(a, b finding.Finding) bool { return compare(a, b) == 0 })
}

// foldRepeats joins the sorted findings that one edit fixes, as where a bad label goes onto every object.
func foldRepeats(findings []finding.Finding) []finding.Finding {
	var folded []finding.Finding
	for len(findings) > 0 {
		first, repeats := findings[0], 0
		for _, next := range findings[1:] {
			if first.Location.Line == 0 || next.Location != first.Location || next.Rule != first.Rule || next.Fix != first.Fix || next.Field == "" {
				break
			}
			first = first.WithRemark("also %s, in %s", next.Object, next.Field)
			repeats++
		}
		if repeats > 0 {
			first.Message += fmt.Sprintf(" (and %d more like it)", repeats)
		}
		folded, findings = append(folded, first), findings[1+repeats:]
	}
	return folded
}

// acrossClusters makes one finding of those that several clusters have at one line.
func acrossClusters(findings []finding.Finding) []finding.Finding {
	var joined []finding.Finding
	indexes := map[string][]int{}
	for _, found := range findings {
		key := fmt.Sprint(found.Rule, found.Severity, found.Location, found.Object.Kind, found.Field)
		if found.Location.Line == 0 {
			key += found.Message
		}
		isOther := func(i int) bool {
			return len(found.Clusters) > 0 && !slices.Contains(joined[i].Clusters, found.Clusters[0])
		}
		if at := slices.IndexFunc(indexes[key], isOther); at >= 0 {
			first := &joined[indexes[key][at]]
			first.Clusters = slices.Concat(first.Clusters, found.Clusters)
			continue
		} else if len(found.Clusters) > 0 {
			indexes[key] = append(indexes[key], len(joined))
		}
		joined = append(joined, found)
	}
	return joined
}

// withoutEchoes leaves a value that a chart's schema refuses to that finding, since Helm then renders nothing.
func withoutEchoes(findings []finding.Finding) []finding.Finding {
	isRefused := map[string]bool{}
	for _, found := range findings {
		if found.Rule == helm.ValueBreaksSchema.Name && found.Severity == finding.Error && found.Location.Line > 0 {
			isRefused[found.Location.String()] = true
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return found.Rule != helm.ValueBreaksSchema.Name && isRefused[found.Location.String()]
	})
}
