// Package message turns what Kubernetes, installers and programs say into typed values.
//
// A text gives the same Message whether it comes from an event, a status, a log, a paste or an error.
// The wordings are data: the folder wordings has one file for each speaker.
package message

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A Message is what a text is known to mean. Each Kind says which details it has. Any of those may be empty.
type Message struct {
	Kind    Kind    `yaml:"-"`
	Speaker Speaker `yaml:"-"`
	// Text is all that was said, with the escapes of a log or a status undone.
	Text string `yaml:"text"`
	// Detail is the part of the text that the wording wraps, which may be a message of its own.
	Detail string `yaml:"detail"`

	// What an API request was about.
	User       string `yaml:"user"`
	Verb       string `yaml:"verb"`
	Group      string `yaml:"group"`
	Version    string `yaml:"version"`
	Resource   string `yaml:"resource"`
	ObjectKind string `yaml:"objectKind"`
	Namespace  string `yaml:"namespace"`
	Name       string `yaml:"name"`
	Field      string `yaml:"field"`
	Key        string `yaml:"key"`

	Host string `yaml:"host"`
	Port int32  `yaml:"port"`
	Path string `yaml:"path"`

	Value  string `yaml:"value"`
	Used   string `yaml:"used"`
	Limit  string `yaml:"limit"`
	Reason string `yaml:"reason"`
	Code   int32  `yaml:"code"`
	Count  int32  `yaml:"count"`
}

// Is reports whether the message is of one of some kinds.
func (m Message) Is(kinds ...Kind) bool { return slices.Contains(kinds, m.Kind) }

// NamesCause is false for a text that no wording matches, that is harmless, or that only follows from another failure.
func (m Message) NamesCause() bool { return !m.Is(Unrecognized, Harmless, Aftermath) }

// Details counts those that the message has.
func (m Message) Details() int {
	m.Kind, m.Speaker, m.Text = "", "", ""
	count := 0
	for _, detail := range reflect.ValueOf(m).Fields() {
		if !detail.IsZero() {
			count++
		}
	}
	return count
}

// IsConnectionFailure reports whether a program says that it cannot reach a server.
func (m Message) IsConnectionFailure() bool {
	return m.Is(ConnectionRefused, ConnectionTimedOut, HostNotFound, DNSFailed)
}

// Identity returns the kind and the details, which are equal for two texts that report the same failure.
func (m Message) Identity() Message {
	if m.NamesCause() {
		m.Text = ""
	}
	return m
}

// Parse returns the meaning of a text, by the first wording that matches. It does not try those of parts.
func Parse(text string) Message {
	found, _ := first(text, table().whole)
	return found
}

// quotedName is what a program was given, whose words say nothing of the error.
var quotedName = regexp.MustCompile(`"[A-Za-z][^"\s]*"`)

// Classify returns the family of words that an error has. What it says at its core counts before what wraps that.
func Classify(text string) (Message, bool) {
	if found, isFound := Find(text, WordsOfAServiceLink, WordsOfAnIssuer); isFound {
		return found, true // what these wrap could be anything
	}
	found, isFound := first(quotedName.ReplaceAllString(Innermost(text), `""`), table().families)
	if !isFound {
		return first(text, table().families)
	}
	found.Text = prepare(text)
	return found, true
}

// Find looks for a wording of some kinds, parts too. It tries the kinds in the order given.
// Without a match, the message has only its text.
func Find(text string, kinds ...Kind) (Message, bool) {
	var rows []*wording
	for _, kind := range kinds {
		rows = append(rows, table().byKind[kind]...)
	}
	return first(text, rows)
}

// Says reports whether Find finds anything.
func Says(text string, kinds ...Kind) bool {
	_, isFound := Find(text, kinds...)
	return isFound
}

// FindAll returns each match of one kind, for a text that lists several failures.
func FindAll(text string, kind Kind) []Message {
	text = prepare(text)
	var all []Message
	for _, row := range table().byKind[kind] {
		for _, match := range row.expression.FindAllStringSubmatch(text, -1) {
			all = append(all, row.message(text, match))
		}
	}
	return all
}

// Unwrap returns the detail of the wording of a kind, or the whole text if it is not of that kind.
func Unwrap(text string, kind Kind) string {
	if found, isFound := Find(text, kind); isFound {
		return found.Detail
	}
	return text
}

func first(text string, rows []*wording) (Message, bool) {
	text = prepare(text)
	lower := strings.ToLower(text)
	for _, row := range rows {
		if !row.mayMatch(lower) {
			continue
		}
		if match := row.expression.FindStringSubmatch(text); match != nil {
			return row.message(text, match), true
		}
	}
	return Message{Text: text}, false
}

// maxLength bounds the work that one text can cause.
const maxLength = 256 << 10

// unescape undoes the quoting of an error that has passed through a log, a status or a word processor.
var unescape = strings.NewReplacer(`\\\"`, `"`, `\"`, `"`, `\u003c`, "<", `\u003e`, ">", "“", `"`, "”", `"`)

func prepare(text string) string {
	text = text[:min(len(text), maxLength)]
	if !strings.ContainsAny(text, `\“”`) {
		return text
	}
	return unescape.Replace(text)
}

// Mentions reports whether the text has the name of an object as a word, and its kind in any spelling.
func (m Message) Mentions(kind, name string) bool {
	words := strings.FieldsFunc(m.Text, func(r rune) bool { return strings.ContainsRune(" \"'`/:,()[]", r) })
	return slices.Contains(words, name) && strings.Contains(strings.ToLower(strings.ReplaceAll(m.Text, " ", "")), strings.ToLower(kind))
}
