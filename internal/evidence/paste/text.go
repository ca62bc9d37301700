package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/toolerror"
)

var (
	// logStart is a time, a level, or the head of a stack trace.
	logStart  = regexp.MustCompile(`^(?:[IWEF]\d{4} \d\d:|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:|1\.\d{9,}e\+09\s|(?:time|ts|level|t)=|\[(?:INFO|WARN|WARNING|ERROR|FATAL)\]|panic: |Traceback \(|goroutine \d+ \[|Exception in thread|Caused by: |[\w.]*\w(?:Error|Exception): )`)
	toolStart = regexp.MustCompile("^[`*\\s]*(?:[Ee]rror\\b[:( ]|The \\w+ \"|The connection|[Uu]nable to |resource mapping not found)")
	// timeouts are all that an installer says when its pods do not come up.
	timeouts = []string{"timed out waiting for the condition", "context deadline exceeded", "BackoffLimitExceeded", "retries exhausted"}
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
	case s.readQuotedEvent(line):
		s.next++
	case s.isComplaint(line):
		s.readComplaint()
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

// hasDetails tells an error that is quoted in a sentence from one that is only spoken of.
func hasDetails(line string) bool {
	if len(line) > 2000 {
		return false
	}
	clue := logs.Read(line)
	return clue.Fault == logs.WrongArchitecture || clue.Fault == logs.ForwardLoop || clue.IsKnown() && clue.User+clue.Resource+clue.Kind+clue.Name+clue.Host+clue.Port+clue.Path != ""
}

func (s *scanner) isComplaint(line string) bool {
	if toolerror.Knows(line) && (len(toolerror.Explain(line)) > 0 || strings.HasSuffix(line, ":")) {
		return true
	}
	isOfTool := s.command.verb != "" && !s.command.printsLog() || logs.ContainsAny(line, []string{" FAILED: ", "Error from server"})
	return toolStart.MatchString(line) && (isOfTool || logs.ContainsAny(line, timeouts) || strings.Contains(line, "failed calling webhook"))
}

// longestComplaint is in lines.
const longestComplaint = 200

// readComplaint takes the list that an error goes on with too.
func (s *scanner) readComplaint() {
	start := s.next
	lines := []string{strings.Trim(s.peek(start), "`")}
	for s.next++; !s.endsBlock(s.next) && len(lines) < longestComplaint; s.next++ {
		line, last := s.peek(s.next), lines[len(lines)-1]
		if line == "" || !strings.HasSuffix(last, ":") && !strings.HasPrefix(line, "* ") && !strings.HasPrefix(line, "- ") && indentOf(s.lines[s.next]) <= indentOf(s.lines[start]) || toolStart.MatchString(line) {
			break
		}
		lines = append(lines, line)
	}
	s.open = nil
	s.add(start, piece{complaint: strings.Join(lines, "\n")})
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
