package redact

import (
	"encoding/base64"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// Object returns a copy without secrets, which can still be diagnosed. Of a Secret it keeps the keys.
func (r *Redactor) Object(object *manifest.Object) *manifest.Object {
	clean := *object
	clean.Object, _ = r.Content(object.Object).(map[string]any)
	delete(clean.Object, "binaryData")
	if object.GroupKind() != kube.Secret {
		return &clean
	}
	data := clean.Block(manifest.Field("data"))
	for key := range data {
		data[key] = base64.StdEncoding.EncodeToString([]byte(Mask))
	}
	// A tool may keep a copy or a hash of the values in any annotation. With other values, it could not be updated.
	annotations := clean.GetAnnotations()
	for key := range annotations {
		if !strings.HasPrefix(key, "meta.helm.sh/") && !strings.HasPrefix(key, "kubernetes.io/service-account.") {
			annotations[key] = Mask
		}
	}
	clean.SetAnnotations(annotations)
	delete(clean.Object, "stringData")
	delete(clean.Object, "immutable")
	return &clean
}

// Content returns a copy of unstructured content without secrets.
func (r *Redactor) Content(content any) any {
	return cleaner{r, plainMask}.clean("", content, ordinary)
}

// Comparable is Content for the two sides of a diff. Each mask has a tag, so that a secret that changes still
// shows as a change. The text of the diff must pass WithoutTags.
func (r *Redactor) Comparable(content any) any {
	return cleaner{r, taggedMask}.clean("", content, ordinary)
}

var (
	tagSeed = maphash.MakeSeed()
	tagged  = regexp.MustCompile(`\(hidden#[[:xdigit:]]{16}\)`)
)

func taggedMask(secret string) string {
	return fmt.Sprintf("(hidden#%016x)", maphash.String(tagSeed, secret))
}

// WithoutTags turns the masks of Comparable into plain ones.
func WithoutTags(text string) string { return tagged.ReplaceAllLiteralString(text, Mask) }

var (
	// identifierKeys have names by which objects refer to each other, and Kubernetes' own words.
	identifierKeys = []string{
		"apiVersion", "kind", "name", "namespace", "generateName", "uid", "type", "reason", "phase", "op", "key",
		"secretName", "serviceAccountName", "serviceAccount", "claimName", "nodeName", "serviceName",
	}
	// labelKeys have labels, whose values must stay valid.
	labelKeys = []string{"labels", "matchLabels", "matchExpressions", "selector", "nodeSelector"}
	// nameKeys have other names, which an ordinary value of a Secret may happen to equal.
	nameKeys = []string{"image", "path", "mountPath", "subPath", "resources", "verbs", "apiGroups", "resourceNames"}
	// copyKeys are the annotations in which tools keep a whole object.
	copyKeys = []string{
		corev1.LastAppliedConfigAnnotation,
		"kapp.k14s.io/original", "objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied",
	}
)

type cleaner struct {
	redactor *Redactor
	mask     masker
}

// clean hides the known secrets of at least some rank. The key says what the content is.
func (c cleaner) clean(key string, content any, least rank) any {
	switch content := content.(type) {
	case map[string]any:
		return c.cleanMap(content, least)
	case []any:
		clean := make([]any, len(content))
		for i, item := range content {
			clean[i] = c.clean(meaningOfItem(key, content, i), item, least)
		}
		return clean
	case string:
		if holdsPassword(key, content) {
			return c.mask(content)
		}
		return replace(content, c.redactor.find(content, least), c.mask)
	case int64, float64:
		if number := fmt.Sprint(content); holdsPassword(key, number) {
			return c.mask(number)
		}
	}
	return content
}

func (c cleaner) cleanMap(fields map[string]any, least rank) map[string]any {
	clean := make(map[string]any, len(fields))
	for key, value := range fields {
		inner := c
		innerLeast := least
		text, isText := value.(string)
		switch {
		case slices.Contains(copyKeys, key):
			continue
		case isText && slices.Contains(identifierKeys, key):
			innerLeast = max(least, opaque)
			if lowerCaseName.MatchString(text) {
				innerLeast = password
			}
		case slices.Contains(labelKeys, key):
			innerLeast = opaque
			inner.mask = c.labelMask
		case slices.Contains(nameKeys, key), isText && key == "status":
			innerLeast = opaque
		}
		cleanKey := replace(key, merged(c.redactor.findKnown(key, password)), c.mask)
		clean[cleanKey] = inner.clean(meaningOf(key, fields), value, innerLeast)
	}
	return clean
}

// labelMask is a mask that a selector can still be made from.
func (c cleaner) labelMask(secret string) string {
	mask := c.mask(secret)
	if mask == Mask {
		return strings.Trim(Mask, "()")
	}
	return mask
}
