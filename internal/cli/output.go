package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
)

// outputFlags are those of every command that reports findings.
type outputFlags struct {
	format report.Format
	failOn finding.Severity
}

func (o *outputFlags) addTo(command *cobra.Command) {
	o.format, o.failOn = report.Text, finding.Error
	addChoice(command, &o.format, report.Formats, "output", "o", "format of the report")
	addChoice(command, &o.failOn, finding.Severities, "fail-on", "", "exit with 1 if a finding is at least this grave")
}

// addPlainTo is for a command that looks for no faults.
func (o *outputFlags) addPlainTo(command *cobra.Command) {
	o.format, o.failOn = report.Text, finding.Error
	addChoice(command, &o.format, []report.Format{report.Text, report.JSON}, "output", "o", "format of the report")
}

func (o *outputFlags) write(command *cobra.Command, result finding.Result) error {
	return o.writeWith(command, result, nil)
}

// writeWith is the one way out for a report, so it is where secrets are hidden.
func (o *outputFlags) writeWith(command *cobra.Command, result finding.Result, ledger *report.Ledger) error {
	out := command.OutOrStdout()
	redactor := redact.From(command.Context())
	if ledger != nil {
		for _, revision := range ledger.Revisions {
			redactor.AddNames(revision.Namespace, revision.Name)
		}
	}
	err := report.Write(out, redact.Value(redactor, result), report.Options{
		Format:  o.format,
		Palette: report.Palette{Enabled: isTerminal(out) && os.Getenv("NO_COLOR") == ""},
		Width:   widthOf(out),
		Folder:  folderInRepository(),
		Version: version(),
		Rules:   rule.All(),
		Ledger:  redact.Value(redactor, ledger),
	})
	if err == nil && result.Reaches(o.failOn) {
		return errFindings
	}
	return err
}

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// widthOf is 0 for a pipe or a file, where a line is kept whole for grep.
func widthOf(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd())) // what is no terminal has no size
	return max(width, 0)
}

// folderInRepository returns the working folder as a path from the top of its repository.
func folderInRepository() string {
	here := disk.Identity(".")
	top, _ := bounds.Repository(here)
	folder, _ := filepath.Rel(top, here) // both are absolute
	return folder
}

// A progress tells how far a long run is: on one line of a terminal, and now and then in a log.
type progress struct {
	out     io.Writer
	next    time.Time
	isShown bool
}

func newProgress(out io.Writer) *progress {
	return &progress{out: out, next: time.Now().Add(time.Second)}
}

func (p *progress) update(done, total int) {
	if done < total || isTerminal(p.out) {
		p.show(fmt.Sprintf("Rendered %d of %d installs", done, total))
	}
}

func (p *progress) show(line string) {
	switch {
	case time.Now().Before(p.next):
	case isTerminal(p.out):
		_, _ = fmt.Fprint(p.out, "\r\x1b[K", line)
		p.isShown = true
	default:
		_, _ = fmt.Fprintln(p.out, line)
		p.next = time.Now().Add(10 * time.Second)
	}
}

func (p *progress) clear() {
	if p.isShown {
		_, _ = fmt.Fprint(p.out, "\r\x1b[K")
	}
}
