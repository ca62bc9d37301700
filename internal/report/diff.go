package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rendered"
)

// DiffFormats lists the formats of a diff, the default first.
var DiffFormats = []Format{Text, JSON, Markdown}

// WriteDiff writes what a change does to the rendered objects. Only Markdown has the result of its check.
func WriteDiff(w io.Writer, diff rendered.Diff, checked finding.Result, options Options) error {
	var text string
	switch options.Format {
	case JSON:
		return WriteJSON(w, newJSONDiff(diff))
	case Markdown:
		text = markdownDiff(diff, checked)
	default:
		text = textDiff(diff, options)
	}
	_, err := io.WriteString(w, text)
	return err
}

type jsonDiff struct {
	Version  int                     `json:"version"`
	Summary  map[rendered.Action]int `json:"summary"`
	Changes  []rendered.Change       `json:"changes"`
	Findings []finding.Finding       `json:"findings"`
}

func newJSONDiff(diff rendered.Diff) jsonDiff {
	return jsonDiff{JSONVersion, countActions(diff), append([]rendered.Change{}, diff.Changes...), append([]finding.Finding{}, diff.Findings...)}
}

func countActions(diff rendered.Diff) map[rendered.Action]int {
	counts := map[rendered.Action]int{}
	for _, action := range rendered.Actions {
		counts[action] = 0
	}
	for _, change := range diff.Changes {
		counts[change.Action]++
	}
	return counts
}

// DiffVerdict counts the changes: "2 objects added and 1 changed".
func DiffVerdict(diff rendered.Diff) string {
	var parts []string
	counts := countActions(diff)
	for _, action := range rendered.Actions {
		if n := counts[action]; n > 0 && len(parts) == 0 {
			parts = append(parts, fmt.Sprintf("%s %s", finding.Plural(n, "object"), action))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, action))
		}
	}
	if len(parts) == 0 && len(diff.Findings) > 0 {
		return "No object changes in what was rendered"
	}
	return cmp.Or(finding.List(parts), "No object changes")
}

// A summaryList is one part of the summary.
type summaryList struct {
	title string
	rows  []summaryRow
}

// A summaryRow has a subject, and a remark that may be empty.
type summaryRow struct{ subject, remark string }

func summarize(diff rendered.Diff) []summaryList {
	rows := map[rendered.Action][]summaryRow{}
	var restarts []summaryRow
	for _, change := range diff.Changes {
		row := summaryRow{change.Object.String(), whereIn(diff, change.Places)}
		if rows[change.Action] = append(rows[change.Action], row); len(change.Restarts) > 0 {
			row.remark = strings.TrimSpace("for " + finding.List(change.Restarts) + " " + row.remark)
			restarts = append(restarts, row)
		}
	}
	lists := []summaryList{
		{"Images", imageRows(diff)},
		{"Pruned", rows[rendered.Pruned]},
		{"No longer applied, and may stay on the cluster", rows[rendered.Removed]},
		{"Added", rows[rendered.Added]},
		{"Will restart", restarts},
	}
	return slices.DeleteFunc(lists, func(list summaryList) bool { return len(list.rows) == 0 })
}

// namedPlaces is how many clusters, installs or objects a line of the summary names.
const namedPlaces = 3

// whereIn names the clusters of some places or, without those, their installs. It is empty if the diff has only one.
func whereIn(diff rendered.Diff, places []rendered.Place) string {
	name := func(place rendered.Place) string { return cmp.Or(place.Cluster, place.Install) }
	isElsewhere := func(change rendered.Change) bool {
		return len(change.Places) > 1 || name(change.Places[0]) != name(places[0])
	}
	if diff.Clusters <= 1 && !slices.ContainsFunc(diff.Changes, isElsewhere) {
		return ""
	}
	var names []string
	for _, place := range places {
		names = appendNew(names, name(place))
	}
	if n := len(names); n > 1 && n == diff.Clusters && !slices.ContainsFunc(places, func(place rendered.Place) bool { return place.Cluster == "" }) {
		return strings.Replace(fmt.Sprintf("in all %d clusters", n), "all 2 ", "both ", 1)
	}
	return "in " + finding.ListOf(namedPlaces, names)
}

