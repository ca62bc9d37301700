package edit

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth-dev/berth/internal/redact"
)

// A Text is the content of a file, with what it takes to save it the way it was.
type Text struct {
	content  string
	encoding encoding.Encoding
	lineEnd  string
	// lines have no ends, and starts are their offsets. The last line is empty if the text ends one.
	lines  []string
	starts []int
	// hasSecret reports whether any of its objects is a Secret.
	hasSecret func() bool
}

// encodings are those that Berth reads. The last gives any bytes back.
var encodings = []encoding.Encoding{
	unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM), encoding.Nop,
}

// NewText reads the bytes of a file in the encoding that writes the same bytes again.
func NewText(data []byte) *Text {
	t := &Text{lineEnd: "\n"}
	t.hasSecret = sync.OnceValue(func() bool { return secretKind.MatchString(t.content) })
	for _, t.encoding = range encodings {
		decoded, _ := t.encoding.NewDecoder().Bytes(data) // a failure shows in the comparison
		if again, _ := t.encoding.NewEncoder().Bytes(decoded); bytes.Equal(again, data) {
			t.content = string(decoded)
			break
		}
	}
	if first, _, hasFeed := strings.Cut(t.content, "\n"); !hasFeed && strings.Contains(first, "\r") {
		t.lineEnd = "\r"
	} else if strings.HasSuffix(first, "\r") {
		t.lineEnd = "\r\n"
	}
	offset := 0
	for line := range strings.SplitAfterSeq(t.content, t.lineEnd[len(t.lineEnd)-1:]) {
		t.lines, t.starts = append(t.lines, strings.TrimRight(line, "\r\n")), append(t.starts, offset)
		offset += len(line)
	}
	return t
}

// String returns the text, with its own line ends.
func (t *Text) String() string { return t.content }

// Lines returns the lines without their ends.
func (t *Text) Lines() []string { return t.lines }

// offsetOf takes a position past the end of a line, or of the text, for that end.
func (t *Text) offsetOf(line, column int) int {
	if line > len(t.lines) {
		return len(t.content)
	}
	for offset := range t.lines[line-1] {
		if column--; column <= 0 {
			return t.starts[line-1] + offset
		}
	}
	return t.starts[line-1] + len(t.lines[line-1])
}

// around splits a line at a column.
func (t *Text) around(line, column int) (before, after string, offset int) {
	offset = t.offsetOf(line, column)
	return t.content[t.starts[line-1]:offset], t.lines[line-1][offset-t.starts[line-1]:], offset
}

var secretKind = regexp.MustCompile(`(?m)^[\s{-]*"?kind"?:\s*["']?Secret\b`)

// MayHoldSecret judges a line by the keys that lead to it, and by the kinds in the file.
func (t *Text) MayHoldSecret(line int) bool {
	return t.hasSecret() || redact.MayHoldSecret(t.content, line)
}
