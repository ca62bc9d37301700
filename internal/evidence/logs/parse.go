package logs

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// longestEntry bounds the work that one line can cause.
const longestEntry = 16 << 10

// Parse reads a log in any mixture of JSON, klog, logfmt, zap's console form and plain text.
// A line may start with the time that "kubectl logs --timestamps" adds.
func Parse(text string) Log {
	var p parser
	for raw := range strings.Lines(text) {
		p.add(raw)
		p.line++
	}
	p.flushJSON()
	return p.log
}

type parser struct {
	log  Log
	line int
	// trace is the kind of stack trace that the last entry has opened.
	trace traceKind
	// sequel counts the lines that an announcement has taken.
	sequel int
	// spread holds the lines so far of a JSON entry that has several, and spreadFrom the first.
	spread     []string
	spreadFrom Entry
}

var colourCode = regexp.MustCompile(`(?:\x1b|\\x1b|\\u001b|\\033|\^\[|␛|\x{fffd})\[[0-9;]*[mK]`)

// Uncoloured returns a line without the codes that colour it, also where a copy has made those visible.
func Uncoloured(line string) string {
	if !strings.Contains(line, "[0m") && !strings.Contains(line, "\x1b") {
		return line
	}
	return colourCode.ReplaceAllString(line, "")
}

func (p *parser) add(raw string) {
	line := Uncoloured(strings.TrimRight(raw[:min(len(raw), longestEntry)], "\r\n"))
	entry := Entry{Line: p.line, Level: Plain}
	entry.Time, line = cutStamp(line)
	line = Unwrapped(line)
	if strings.TrimSpace(line) == "" || p.continuesJSON(entry, line) || p.continuesTrace(line) {
		return
	}
	if !readJSON(&entry, line) && !readKlog(&entry, line) && !readZap(&entry, line) && !readLogfmt(&entry, line) {
		if readPlain(&entry, line); p.addSequel(entry, line) {
			return
		}
	}
	p.log = append(p.log, entry)
	p.openTrace(line)
}

// viewerPrefix is what a runtime's file, kubectl logs --prefix, Compose or a web console puts before each line.
var viewerPrefix = regexp.MustCompile(`^(?:std(?:out|err) [FP] |\[pod/\S+\] |\[[a-z][a-z0-9-]*-\w+ [a-z][a-z0-9-]*\] |[\w.-]+ +\| ` +
	`|\s*(?:[A-Z][a-z]{2}, )?[A-Z][a-z]+ \d+\w{0,2},? \d{4},? [\d:.]+(?: [ap]m)?(?: \| |\t| {2,}))`)

// sternPrefix is the name of a pod or a container, or both, as stern and k9s put them before a line of klog, JSON or logfmt.
var sternPrefix = regexp.MustCompile(`^(?:[a-z][a-z0-9-]+ ){1,2}([IWEF]\d{4} \d\d:|\{"|(?:time|ts|level)=)`)

// Unwrapped returns a line as its program has written it.
func Unwrapped(line string) string {
	var stored struct{ Log, Stream string }
	if strings.HasPrefix(line, `{"log":`) && json.Unmarshal([]byte(line), &stored) == nil && stored.Stream != "" {
		return strings.TrimRight(stored.Log, "\r\n")
	}
	if at := sternPrefix.FindStringSubmatchIndex(line[:min(len(line), 140)]); at != nil {
		return line[at[2]:]
	}
	return line[len(viewerPrefix.FindString(line[:min(len(line), 100)])):]
}

// cutStamp takes an RFC 3339 time and one space off the start of a line.
func cutStamp(line string) (time.Time, string) {
	if len(line) < len("2006-01-02T15:04:05Z") || line[4] != '-' || line[10] != 'T' {
		return time.Time{}, line
	}
	stamp, rest, _ := strings.Cut(line, " ")
	if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
		return at, rest
	}
	return time.Time{}, line
}

// longestSpread bounds the wait for a closing brace that was cut off.
const longestSpread = 200

func (p *parser) continuesJSON(entry Entry, line string) bool {
	if p.spread == nil {
		if strings.TrimSpace(line) != "{" {
			return false
		}
		p.spreadFrom = entry
	}
	p.spread = append(p.spread, line)
	indent := len(p.spread[0]) - len(strings.TrimLeft(p.spread[0], " \t"))
	if line == p.spread[0][:indent]+"}" || len(p.spread) > longestSpread {
		p.flushJSON()
	}
	return true
}

func (p *parser) flushJSON() {
	lines, entry := p.spread, p.spreadFrom
	p.spread = nil
	if len(lines) > 0 && readJSON(&entry, strings.Join(lines, " ")) {
		p.log = append(p.log, entry)
		return
	}
	for i, line := range lines {
		next := Entry{Line: entry.Line + i, Time: entry.Time}
		readPlain(&next, line)
		p.log = append(p.log, next)
	}
}
