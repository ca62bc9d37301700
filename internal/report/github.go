package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
)

var githubCommands = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}

// These are the escapes that the Actions runner undoes.
var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// githubReport writes one workflow command for each finding, which GitHub shows as an annotation.
func githubReport(result finding.Result, ledger *Ledger) string {
	var b strings.Builder
	for _, f := range result.Findings {
		lines := []string{Printable(f.Message)}
		// The job's log shows the message and not the properties.
		if f.Location.File != "" {
			lines[0] = Printable(f.Location.String()) + ": " + lines[0]
		}
		for _, related := range slices.Concat(chainOf(f), remarksOf(f)) {
			lines = append(lines, "= "+Printable(remark(related)))
		}
		if f.Fix != "" {
			lines = append(lines, "fix: "+Printable(f.Fix))
		}
		fmt.Fprintf(&b, "::%s %s::%s\n", githubCommands[f.Severity], githubProperties(f), githubData.Replace(strings.Join(lines, "\n")))
	}
	fmt.Fprintf(&b, "%s. %s\n", verdict(result), Printable(outcome(result, ledger)))
	return b.String()
}

// fromTop returns the result with paths that start at the top of the repository, and not at a folder in it.
func fromTop(result finding.Result, folder string) finding.Result {
	move := func(file *string) {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(folder, *file)
		}
	}
	result.Findings = slices.Clone(result.Findings)
	for i := range result.Findings {
		f := &result.Findings[i]
		move(&f.Location.File)
		f.Related, f.Edits = slices.Clone(f.Related), slices.Clone(f.Edits)
		for j := range f.Edits {
			move(&f.Edits[j].File)
		}
		for j := range f.Related {
			move(&f.Related[j].Location.File)
		}
	}
	return result
}

func githubProperties(f finding.Finding) string {
	at := f.Location
	properties := "title=" + githubProperty.Replace(f.Rule)
	if at.File != "" {
		properties += ",file=" + githubProperty.Replace(Printable(filepath.ToSlash(at.File)))
	}
	if at.Line > 0 {
		properties += fmt.Sprintf(",line=%d", at.Line)
	}
	if at.Column > 0 {
		properties += fmt.Sprintf(",col=%d", at.Column)
	}
	return properties
}
