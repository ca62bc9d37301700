package explore

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	yamlnode "go.yaml.in/yaml/v4"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

// examples has the values that a chart shows for each key: in the comments of values.yaml, and in ci/.
type examples map[string][]any

// add notes an example for a key, and for each key below it.
func (e examples) add(key manifest.Path, value any) {
	if len(key) > 0 && !isBlank(value) && !hasPlaceholder(value) {
		e[key.String()] = append(e[key.String()], value)
	}
	switch value := value.(type) {
	case table:
		for name, child := range value {
			e.add(key.Child(name), child)
		}
	case []any:
		for _, item := range value {
			e.add(key.Index(0), item)
		}
	}
}

var placeholder = regexp.MustCompile(`<[^>]*>|\.\.\.|\{\{|\$\{|\w\|\w|: null\n`)

func hasPlaceholder(value any) bool {
	text, _ := yaml.Marshal(value) // it comes from YAML
	return placeholder.Match(text)
}

func (e examples) addFile(file *manifest.File) {
	var values table
	if yaml.Unmarshal([]byte(file.Text), &values) == nil {
		e.add(nil, values)
	}
}

// addComments reads the YAML in the comments of values.yaml. The keys that the templates read tell where each piece belongs.
func (e examples) addComments(file *manifest.File, defaults table, keys *key) {
	keyAt := keysByLine(file)
	lines := strings.Split(file.Text, "\n")
	var before manifest.Path
	for start := 0; start < len(lines); start++ {
		if path := keyAt[start+1]; path != nil {
			before = path
		}
		end := start
		for end < len(lines) && comment.MatchString(lines[end]) {
			end++
		}
		if end == start {
			continue
		}
		at := neighbours{before: before, above: keyAt[start], below: keyAt[end+1]}
		for next := end + 1; at.after == nil && next <= len(lines); next++ {
			at.after = keyAt[next]
		}
		for _, value := range yamlIn(lines[start:end]) {
			e.place(value, at, defaults, keys)
		}
		start = end - 1
	}
}

// neighbours are the keys around a comment. Those above and below touch it, and may be nil.
type neighbours struct{ before, after, above, below manifest.Path }

func (e examples) place(value any, at neighbours, defaults table, keys *key) {
	parents := []manifest.Path{at.below.Parent()}
	if at.below == nil {
		parents = nil
	}
	for parent := at.before; len(parent) > 0; parent = parent.Parent() {
		parents = append(parents, parent)
	}
	entries, _ := value.(table)
	for _, parent := range append(parents, at.after.Parent(), nil) {
		isRead := func(name string) bool { return keys.find(parent).children[name] != nil }
		if names := sortedKeys(entries); len(names) > 0 && isRead(names[0]) && isRead(names[len(names)-1]) {
			if content, _ := parent.In(defaults); isBlank(content) {
				e.add(parent, value)
				return
			}
			for _, name := range names {
				e.add(parent.Child(name), entries[name])
			}
			return
		}
	}
	for _, owner := range []manifest.Path{at.above, at.below} {
		if content, _ := owner.In(defaults); owner != nil && isBlank(content) && (content == nil || kindOf(content) == kindOf(value)) {
			e.add(owner, value)
			return
		}
	}
}

// keysByLine returns the key that each line starts with, outside of lists.
func keysByLine(file *manifest.File) map[int]manifest.Path {
	keyAt := map[int]manifest.Path{}
	var visit func(node *yamlnode.Node, at manifest.Path)
	visit = func(node *yamlnode.Node, at manifest.Path) {
		for i := 0; node.Kind == yamlnode.MappingNode && i+1 < len(node.Content); i += 2 {
			name := node.Content[i]
			if keyAt[name.Line] == nil {
				keyAt[name.Line] = at.Child(name.Value)
			}
			visit(node.Content[i+1], at.Child(name.Value))
		}
	}
	var document yamlnode.Node
	if yamlnode.Unmarshal([]byte(file.Text), &document) == nil && len(document.Content) > 0 {
		visit(document.Content[0], nil)
	}
	return keyAt
}

var (
	comment  = regexp.MustCompile(`^\s*#+`)
	yamlLine = regexp.MustCompile(`^\s*(?:- +\S|["']?[\w./-]+["']?:(?:\s|$))`)
	// proseLine has a colon, and is no YAML all the same.
	proseLine = regexp.MustCompile(`^\s*(?i:refs?|see|examples?|e\.?g\.?|notes?|defaults?|todo|warning|important|deprecated|docs?|usage|optional):`)
)

// yamlIn returns the content of each run of commented lines that is YAML.
func yamlIn(lines []string) []any {
	var values []any
	var run []string
	flush := func() {
		var value any
		if yaml.Unmarshal([]byte(strings.Join(run, "\n")), &value) == nil && !isBlank(value) {
			values = append(values, value)
		}
		run = nil
	}
	for _, line := range lines {
		line = comment.ReplaceAllStringFunc(line, func(opening string) string { return strings.TrimRight(opening, "#") })
		isYAML := yamlLine.MatchString(line) && !proseLine.MatchString(line)
		switch {
		case len(run) > 0 && indentOf(line) > indentOf(run[0]):
		case !isYAML:
			flush()
			continue
		case len(run) > 0 && indentOf(line) < indentOf(run[0]):
			flush()
		}
		run = append(run, line)
	}
	flush()
	return values
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// A schema is as much of a JSON Schema as suggests values.
type schema struct {
	Properties map[string]json.RawMessage `json:"properties"`
	Items      json.RawMessage            `json:"items"`
	Required   []string                   `json:"required"`
	Enum       []any                      `json:"enum"`
	Examples   []any                      `json:"examples"`
}

func (s *search) schemaAt(key manifest.Path) schema {
	return s.schemas.Get(key.String(), func() (found schema) {
		var raw []byte
		if len(key) == 0 {
			for _, file := range s.chart.Files("values.schema.json") {
				raw = []byte(file.Text)
			}
		} else if parent, last := s.schemaAt(key.Parent()), key[len(key)-1]; last.IsIndex {
			raw = parent.Items
		} else {
			raw = parent.Properties[last.Key]
		}
		_ = json.Unmarshal(raw, &found) // a schema may be absent, or just true
		return found
	})
}

// isRequired reports whether the schema asks for a key.
func (s *search) isRequired(key manifest.Path) bool {
	return slices.Contains(s.schemaAt(key.Parent()).Required, key.LastKey())
}
