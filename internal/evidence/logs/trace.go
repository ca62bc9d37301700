package logs

import (
	"path"
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
)

// A traceKind is the language of a stack trace. Each puts the cause in another place.
type traceKind int

const (
	noTrace traceKind = iota
	// goTrace has its message first.
	goTrace
	// pythonTrace has it last, after the frames.
	pythonTrace
	// springReport is Spring Boot's summary, which has it under a heading.
	springReport
	// itemList is an error that goes on with a list of errors.
	itemList
	// announced is an error that goes on in the plain lines below it.
	announced
	// helpText is the usage of a program, in which no word is an error.
	helpText
)

var (
	goPanic    = regexp.MustCompile(`^(?:panic|fatal error): `)
	goFrame    = regexp.MustCompile(`^\s+(\S+\.go:\d+)(?: \+0x[0-9a-f]+)?\s*$`)
	goFiller   = regexp.MustCompile(`^(?:goroutine \d+ .*:|\[signal .*|created by .*|\s*panic: .*|[\w./@-]+\.[\w.()*\[\]-]+(?:\(.*\))?|panic\(.*\)|exit status \d+)\s*$`)
	goRuntime  = regexp.MustCompile(`/src/(?:runtime|reflect|sync)/|/pkg/util/runtime/`)
	atFrame    = regexp.MustCompile(`^\s+at (?:async )?(\S.*[(:].*)$|^\s+from (\S+:\d+:in .*)$`)
	atFiller   = regexp.MustCompile(`^\s+(?:\.\.\. \d+ (?:more|common frames omitted)|Suppressed: .*)|^Node\.js v\d`)
	pyFrame    = regexp.MustCompile(`^\s+File "([^"]+)", line (\d+)`)
	exception  = regexp.MustCompile(`^(?:Exception in thread "[^"]*" |Unhandled exception\. |Uncaught )?[\w.$]*(?:Exception|Error)(?: \[\w+\])?(?::|$)`)
	listedItem = regexp.MustCompile(`^\s*[*-] (\S.*)`)
)

// openTrace looks at the line that the last entry was made of.
func (p *parser) openTrace(line string) {
	last := &p.log[len(p.log)-1]
	p.trace, p.sequel = noTrace, 0
	switch {
	case goPanic.MatchString(line):
		p.trace, last.Level = goTrace, Fatal
	case strings.HasSuffix(last.Message, "Traceback (most recent call last):"):
		p.trace, last.Level = pythonTrace, Fatal
		// A logger prints the trace of an exception that was caught below its own entry.
		if n := len(p.log); isIndented(line) || n > 1 && p.log[n-2].hasHead && p.log[n-2].Level == Error {
			last.Level = Error
		}
	case last.Message == "APPLICATION FAILED TO START":
		p.trace, last.Level = springReport, Fatal
	case strings.HasSuffix(last.Text(), "occurred:"):
		p.trace = itemList
	case message.Says(last.Message, message.UsagePrinted):
		p.trace, last.Level = helpText, Plain
	case last.Level >= Error && announcement.MatchString(last.Text()):
		p.trace = announced
	case last.Level >= Plain && exception.MatchString(last.Message):
		last.Level = max(last.Level, Error)
	}
}

// continuesTrace adds a line to the last entry, if it is a part of that.
func (p *parser) continuesTrace(line string) bool {
	if len(p.log) == 0 {
		return false
	}
	last := &p.log[len(p.log)-1]
	switch p.trace {
	case pythonTrace:
		if frame := pyFrame.FindStringSubmatch(line); frame != nil {
			last.Frame = path.Base(frame[1]) + ":" + frame[2]
		} else if text := strings.TrimSpace(line); text == line || exception.MatchString(text) {
			last.Message, p.trace = text, noTrace
		}
		return true
	case helpText:
		return line[0] == ' ' || line[0] == '\t' || helpHeading.MatchString(line)
	case springReport:
		if !strings.HasPrefix(line, "*") && line != "Description:" {
			last.Error, p.trace = line, noTrace
		}
		return true
	case itemList:
		if item := listedItem.FindStringSubmatch(line); item != nil {
			last.Error += "\n* " + item[1]
			return true
		}
	case goTrace, announced, noTrace:
	}
	return p.addFrame(last, line)
}

// addFrame takes the lines of Go, Java, .NET, Node and Ruby. A logger may print them below any error.
func (p *parser) addFrame(last *Entry, line string) bool {
	if cause, isCause := strings.CutPrefix(strings.TrimSpace(line), "Caused by: "); isCause {
		last.Error, last.Frame, last.Level = cause, "", max(last.Level, Error)
		return true
	}
	if line[0] != ' ' && line[0] != '\t' {
		return atFiller.MatchString(line) || (p.trace == goTrace || last.Level >= Error && len(last.Fields) > 0) && goFiller.MatchString(line)
	}
	if frame := goFrame.FindStringSubmatch(line); frame != nil {
		if p.trace == goTrace && last.Frame == "" && !goRuntime.MatchString(frame[1]) {
			last.Frame = path.Base(frame[1])
		}
		return true
	}
	if frame := atFrame.FindStringSubmatch(line); frame != nil {
		if last.Frame == "" {
			last.Frame, last.Level = strings.TrimSuffix(frame[1]+frame[2], " {"), max(last.Level, Error)
		}
		return true
	}
	return atFiller.MatchString(line) || p.trace == goTrace && goFiller.MatchString(line)
}
