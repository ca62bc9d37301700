package logs

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// leadingTime has the forms of ISO 8601, Redis, Apache, date(1) and MySQL's scripts.
	leadingTime = regexp.MustCompile(`^\s*(?:\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?\]?:?` +
		`|\d+:[A-Z] \d\d \w{3} (?:\d{4} )?[\d:.]+ (?P<mark>[.*#-])|\[?\w{3} \w{3} +\d+ [\d:.]+ (?:[A-Z]+ )?\d{4}\]?|\d{6} [\d:]{8}) *`)
	statedLevel = regexp.MustCompile(`(?:^|[\s\[|])(TRACE|DEBUG|DBG|INFO|INF|NOTICE|LOG|WARN|WARNING|WRN|ERROR|ERRO|ERR|SEVERE|FATAL|FATA|FTL|PANIC|CRITICAL)(?:[\s\[\]:|]|$)` +
		`|\[(?:\w+:)? ?(?i:(debug|info|note|notice|warn|warning|error|crit|alert|emerg|fatal)) ?\]|^\[([DIWE]) [^\]]*\]|^(?i:(warning|error|fatal|panic))(?: error)?[:!]`)
	// origin is what follows a level and is no part of the message: a process, a thread or a place in the source.
	origin = regexp.MustCompile(`^[\s:\]]*(?:(?:\[[^\]\s]*[\d/.][^\]\s]*\]|\d+#\d+|==>):? *)*`)

	troubleWords = []string{
		"error", "fail", "exception", "cannot", "can't", "could not", "couldn't", "unable", "denied", "refused", "not found", "no such",
		"invalid", "unknown", "unrecognized", "missing", "timed out", "timeout", "forbidden", "read-only", "not permitted", "must ",
		"required", "bad ", "not supported", "unsupported", "not an ", "not a ", "illegal", "not set", "undefined",
		"does not support",
	}
)

// levelColumns is how far into a line a level is looked for. Further on, such a word is part of the message.
const levelColumns = 60

func readPlain(entry *Entry, line string) {
	// The head of a JSON entry is often lost to a copy or a tail.
	line = strings.ReplaceAll(line, `\"`, `"`)
	stamp := leadingTime.FindStringSubmatch(line)
	entry.Message, entry.Level = strings.TrimSpace(line), Plain
	if stamp != nil {
		entry.Message, entry.hasHead = strings.TrimSpace(line[len(stamp[0]):]), true
	}
	switch {
	case strings.HasPrefix(line, "+ "), strings.HasPrefix(line, "++ "):
		entry.Level = Debug // a command that a shell traces
	case entry.takeLevel():
	case stamp != nil && stamp[1] != "" && stamp[1] != "#":
		entry.Level = Info // Redis marks its warnings and errors with a hash
	case !isIndented(line) && SpeaksOfTrouble(line):
		entry.Level = Error
	}
}

// takeLevel reads the level that a plain line states, and takes it off the message with all that comes before.
func (e *Entry) takeLevel() bool {
	head := e.Message[:min(len(e.Message), levelColumns)]
	match := statedLevel.FindStringSubmatch(head)
	if match == nil {
		return false
	}
	e.Level, _ = levelNamed(strings.Join(match[1:], ""))
	e.hasHead = true
	before, rest, _ := strings.Cut(e.Message, match[0])
	isSentence := match[4] != "" || strings.HasPrefix(before, "*") || len(strings.Fields(before)) > 3 || SpeaksOfTrouble(before)
	if rest = rest[len(origin.FindString(rest)):]; rest != "" && !isSentence {
		e.Message = rest
	}
	return true
}

// isIndented is true of a line that is part of a list, a stack trace or a program's help.
func isIndented(line string) bool {
	return strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
}

// SpeaksOfTrouble reports whether a text has a word that errors have. One in a flag or in a setting does not count.
func SpeaksOfTrouble(text string) bool {
	text = strings.ToLower(text)
	if !containsAny(text, troubleWords) {
		return false
	}
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		name, _, isSetting := strings.Cut(word, "=")
		return word[0] == '-' || isSetting && name != "error"
	})
	return containsAny(strings.Join(words, " "), troubleWords)
}

// containsAny reports whether a text has one of some parts.
func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
