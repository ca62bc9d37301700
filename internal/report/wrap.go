package report

import (
	"regexp"
	"strings"
)

// narrowest is the least room in which text is still wrapped.
const narrowest = 30

var (
	// A word takes in what must not be cut: a command that the user copies, and what would start a line like a CI command.
	word   = regexp.MustCompile(` *(?:run: .*|[^ ]+(?: +::[^ ]*)*)`)
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// wrap breaks one line between words, so that each part fits a width. The parts after the first start with an indent.
// A word that is too long stays whole. The width 0 is without end.
func wrap(line, indent string, width int) string {
	shown := func(text string) int { return cells(colour.ReplaceAllString(text, "")) }
	if width-shown(indent) < narrowest {
		return line
	}
	var b strings.Builder
	used := 0
	for _, next := range word.FindAllString(line, -1) {
		if used > shown(indent) && used+shown(next) > width {
			next, used = indent+strings.TrimLeft(next, " "), 0
			b.WriteString("\n")
		}
		b.WriteString(next)
		used += shown(next)
	}
	return b.String()
}
