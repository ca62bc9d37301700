package rendered

import (
	"bytes"

	yamlnode "go.yaml.in/yaml/v3"
)

// YAML writes unstructured content with sorted keys, and folds no long line.
func YAML(content any) []byte {
	var text bytes.Buffer
	encoder := yamlnode.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(content) // it has come from JSON
	return text.Bytes()
}
