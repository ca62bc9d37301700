package manifest

import (
	"regexp"
	"strings"

	yamlnode "go.yaml.in/yaml/v4"

	"github.com/berth-dev/berth/internal/base/limit"
)

// nodeWeight is roughly what a value takes in memory, beside its text.
const nodeWeight = 16

// deepestParsed is where the parsers of Kubernetes give up.
const deepestParsed = 10_000

var anchor = regexp.MustCompile(`&[\w-]+(?:\s|[\[{"'])`)

// expandsTooFar weighs the aliases of a document, without expanding them.
func (d *Document) expandsTooFar() bool {
	if d.isJSON || !strings.Contains(d.Text, "*") || !anchor.MatchString(d.Text) {
		return false
	}
	root, _ := d.parse() // what cannot be parsed does not expand
	if root == nil {
		return false
	}
	var added limit.Bytes
	weights := map[*yamlnode.Node]limit.Bytes{}
	var weigh func(*yamlnode.Node) limit.Bytes
	weigh = func(node *yamlnode.Node) limit.Bytes {
		if node.Kind == yamlnode.AliasNode {
			if added > limit.Aliases.Max() {
				return 0
			}
			added += weights[node.Alias]
			return weights[node.Alias]
		}
		weight := limit.Bytes(nodeWeight + len(node.Value))
		for _, child := range node.Content {
			weight += weigh(child)
		}
		if node.Anchor != "" {
			weights[node] = weight
		}
		return weight
	}
	weigh(root)
	return added > limit.Aliases.Max()
}

// nestsTooDeeply walks the content only if the text has enough of the signs that open a level, or has aliases.
func (d *Document) nestsTooDeeply(content any) bool {
	signs := 0
	for _, sign := range []string{":", "-", "?", "[", "{"} {
		signs += strings.Count(d.Text, sign)
	}
	return (limit.Count(signs) >= limit.Nesting.Max() || strings.Contains(d.Text, "*")) && isDeeper(content, limit.Nesting.Max())
}

func isDeeper(content any, levels limit.Count) bool {
	switch content := content.(type) {
	case map[string]any:
		for _, value := range content {
			if levels == 0 || isDeeper(value, levels-1) {
				return true
			}
		}
	case []any:
		for _, item := range content {
			if levels == 0 || isDeeper(item, levels-1) {
				return true
			}
		}
	}
	return false
}

func (d *Document) refusal(exceeded *limit.ExceededError) *SyntaxError {
	// The line itself may be endless.
	return &SyntaxError{Problem: exceeded.Error(), Exceeded: exceeded, At: Location{File: d.File.Name, Line: d.at(1, 1, 1).Line}}
}
