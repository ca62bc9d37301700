package graph

import (
	"cmp"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
)

// Compare orders findings with the likeliest root cause first: what explains a symptom before what is only odd,
// then by sureness, by how many subjects fail for it, and by what came first.
func Compare(a, b finding.Finding) int {
	return cmp.Or(
		trueFirst(explainsSymptom(a), explainsSymptom(b)),
		cmp.Compare(severity(a), severity(b)),
		trueFirst(a.Basis == finding.Seen, b.Basis == finding.Seen),
		trueFirst(a.Confidence > finding.SymptomOnly, b.Confidence > finding.SymptomOnly),
		cmp.Compare(len(b.Affects), len(a.Affects)),
		byAge(a, b),
		cmp.Compare(b.Confidence, a.Confidence),
		cmp.Compare(len(b.Chain), len(a.Chain)),
	)
}

// explainsSymptom is true of an error that was seen, and of a failure whose cause is open.
// A named cause is a warning only where its object works for now.
func explainsSymptom(found finding.Finding) bool {
	return found.Basis == finding.Seen && (found.Severity == finding.Error || found.Confidence == finding.SymptomOnly)
}

// bySureness orders what is known of one node.
func bySureness(a, b finding.Finding) int {
	return cmp.Or(cmp.Compare(severity(a), severity(b)), cmp.Compare(b.Confidence, a.Confidence))
}

func severity(found finding.Finding) int { return slices.Index(finding.Severities, found.Severity) }

// byAge puts a failure whose start is not known last.
func byAge(a, b finding.Finding) int {
	return cmp.Or(trueFirst(!a.Since.IsZero(), !b.Since.IsZero()), a.Since.Compare(b.Since))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
