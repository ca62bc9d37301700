package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// inlineSecret matches a line that has a whole Secret, as JSON and the flow style of YAML can.
	inlineSecret = regexp.MustCompile(`kind\W+Secret\W.*[dD]ata\W*:|[dD]ata\W*:.*kind\W+Secret\b`)
	// sensitiveWord matches a key below which a secret may stand.
	sensitiveWord = regexp.MustCompile(`(?i)pass(?:w|phrase|\b)|pwd|secret|token|credential|private` +
		`|(?:api|access|licen[cs]e)[-_.]?key|://\S+@` +
		`|^\s*(?:values|valuesObject|parameters|substitute):`)
)

// MayHoldSecret reports whether a line of YAML that cannot be parsed may be a secret or a part of one, by the
// keys that lead to it. The line counts from 1.
func MayHoldSecret(text string, line int) bool {
	lines := strings.SplitN(text, "\n", line+1)
	lines = lines[:min(len(lines), line)]
	// The line's own indentation may be the fault, so the keys above the line before it count too.
	const ownLines = 2
	seen := 0
	indent := len(text)
	for _, above := range slices.Backward(lines) {
		if strings.TrimSpace(above) == "" {
			continue
		}
		seen++
		if seen > ownLines && indentOf(above) >= indent {
			continue
		}
		if sensitiveWord.MatchString(above) {
			return true
		}
		if seen >= ownLines {
			indent = indentOf(above)
		}
	}
	return false
}

var dataKey = regexp.MustCompile(`\b(?:stringData|data)"?:`)

// dataSection returns the rest of the line of the key "data", and the lines below that are indented further.
func dataSection(text string, key span) string {
	lineStart := strings.LastIndexByte(text[:key.start], '\n') + 1
	indent := indentOf(text[lineStart:])
	first, rest, _ := strings.Cut(text[key.end:], "\n")
	lines := []string{first}
	for line := range strings.SplitSeq(rest, "\n") {
		if indentOf(line) <= indent && strings.ContainsAny(line, ": ") {
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// AddBrokenSecret adds what may be the values in a Secret's manifest that cannot be parsed.
func (s *Secrets) AddBrokenSecret(text string) {
	for _, key := range dataKey.FindAllStringIndex(text, -1) {
		data := dataSection(text, span{key[0], key[1]})
		for setting := range settingsIn(data, anyKey) {
			s.AddValue(setting.key, setting.valueIn(data))
		}
		s.addLines(data, opaque)
	}
}
