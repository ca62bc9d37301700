// Package content finds the faults inside a string: the syntax of a file or an expression, and what a template has misprinted.
// It knows text, and no objects.
package content

import (
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A SyntaxError is where a parser gives up.
type SyntaxError struct {
	// Span is zero if the parser does not tell.
	Span manifest.Span
	// Problem may quote the text. Fix does not.
	Problem, Fix string
}

// restOfLine returns the span from the word at a byte offset to the end of its line.
// For an offset among the last white space of a line or of the text, that is the whole line before it.
func restOfLine(text string, offset int) manifest.Span {
	offset = min(max(offset, 0), len(text))
	rest, _, _ := strings.Cut(text[offset:], "\n")
	start, end := strings.LastIndexAny(text[:offset], " \t\n")+1, offset+len(strings.TrimRight(rest, " \t\r"))
	if end == offset {
		end = len(strings.TrimRight(text[:offset], " \t\r\n"))
		start = strings.LastIndexByte(text[:end], '\n') + 1
	}
	start = end - len(strings.TrimLeft(text[start:end], " \t"))
	return manifest.SpanOf(text, start, end)
}

func offsetOf(text string, line, column int) int {
	offset, _ := manifest.Span{Line: line, Column: column}.Bounds(text)
	if offset == 0 && line > 1 {
		return len(text)
	}
	return offset
}

// lineAround returns the parts of a line before and after some bytes of it.
func lineAround(text string, start, end int) (before, after string) {
	after, _, _ = strings.Cut(text[end:], "\n")
	return text[strings.LastIndexByte(text[:start], '\n')+1 : start], strings.TrimRight(after, " \t\r")
}

// placeholderSyntax is that of Go and Jinja, ERB, shells and envsubst, Ruby, Python, and the markers that people pass to sed.
const placeholderSyntax = `\{\{|\{%|<%|\$[{(A-Za-z_]|[%#]\{|%\(|%[A-Z_]+%|%%\w|@\w+@|__[A-Z][A-Z0-9_]*__|<[A-Za-z][\w:/#. -]*>`

var (
	placeholder = regexp.MustCompile(placeholderSyntax)
	// blockPlaceholder starts a line, and so may stand for any structure.
	blockPlaceholder = regexp.MustCompile(`(?m)^[ \t]*(?:` + placeholderSyntax + `|\[\[ *(?:if|range|end)\b)`)
	// alertTemplate is filled in by Prometheus once it has parsed the file.
	alertTemplate = regexp.MustCompile(`\{\{-? *\$(?:labels|value|external)[^}]*\}\}`)
)

// mayBeFilledIn reports whether a placeholder may be why a text does not parse at some lines.
func mayBeFilledIn(text string, lines ...int) bool {
	text = alertTemplate.ReplaceAllStringFunc(text, func(match string) string { return strings.Repeat("\n", strings.Count(match, "\n")) })
	all := strings.Split(text, "\n")
	for _, line := range lines {
		if line > 0 && line <= len(all) && placeholder.MatchString(all[line-1]) {
			return true
		}
	}
	return blockPlaceholder.MatchString(text)
}
