// Package report writes findings for people and for programs.
//
// Messages, file names and lines come from users and clusters, so each format
// escapes them: they cannot steer a terminal, a workflow or a page.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Format is one way to write a result.
type Format string

// The formats of a report.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
	Markdown Format = "markdown"
)

// Formats lists the formats, the default first.
var Formats = []Format{Text, JSON, SARIF, GitHub, Markdown}

// Options say how to write a result.
type Options struct {
	Format Format
	// Palette colours the text format.
	Palette Palette
	// Width is the number of columns at which the text format wraps, or 0.
	Width int
	// Folder is the working folder as a path from the top of its repository, which is where GitHub's paths start.
	Folder string
	// Version and Rules describe Berth in the SARIF format.
	Version string
	Rules   []*finding.Rule
	// Ledger is set by the commands on releases.
	Ledger *Ledger
}

// Write writes a result, with its findings in the order given.
func Write(w io.Writer, result finding.Result, options Options) error {
	var text string
	switch options.Format {
	case JSON:
		return WriteJSON(w, newJSONReport(result, options.Ledger))
	case SARIF:
		return WriteJSON(w, newSARIFLog(fromTop(result, options.Folder), options))
	case Text:
		text = textReport(result, options.Ledger, options.Palette, options.Width)
	case GitHub:
		text = githubReport(fromTop(result, options.Folder), options.Ledger)
	case Markdown:
		text = markdownReport(result, options.Ledger)
	default:
		return fmt.Errorf("no report has the format %q", options.Format)
	}
	_, err := io.WriteString(w, text)
	return err
}

// outcome says where a release stands or, without one, what was read.
func outcome(result finding.Result, ledger *Ledger) string {
	if ledger != nil {
		return ledger.Message
	}
	return coverage(result)
}

// Summary says in a line what a run has found, and what that rests on.
func Summary(result finding.Result) string { return verdict(result) + ". " + coverage(result) }

// verdict counts the findings: "2 errors and 1 note".
func verdict(result finding.Result) string {
	var counts []string
	for _, severity := range finding.Severities {
		if n := result.Count(severity); n > 0 {
			counts = append(counts, finding.Plural(n, string(severity)))
		}
	}
	if len(counts) == 0 {
		return "No findings"
	}
	return finding.List(counts)
}

// coverage says what the verdict rests on, and what it leaves out.
func coverage(result finding.Result) string {
	counts := result.Counts
	if counts.IsUnchanged {
		return "No file has changed since the base."
	}
	read := "Read " + finding.Plural(counts.Objects, "object")
	if counts.Installs > 0 {
		read += " in " + finding.Plural(counts.Installs, "install")
	}
	if counts.Clusters > 1 {
		read += " of " + finding.Plural(counts.Clusters, "cluster")
	}
	if len(result.Subjects) > 0 {
		read = "Examined " + finding.Plural(len(result.Subjects), "object") + ": " + states(result.Subjects)
	}
	parts := []string{read}
	if counts.Tries > 0 {
		parts = append(parts, counts.Progress())
	}
	if counts.UntouchedClusters > 0 {
		parts = append(parts, finding.Plural(counts.UntouchedClusters, "cluster")+" untouched by the change")
	}
	if counts.Unchecked > 0 {
		parts = append(parts, finding.Plural(counts.Unchecked, "object")+" not checked (CRD unknown)")
	}
	if counts.SkippedFiles > 0 {
		parts = append(parts, finding.Plural(counts.SkippedFiles, "file")+" skipped (no manifest)")
	}
	if counts.Silenced > 0 {
		parts = append(parts, finding.Plural(counts.Silenced, "finding")+" silenced")
	}
	if counts.InBase > 0 {
		parts = append(parts, finding.Plural(counts.InBase, "finding")+" also in the base")
	}
	return strings.Join(parts, "; ") + "."
}

// remark writes a related remark with its file and line.
func remark(related manifest.Related) string {
	at := related.Location
	if at.File == "" {
		return related.Message
	}
	at.Column = 0
	return fmt.Sprintf("%s (%s)", related.Message, at)
}

// Evidence is cut for people. JSON has all of it.
const (
	evidenceLines = 8
	evidenceWidth = 300
)

// brief returns the first lines of a piece of evidence, printable.
func brief(evidence finding.Evidence) []string {
	all := strings.Split(strings.Trim(strings.ReplaceAll(evidence.Text, "\r\n", "\n"), "\n"), "\n")
	var lines []string
	for _, line := range all[:min(len(all), evidenceLines)] {
		if characters := []rune(line); len(characters) > evidenceWidth {
			line = string(characters[:evidenceWidth]) + ellipsis
		}
		lines = append(lines, Printable(line))
	}
	if rest := len(all) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("%s and %s", ellipsis, finding.Plural(rest, "more line")))
	}
	return lines
}
