package paste

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/evidence/logs"
)

// tidied undoes what terminals, chats, mail programs, trackers and CI systems do to a text. Each line keeps its number.
func tidied(text string) []string {
	lines := strings.Split(text, "\n")
	joinFramed(lines)
	for i, line := range lines {
		lines[i] = tidy(line)
	}
	dropStamps(lines)
	joinFolded(lines)
	joinContinued(lines)
	joinWrapped(lines)
	dropCutCopies(lines)
	return lines
}

// shortestCopy is in bytes.
const shortestCopy = 40

// dropCutCopies blanks the title and the last line where they only repeat a part of another line, as they do when they are cut short.
func dropCutCopies(lines []string) {
	last := len(lines) - 1
	for last > 0 && (lines[last] == "" || isFence(lines[last])) {
		last--
	}
	for _, i := range []int{0, last} {
		text := strings.TrimPrefix(lines[i], "# ")
		isWhole := func(line string) bool { return len(line) > len(text) && strings.Contains(line, text) }
		if len(text) >= shortestCopy && logs.SpeaksOfTrouble(text) && !isLogLine(text) {
			if slices.ContainsFunc(lines[:i], isWhole) || slices.ContainsFunc(lines[i+1:], isWhole) {
				lines[i] = ""
			}
		}
	}
}

var (
	quoting = regexp.MustCompile(`^(?: {0,3}> ?)+`)
	// terminalCode is a title, a move of the cursor, or a control character.
	terminalCode = regexp.MustCompile(`\x1b\][^\a\x1b]*(?:\a|\x1b\\)?|\x1b\[[0-9;?]*[A-Za-z]|\x1b[()=>]B?|[^\x08]\x08|[\x00-\x08\x0e-\x1f]`)
	// link is one of Slack or of Markdown. A chat or a tracker makes one of whatever looks like a host.
	link     = regexp.MustCompile(`<(?:https?|mailto):[^\s|>]+\|([^>]+)>|<(https?://[^\s|>]+)>|\[([^\]\s]+)\]\(https?://[^\s)]+\)`)
	blockTag = regexp.MustCompile(`\{(?:code|noformat)(?::[^}]*)?\}|</?(?:pre|code)(?: [^>]*)?>(?:</?(?:pre|code)>)?`)
	ciMarker = regexp.MustCompile(`^##\[(?:error|warning|command|group)\](?:Run )?`)

	typography = strings.NewReplacer("\u00a0", " ", "\u200b", "", "“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'", " —", " --")
)

// tidy takes away what has been put around or into one line.
func tidy(line string) string {
	line = logs.Uncoloured(strings.TrimRight(line, "\r"))
	if strings.ContainsFunc(line, isControl) {
		line = terminalCode.ReplaceAllString(line[strings.LastIndexByte(line, '\r')+1:], "")
	}
	if strings.Contains(line, "&") && strings.Contains(line, ";") {
		line = entity.ReplaceAllStringFunc(line, html.UnescapeString)
	}
	if strings.Contains(line[:min(len(line), 4)], ">") && !strings.HasPrefix(line, ">>> '") {
		line = quoting.ReplaceAllString(line, "")
	}
	if !isASCII(line) {
		line = typography.Replace(withoutFrame(line))
	}
	if strings.Contains(line, "<http") || strings.Contains(line, "](http") {
		line = link.ReplaceAllString(line, "$1$2$3")
	}
	if strings.Contains(line, "code") || strings.Contains(line, "pre>") || strings.Contains(line, "{noformat") {
		line = blockTag.ReplaceAllString(line, "")
	}
	if strings.HasPrefix(line, `\tat `) {
		line = "\t" + line[len(`\t`):] // a frame of a stack trace that was copied from JSON
	}
	return withoutEmphasis(strings.TrimRight(line, " \t"))
}

// entity needs its semicolon, so that the query of a URL stays as it is.
var entity = regexp.MustCompile(`&(?:quot|apos|amp|lt|gt|nbsp|#\d+|#x[0-9a-fA-F]+);`)

func isControl(r rune) bool { return r < ' ' && r != '\t' }

func isASCII(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf })
}

// withoutFrame takes off that of k9s, and the bar that Terraform draws beside an error.
func withoutFrame(line string) string {
	if inner, isFramed := strings.CutPrefix(line, "│"); isFramed {
		line = strings.TrimPrefix(inner, " ")
	}
	return strings.TrimSuffix(strings.TrimRight(line, " "), "│")
}

// withoutEmphasis takes the marks of Markdown off a line that is code or bold as a whole. People put several lines between single backquotes too.
func withoutEmphasis(line string) string {
	if inner, isBold := strings.CutPrefix(line, "**"); isBold && len(inner) > 30 && inner[0] != '*' && strings.Count(inner, "**") == 1 {
		line = strings.Replace(inner, "**", "", 1)
	}
	quotes := strings.Count(line, "`")
	if quotes == 1 || quotes == 2 && line[0] == '`' && line[1] != '`' && strings.HasSuffix(strings.TrimSuffix(line, "."), "`") {
		line = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(line, "`"), "`."), "`")
	}
	if strings.HasPrefix(line, "##[") {
		line = ciMarker.ReplaceAllString(line, "")
	}
	return line
}

var ciStamp = regexp.MustCompile(`^(?:\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? |\[\d\d:\d\d:\d\d\] |\d\d:\d\d:\d\d  )`)

// dropStamps takes the times off each run of lines that a CI system has stamped. In a container's log, they stay.
func dropStamps(lines []string) {
	for start := 0; start < len(lines); start++ {
		var bare []string
		for _, line := range lines[start:] {
			stamp := stampOf(line)
			if stamp == "" {
				break
			}
			bare = append(bare, withoutEmphasis(strings.TrimPrefix(line+" ", stamp)[:max(0, len(line)-len(stamp))]))
		}
		if slices.ContainsFunc(bare, isOfATool) {
			copy(lines[start:], bare)
		}
		start += len(bare)
	}
}

func stampOf(line string) string {
	if line == "" || line[0] != '[' && (line[0] < '0' || line[0] > '9') {
		return ""
	}
	return ciStamp.FindString(line[:min(len(line), 40)] + " ")
}

// isOfATool reports whether a line is a command, or the start of what kubectl prints.
func isOfATool(line string) bool {
	typed, isCommand := parseCommand(line)
	return isCommand && typed.tool != "" || strings.HasPrefix(line, "apiVersion: ") || strings.HasPrefix(line, "Name: ") ||
		strings.HasPrefix(line, "NAME") && tableHeading.MatchString(line) || strings.Contains(line, " FAILED: ")
}
