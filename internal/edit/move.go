package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/berth-dev/berth/internal/manifest"
)

// An entry is a key of a map with its value, or an item of a list.
type entry struct {
	parent, key, value *yaml.Node
}

// move puts a key elsewhere, with its value and the comments above it. It knows block style only.
func (t *Text) move(at manifest.Location, from, to manifest.Path) []splice {
	if slices.Equal(from.Parent(), to.Parent()) {
		return t.replace(at, from.LastKey(), to.LastKey())
	}
	shared := 0
	for shared < min(len(from), len(to)) && from[shared] == to[shared] {
		shared++
	}
	way := t.wayTo(at)
	if shared == min(len(from), len(to)) || len(way) < len(from)-shared {
		return nil
	}
	way = way[len(way)-(len(from)-shared):]
	moved := way[len(way)-1]
	if !follows(way, from[shared:]) || !t.startsLine(moved.key) {
		return nil
	}
	target, isFound := t.destination(way[0], to[shared:])
	if !isFound {
		return nil
	}
	// In a file of values, a map that is left empty would delete the chart's defaults.
	var splices []splice
	for i := len(way) - 1; i > 0 && len(way[i].parent.Content) == 2 && way[i-1].key != nil; i-- {
		if !t.startsLine(way[i-1].key) || way[i].parent.Anchor != "" {
			return nil
		}
		splices = append(splices, t.withoutKey(way[i-1].key))
	}
	return append(splices, t.relocate(moved, target, to.LastKey())...)
}

// wayTo returns the entries from the top of a document down to the key at a location.
func (t *Text) wayTo(at manifest.Location) []entry {
	var search func(parent *yaml.Node) []entry
	search = func(parent *yaml.Node) []entry {
		for _, e := range entriesOf(parent) {
			if e.key != nil && e.key.Line == at.Line && e.key.Column == at.Column {
				return []entry{e}
			} else if below := search(e.value); below != nil {
				return append([]entry{e}, below...)
			}
		}
		return nil
	}
	for stream := yaml.NewDecoder(strings.NewReader(t.content)); ; {
		var document yaml.Node
		if stream.Decode(&document) != nil {
			return nil
		} else if way := search(document.Content[0]); way != nil {
			return way
		}
	}
}

func entriesOf(parent *yaml.Node) (entries []entry) {
	for i, node := range parent.Content {
		switch {
		case parent.Style&yaml.FlowStyle != 0:
		case parent.Kind == yaml.SequenceNode:
			entries = append(entries, entry{parent: parent, value: node})
		case i%2 == 1:
			entries = append(entries, entry{parent, parent.Content[i-1], node})
		}
	}
	return entries
}

func follows(way []entry, path manifest.Path) bool {
	return slices.EqualFunc(way, path, func(e entry, step manifest.Step) bool {
		return e.key == nil && step.IsIndex || e.key != nil && e.key.Value == step.Key
	})
}

// A destination is where the lines of a moved key go.
type destination struct {
	// line is the one before which they go, and indent is that of the first of them.
	line, indent int
	// parents are the keys that have to be added above it.
	parents []string
}

// indentStep is the indentation of a key that is added.
const indentStep = 2

// destination follows a path from the map that has an entry. A key that moves up stays next to that entry.
func (t *Text) destination(beside entry, path manifest.Path) (_ destination, isFound bool) {
	for parent := beside.parent; len(path) > 0; path = path[1:] {
		entries, step := entriesOf(parent), path[0]
		i := slices.IndexFunc(entries, func(e entry) bool { return e.key != nil && e.key.Value == step.Key })
		if step.IsIndex && parent.Kind == yaml.SequenceNode && len(entries) == 1 && step.Index == 0 {
			i = 0 // of several items, any may be meant
		}
		var at destination
		switch {
		case i >= 0:
			beside, parent = entries[i], entries[i].value
			continue
		case parent.Kind == yaml.MappingNode && len(entries) > 0:
			if beside.parent != parent {
				beside = entries[len(entries)-1]
			}
			at = destination{line: t.endOf(beside.key), indent: beside.key.Column - 1}
		case parent.Kind == yaml.ScalarNode && parent.Value == "" && parent.Style == 0 && beside.key != nil:
			at = destination{line: beside.key.Line + 1, indent: beside.key.Column - 1 + indentStep}
		default:
			return at, false
		}
		for _, step := range path.Parent() {
			at.parents = append(at.parents, step.Key)
		}
		return at, !slices.ContainsFunc(path, func(step manifest.Step) bool { return step.IsIndex })
	}
	return destination{}, false // the key is there already
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

func (t *Text) startsLine(key *yaml.Node) bool {
	return strings.HasPrefix(t.lines[key.Line-1], strings.Repeat(" ", key.Column-1)+key.Value+":")
}

// startOf returns the first line of the comments that stand right above a key.
func (t *Text) startOf(key *yaml.Node) int {
	line := key.Line
	for line > 1 && isComment(t.lines[line-2]) && indentOf(t.lines[line-2]) == key.Column-1 {
		line--
	}
	return line
}

// endOf returns the line after the value of a key.
func (t *Text) endOf(key *yaml.Node) int {
	end := key.Line + 1
	for i, line := range t.lines[key.Line:] {
		text := strings.TrimSpace(line)
		isItem := indentOf(line) == key.Column-1 && strings.HasPrefix(text+" ", "- ")
		if text != "" && (indentOf(line) >= key.Column || isItem) {
			end = key.Line + i + 2
		} else if text != "" && !isComment(line) {
			break
		}
	}
	return end
}

// withoutKey removes the line of a key, and keeps a comment on it.
func (t *Text) withoutKey(key *yaml.Node) splice {
	_, after, offset := t.around(key.Line, key.Column)
	if comment := strings.Index(after, " #"); comment >= 0 {
		return splice{offset, offset + comment + 1, ""}
	}
	return splice{t.offsetOf(key.Line, 1), t.offsetOf(key.Line+1, 1), ""}
}

// relocate changes only the indentation of a key that is in the right line already.
func (t *Text) relocate(moved entry, to destination, name string) []splice {
	start, end := t.startOf(moved.key), t.endOf(moved.key)
	var parents strings.Builder
	for _, key := range to.parents {
		parents.WriteString(strings.Repeat(" ", to.indent) + key + ":" + t.lineEnd)
		to.indent += indentStep
	}
	first, last := t.offsetOf(start, 1), t.offsetOf(end, 1)
	splices := []splice{{first, first, parents.String()}}
	for line := start; line < end; line++ {
		text, offset := t.lines[line-1], t.starts[line-1]
		if strings.TrimSpace(text) != "" && indentOf(text) >= moved.key.Column-1 {
			splices = append(splices, splice{offset, offset + moved.key.Column - 1, strings.Repeat(" ", to.indent)})
		}
		if key := offset + moved.key.Column - 1; line == moved.key.Line {
			splices = append(splices, splice{key, key + len(moved.key.Value), name})
		}
	}
	splices = slices.DeleteFunc(splices, func(s splice) bool { return t.content[s.start:s.end] == s.text })
	if to.line == start || to.line == end {
		return splices
	}
	block, offset := spliced(t.content[:last], splices)[first:], t.offsetOf(to.line, 1)
	if !strings.HasSuffix(block, t.lineEnd) {
		block += t.lineEnd
	}
	if to.line > len(t.lines) { // the file does not end its last line
		block = t.lineEnd + strings.TrimSuffix(block, t.lineEnd)
	}
	return []splice{{first, last, ""}, {offset, offset, block}}
}
