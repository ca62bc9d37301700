package report

import (
	"fmt"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
)

// mostNotesWithExamples keeps a report that has only notes within 25 lines.
const mostNotesWithExamples = 7

// isAside is true of a note that needs no excerpt, and no empty line before the next.
func isAside(f finding.Finding) bool {
	return f.IsAboutGap() || f.Severity == finding.Note && f.IsLeftover
}

func textReport(result finding.Result, ledger *Ledger, palette Palette, width int) string {
	var b strings.Builder
	isCrowded := result.Count(finding.Note) > mostNotesWithExamples
	for i, f := range result.Findings {
		if f.IsAboutGap() && f.Location.File == "" && isCrowded {
			f.Related = nil
		}
		writeChain(&b, f, palette, width)
		if !isAside(f) || i+1 == len(result.Findings) || !isAside(result.Findings[i+1]) {
			b.WriteString("\n")
		}
	}
	for _, subject := range notable(result) {
		writeProse(&b, palette.Paint(stateStyles[subject.State], string(subject.State))+": "+Printable(Standing(subject)), width)
	}
	if ledger == nil || len(result.Subjects) > 0 {
		writeProse(&b, palette.Paint(Bold, verdict(result)+".")+" "+coverage(result), width)
	}
	if ledger != nil {
		ledger.write(&b, palette)
	}
	return b.String()
}

func writeProse(b *strings.Builder, line string, width int) {
	b.WriteString(wrap(line, "     ", width) + "\n")
}

// deepestIndent keeps the end of a long chain on the screen.
const deepestIndent = 8

// writeChain draws the way to a finding as a tree, with the finding as its last branch.
func writeChain(b *strings.Builder, f finding.Finding, palette Palette, width int) {
	var first, rest string
	for depth, link := range f.Chain {
		b.WriteString(wrap(first+Printable(link.Object.String()+" "+link.Message), rest+"     ", width) + "\n")
		indent := strings.Repeat("   ", min(depth, deepestIndent))
		first, rest = indent+palette.Paint(Blue, "└─ "), indent+"   "
	}
	var body strings.Builder
	writeFinding(&body, f, palette, width-len(rest))
	for line := range strings.Lines(body.String()) {
		b.WriteString(first + line)
		first = rest
	}
}

// shownRemarks is how many a finding that stands for others has, where people read it. JSON has all.
const shownRemarks = 8

func withFewRemarks(f finding.Finding) finding.Finding {
	if more := len(f.Related) - shownRemarks; (f.Repeats > 0 || f.IsList) && more > 1 {
		f.Related = f.Related[:shownRemarks]
		return f.WithRemark("and %d more, which -o json lists", more)
	}
	return f
}

// writeFinding starts every line with text of its own, so that none can pass for a finding or a CI command.
func writeFinding(b *strings.Builder, f finding.Finding, palette Palette, width int) {
	number := fmt.Sprintf("%2d", f.Location.Line)
	gutter := strings.Repeat(" ", len(number))
	row := func(margin, text string) {
		b.WriteString(strings.TrimRight(palette.Paint(Blue, margin)+" "+text, " ") + "\n")
	}
	aside := func(text string) {
		row(gutter+" =", wrap(text, gutter+"   ", width-len(gutter+" = ")))
	}

	label := palette.PaintAs(f.Severity, fmt.Sprintf("%s[%s]", f.Severity, f.Rule))
	writeProse(b, label+": "+palette.Paint(Bold, Printable(f.Message)), width)
	if f.Location.File != "" {
		row(gutter+"-->", Printable(f.Location.String()))
	}
	if excerpt, isShown := excerptAt(f.Location); isShown && !isAside(f) {
		row(gutter+" |", "")
		row(number+" |", excerpt.line)
		if excerpt.carets != "" {
			row(gutter+" |", palette.PaintAs(f.Severity, excerpt.carets))
		}
	}
	for _, related := range remarksOf(f) {
		aside(Printable(remark(related)))
	}
	for _, evidence := range f.Evidence {
		lines := brief(evidence)
		if len(lines) == 1 {
			aside(fmt.Sprintf("%s: %s", evidence.Source, strings.TrimSpace(lines[0])))
			continue
		}
		row(gutter+" =", string(evidence.Source)+":")
		for _, line := range lines {
			row(gutter+" |", "  "+line)
		}
	}
	if f.Fix != "" {
		writeProse(b, palette.Paint(Green, "fix")+": "+Printable(f.Fix), width)
	}
}
