package rendered

import (
	"bytes"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
)

// YAML writes unstructured content with sorted keys, and folds no long line.
func YAML(content any) []byte {
	var text bytes.Buffer
	encoder := yamlnode.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(withQuotes(content)) // it has come from JSON
	return text.Bytes()
}

// withQuotes returns a copy in which the texts are quoted that the encoder would write as a block which cannot be read back.
func withQuotes(content any) any {
	switch content := content.(type) {
	case map[string]any:
		quoted := make(map[string]any, len(content))
		for key, value := range content {
			quoted[key] = withQuotes(value)
		}
		return quoted
	case []any:
		quoted := make([]any, len(content))
		for i, item := range content {
			quoted[i] = withQuotes(item)
		}
		return quoted
	case string:
		if strings.Contains(content, "\n") && strings.ContainsAny(content[:1], " \t\n") {
			return &yamlnode.Node{Kind: yamlnode.ScalarNode, Style: yamlnode.DoubleQuotedStyle, Value: content}
		}
	}
	return content
}
