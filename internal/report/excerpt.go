package report

import (
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A line of more than longestLine characters, such as minified JSON, is cut
// to that many, of which lead come before the mark.
const (
	longestLine = 140
	lead        = 40
	ellipsis    = "..."
)

// An excerpt is a printable line of a file, and a line of carets to go under it.
type excerpt struct {
	line string
	// carets is empty where the column is not known.
	carets string
}

// excerptAt returns false if there is no line, or it must not be shown.
func excerptAt(at manifest.Location) (excerpt, bool) {
	if at.Sensitive || at.Line == 0 || strings.TrimSpace(at.Text) == "" {
		return excerpt{}, false
	}
	text := []rune(at.Text)
	carets := at.Carets()
	start := min(max(carets.Column-1, 0), len(text))
	from, to := 0, len(text)
	if len(text) > longestLine {
		from = min(max(start-lead, 0), len(text)-longestLine)
		to = from + longestLine
	}
	end := min(start+max(carets.Width, 1), to)

	before := Printable(string(text[from:start]))
	marked := Printable(string(text[start:end]))
	after := Printable(string(text[end:to]))
	if from > 0 {
		before = ellipsis + before
	}
	if to < len(text) {
		after += ellipsis
	}
	shown := excerpt{line: strings.TrimRight(before+marked+after, " ")}
	if at.Column > 0 {
		shown.carets = strings.Repeat(" ", cells(before)) + strings.Repeat("^", max(cells(marked), 1))
	}
	return shown, true
}
