package helm

import (
	"path"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/manifest"
)

// A tracer leads from the output of one template back to its source.
type tracer struct {
	*release
	name       string
	source     *manifest.File
	text       string
	marks      []mark
	customAPIs []string

	// These render again, which the first render has shown to end. Only a finding pays for them.
	baseline    func() []string
	helperLines func() map[int]mark
}

func (r *release) tracedFile(name string, source *manifest.File, marked string, customAPIs []string) *manifest.File {
	t := &tracer{release: r, name: name, source: source, customAPIs: customAPIs}
	t.text, t.marks = unmark(marked)
	t.baseline = sync.OnceValue(func() []string { return t.renderAlone(nil, nil) })
	t.helperLines = sync.OnceValue(t.findHelperLines)
	return &manifest.File{Name: source.Name, Text: t.text, Trace: t.trace, Repair: t.repair}
}

func (t *tracer) trace(at manifest.Location, field manifest.Path) manifest.Place {
	place := manifest.Place{Location: manifest.Location{File: t.source.Name}, Rendered: strings.TrimSpace(at.Text)}
	start, end := t.span(at)
	i := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].at > start }) - 1
	if at.Line == 0 || i < 0 {
		return place
	}
	// A value such as "v{{ .Values.tag }}" starts as literal text.
	if t.marks[i].kind == literalMark && i+1 < len(t.marks) && t.marks[i+1].kind == actionMark && t.marks[i+1].at < end && !startsLine(t.text, t.marks[i+1].at) {
		if strings.Trim(t.text[start:t.marks[i+1].at], `"'`) != "" {
			place.Making = manifest.Verbatim
		}
		i++
	}
	origin := t.marks[i]
	if origin.kind == literalMark {
		place.Location = t.source.AtOffset(origin.source+start-origin.at, at.Width)
		if place.Location.Text == at.Text {
			place.Rendered = ""
		}
		place.Making = manifest.Verbatim
		return place
	}
	action := t.source.Text[origin.source:]
	action = action[:strings.Index(action, "}}")+len("}}")]
	place.Location = t.source.AtOffset(origin.source, utf8.RuneCountInString(action))
	if strings.Contains(action, "include") || strings.Contains(action, "template") {
		place = t.throughHelper(place, at.Line)
	}
	return t.throughValue(place, at, field, action+place.Location.Text)
}

func startsLine(text string, offset int) bool { return strings.HasPrefix(text[offset:], "\n") }

// span returns the offsets in the output of what a location underlines.
func (t *tracer) span(at manifest.Location) (start, end int) {
	for range at.Line - 1 {
		start += strings.IndexByte(t.text[start:], '\n') + 1
	}
	before, token := splitAt(at)
	return start + len(before), start + len(before) + len(token)
}

func splitAt(at manifest.Location) (before, token string) {
	line := []rune(at.Text)
	column := min(max(at.Column-1, 0), len(line))
	return string(line[:column]), string(line[column:min(column+at.Width, len(line))])
}

// throughHelper goes on from an include to the line of the named template that wrote a line.
func (t *tracer) throughHelper(place manifest.Place, line int) manifest.Place {
	origin, found := t.helperLines()[line]
	if !found {
		return place
	}
	helpers := t.files[t.templates()[origin.template[1:]]]()
	place.Related = append(place.Related, manifest.Related{Message: "that line is included here", Location: place.Location})
	place.Location = helpers.AtOffset(origin.source, len(helpers.Text))
	return place
}

// findHelperLines trusts a mark only on a line that the marks have not changed.
func (t *tracer) findHelperLines() map[int]mark {
	marked, lines := t.renderAlone(markHelpers, nil), t.baseline()
	if len(marked) != len(lines) {
		return nil
	}
	found := map[int]mark{}
	for i, line := range marked {
		if text, marks := unmark(line); text == lines[i] && len(marks) > 0 && strings.TrimLeft(text[:marks[0].at], " -") == "" {
			found[i+1] = marks[0]
		}
	}
	return found
}

// renderAlone renders only this template. It returns no lines unless they are as many as in the real output.
func (t *tracer) renderAlone(edit func(name, text string) string, change func(table)) []string {
	text, err := t.renderText(edit, change)
	if err != nil || strings.Count(text, "\n") != strings.Count(t.text, "\n") {
		return nil
	}
	return strings.Split(text, "\n")
}

func (t *tracer) renderText(edit func(name, text string) string, change func(table)) (string, error) {
	files, err := t.render(&pass{customAPIs: t.customAPIs, change: change, edit: func(name, text string) string {
		switch {
		case name != t.name && !holdsHelpers(name, text) && !strings.Contains(t.source.Text, path.Base(name)):
			return ""
		case edit != nil:
			return edit(name, text)
		}
		return text
	}})
	return files[t.name], err
}
