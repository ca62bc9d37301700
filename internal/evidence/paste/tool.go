package paste

import (
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
)

func (s *scanner) isToolError(line string) bool {
	said := message.Parse(strings.TrimLeft(line, "# "))
	// A program's client meets these too, and its log tells more than the one line.
	isOfProgram := said.Is(message.Forbidden, message.Escalation, message.NotFound, message.WebhookCallFailed, message.Harmless,
		message.WatchNeverSynced, message.RequestRefused, message.KubernetesUnsupported, message.ListUndecodable, message.Aftermath) ||
		said.Is(message.KindNotServed) && said.Details() < 2
	if (said.Speaker.IsInstaller() || said.Speaker == message.APIServer) && !isOfProgram || message.Says(line, message.ListFollows) {
		return true
	}
	if s.open == nil && message.Says(line, message.ServerNotReached) {
		return true
	}
	isOfCommand := s.command.verb != "" && !s.command.printsLog()
	return toolStart.MatchString(line) && !said.Is(message.Aftermath) &&
		(isOfCommand || message.Says(line, message.ToolFailed, message.InstallerGaveUp, message.WebhookCallFailed, message.ObjectForbidden))
}

// longestToolError is in lines.
const longestToolError = 200

// readToolError takes the list or the paragraphs that an error goes on with too.
func (s *scanner) readToolError() {
	start := s.next
	lines := []string{strings.TrimLeft(strings.Trim(s.peek(start), "`"), "# ")}
	hasDetails := message.Says(lines[0], message.DetailsFollow)
	for s.next++; !s.endsBlock(s.next) && len(lines) < longestToolError; s.next++ {
		line, isAnnounced := s.peek(s.next), strings.HasSuffix(lines[len(lines)-1], ":")
		if line == "" && isAnnounced && (hasDetails || isItem(s.peek(s.next+1))) {
			continue
		}
		isDetail := hasDetails && (s.isFenced || !isProse(line))
		goesOn := isAnnounced || isDetail || isItem(line) || indentOf(s.lines[s.next]) > indentOf(s.lines[start])
		if line == "" || !goesOn || toolStart.MatchString(line) && !isItem(line) {
			break
		}
		lines = append(lines, line)
	}
	s.open = nil
	s.add(start, piece{toolError: strings.Join(lines, "\n"), arguments: s.command.arguments})
}

func isItem(line string) bool { return strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "- ") }
