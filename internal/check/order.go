package check

import (
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// inOrder sorts findings by severity and then by place. One that several installs share, as from a base, is kept once.
func inOrder(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, finding.ByPlace)
	return slices.CompactFunc(findings, func(a, b finding.Finding) bool { return finding.ByPlace(a, b) == 0 })
}

// foldRepeats joins the sorted findings that one edit fixes, as where a bad label goes onto every object.
func foldRepeats(findings []finding.Finding) []finding.Finding {
	var folded []finding.Finding
	for len(findings) > 0 {
		first, repeats := findings[0], 0
		for _, next := range findings[1:] {
			if !finding.NeedOneEdit(first, next) || next.Field == "" || next.IsAboutGap() {
				break
			}
			if next.Object != first.Object || next.Field != first.Field {
				first = first.WithRemark("also %s, in %s", next.Object, next.Field)
			}
			repeats++
		}
		folded, findings = append(folded, first.WithRepeats(repeats, "")), findings[1+repeats:]
	}
	return folded
}

// A position is what the findings about one line share in all clusters. Without a line, they share their cause.
type position struct {
	rule, kind, field string
	severity          finding.Severity
	at                manifest.Location
	cause             finding.Cause
}

func positionOf(found finding.Finding) position {
	p := position{rule: found.Rule, kind: found.Object.Kind, field: found.Field, severity: found.Severity, at: found.Location}
	if found.Location.Line == 0 {
		p.cause = found.Cause()
	}
	return p
}

// acrossClusters makes one finding of those that several clusters have at one line.
func acrossClusters(findings []finding.Finding) []finding.Finding {
	var joined []finding.Finding
	indexes := map[position][]int{}
	for _, found := range findings {
		key := positionOf(found)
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

// withoutDoubtedTwins drops a warning that another install has as an error.
func withoutDoubtedTwins(findings []finding.Finding) []finding.Finding {
	isError := map[position]bool{}
	for _, found := range findings {
		isError[positionOf(found)] = found.Severity == finding.Error
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return found.Severity == finding.Warning && found.Field == "" && isError[positionOf(found.As(finding.Error))]
	})
}

// withoutEchoes leaves a value that a chart's schema refuses to that finding, since Helm then renders nothing.
func withoutEchoes(findings []finding.Finding) []finding.Finding {
	isRefused := map[string]bool{}
	for _, found := range findings {
		if found.Rule == rule.ValueBreaksSchema.Name && found.Severity == finding.Error && found.Location.Line > 0 {
			isRefused[found.Location.String()] = true
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return found.Rule != rule.ValueBreaksSchema.Name && isRefused[found.Location.String()]
	})
}
