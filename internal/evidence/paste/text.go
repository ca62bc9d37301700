package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
)

var (
	// logStart is a time, a level, or the head of a stack trace.
	logStart = regexp.MustCompile(`^(?:[IWEF]\d{4}(?:\d\d)? \d\d:|\[?(?:[DIWE] )?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|1\.\d{9,}e\+09\s|\d+:[A-Z] \d\d \w{3} ` +
		`|\[?\w{3} \w{3} +\d+ \d\d:|[a-z-]+ \d\d:\d\d:\d\d\.\d\d |(?:time|ts|level|t)=|\[(?i:INFO|WARN|WARNING|ERROR|FATAL|emerg)\]|(?:FATAL|PANIC):|(?:ERRO|FATA)[ \[]` +
		`|Usage of \S+:$|panic: |Traceback \(|goroutine \d+ \[|Exception in thread|Caused by: |[\w.]*\w(?:Error|Exception): )`)
	toolStart = regexp.MustCompile("^[`*\\s]*(?:[Ee]rror\\b[:( ]|The \\w+ \"|The connection|[Uu]nable to |resource mapping not found)")
	// errorHeading only announces an error, in the markup of a report.
	errorHeading = regexp.MustCompile(`^(?:#+ |[*_]+)(?i:error)(?: \w+){0,2}[:*_ ]*$`)
)

// isLogLine is quick for the lines of which there are many.
func isLogLine(line string) bool {
	if strings.HasPrefix(line, `{"`) {
		return !strings.HasPrefix(line, `{"apiVersion":`) && !strings.HasPrefix(line, `{"kind":`)
	}
	line = logs.Unwrapped(line)
	return logStart.MatchString(line[:min(len(line), 100)])
}

// readText takes a line that is none of kubectl's forms: one of a log, an error of a tool, or prose.
func (s *scanner) readText() {
	line := s.peek(s.next)
	switch {
	case !s.isFenced && errorHeading.MatchString(line):
		s.open, s.next = nil, s.next+1
	case isLogLine(line), s.isLogOfCommand(line):
		s.startLog()
		s.addToLog(s.lines[s.next])
	case s.command.onlyReads() && isLookupError(line):
		s.open, s.next = nil, s.next+1 // someone has asked for a wrong name, or for what is gone
	case s.readSpreadEntry():
	case s.readQuotedEvent(line):
		s.next++
	case s.isToolError(line):
		s.readToolError()
	case s.isFenced && (s.open != nil || s.command.verb == ""), s.goesOnWithLog(line):
		s.startLog()
		s.addToLog(s.lines[s.next])
	case errorIn(line) != "":
		s.startLog()
		s.addToLog(errorIn(line))
	default:
		if s.open = nil; s.command.hasOutput && !s.isFenced {
			s.command = command{}
		}
		s.next++
	}
}

func isLookupError(line string) bool { return strings.HasPrefix(line, "Error from server (NotFound)") }

// isLogOfCommand reports whether a line is what kubectl logs has printed of a container.
func (s *scanner) isLogOfCommand(line string) bool {
	isOutput := s.isFenced || s.command.isDump || s.isInOutput() || !isProse(line)
	return s.command.printsLog() && isOutput && !strings.HasPrefix(line, "Error from server (")
}

func (s *scanner) goesOnWithLog(line string) bool {
	isError := !isProse(line) && logs.SpeaksOfTrouble(line) || complaint.MatchString(line)
	return s.open != nil && (indentOf(s.lines[s.next]) > 0 || s.isInOutput() && isError)
}

// complaint is how a program starts a sentence, and a person hardly does.
var complaint = regexp.MustCompile(`^(?:Unknown|Invalid|Missing|Illegal|Unsupported|Unrecognized|Cannot|Could not|Failed to|No such) `)

// isInOutput reports whether no blank line has come since the command.
func (s *scanner) isInOutput() bool { return s.next > 0 && s.peek(s.next-1) != "" }

