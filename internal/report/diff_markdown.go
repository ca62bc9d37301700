package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rendered"
)

// The shares of a page. The fields get what the others leave.
const (
	findingsShare = 24_000
	gapsShare     = 3_000
	listShare     = 3_500
	// The most that one object, and one of its lines, may take.
	longestChange   = 200
	longestDiffLine = 300
	// mostAlike is how many more objects one hunk names.
	mostAlike = 20
	// shortDiff is the size up to which the fields are shown unfolded.
	shortDiff = 3_000
)

// markdownDiff writes one comment: the findings, the summary, and as many changes as fit.
func markdownDiff(diff rendered.Diff, checked finding.Result) string {
	var page strings.Builder
	page.WriteString(markdownPage(checked, nil, findingsShare))
	fmt.Fprintf(&page, "\n## %s\n", DiffVerdict(diff))
	var gaps []string
	for _, found := range diff.Findings {
		gap := found.Message
		if found.Severity != finding.Error && found.Fix != "" {
			gap += "; " + found.Fix
		}
		gaps = append(gaps, "- **Not compared:** "+markdownText(gap))
	}
	writeRows(&page, gaps, gapsShare)
	for _, list := range summarize(diff) {
		fmt.Fprintf(&page, "\n**%s**\n", list.title)
		var rows []string
		for _, row := range list.rows {
			rows = append(rows, strings.TrimSpace("- "+codeSpan(row.subject)+" "+markdownText(row.remark)))
		}
		writeRows(&page, rows, listShare)
	}
	writeSections(&page, sectionsOf(diff))
	if remark := noiseRemark(diff); remark != "" {
		page.WriteString("\n" + remark + "\n")
	}
	return page.String()
}

func writeRows(page *strings.Builder, rows []string, room int) {
	if len(rows) > 0 {
		page.WriteString("\n")
	}
	for i, row := range rows {
		if room -= len(row) + 1; room < 0 {
			fmt.Fprintf(page, "- and %d more\n", len(rows)-i)
			return
		}
		page.WriteString(row + "\n")
	}
}

// codeSpan returns text as code within a line, which nothing in the text can end.
func codeSpan(text string) string {
	text = Printable(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence == "`" {
		return fence + text + fence
	}
	return fence + " " + text + " " + fence
}

// A block is the text of one change in a section.
type block struct {
	section int
	text    string
	fits    bool
}

// writeSections gives room to the short changes first, so that one long one does not push many out.
func writeSections(page *strings.Builder, sections []section) {
	var blocks []*block
	size := 0
	for i, section := range sections {
		for _, change := range section.hunks {
			text := briefChange(change)
			blocks, size = append(blocks, &block{section: i, text: text}), size+len(text)
		}
	}
	frame := func(i int, text string) string {
		open := map[bool]string{true: " open"}[size <= shortDiff]
		// GitHub makes no mention and no link of what stands in code.
		title := html.EscapeString(cut(Printable(sections[i].title)))
		return fmt.Sprintf("\n<details%s><summary><code>%s</code></summary>\n\n%s\n\n</details>\n", open, title, CodeBlock("diff", text))
	}
	room, isFramed, leftOut := longestPage-page.Len(), map[int]bool{}, 0
	for _, b := range slices.SortedStableFunc(slices.Values(blocks), func(a, b *block) int { return cmp.Compare(len(a.text), len(b.text)) }) {
		cost := len(CodeBlock("", b.text)) // the fence may grow with it
		if !isFramed[b.section] {
			cost += len(frame(b.section, ""))
		}
		if b.fits = cost <= room; b.fits {
			room, isFramed[b.section] = room-cost, true
		} else {
			leftOut++
		}
	}
	texts := make([]string, len(sections))
	for _, b := range blocks {
		if b.fits {
			texts[b.section] += b.text
		}
	}
	for i, text := range texts {
		if text != "" {
			page.WriteString(frame(i, text))
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(page, "\n**There is no room in a comment for %s.** `-o text` shows all.\n", finding.Plural(leftOut, "more object"))
	}
}

func briefChange(change hunk) string {
	var text strings.Builder
	if more := len(change.alike) - mostAlike; more > 1 {
		change.alike = append(slices.Clip(change.alike[:mostAlike]), finding.Plural(more, "more object"))
	}
	lines := changeLines(change)
	for _, line := range lines[:min(len(lines), longestChange)] {
		text.WriteString(cut(line) + "\n")
	}
	if rest := len(lines) - longestChange; rest > 0 {
		fmt.Fprintf(&text, "  %s and %s\n", ellipsis, finding.Plural(rest, "more line"))
	}
	return text.String()
}

func cut(line string) string {
	if characters := []rune(line); len(characters) > longestDiffLine {
		return string(characters[:longestDiffLine]) + ellipsis
	}
	return line
}