func appendNew(items []string, item string) []string {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

func imageRows(diff rendered.Diff) []summaryRow {
	var subjects []string
	users, places := map[string][]string{}, map[string][]rendered.Place{}
	for _, change := range diff.Changes {
		for _, image := range change.Images {
			subject := describeImage(image)
			subjects, places[subject] = appendNew(subjects, subject), append(places[subject], change.Places...)
			users[subject] = appendNew(users[subject], change.Object.String())
		}
	}
	var rows []summaryRow
	for _, subject := range slices.Sorted(slices.Values(subjects)) {
		remark := "of " + finding.ListOf(namedPlaces, users[subject]) + " " + whereIn(diff, places[subject])
		rows = append(rows, summaryRow{subject, strings.TrimSpace(remark)})
	}
	return rows
}

// describeImage names the repository once, and a digest only if nothing else changes.
func describeImage(image rendered.ImageChange) string {
	before, oldDigest, _ := strings.Cut(image.Before, "@")
	after, newDigest, _ := strings.Cut(image.After, "@")
	switch repository := rendered.Repository(after); {
	case before == "":
		return after + " (new)"
	case after == "":
		return before + " (no longer used)"
	case before == after:
		return fmt.Sprintf("%s %.19s → %.19s", after, cmp.Or(oldDigest, "no digest"), cmp.Or(newDigest, "no digest"))
	case rendered.Repository(before) == repository && after != repository:
		return before + " → " + strings.TrimPrefix(after, repository+":")
	}
	return before + " → " + after
}

// A section is the changes with fields to show, of the same places.
type section struct {
	title  string
	places []rendered.Place
	hunks  []hunk
}

// A hunk is a change, and the other objects whose fields change in the same way.
type hunk struct {
	rendered.Change
	alike []string
}

func sectionsOf(diff rendered.Diff) []section {
	var sections []section
	for _, change := range diff.Changes {
		if change.IsNoise() {
			continue
		}
		if n := len(sections); n == 0 || !slices.Equal(sections[n-1].places, change.Places) {
			sections = append(sections, section{title: titleOf(diff, change.Places), places: change.Places})
		}
		last := &sections[len(sections)-1]
		isSameField := func(a, b rendered.Field) bool { return a.Path == b.Path && slices.Equal(a.Lines, b.Lines) }
		isAlike := func(h hunk) bool { return len(h.Fields) > 0 && slices.EqualFunc(h.Fields, change.Fields, isSameField) }
		if i := slices.IndexFunc(last.hunks, isAlike); i >= 0 {
			last.hunks[i].alike = append(last.hunks[i].alike, change.Object.String())
		} else {
			last.hunks = append(last.hunks, hunk{Change: change})
		}
	}
	return sections
}

func titleOf(diff rendered.Diff, places []rendered.Place) string {
	var installs, clusters []string
	for _, place := range places {
		if installs = appendNew(installs, place.Install); place.Cluster != "" && diff.Clusters > 1 {
			clusters = appendNew(clusters, place.Cluster)
		}
	}
	switch {
	case len(clusters) == 0:
		return finding.List(installs)
	case len(clusters) == diff.Clusters && len(clusters) > namedPlaces:
		return fmt.Sprintf("%s in all %d clusters", finding.List(installs), len(clusters))
	}
	return finding.List(installs) + " in " + finding.List(clusters)
}

// noiseRemark says what is left out, or is empty.
func noiseRemark(diff rendered.Diff) string {
	var sorts []string
	hidden := 0
	for _, change := range diff.Changes {
		for _, noise := range change.Omitted {
			sorts = appendNew(sorts, string(noise))
		}
		if change.IsNoise() {
			hidden++
		}
	}
	switch {
	case len(sorts) == 0:
		return ""
	case hidden == 0:
		return fmt.Sprintf("Not shown: %s.", finding.List(sorts))
	}
	return fmt.Sprintf("Not shown: %s, and %s with no other change.", finding.List(sorts), finding.Plural(hidden, "object"))
}

// changeLines writes a change with the signs of a diff in the first column. Lines of the user's never start there.
func changeLines(change hunk) []string {
	lines := []string{fmt.Sprintf("@@ %s: %s @@", Printable(change.Object.String()), change.Action)}
	for _, other := range change.alike {
		lines = append(lines, fmt.Sprintf("@@ and %s @@", Printable(other)))
	}
	for _, field := range change.Fields {
		indent := ""
		if field.Path != "" {
			lines, indent = append(lines, "  "+Printable(field.Path)), "  "
		}
		for _, line := range field.Lines {
			lines = append(lines, strings.TrimRight(line[:1]+indent+Printable(line[1:]), " "))
		}
	}
	return lines
}

func textDiff(diff rendered.Diff, options Options) string {
	var b strings.Builder
	palette := options.Palette
	b.WriteString(palette.Paint(Bold, DiffVerdict(diff)+".") + "\n")
	for _, list := range summarize(diff) {
		b.WriteString("\n" + palette.Paint(Bold, list.title+":") + "\n")
		for _, row := range list.rows {
			writeProse(&b, strings.TrimRight("  "+Printable(row.subject)+"  "+Printable(row.remark), " "), options.Width)
		}
	}
	for _, section := range sectionsOf(diff) {
		b.WriteString("\n" + palette.Paint(Bold, "=== "+Printable(section.title)) + "\n")
		for _, change := range section.hunks {
			for _, line := range changeLines(change) {
				if line != "" && diffStyles[line[0]] != "" {
					line = palette.Paint(diffStyles[line[0]], line)
				}
				b.WriteString(line + "\n")
			}
		}
	}
	if remark := noiseRemark(diff); remark != "" {
		b.WriteString("\n" + remark + "\n")
	}
	if len(diff.Findings) > 0 {
		b.WriteString("\n" + strings.TrimSuffix(textReport(finding.Result{Findings: diff.Findings}, &Ledger{}, palette, options.Width), "\n"))
	}
	return b.String()
}
