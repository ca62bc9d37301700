package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
)

// longestPage keeps a page within the 65,536 characters of a comment on GitHub, with room for a bot's own lines.
const longestPage = 60_000

// markdownReport writes a page for a pull request's comment or a job's summary. It ends with the last entry that fits.
func markdownReport(result finding.Result, ledger *Ledger) string {
	return markdownPage(result, ledger, longestPage)
}

func markdownPage(result finding.Result, ledger *Ledger, room int) string {
	var entries []string
	for _, f := range result.Findings {
		entries = append(entries, strings.Join(markdownFinding(f), "\n\n"))
	}
	for _, subject := range notable(result) {
		entries = append(entries, fmt.Sprintf("**%s:** %s", subject.State, markdownText(Standing(subject))))
	}
	var page strings.Builder
	fmt.Fprintf(&page, "## Berth: %s\n\n%s\n", verdict(result), markdownText(outcome(result, ledger)))
	for i, entry := range entries {
		if page.Len()+len(entry) > room {
			fmt.Fprintf(&page, "\n**%d more do not fit in a comment.** `-o text` shows all.\n", len(entries)-i)
			break
		}
		fmt.Fprintf(&page, "\n%s\n", entry)
	}
	return page.String()
}

func markdownFinding(f finding.Finding) []string {
	// The label keeps a message from starting a list, a heading or a block of code.
	blocks := []string{fmt.Sprintf("### `%s`", f.Rule), fmt.Sprintf("**%s:** %s", f.Severity, markdownText(f.Message))}
	if f.Location.File != "" {
		lines := []string{"--> " + Printable(f.Location.String())}
		if excerpt, isShown := excerptAt(f.Location); isShown {
			lines = append(lines, strings.TrimRight(excerpt.line+"\n"+excerpt.carets, "\n"))
		}
		blocks = append(blocks, CodeBlock("text", strings.Join(lines, "\n")))
	}
	if len(f.Chain) > 0 {
		var steps []string
		for i, link := range chainOf(f) {
			steps = append(steps, fmt.Sprintf("%d. %s", i+1, markdownText(link.Message)))
		}
		blocks = append(blocks, "**from the symptom to this cause:**", strings.Join(steps, "\n"))
	}
	for _, related := range remarksOf(f) {
		blocks = append(blocks, "**note:** "+markdownText(remark(related)))
	}
	if f.Fix != "" {
		blocks = append(blocks, "**fix:** "+markdownText(f.Fix))
	}
	for _, evidence := range f.Evidence {
		blocks = append(blocks,
			fmt.Sprintf("<details><summary>%s</summary>", evidence.Source),
			CodeBlock("text", strings.Join(brief(evidence), "\n")),
			"</details>")
	}
	return blocks
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;",
	// GitHub makes links of these, and notifies whoever is named after "@", even past a backslash.
	"://", `\://`, "www.", `www\.`, "@", "@<!-- -->", "#", "#<!-- -->",
)

func markdownText(text string) string { return markdownEscapes.Replace(Printable(text)) }

var backquotes = regexp.MustCompile("`{3,}")

// CodeBlock returns text in a Markdown fence that nothing in the text can close.
func CodeBlock(language, text string) string {
	fence := "```"
	for _, run := range backquotes.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
