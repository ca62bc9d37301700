package diagnose

import (
	"slices"
	"time"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A quote is a text that was seen.
type quote struct {
	finding.Evidence
	// at is where it stands, if that is in a file. since is when it was first said, if that is known.
	at    manifest.Location
	since time.Time
}

func newQuote(source finding.Source, text string) quote {
	return quote{Evidence: finding.Evidence{Source: source, Text: text}}
}

// statusQuote takes a text from a field of an object's status.
func statusQuote(object *manifest.Object, field manifest.Path, text string) quote {
	seen := newQuote(finding.FromStatus, text)
	seen.at = object.Locate(field, manifest.AtValue).Location
	return seen
}

// conditionQuote is empty for a condition that is not there.
func conditionQuote(object *manifest.Object, condition kube.Condition) quote {
	if condition.Field == nil {
		return quote{}
	}
	seen := statusQuote(object, condition.Field, condition.Message)
	seen.since = condition.Since
	return seen
}

// support adds the quote to a finding as evidence. A finding that points at no field then points at the quote.
func (q quote) support(found finding.Finding) finding.Finding {
	found = failingSince(found, q.since)
	switch {
	case slices.Contains(found.Evidence, q.Evidence):
		return found
	case q.at.File == "":
	case (found.Location.Line == 0 || found.Field == "") && len(found.Evidence) == 0:
		found.Location = q.at
	default:
		found = found.WithRelated(q.at, "the %s shows it", q.Source)
	}
	return found.WithEvidence(q.Source, q.Text)
}

// blame returns a failure for a cause that the quote shows.
func (q quote) blame(found finding.Finding) graph.Result { return blame(q.support(found)) }

// blame returns a failure that was seen, with its causes.
func blame(causes ...finding.Finding) graph.Result {
	causes = slices.Clone(causes)
	for i := range causes {
		causes[i].Basis = finding.Seen
	}
	return graph.Because(causes...)
}

// asCause marks a finding that names the cause, though its rule may report a mere symptom too.
func asCause(found finding.Finding) finding.Finding {
	found.Confidence = finding.Likely
	return found
}

// failingSince keeps the earlier of two times, of those that are known.
func failingSince(found finding.Finding, since time.Time) finding.Finding {
	if found.Since.IsZero() || !since.IsZero() && since.Before(found.Since) {
		found.Since = since
	}
	return found
}

// withDetail appends a detail to a clause, unless it is empty.
func withDetail(clause, separator, detail string) string {
	if detail == "" {
		return clause
	}
	return clause + separator + detail
}
