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
	logStart  = regexp.MustCompile(`^(?:[IWEF]\d{4} \d\d:|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|1\.\d{9,}e\+09\s|(?:time|ts|level|t)=|\[(?:INFO|WARN|WARNING|ERROR|FATAL)\]|panic: |Traceback \(|goroutine \d+ \[|Exception in thread|Caused by: |[\w.]*\w(?:Error|Exception): )`)
	toolStart = regexp.MustCompile("^[`*\\s]*(?:[Ee]rror\\b[:( ]|The \\w+ \"|The connection|[Uu]nable to |resource mapping not found)")
)

// isLogLine is quick for the lines of which there are many.
func isLogLine(line string) bool {
	if strings.HasPrefix(line, `{"`) {
		return !strings.HasPrefix(line, `{"apiVersion":`) && !strings.HasPrefix(line, `{"kind":`)
	}
	return logStart.MatchString(line[:min(len(line), 40)])
}

// readText takes a line that is none of kubectl's forms: one of a log, an error of a tool, or prose.
func (s *scanner) readText() {
	line := s.peek(s.next)
	isLog := isLogLine(line)
	switch {
	case isLog, s.command.printsLog() && (s.isFenced || s.command.isDump || s.isInOutput() || !isProse(line)) && !strings.HasPrefix(line, "Error from server ("):
		s.startLog()
		s.addToLog(s.lines[s.next])
	case s.readSpreadEntry():
	case s.readQuotedEvent(line):
		s.next++
	case s.isToolError(line):
		s.readToolError()
	case s.isFenced && (s.open != nil || s.command.verb == ""), s.open != nil && indentOf(s.lines[s.next]) > 0, hasDetails(line):
		s.startLog()
		s.addToLog(s.lines[s.next])
	default:
		if s.open = nil; s.command.hasOutput && !s.isFenced {
			s.command = command{}
		}
		s.next++
	}
}

// isInOutput reports whether no blank line has come since the command.
func (s *scanner) isInOutput() bool { return s.next > 0 && s.peek(s.next-1) != "" }

var sentence = regexp.MustCompile(`^(?:[#*_-]+ ?)?(?:[A-Z][a-z']*|I|i)[ ,](?:[a-zA-Z',]+ ){2}|^\*\*|^#+ `)

func isProse(line string) bool { return sentence.MatchString(line) }

// longestSentence bounds the lines of prose that are searched for an error.
const longestSentence = 2000

// hasDetails tells an error that is quoted in a sentence from one that is only spoken of.
func hasDetails(line string) bool {
	if len(line) > longestSentence {
		return false
	}
	said := message.Parse(line)
	details := said.User + said.Resource + said.ObjectKind + said.Name + said.Host + said.Path
	return said.Is(message.WrongArchitecture, message.ForwardLoop) || said.NamesCause() && (details != "" || said.Port != 0)
}

func (s *scanner) isToolError(line string) bool {
	said := message.Parse(line)
	// A program's client meets these too, and its log tells more than the one line.
	isOfProgram := said.Is(message.Forbidden, message.Escalation, message.NotFound, message.WebhookCallFailed, message.Harmless)
	if said.Speaker.IsInstaller() || said.Speaker == message.APIServer && !isOfProgram || message.Says(line, message.ListFollows) {
		return true
	}
	isOfCommand := s.command.verb != "" && !s.command.printsLog()
	return toolStart.MatchString(line) &&
		(isOfCommand || message.Says(line, message.ToolFailed, message.InstallerGaveUp, message.WebhookCallFailed, message.ObjectForbidden))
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

// longestToolError is in lines.
const longestToolError = 200

// readToolError takes the list that an error goes on with too.
func (s *scanner) readToolError() {
	start := s.next
	lines := []string{strings.Trim(s.peek(start), "`")}
	for s.next++; !s.endsBlock(s.next) && len(lines) < longestToolError; s.next++ {
		line, last := s.peek(s.next), lines[len(lines)-1]
		if line == "" || !strings.HasSuffix(last, ":") && !strings.HasPrefix(line, "* ") && !strings.HasPrefix(line, "- ") && indentOf(s.lines[s.next]) <= indentOf(s.lines[start]) || toolStart.MatchString(line) {
			break
		}
		lines = append(lines, line)
	}
	s.open = nil
	s.add(start, piece{toolError: strings.Join(lines, "\n")})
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
