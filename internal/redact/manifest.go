package redact

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Manifest returns the content of an object without secrets, to be shown. A Secret keeps its keys, all under data.
// The mask is no base64, so the API server refuses such a Secret, and no real value is overwritten.
func (r *Redactor) Manifest(object *manifest.Object) map[string]any {
	return cleaner{r, plainMask}.manifest(object)
}

// ComparableManifest is Manifest with the masks of Comparable.
func (r *Redactor) ComparableManifest(object *manifest.Object) map[string]any {
	return cleaner{r, taggedMask}.manifest(object)
}

func (c cleaner) manifest(object *manifest.Object) map[string]any {
	clean := c.cleanMap(object.Object, ordinary)
	if isSecret(object) {
		c.maskSecret(object.Object, clean)
	} else {
		c.maskEmbedded(object.Object, clean)
	}
	return clean
}

// maskEmbedded hides ciphertext, and the Secrets that an object holds for a controller or a chart to make.
// It changes the clean copy of some content.
func (c cleaner) maskEmbedded(content, clean any) any {
	switch content := content.(type) {
	case map[string]any:
		fields, isMap := clean.(map[string]any)
		if isMap && (content["kind"] == kube.Secret.Kind && content["data"] != nil || isStringData(content["stringData"])) {
			c.maskSecret(content, fields)
			break
		}
		for key, value := range content {
			if _, isKept := fields[key]; isKept {
				fields[key] = c.maskEmbedded(value, fields[key])
				c.maskGroup(key, value, fields[key])
			}
		}
	case []any:
		items, _ := clean.([]any)
		for i := range items {
			items[i] = c.maskEmbedded(content[i], items[i])
		}
	case string:
		if strings.HasPrefix(content, "ENC[") {
			return c.mask(content)
		}
	}
	return clean
}

// maskGroup hides the entries of a map that is named for the secrets in it, as in the values of a chart that is not at hand.
func (c cleaner) maskGroup(name string, content, clean any) {
	entries, _ := content.(map[string]any)
	fields, isMap := clean.(map[string]any)
	if !isMap || !secretGroupKey.MatchString(name) {
		return
	}
	for key, value := range entries {
		text, _ := value.(string)
		isAboutSecret := descriptiveKey.MatchString(key) || optionKey.MatchString(key) || lookalikeKey.MatchString(key) || key == "key"
		if _, isKept := fields[key]; isKept && !isAboutSecret && !isPlaceholder(text) && !filePath.MatchString(text) {
			fields[key] = c.mask(text)
		}
	}
}

// isStringData tells the values of a Secret from the schema of such a field in a CRD.
func isStringData(content any) bool {
	entries, _ := content.(map[string]any)
	return len(entries) > 0 && entries["type"] != "object"
}

// maskSecret hides each value of a Secret in its clean copy, however short or common it is.
func (c cleaner) maskSecret(secret, clean map[string]any) {
	for field, value := range secret {
		if field == "sops" {
			clean[field] = c.mask(fmt.Sprint(value))
		} else if !slices.Contains(fieldsWithoutValues, field) && field != "name" && value != nil {
			clean[field] = c.maskEach(value)
		}
	}
	written, isMap := secret["data"].(map[string]any)
	plain, hasPlain := secret["stringData"].(map[string]any)
	if !isMap && !hasPlain {
		return
	}
	data := map[string]any{}
	for key, value := range written {
		text := fmt.Sprint(value)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		data[c.redactor.identifier(key)] = c.mask(text)
	}
	for key, value := range plain {
		data[c.redactor.identifier(key)] = c.mask(fmt.Sprint(value))
	}
	clean["data"] = data
	delete(clean, "stringData")
}

func (c cleaner) maskEach(content any) any {
	entries, isMap := content.(map[string]any)
	if !isMap {
		return c.mask(fmt.Sprint(content))
	}
	masked := map[string]any{}
	for key, value := range entries {
		masked[c.redactor.identifier(key)] = c.maskEach(value)
	}
	return masked
}
