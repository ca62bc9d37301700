package finding

import (
	"cmp"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Correction is a fix that is certain, as the rule knows it. Package edit finds the text that it changes.
type Correction struct {
	Kind CorrectionKind
	// At is where the correction is made, if not at the finding's own location.
	At manifest.Location
	// Written and Meant are the words of a Replacement. Where Meant has several lines, Written is a key, and they are indented like it.
	Written, Meant string
	// From and To are the ends of a Move. The key at the location is the last of From.
	From, To manifest.Path
}

// A CorrectionKind is what a correction does to the text.
type CorrectionKind int

// The kinds of correction.
const (
	Replacement CorrectionKind = iota
	Move
	Quote
	Unquote
)

// Replace returns the correction of one word.
func Replace(written, meant string) Correction { return Correction{Written: written, Meant: meant} }

// MoveKey returns the correction of a key that has the wrong name or the wrong place.
func MoveKey(from, to manifest.Path) Correction { return Correction{Kind: Move, From: from, To: to} }

// An Edit replaces the text between two positions of a file. They count from 1, columns in characters, and the end is not included.
// Its JSON form is part of Berth's interface.
type Edit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	// Text ends its lines as the file does.
	Text string `json:"text"`
	// Sensitive means that Text may hold a secret, so no report has the edit.
	Sensitive bool `json:"-"`
}

// Edits are made together, or not at all. Their positions are those of the files before any of them.
type Edits []Edit

// With returns the edits of both, each once.
func (e Edits) With(others Edits) Edits { return union(e, others) }

func union[S ~[]E, E comparable](a, b S) S {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(item E) bool { return slices.Contains(a, item) }))
}

// CorrectedBy sets the corrections that together remove the fault.
func (f Finding) CorrectedBy(corrections ...Correction) Finding {
	f.Corrections = corrections
	return f
}

// ReplacingIf corrects a word where the rule is certain of the one that was meant.
func (f Finding) ReplacingIf(isCertain bool, written, meant string) Finding {
	if isCertain {
		return f.CorrectedBy(Replace(written, meant))
	}
	return f
}

// StandingFor returns the finding with the clusters and the edits of one that is folded into it.
func (f Finding) StandingFor(other Finding) Finding {
	f.Clusters, f.Edits, f.Caution = union(f.Clusters, other.Clusters), f.Edits.With(other.Edits), cmp.Or(f.Caution, other.Caution)
	return f
}
