package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/release/record"
)

// A Ledger is what a command on releases reports beside its findings. Its JSON form is part of Berth's interface.
type Ledger struct {
	// Message says where things stand.
	Message string `json:"message,omitempty"`
	// Notes are the NOTES.txt of a chart that was deployed.
	Notes string `json:"notes,omitempty"`
	// Revision is the one that the command is about, and Restored the one that was to put things back after it has failed.
	Revision *Revision `json:"revision,omitempty"`
	Restored *Revision `json:"restored,omitempty"`
	// Revisions are those of a list or a history.
	Revisions []*Revision      `json:"revisions,omitzero"`
	Changes   []release.Change `json:"changes,omitzero"`
	Drift     []release.Change `json:"drift,omitzero"`
}

// A Revision is what a record says to users. It has no digest, from which a weak password could be guessed.
type Revision struct {
	Namespace   string        `json:"namespace"`
	Name        string        `json:"name"`
	Number      int           `json:"number"`
	Status      record.Status `json:"status"`
	Started     time.Time     `json:"started"`
	Source      string        `json:"source"`
	Description string        `json:"description"`
	// Installer is "berth" or "helm".
	Installer string `json:"installer"`
}

func revisionOf(r *record.Revision) *Revision {
	if r == nil {
		return nil
	}
	installer := "berth"
	if r.IsHelm {
		installer = "helm"
	}
	return &Revision{r.Namespace, r.Name, r.Number, r.Status, r.Started, r.Source, r.Description, installer}
}

// LedgerOf reports a run.
func LedgerOf(outcome release.Outcome) *Ledger {
	return &Ledger{
		Message: outcome.Summary, Notes: strings.Trim(outcome.Notes, "\r\n"), Changes: append([]release.Change{}, outcome.Changes...),
		Revision: revisionOf(outcome.Revision), Restored: revisionOf(outcome.Restored),
	}
}

// ListOf reports some revisions.
func ListOf(revisions []*record.Revision) *Ledger {
	ledger := &Ledger{Revisions: []*Revision{}}
	for _, revision := range revisions {
		ledger.Revisions = append(ledger.Revisions, revisionOf(revision))
	}
	return ledger
}

var diffStyles = map[byte]Style{'+': Green, '-': Red, '@': Blue}

func (l *Ledger) write(b *strings.Builder, palette Palette) {
	for _, change := range l.Changes {
		if change.Reason != "" {
			fmt.Fprintf(b, "%s: %s\n", change.Action, Printable(change.Object.String()+": "+change.Reason))
		}
		for line := range strings.Lines(change.Diff) {
			text := Printable(strings.TrimSuffix(line, "\n"))
			if style, isStyled := diffStyles[line[0]]; isStyled {
				text = palette.Paint(style, text)
			}
			b.WriteString(text + "\n")
		}
	}
	for _, change := range l.Drift {
		how := map[release.Action]string{release.Created: "is missing", release.Configured: "was changed"}[change.Action]
		fmt.Fprintf(b, "drift: %s %s\n", Printable(change.Object.String()), how)
	}
	if l.Revisions != nil {
		table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAMESPACE\tNAME\tREVISION\tSTATUS\tSTARTED\tINSTALLER\tSOURCE\tDESCRIPTION")
		for _, r := range l.Revisions {
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\t%s\n", Printable(r.Namespace), Printable(r.Name), r.Number,
				Printable(string(r.Status)), r.Started.Format(time.RFC3339), r.Installer, Printable(r.Source), Printable(r.Description))
		}
		_ = table.Flush() // a builder takes all
	}
	if strings.TrimSpace(l.Notes) != "" {
		// Indented, so that a CI system takes no line of a chart's for a command.
		b.WriteString("notes:\n")
		for line := range strings.Lines(l.Notes) {
			b.WriteString(strings.TrimRight("  | "+Printable(strings.TrimRight(line, "\r\n")), " ") + "\n")
		}
	}
	if l.Message != "" {
		fmt.Fprintln(b, palette.Paint(Bold, Printable(l.Message)))
	}
}
