package paste

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A scanner cuts one file into pieces.
type scanner struct {
	file *manifest.File
	// lines are without quoting and colours, and next is the first that has not been read.
	lines  []string
	next   int
	pieces []piece

	isFenced bool
	// command is what has printed the lines that follow, if that is known.
	command command
	// open is the log that the last line of text went into.
	open *log
	// subject is the object that was described last, which stray events are about.
	subject manifest.Key
}

// scan stops early once the context is done.
func scan(ctx context.Context, file *manifest.File) []piece {
	s := &scanner{file: file, lines: tidied(file.Text), command: commandOfFile(file.Name)}
	readers := []func() bool{s.readFence, s.readCommand, s.readManifest, s.readDescription, s.readTable, s.readRow, s.readEvent}
	for s.next < len(s.lines) && ctx.Err() == nil {
		line := strings.TrimSpace(s.lines[s.next])
		switch {
		case line == "":
			s.addToLog("")
		// In a log, only a new command or the end of the block starts something else.
		case s.command.printsLog() && s.open != nil && !s.mayEndLog(line), isLogLine(line), !anyReads(readers):
			s.readText()
		default:
			s.open = nil
		}
	}
	if len(s.pieces) == 0 {
		s.readLastResort()
	}
	return s.pieces
}

// readLastResort takes the first line that looks like an error for one, in a text that shows nothing else.
func (s *scanner) readLastResort() {
	s.next = slices.IndexFunc(s.lines, func(line string) bool {
		_, said, isQuoted := strings.Cut(line, ": ")
		return isQuoted && len(line) < longestSentence && logs.SpeaksOfTrouble(said) && !isLookupError(line)
	})
	if s.next >= 0 {
		s.command = command{}
		s.startLog()
		s.addToLog(s.lines[s.next])
	}
}

func anyReads(readers []func() bool) bool {
	for _, read := range readers {
		if read() {
			return true
		}
	}
	return false
}

func (s *scanner) mayEndLog(line string) bool {
	return isFence(line) || strings.HasPrefix(line, "====") || mayBeCommand(line) || !s.command.isDump && (strings.HasPrefix(line, "NAME") || strings.HasPrefix(line, "Name: ") || strings.HasPrefix(line, "apiVersion: "))
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

var fenceTag = regexp.MustCompile("^\\s*(?:`{3,}|~{3,})\\s*(?:[\\w+-]{1,12}\\s*$)?")

func (s *scanner) readFence() bool {
	line := strings.TrimSpace(s.lines[s.next])
	if !isFence(line) {
		return false
	}
	// A command may stand above the block with its output, or in a block of its own.
	if s.isFenced = !s.isFenced; !s.isFenced && s.command.hasOutput {
		s.command = command{}
	}
	// People start a block's text on the line of its fence, and may end it there.
	rest := s.lines[s.next][len(fenceTag.FindString(s.lines[s.next])):]
	if inner, isClosed := strings.CutSuffix(rest, "```"); isClosed && s.isFenced {
		rest, s.isFenced = inner, false
	}
	s.lines[s.next] = strings.TrimLeft(rest, "`~")
	return true
}

// at returns the location of a line, counted from 0.
func (s *scanner) at(line int) manifest.Location {
	return manifest.Location{File: s.file.Name, Line: line + 1}
}

func (s *scanner) add(line int, p piece) {
	p.at, p.isDumped = s.at(line), p.isDumped || s.command.isDump
	s.pieces, s.command.hasOutput = append(s.pieces, p), true
}

// addObject gives an object the namespace of the command that has printed it.
func (s *scanner) addObject(line int, object *manifest.Object, f form) {
	if object.GetNamespace() == "" && isNamespaced(object.GroupKind()) {
		object.SetNamespace(s.command.namespace)
	}
	s.add(line, piece{object: object, form: f})
	if s.command.listsAll(object.GroupKind()) && f != asFragment {
		// The kinds before it would have been printed by now. Those after it may have been cut off.
		kinds := s.command.kinds()
		for _, kind := range kinds[:slices.Index(kinds, object.GroupKind())+1] {
			s.add(line, piece{listed: kube.Key(kind, s.command.namespace, "")})
		}
	}
}

// peek returns a line without its indentation, or "" past the end.
func (s *scanner) peek(line int) string {
	if line >= len(s.lines) {
		return ""
	}
	return strings.TrimSpace(s.lines[line])
}

// indentOf counts a tab as a terminal would at the start of a line.
func indentOf(line string) int {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(margin) + 7*strings.Count(margin, "\t")
}

// endsBlock reports whether a line is one that no output goes on past.
func (s *scanner) endsBlock(line int) bool {
	_, isCommand := parseCommand(s.peek(line))
	return line >= len(s.lines) || isFence(s.peek(line)) || isCommand && (indentOf(s.lines[line]) == 0 || strings.HasPrefix(s.peek(line), "$ "))
}
