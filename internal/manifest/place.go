package manifest

import (
	"cmp"
	"fmt"
	"regexp"
)

// A Location is a position in a file. Line and Column count from 1, columns in
// characters; each is 0 where it is not known.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`

	// Text is the whole line, and Width the number of characters to underline in it.
	Text  string `json:"-"`
	Width int    `json:"-"`
	// Sensitive means that Text may hold a secret, so no report shows it.
	Sensitive bool `json:"-"`
	// MovedCarets is set once a secret is masked in Text. Column and Width still hold for the file.
	MovedCarets Carets `json:"-"`
}

// Carets are the characters to underline in the text of a location. Column counts from 1.
type Carets struct{ Column, Width int }

// Carets returns what to underline in Text.
func (l Location) Carets() Carets { return cmp.Or(l.MovedCarets, Carets{l.Column, l.Width}) }

// String returns "file:line:column", as far as it is known.
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
	}
}

// Related is a remark on a finding, with the location that it speaks of, if any.
type Related struct {
	Message  string   `json:"message"`
	Location Location `json:"location,omitzero"`
}

// A Place is where the user should look for a field.
type Place struct {
	// Location is what the user edits.
	Location Location
	// Related is what else made the field: a value, a base, a helper template.
	Related []Related
	// Rendered holds the generated lines, where they tell more than Location does.
	Rendered string
	// Making is how a chart has made the text, and ValuesKey the value that it comes from, as far as those are known.
	Making    Making
	ValuesKey string
}

// A Making is the way in which a template has made a piece of text.
type Making int

// The ways to make text.
const (
	// Untraced means that it was computed, or that no template has made it.
	Untraced Making = iota
	// Verbatim means that someone has written it so, in a template or in a value.
	Verbatim
	// Printed means that it is a number, a list or a map of the values, in Go's default format.
	Printed
)

// Concealed returns the place without any text that a report would show.
func (p Place) Concealed() Place {
	p.Location.Sensitive = true
	p.Rendered = ""
	return p
}

var secretWord = regexp.MustCompile(`(?i)pass(?:w|phrase)|pwd|secret|token|credential|(api|access|private|licen[cs]e)[-_.]?key|\b(?:key|pass|pin)\b` +
	`|(?-i:_(?:PASS|PIN|SEED|SALT)\b)|://\S+:\S+@`)

// SpeaksOfSecret reports whether a key, a name or a line suggests a secret value, so that no report shows the line.
func SpeaksOfSecret(text string) bool { return secretWord.MatchString(text) }
