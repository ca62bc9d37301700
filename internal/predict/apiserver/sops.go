package apiserver

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// removeCiphertext takes out what sops adds to a file, and returns the fields that it had encrypted.
func removeCiphertext(sent content) []manifest.Path {
	if block, _ := sent["sops"].(map[string]any); block["mac"] == nil {
		return nil
	}
	delete(sent, "sops")
	return blankCiphertext(sent, nil)
}

func blankCiphertext(value any, at manifest.Path) (encrypted []manifest.Path) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			encrypted = append(encrypted, blankCiphertext(value[key], at.Child(key))...)
			if isCiphertext(value[key]) {
				value[key] = nil
			}
		}
	case []any:
		for i, item := range value {
			encrypted = append(encrypted, blankCiphertext(item, at.Index(i))...)
			if isCiphertext(item) {
				value[i] = nil
			}
		}
	default:
		if isCiphertext(value) {
			return []manifest.Path{at}
		}
	}
	return encrypted
}

func isCiphertext(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "ENC[")
}