var sentence = regexp.MustCompile(`^(?:[#*_-]+ ?|\w\w?[.)]+ )?(?:[A-Z][a-z']*|I|i)[ ,](?:[a-zA-Z',]+ ){2}|^\*\*|^#+ `)

func isProse(line string) bool { return sentence.MatchString(line) }

// longestSentence bounds the lines of prose that are searched for an error.
const longestSentence = 2000

var (
	// errorStart is how programs start an error, and people seldom start a sentence.
	errorStart = regexp.MustCompile(`^(?:(?i:error|fatal|panic)\b[:!\]]|ERROR |FATAL |An error occurred:|(?:Failed|Unable) to [^.]*: |[\w./-]+: (?:error|fatal|line \d+):)`)
	// commandError is how a command of Unix starts one about a file.
	commandError = regexp.MustCompile(`^[a-z][\w.-]+: /\S+`)
	// quotedError is one in backquotes, or an error or the entry of a log after the words that introduce it.
	quotedError = regexp.MustCompile("`([^`]{20,})`" +
		`|\b((?:level|time|ts)=\S+ .*(?:msg|err|error)=.*|[EF]\d{4} \d\d:\d\d:.*|\w+="[^"]+: .*)|[ :] ?"(Error: [^"]{20,})"`)
)

// errorIn returns the error of a program that a line of a report holds, if any. One that is only spoken of is none.
func errorIn(line string) string {
	if len(line) > longestSentence {
		return ""
	}
	// People speak of a refused connection or a missing CRD in the same words as programs do, and without their details.
	said, isSentence := message.Parse(line), isProse(line) && !strings.Contains(line, ": ")
	for _, match := range quotedError.FindAllStringSubmatch(line, -1) {
		quoted := strings.Join(match[1:], "")
		isError := logs.SpeaksOfTrouble(quoted) && strings.Contains(quoted, ": ")
		if inner := message.Parse(quoted); inner.NamesCause() && inner.Kind == said.Kind || !said.NamesCause() && isError {
			return quoted
		}
	}
	if title, isTitle := strings.CutPrefix(line, "# "); isTitle && commandError.MatchString(title) && logs.SpeaksOfTrouble(title) {
		return title
	}
	line = strings.TrimLeft(line, "# ") // a title often is the error
	if said.NamesCause() && !said.Is(message.UsagePrinted) && (said.Details() > 0 || !isSentence) || errorStart.MatchString(logs.Unwrapped(line)) {
		return line
	}
	return ""
}

// longestEntry is in lines, for an entry of JSON that was printed with indentation.
const longestEntry = 200

// readSpreadEntry takes such an entry of a log, also where no fence or command marks it as one.
func (s *scanner) readSpreadEntry() bool {
	if s.peek(s.next) != "{" || !strings.HasPrefix(s.peek(s.next+1), `"`) {
		return false
	}
	closing := s.lines[s.next][:len(s.lines[s.next])-1] + "}"
	length := slices.Index(s.lines[s.next:min(s.next+longestEntry, len(s.lines))], closing) + 1
	if entries := logs.Parse(strings.Join(s.lines[s.next:s.next+length], "\n")); len(entries) != 1 || entries[0].Level == logs.Plain {
		return false
	}
	s.startLog()
	for range length {
		s.addToLog(s.lines[s.next])
	}
	return true
}

func (s *scanner) startLog() {
	if s.open == nil {
		s.open = s.command.logOf()
		s.add(s.next, piece{log: s.open})
	}
}

// addToLog keeps blank lines too, so that an entry's place in the log is its place in the paste.
func (s *scanner) addToLog(line string) {
	if s.open != nil {
		s.open.lines = append(s.open.lines, line)
	}
	s.next++
}

// IsLog reports whether a text has a line in one of the forms of logs.
func IsLog(text cluster.Log) bool {
	return slices.ContainsFunc(strings.Split(text.Text, "\n"), isLogLine)
}
