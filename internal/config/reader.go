package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A reader reads YAML strictly and collects the mistakes in it. It works on
// nodes, which keep their lines and their spelling: 1.30 is not 1.3.
type reader struct {
	file     *manifest.File
	mistakes []mistake
}

type mistake struct {
	at      manifest.Location
	problem string
}

func (m mistake) Error() string { return m.at.String() + ": " + m.problem }

// fields holds the function that reads the value of each key of a map.
type fields map[string]func(*yaml.Node)

func (r *reader) locate(node *yaml.Node) manifest.Location {
	return r.file.At(node.Line, node.Column, utf8.RuneCountInString(node.Value))
}

func (r *reader) fail(node *yaml.Node, format string, args ...any) {
	r.mistakes = append(r.mistakes, mistake{r.locate(node), fmt.Sprintf(format, args...)})
}

func (r *reader) failToParse(err error) {
	if several, is := errors.AsType[*yaml.LoadErrors](err); is && len(several.Errors) > 0 {
		err = several.Errors[0]
	}
	found := mistake{manifest.Location{File: r.file.Name}, err.Error()}
	if precise, is := errors.AsType[*yaml.LoadError](err); is {
		found = mistake{r.file.At(precise.Mark.Line, precise.Mark.Column, 1), precise.Message}
	}
	found.problem = "this is not valid YAML: " + found.problem
	if _, value, _ := strings.Cut(found.at.Text, " *"); value != "" {
		found.problem += `; quote a pattern that starts with "*"`
	} else if strings.HasPrefix(strings.TrimLeft(found.at.Text, " "), "\t") {
		found.problem += "; indent with spaces, not tabs"
	}
	r.mistakes = append(r.mistakes, found)
}

// err returns the mistakes in the order of their lines. An alias may have repeated one.
func (r *reader) err() error {
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int {
		return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column)
	})
	var errs []error
	for _, m := range slices.Compact(r.mistakes) {
		errs = append(errs, m)
	}
	return errors.Join(errs...)
}

// document returns the file's one document, or an empty map.
func (r *reader) document() *yaml.Node {
	root := &yaml.Node{Kind: yaml.MappingNode}
	for decoder := yaml.NewDecoder(strings.NewReader(r.file.Text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.failToParse(err)
			return root
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root.Line != 0:
			r.fail(document.Content[0], `a second document starts here: remove the "---" above`)
		default:
			root = document.Content[0]
		}
	}
}

// fields reads a map, and reports whether it did so without a mistake.
func (r *reader) fields(node *yaml.Node, known fields, required ...string) bool {
	before := len(r.mistakes)
	names := slices.Sorted(maps.Keys(known))
	if node.Kind != yaml.MappingNode {
		r.fail(node, "expected a map; its keys are %s", finding.List(names))
		return false
	}
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil { // follows merge keys, and refuses a key that is written twice
		r.failToParse(err)
		return false
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if read, isKnown := known[key]; isKnown {
			read(resolve(&value))
		} else if likely, found := suggest.Closest(key, slices.Values(names)); found {
			r.fail(keyOf(node, key), "unknown key %q: did you mean %q?", key, likely)
		} else {
			r.fail(keyOf(node, key), "unknown key %q: the keys here are %s", key, finding.List(names))
		}
	}
	for _, key := range required {
		if _, isGiven := values[key]; !isGiven && len(r.mistakes) == before {
			r.fail(node, "this entry needs a %s", key)
		}
	}
	return len(r.mistakes) == before
}

// list reads each item of a list. A key with nothing after it is an empty list.
func (r *reader) list(read func(*yaml.Node)) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.Kind != yaml.SequenceNode && !isNull(node) {
			r.fail(node, `expected a list: start each entry with "- "`)
			return
		}
		for _, item := range node.Content {
			read(resolve(item))
		}
	}
}

// text reads one value as it is written. An empty one is a mistake, since it would widen an Ignore.
func (r *reader) text(into *string, checks ...func(string) error) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.Kind != yaml.ScalarNode {
			r.fail(node, "expected text, not a map or a list")
			return
		}
		if isNull(node) || node.Value == "" {
			r.fail(node, "the value is missing")
			return
		}
		*into = node.Value
		for _, check := range checks {
			if err := check(node.Value); err != nil {
				r.fail(node, "%v", err)
			}
		}
	}
}

// texts reads a list of values, or a single one.
func (r *reader) texts(into *[]string, checks ...func(string) error) func(*yaml.Node) {
	readItem := func(node *yaml.Node) {
		var item string
		r.text(&item, checks...)(node)
		*into = append(*into, item)
	}
	return func(node *yaml.Node) {
		switch {
		case node.Kind != yaml.SequenceNode:
			readItem(node)
		case len(node.Content) == 0:
			r.fail(node, "the list is empty: fill it, or remove its key")
		default:
			r.list(readItem)(node)
		}
	}
}

func (r *reader) boolean(into *bool) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if isNull(node) || node.Decode(into) != nil {
			r.fail(node, "expected true or false")
		}
	}
}

// keyOf returns the node of a key, or the map itself if the key was merged into it.
func keyOf(mapping *yaml.Node, key string) *yaml.Node {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == key {
			return entry[0]
		}
	}
	return mapping
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
