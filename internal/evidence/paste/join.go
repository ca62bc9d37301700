package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
)

// joinFramed undoes the wrapping of a terminal's frame, as that of k9s. A line that fills the frame goes on in the next.
func joinFramed(lines []string) {
	for start := 0; start < len(lines); start++ {
		var whole strings.Builder
		end := start
		for ; end+1 < len(lines) && strings.HasSuffix(lines[end], " │") && !strings.HasSuffix(lines[end], "  │") && strings.HasPrefix(lines[end+1], "│ "); end++ {
			whole.WriteString(strings.TrimPrefix(strings.TrimSuffix(lines[end], " │"), "│ "))
			lines[end] = ""
		}
		if end > start {
			whole.WriteString(strings.TrimPrefix(lines[end], "│ "))
			lines[end], lines[start], start = "", whole.String(), end
		}
	}
}

// longestFold is in lines.
const longestFold = 20

// joinFolded puts the folded message of a condition on one line, where the paste has lost its indentation.
func joinFolded(lines []string) {
	for i, line := range lines {
		if !strings.HasSuffix(line, "message: >-") || i+1 == len(lines) || indentOf(lines[i+1]) > indentOf(line) {
			continue
		}
		folded := lines[i+1 : min(i+1+longestFold, len(lines))]
		if end := slices.IndexFunc(folded, conditionKey.MatchString); end > 0 {
			whole := strings.Join(folded[:end], " ")
			clear(folded[:end])
			folded[0] = whole
		}
	}
}

var conditionKey = regexp.MustCompile(`^\s*(?:reason|status|type|observedGeneration): `)

// joinContinued puts an error on one line that someone has broken with backslashes, as they would a command.
func joinContinued(lines []string) {
	for i, line := range lines {
		if !strings.HasSuffix(line, ` \`) || mayBeCommand(line) || !logs.SpeaksOfTrouble(line) {
			continue
		}
		for next := i + 1; next < min(i+longestWrap, len(lines)) && strings.HasSuffix(lines[i], ` \`); next++ {
			lines[i], lines[next] = strings.TrimSuffix(lines[i], `\`)+strings.TrimSpace(lines[next]), ""
		}
	}
}

// The widths at which lines get wrapped, and the most lines that one becomes.
const (
	narrowestWrap = 50
	widestWrap    = 240
	longestWrap   = 8
)

// maxWrapped bounds the lines that are tried. A text with more is a file, which nothing has wrapped.
const maxWrapped = 100

// joinWrapped puts an error back on one line, where a mail program or a terminal has wrapped it.
// Nothing marks such a break, so lines are joined only if they mean more together than apart.
func joinWrapped(lines []string) {
	tries := 0
	for i, line := range lines {
		if len(line) < narrowestWrap || len(line) > widestWrap || !mayGoOn(lines[i+1:]) {
			continue
		}
		if !logs.SpeaksOfTrouble(line + " " + lines[i+1]) {
			continue
		}
		if tries++; tries > maxWrapped {
			return
		}
		best, taken := message.Parse(line), 0
		for n := 1; n < longestWrap && mayGoOn(lines[i+n:]) && len(lines[i+n-1]) >= narrowestWrap/2; n++ {
			for _, gap := range []string{" ", ""} {
				whole := strings.Join(lines[i:i+n+1], gap)
				said := message.Parse(whole)
				if !saysMore(said, best) {
					continue
				}
				// The start of an error in a log adds its time and its level.
				if opensError(lines[i]) && areFilled(lines[i:i+n+1]) || saysMore(said, message.Parse(strings.Join(lines[i+1:i+n+1], gap))) {
					best, taken, line = said, n, whole
				}
			}
		}
		lines[i] = line
		clear(lines[i+1 : i+1+taken])
	}
}

// mayGoOn reports whether the first of some lines may be the rest of the one before.
func mayGoOn(lines []string) bool {
	return len(lines) > 0 && lines[0] != "" && indentOf(lines[0]) < 2 && !isFence(lines[0]) && !isLogLine(lines[0]) && !toolStart.MatchString(lines[0])
}

// opensError reports whether a line may be the start of a warning or an error in a log, and not the whole of it.
func opensError(line string) bool {
	if !isLogLine(line) || strings.HasSuffix(line, "}") {
		return false
	}
	return slices.ContainsFunc(logs.Parse(line), func(entry logs.Entry) bool { return entry.Level >= logs.Warning })
}

func saysMore(said, other message.Message) bool {
	return said.NamesCause() && (!other.NamesCause() || said.Details() > other.Details())
}

// areFilled reports whether each of some lines has left no room for the first word of the next.
func areFilled(lines []string) bool {
	width := len(slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) }))
	for i, next := range lines[1:] {
		if word, _, _ := strings.Cut(next, " "); len(lines[i])+len(" ")+len(word) < width {
			return false
		}
	}
	return true
}
