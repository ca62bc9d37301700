package release

import (
	"cmp"
	"context"
	"slices"

	textdiff "github.com/rogpeppe/go-internal/diff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// upstreamMasks stand for the values of a Secret that is on both sides, and show which of them change.
var upstreamMasks = []string{"***", "*** (before)", "*** (after)"}

// unified takes nil for an object that is not there.
func unified(ctx context.Context, before, after *unstructured.Unstructured) string {
	name := (&manifest.Object{Unstructured: *cmp.Or(after, before)}).String()
	text := func(object *unstructured.Unstructured) []byte {
		if object == nil {
			return nil
		}
		shown := withoutServerFields(&manifest.Object{Unstructured: *object})
		delete(shown.Object, "status")
		for _, field := range []string{"data", "stringData"} {
			if values, isMap := shown.Object[field].(map[string]any); isMap && shown.GroupKind() == kube.Secret {
				for key, value := range values {
					if text, _ := value.(string); !slices.Contains(upstreamMasks, text) {
						values[key] = upstreamMasks[0]
					}
				}
			}
		}
		data, _ := yaml.Marshal(redact.From(ctx).Comparable(shown.Object)) // it has come from JSON
		return data
	}
	return redact.WithoutTags(string(textdiff.Diff(name+" (cluster)", text(before), name+" (wanted)", text(after))))
}
