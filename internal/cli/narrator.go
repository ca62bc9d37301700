package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/report"
)

// A narrator tells how a run goes. On a terminal it keeps a live line for each object that is not ready.
type narrator struct {
	out      io.Writer
	redactor *redact.Redactor
	// width is 0 off a terminal.
	width int

	mutex sync.Mutex
	shown []string
}

// mostLiveLines keeps the lines on the screen, from where they can be erased.
const mostLiveLines = 15

func newNarrator(command *cobra.Command) *narrator {
	out := command.ErrOrStderr()
	n := &narrator{out: out, redactor: redact.From(command.Context())}
	if file, isFile := out.(*os.File); isFile && isTerminal(out) {
		n.width, _, _ = term.GetSize(int(file.Fd())) // without a size, it writes plain lines
	}
	return n
}

func (n *narrator) Step(text string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.redraw(report.Printable(n.redactor.Text(text))+"\n", n.shown)
}

func (n *narrator) Changed(change release.Change) {
	// The report names what is kept.
	if change.Action != release.Unchanged && change.Action != release.Kept {
		n.Step(fmt.Sprintf("%s %s", change.Action, change.Object))
	}
}

func (n *narrator) Waiting(subjects []finding.Subject) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var lines []string
	var news strings.Builder
	for _, subject := range subjects {
		line := report.Printable("waiting: " + n.redactor.Text(report.Standing(subject)))
		if lines = append(lines, line); n.width == 0 && !slices.Contains(n.shown, line) {
			news.WriteString(line + "\n")
		}
	}
	n.redraw(news.String(), lines)
}

// redraw writes lasting text above the live lines.
func (n *narrator) redraw(text string, live []string) {
	if n.width > 0 {
		text = strings.Repeat("\x1b[F\x1b[K", min(len(n.shown), mostLiveLines)) + text
		for _, line := range live[:min(len(live), mostLiveLines)] {
			characters := []rune(line)
			text += string(characters[:min(len(characters), n.width-1)]) + "\n"
		}
	}
	n.shown = live
	_, _ = io.WriteString(n.out, text) // a run does not stop for its narrator
}
