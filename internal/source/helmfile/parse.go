package helmfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// parse returns the top node of each document that is not empty. helmfile reads YAML 1.2, in which "no" is text.
func (r *reader) parse(file *manifest.File) ([]node, *finding.Finding) {
	var tops []node
	for _, document := range file.Documents() {
		// This also refuses what is past the limits on aliases and nesting.
		if _, err := document.Decode(); err != nil {
			return nil, new(brokenYAML(document, err))
		}
		var parsed yaml.Node
		if err := yaml.Unmarshal([]byte(document.Text), &parsed); err != nil {
			return nil, new(undecodable(document, err))
		}
		if len(parsed.Content) > 0 && parsed.Content[0].Tag != "!!null" {
			r.index(parsed.Content[0], document, nil)
			tops = append(tops, node{parsed.Content[0]})
		}
	}
	return tops, nil
}

func brokenYAML(document *manifest.Document, err error) finding.Finding {
	syntax, isSyntax := errors.AsType[*manifest.SyntaxError](err)
	if !isSyntax {
		return undecodable(document, err)
	}
	found := plain.Explain(document, syntax)
	found.Location.Sensitive = true // any value may go into a Secret
	return found
}

func undecodable(document *manifest.Document, err error) finding.Finding {
	return misshapen(err).In(document.Locate(nil, manifest.AtKey).Concealed())
}

var (
	wrongForm   = regexp.MustCompile(`line (\d+): cannot unmarshal !!(\w+)`)
	repeatedKey = regexp.MustCompile(`line (\d+): mapping key ("[^"]*") already defined`)
	formNames   = map[string]string{"map": "a map", "seq": "a list"}
)

// misshapen words an error of the decoder, which quotes values and names types of Go.
func misshapen(err error) finding.Finding {
	if match := repeatedKey.FindStringSubmatch(err.Error()); match != nil {
		return rule.InvalidHelmfile.New("the key %s is written twice in one map", match[2]).
			Doubted("some releases of helmfile take the last").WithFix("remove one of the two")
	}
	form := "a single value"
	if match := wrongForm.FindStringSubmatch(err.Error()); match != nil && formNames[match[2]] != "" {
		form = formNames[match[2]]
	}
	return rule.InvalidHelmfile.New("helmfile does not take %s here", form).WithFix(`check the indentation, and that each item of a list starts with "- "`)
}

// decode reads a node into a spec or a map of values.
func (r *reader) decode(n node, into any) *finding.Finding {
	err := n.Decode(into)
	if err == nil {
		return nil
	}
	for _, pattern := range []*regexp.Regexp{repeatedKey, wrongForm} {
		if match := pattern.FindStringSubmatch(err.Error()); match != nil {
			line, _ := strconv.Atoi(match[1]) // it is digits
			n = firstOnLine(n, line)
			break
		}
	}
	return new(misshapen(err).InFile(r.at(n)))
}

// firstOnLine returns the outermost node that starts on a line of a document, or else the top.
func firstOnLine(top node, line int) node {
	for queue := []*yaml.Node{top.Node}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		if queue[0].Line == line {
			return node{queue[0]}
		}
	}
	return top
}

// index notes where each node is written. An alias needs no entry, since it is decoded as its anchor.
func (r *reader) index(n *yaml.Node, document *manifest.Document, at manifest.Path) {
	r.origins[n] = document.Below(at)
	for i, child := range n.Content {
		switch key := n.Content[i-i%2]; {
		case n.Kind == yaml.SequenceNode:
			r.index(child, document, at.Index(i))
		case key.Tag == "!!merge":
			r.index(child, document, at)
		default:
			r.index(child, document, at.Child(key.Value))
		}
	}
}

// at returns where a node is written.
func (r *reader) at(n node) manifest.Location { return r.locate(n, manifest.AtValue) }

func (r *reader) locate(n node, part manifest.Part) manifest.Location {
	if !n.isSet() {
		return manifest.Location{File: r.top}
	}
	return guarded(r.origins[n.Node].Locate(nil, part).Location)
}

// guarded keeps a line that may hold a secret out of reports.
func guarded(at manifest.Location) manifest.Location {
	at.Sensitive = at.Sensitive || manifest.SpeaksOfSecret(at.Text)
	return at
}

// misspelt finds the keys of a state and of its releases that helmfile refuses.
// One that is near no known key may be of a newer helmfile.
func (r *reader) misspelt(top node) []finding.Finding {
	findings := r.misspeltIn(top.Node, stateKeys(), "a helmfile")
	var lists struct{ Releases []node }
	if top.Decode(&lists) == nil {
		for _, release := range lists.Releases {
			if release.isMap() {
				findings = append(findings, r.misspeltIn(release.Node, releaseKeys(), "a release")...)
			}
		}
	}
	return findings
}

func (r *reader) misspeltIn(fields *yaml.Node, known []string, what string) []finding.Finding {
	var findings []finding.Finding
	for pair := range slices.Chunk(fields.Content, 2) {
		if likely, isNear := suggest.Closest(pair[0].Value, slices.Values(known)); isNear && !slices.Contains(known, pair[0].Value) {
			findings = append(findings, rule.InvalidHelmfile.New("%s has no field %s", what, pair[0].Value).
				InFile(r.locate(node{pair[0]}, manifest.AtKey)).WithFix("did you mean %s?", likely).
				ReplacingIf(suggest.IsCertain(pair[0].Value, likely, slices.Values(known)), pair[0].Value, likely))
		}
	}
	return findings
}

// table is a map of values.
type table = map[string]any

// copied returns a deep copy of some values, with text for each key, and each other value passed through a function.
func copied(value any, change func(any) any) any {
	switch value := value.(type) {
	case table:
		fields := make(table, len(value))
		for key, item := range value {
			fields[key] = copied(item, change)
		}
		return fields
	case map[any]any:
		fields := make(table, len(value))
		for key, item := range value {
			fields[fmt.Sprint(key)] = copied(item, change)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = copied(item, change)
		}
		return items
	}
	return change(value)
}

func unchanged(value any) any { return value }

func copyOf(values table) table {
	fields, _ := copied(values, unchanged).(table)
	return fields
}
