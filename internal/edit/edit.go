// Package edit turns the corrections of a finding into edits of its file, and makes edits. All else in the file stays as it is.
package edit

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A splice replaces the text between two byte offsets.
type splice struct {
	start, end int
	text       string
}

// For returns the edits that make all corrections of a finding, or none if any cannot be made with certainty.
// The function opens a file, or returns nil for one that must not be edited.
func For(found finding.Finding, open func(name string) *Text) finding.Edits {
	var edits finding.Edits
	for _, correction := range located(found) {
		at := correction.At
		text := open(at.File)
		if text == nil || at.Line == 0 || at.Line > len(text.lines) {
			return nil
		}
		var splices []splice
		switch correction.Kind {
		case finding.Replacement:
			splices = text.replace(at, correction.Written, correction.Meant)
		case finding.Move:
			splices = text.move(at, correction.From, correction.To)
		case finding.Quote:
			splices = text.quote(at)
		case finding.Unquote:
			splices = text.unquote(at)
		}
		if len(splices) == 0 {
			return nil
		}
		for _, s := range splices {
			edit := text.editOf(at.File, s)
			edit.Sensitive = correction.Kind == finding.Move && hasValue.MatchString(s.text) &&
				(manifest.SpeaksOfSecret(s.text) || freeText.MatchString(s.text) || text.MayHoldSecret(at.Line))
			edits = edits.With(finding.Edits{edit})
		}
	}
	return edits
}

// located returns the corrections of a finding, each with its place.
func located(found finding.Finding) (corrections []finding.Correction) {
	for _, correction := range found.Corrections {
		places := []manifest.Location{cmp.Or(correction.At, found.Location)}
		if correction.Kind == finding.Quote || correction.Kind == finding.Unquote {
			places = whereTyped(places[0], found.Related)
		}
		for _, correction.At = range places {
			corrections = append(corrections, correction)
		}
	}
	return corrections
}

// freeText matches the keys whose values may be anything, such as a command line with a password.
var freeText = regexp.MustCompile(`\b(?:command|args|env|value|data)\b`)

// hasValue tells lines that are moved from keys and indentation.
var hasValue = regexp.MustCompile(`[:-] +\S`)

func (t *Text) editOf(file string, s splice) finding.Edit {
	edit := finding.Edit{File: file, Text: s.text}
	edit.Line, edit.Column = t.positionOf(s.start)
	edit.EndLine, edit.EndColumn = t.positionOf(s.end)
	return edit
}

func (t *Text) positionOf(offset int) (line, column int) {
	line, _ = slices.BinarySearch(t.starts, offset+1)
	return line, utf8.RuneCountInString(t.content[t.starts[line-1]:offset]) + 1
}

// ErrOverlap is the error for edits that change the same text.
var ErrOverlap = errors.New("the edits overlap")

// Apply returns the bytes of the file with some edits made.
func (t *Text) Apply(edits finding.Edits) ([]byte, error) {
	splices := make([]splice, len(edits))
	for i, edit := range edits {
		splices[i] = splice{t.offsetOf(edit.Line, edit.Column), t.offsetOf(edit.EndLine, edit.EndColumn), edit.Text}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	for i := 1; i < len(splices); i++ {
		if splices[i].start < splices[i-1].end {
			return nil, ErrOverlap
		}
	}
	return t.encoding.NewEncoder().Bytes([]byte(spliced(t.content, splices)))
}

// spliced takes splices in the order of the text.
func spliced(text string, splices []splice) string {
	var edited strings.Builder
	done := 0
	for _, s := range splices {
		edited.WriteString(text[done:s.start] + s.text)
		done = s.end
	}
	return edited.String() + text[done:]
}
