package paste

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// An entry is one "Key: value" of what kubectl describe prints, with the lines that go on with it.
// Its indentation is often lost on the way, so the entries are a flat list.
type entry struct {
	key, value string
	line       int
	indent     int
	// isItem means that the key is the name of a container or a volume.
	isItem bool
	more   []entry
}

// values returns the value and the lines below it, but for kubectl's words for nothing.
func (e entry) values() []entry {
	return slices.DeleteFunc(append([]entry{{value: e.value, line: e.line}}, e.more...), func(v entry) bool { return v.value == "" || v.value == "<none>" || v.value == "<unset>" })
}

// An outline is the entries of one description, or of a part of it.
type outline []entry

var (
	entryLine = regexp.MustCompile(`^((?:[A-Z][A-Za-z-]*[a-z][A-Za-z]*|IPs?|API|UID)(?:[ /][A-Za-z()-]+){0,6}):(?:\s+(.*))?$`)
	itemLine  = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]*):$`)
	// listKeys have lines below them that may look like entries.
	listKeys = []string{"Args", "Command", "Environment", "Annotations", "Labels", "Message", "Events", "Rules"}
	// openers are where people start to copy.
	openers = map[string][]string{
		"Name":            {"Namespace", "Labels", "Roles", "Priority", "Node", "Selector"},
		"Namespace":       {"StorageClass", "Priority", "Selector"},
		"Containers":      nil,
		"Init Containers": nil,
		"State":           {"Reason", "Started"},
		"Last State":      {"Reason"},
	}
)

func (s *scanner) startsDescription(line int) bool {
	match := entryLine.FindStringSubmatch(s.peek(line))
	if match == nil {
		return false
	}
	followers, isOpener := openers[match[1]]
	next, _, _ := strings.Cut(s.peek(line+1), ":")
	return isOpener && (slices.Contains(followers, next) || followers == nil && itemLine.MatchString(s.peek(line+1)))
}

// readOutline reads up to the end of a description.
func (s *scanner) readOutline() outline {
	var o outline
	base, isIndented := indentOf(s.lines[s.next]), false
	for start := s.next; !s.endsBlock(s.next); s.next++ {
		text, indent := s.peek(s.next), indentOf(s.lines[s.next])
		next, match := entry{value: text, line: s.next, indent: indent}, entryLine.FindStringSubmatch(text)
		isInList := len(o) > 0 && indent > o[len(o)-1].indent && slices.Contains(listKeys, o[len(o)-1].key)
		following, _, _ := strings.Cut(s.peek(s.next+1), ":")
		switch {
		case text == "":
			if after := s.next + 1; after >= len(s.lines) || indentOf(s.lines[after]) <= base && !entryLine.MatchString(s.peek(after)) {
				return o
			}
		case s.next > start && indent <= base && strings.HasPrefix(text, "Name:") && s.startsDescription(s.next):
			return o
		case len(o) > 0 && o[len(o)-1].key != "Events" && startsEvents.MatchString(text):
			o = append(o, entry{key: "Events", line: s.next, indent: base, more: []entry{next}})
		case match != nil && !isInList:
			next.key, next.value = match[1], match[2]
			o = append(o, next)
		case !isInList && itemLine.MatchString(text) && slices.Contains([]string{"Container ID", "Image", "Type"}, following):
			o = append(o, entry{key: strings.TrimSuffix(text, ":"), line: s.next, indent: indent, isItem: true})
		case len(o) == 0, indent <= base && (isIndented || o[len(o)-1].key == "Events" && !eventRow.MatchString(text) && !isEventHeading(text)) && !ellipsis.MatchString(text):
			return o
		default:
			o[len(o)-1].more = append(o[len(o)-1].more, next)
		}
		isIndented = isIndented || indent > base
	}
	return o
}

// startsEvents finds them where someone has cut out what lies above, with their key.
var startsEvents = regexp.MustCompile(`^(?:Type +Reason +Age|Warning +[A-Z]\w+ +\d)`)

func (o outline) find(keys ...string) entry {
	if i := slices.IndexFunc(o, func(e entry) bool { return !e.isItem && slices.Contains(keys, e.key) }); i >= 0 {
		return o[i]
	}
	return entry{}
}

func (o outline) has(keys ...string) bool { return o.find(keys...).key != "" }

func (o outline) text(keys ...string) string {
	if values := o.find(keys...).values(); len(values) > 0 {
		return values[0].value
	}
	return ""
}

// from returns the entries after the first with a key, up to one that starts something else.
func (o outline) from(key string, until ...string) outline {
	start := slices.IndexFunc(o, func(e entry) bool { return e.key == key && !e.isItem })
	if start < 0 {
		return nil
	}
	return o[start+1:].before(until...)
}

func (o outline) before(keys ...string) outline {
	if end := slices.IndexFunc(o, func(e entry) bool { return !e.isItem && slices.Contains(keys, e.key) }); end >= 0 {
		return o[:end]
	}
	return o
}

// items splits the entries at each container or volume.
func (o outline) items() []outline {
	var items []outline
	for _, e := range o {
		if e.isItem {
			items = append(items, nil)
		}
		if len(items) > 0 {
			items[len(items)-1] = append(items[len(items)-1], e)
		}
	}
	return items
}

// pairs reads labels, selectors and annotations. It is nil where the entry is not shown.
func (e entry) pairs() map[string]string {
	if e.key == "" {
		return nil
	}
	pairs := map[string]string{}
	for _, line := range e.values() {
		if key, value, isAnnotation := strings.Cut(line.value+" ", ": "); isAnnotation && !strings.Contains(key, "=") {
			pairs[key] = strings.TrimSpace(value)
			continue
		}
		for pair := range strings.SplitSeq(line.value, ",") {
			if key, value, isPair := strings.Cut(pair, "="); isPair {
				pairs[key] = value
			}
		}
	}
	return pairs
}

// marks is the origin of an object that was described: the lines of some fields, by their paths within a pod's spec or the object.
type marks struct {
	file  string
	lines map[string]int
}

func (m marks) set(field manifest.Path, e entry) {
	if e.key != "" || e.value != "" {
		m.lines[field.String()] = e.line
	}
}

func (m marks) Locate(field manifest.Path, _ manifest.Part) manifest.Place {
	if template := manifest.Field("spec", "template"); field.HasPrefix(template) {
		field = field[len(template):]
	}
	// The line that only names the object tells less than the evidence of a finding.
	if len(m.lines) == 1 && field.HasPrefix(manifest.Field("spec")) {
		return manifest.Place{Location: manifest.Location{File: m.file}}
	}
	for ; len(field) > 0; field = field.Parent() {
		if line, isMarked := m.lines[field.String()]; isMarked {
			return manifest.Place{Location: manifest.Location{File: m.file, Line: line + 1}}
		}
	}
	return manifest.Place{Location: manifest.Location{File: m.file, Line: m.lines[""] + 1}}
}
