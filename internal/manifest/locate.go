package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v4"
	"sigs.k8s.io/yaml"
)

// Locate implements Origin.
func (d *Document) Locate(field Path, part Part) Place {
	at, _ := d.Find(field, part)
	return d.File.Place(at, field)
}

// Find returns the location of a field in the document's own File, untraced.
// If the field is not written, it returns the nearest enclosing one and false.
func (d *Document) Find(field Path, part Part) (at Location, exact bool) {
	node, _ := d.parse()
	if node == nil {
		return Location{File: d.File.Name}, false
	}
	label := firstKey(node)
	for _, step := range field {
		key, value := child(resolve(node), step)
		if value == nil {
			return d.span(label), false
		}
		label, node = key, value
	}
	if value := resolve(node); part != AtKey && value.Kind == yamlnode.ScalarNode && isWritten(value) {
		if at, isFound := d.within(value, part.Span); isFound {
			return at, true
		}
		return d.span(value), true
	}
	return d.span(label), true
}

// Below returns the origin of an object that is a field of the document, such
// as an item of a List.
func (d *Document) Below(field Path) Origin { return subtree{d, field} }

type subtree struct {
	document *Document
	top      Path
}

// File returns the file that an object is written in. That of a plain manifest is known without finding a line.
func (o *Object) File() string {
	if origin, isPlain := o.Origin.(subtree); isPlain && origin.document.File.Trace == nil {
		return origin.document.File.Name
	}
	return o.Locate(nil, AtKey).Location.File
}

func (s subtree) Locate(field Path, part Part) Place {
	return s.document.Locate(s.top.Join(field), part)
}

// child returns the node at one step below parent, and the node that stands for it in a report.
func child(parent *yamlnode.Node, step Step) (label, value *yamlnode.Node) {
	switch {
	case parent.Kind == yamlnode.SequenceNode && step.IsIndex && step.Index < len(parent.Content):
		return firstKey(parent.Content[step.Index]), parent.Content[step.Index]
	case parent.Kind == yamlnode.MappingNode && !step.IsIndex:
		return entry(parent, step.Key, map[*yamlnode.Node]bool{})
	}
	return nil, nil
}

// entry searches backwards, since kubectl takes the last of two equal keys, merged or not.
func entry(mapping *yamlnode.Node, name string, seen map[*yamlnode.Node]bool) (key, value *yamlnode.Node) {
	if mapping.Kind != yamlnode.MappingNode || seen[mapping] {
		return nil, nil
	}
	seen[mapping] = true
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if !isMerge(key) {
			if keyName(key) == name {
				return key, value
			}
			continue
		}
		sources := []*yamlnode.Node{value}
		if value.Kind == yamlnode.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			if key, value := entry(resolve(source), name, seen); value != nil {
				return key, value
			}
		}
	}
	return nil, nil
}

func isMerge(key *yamlnode.Node) bool { return key.Value == "<<" && key.Style == 0 }

// keyName returns a key as kubectl reads it: a plain "on" is "true".
func keyName(key *yamlnode.Node) string {
	key = resolve(key)
	mayBeTyped := len(key.Value) <= len("false") || strings.ContainsAny(key.Value[:1], "+-.0123456789")
	if key.Style == 0 && mayBeTyped {
		if typed, err := yaml.YAMLToJSON([]byte(key.Value)); err == nil && !bytes.ContainsAny(typed[:1], `"[{`) {
			return string(typed)
		}
	}
	return key.Value
}

func resolve(node *yamlnode.Node) *yamlnode.Node {
	if node.Kind == yamlnode.AliasNode {
		return node.Alias
	}
	return node
}

func firstKey(node *yamlnode.Node) *yamlnode.Node {
	if node.Kind == yamlnode.MappingNode && len(node.Content) > 0 {
		return node.Content[0]
	}
	return node
}

const quoted = yamlnode.SingleQuotedStyle | yamlnode.DoubleQuotedStyle

// isWritten is false for the null of a key with nothing after it.
func isWritten(scalar *yamlnode.Node) bool { return scalar.Value != "" || scalar.Style != 0 }

func (d *Document) span(node *yamlnode.Node) Location {
	width := utf8.RuneCountInString(node.Value)
	if node.Style&quoted != 0 {
		width += len(`""`)
	}
	if node.Anchor != "" {
		width += len("& ") + len(node.Anchor)
	}
	return d.at(node.Line, node.Column, width)
}
