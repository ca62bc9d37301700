package manifest

import (
	"strings"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v4"
)

// A Span is some characters on one line of a text. Line and Column count from 1, and the zero value is no span.
type Span struct{ Line, Column, Width int }

// In returns the part of a value that is a span of its text.
func In(span Span) Part { return Part{Span: span} }

// SpanOf returns the span between two byte offsets of a text, up to the end of its first line.
func SpanOf(text string, start, end int) Span {
	token, _, _ := strings.Cut(text[start:end], "\n")
	before := text[strings.LastIndexByte(text[:start], '\n')+1 : start]
	return Span{Line: strings.Count(text[:start], "\n") + 1, Column: utf8.RuneCountInString(before) + 1, Width: utf8.RuneCountInString(token)}
}

// Bounds returns the byte offsets of the span in a text. They are equal if the text does not have it.
func (s Span) Bounds(text string) (start, end int) {
	number := 0
	for line := range strings.Lines(text) {
		if number++; number == s.Line {
			line = strings.TrimSuffix(line, "\n")
			column := lengthOf(line, s.Column-1)
			return start + column, start + column + lengthOf(line[column:], s.Width)
		}
		start += len(line)
	}
	return 0, 0
}

// lengthOf returns how many bytes the first characters of a text take.
func lengthOf(text string, characters int) int {
	for offset := range text {
		if characters--; characters < 0 {
			return offset
		}
	}
	return len(text)
}

// within finds a span of a scalar's value in the document.
func (d *Document) within(scalar *yamlnode.Node, span Span) (_ Location, isFound bool) {
	start, end := span.Bounds(scalar.Value)
	if start == end {
		return Location{}, false
	}
	if scalar.Style&yamlnode.LiteralStyle != 0 {
		rest, _, _ := strings.Cut(scalar.Value[start:], "\n")
		written := d.at(scalar.Line+span.Line, 1, 1)
		before, isFound := strings.CutSuffix(written.Text, rest)
		return d.File.At(written.Line, utf8.RuneCountInString(before)+1, span.Width), isFound
	}
	// The other styles fold lines and escape characters, so the span is found by its text.
	token, offset := scalar.Value[start:end], d.File.OffsetOf(d.span(scalar))
	written := d.File.Text[offset:]
	written = written[:lengthOfScalar(written, scalar.Value)]
	if strings.Count(written, token) != strings.Count(scalar.Value, token) {
		return Location{}, false
	}
	earlier := strings.Count(scalar.Value[:start], token)
	parts := strings.SplitN(written, token, earlier+2)
	return d.File.AtOffset(offset+len(written)-len(parts[len(parts)-1])-len(token), span.Width), len(parts) == earlier+2
}

// lengthOfScalar returns that of the first lines of a text that have as many characters as a value, white space aside.
func lengthOfScalar(text, value string) (length int) {
	visible := func(text string) int { return len(strings.Join(strings.Fields(text), "")) }
	missing := visible(value)
	for line := range strings.Lines(text) {
		length += len(line)
		if missing -= visible(line); missing <= 0 {
			break
		}
	}
	return length
}
