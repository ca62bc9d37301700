package gitops

import (
	"regexp"

	"github.com/berth-dev/berth/internal/manifest"
)

// Argo CD Vault Plugin finds its Applications by their placeholders, so no source needs to name it.
// One with a path may stand anywhere, and a bare <key> in an object whose annotation has the path.
var (
	vaultPlaceholder = regexp.MustCompile(`<path:[^<>#]+#[^<>]+>`)
	anyPlaceholder   = regexp.MustCompile(`<[^<>\n]+>`)
)

// hideVaultPlaceholders puts a stand-in where the plugin puts a secret.
func (r *render) hideVaultPlaceholders() {
	for i, object := range r.Objects {
		placeholder := vaultPlaceholder
		if object.Has(manifest.Field("metadata", "annotations", "avp.kubernetes.io/path")) {
			placeholder = anyPlaceholder
		}
		if object.Find(nil, placeholder.MatchString) == nil {
			continue
		}
		filled := &manifest.Object{Unstructured: *object.DeepCopy(), Origin: object.Origin}
		for field, value := range object.Leaves(nil) {
			if text, isText := value.(string); isText && placeholder.MatchString(text) {
				setText(filled, field, placeholder.ReplaceAllString(text, standIn))
			}
		}
		r.Objects[i], r.hasStandIns = filled, true
	}
}

// setText changes a field that is there.
func setText(object *manifest.Object, field manifest.Path, text string) {
	parent, _ := field.Parent().In(object.Object)
	switch last := field[len(field)-1]; parent := parent.(type) {
	case map[string]any:
		parent[last.Key] = text
	case []any:
		parent[last.Index] = text
	}
}
