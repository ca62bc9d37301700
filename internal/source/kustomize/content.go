package kustomize

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// contentOf returns a built object as "kustomize build" prints it, but for the annotation of its origin.
func contentOf(built *resource.Resource) (map[string]any, error) {
	if origin, err := built.GetOrigin(); err != nil {
		return nil, err
	} else if origin != nil {
		if err := built.SetOrigin(nil); err != nil {
			return nil, err
		}
	}
	if content, isPlain := plainContent(built.YNode()); isPlain {
		fields, _ := content.(map[string]any)
		return fields, nil
	}
	return throughJSON(built)
}

// plainContent spares a node the way through YAML and JSON. It gives up on all that this way might change or refuse.
func plainContent(node *yaml.Node) (content any, isPlain bool) {
	switch node.Kind {
	case yaml.ScalarNode:
		return plainScalar(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], isPlain = plainContent(item); !isPlain {
				return nil, false
			}
		}
		return items, node.ShortTag() == yaml.NodeTagSeq
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			key, _ := plainContent(pair[0])
			name, isText := key.(string)
			if fields[name], isPlain = plainContent(pair[len(pair)-1]); !isText || !isPlain || name == "<<" {
				return nil, false
			}
		}
		return fields, 2*len(fields) == len(node.Content) && node.ShortTag() == yaml.NodeTagMap
	}
	return nil, false
}

func plainScalar(node *yaml.Node) (content any, isPlain bool) {
	switch tag := node.ShortTag(); {
	case tag == yaml.NodeTagString:
		// The encoder has faults with blocks of text that are folded or start with white space.
		isOddBlock := strings.Contains(node.Value, "\n") && (node.Style&yaml.FoldedStyle != 0 || strings.ContainsAny(node.Value[:1], " \t\n"))
		return node.Value, utf8.ValidString(node.Value) && !isOddBlock
	case node.Style != 0:
		return nil, false
	case tag == yaml.NodeTagBool:
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	case tag == yaml.NodeTagNull:
		return nil, node.Value == "null"
	case tag == yaml.NodeTagInt:
		number, _ := strconv.ParseInt(node.Value, 10, 64) // any other notation differs below
		return number, strconv.FormatInt(number, 10) == node.Value
	}
	return nil, false
}

func throughJSON(built *resource.Resource) (content map[string]any, err error) {
	data, err := built.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &content)
	}
	return content, err
}
