package apiserver

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/berth-dev/berth/internal/manifest"
)

// renamedFields leads from the paths in validation errors, which are those of
// upstream's internal types, to the paths that users write.
var renamedFields = map[string]*strings.Replacer{
	CRDKind.Kind: strings.NewReplacer(
		"spec.validation", "spec.versions[0].schema",
		"spec.subresources", "spec.versions[0].subresources",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.selectableFields", "spec.versions[0].selectableFields",
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
		".JSONPath", ".jsonPath",
	),
	"Service": strings.NewReplacer("spec.clusterIPs[0]", "spec.clusterIP"),
}

var templateMetadata = strings.NewReplacer("template.labels", "template.metadata.labels", "template.annotations", "template.metadata.annotations")

// locate finds the field that an error is about, in the object as it was written.
func locate(object *manifest.Object, err *field.Error) (manifest.Path, manifest.Part) {
	text := strings.TrimPrefix(err.Field, "<nil>")
	if renamed, found := renamedFields[object.GetKind()]; found {
		text = renamed.Replace(text)
	}
	if strings.HasPrefix(text, "status.storedVersions") {
		text = "spec.versions"
	}
	path := manifest.ParsePath(text, object.Object)
	if _, isWritten := path.In(object.Object); !isWritten {
		if object.GetKind() == "Secret" && object.Object["stringData"] != nil && strings.HasPrefix(text, "data") && err.Type != field.ErrorTypeRequired {
			text = "stringData" + strings.TrimPrefix(text, "data")
		}
		path = manifest.ParsePath(templateMetadata.Replace(text), object.Object)
	}
	bad := reflect.ValueOf(err.BadValue)
	if bad.Kind() != reflect.String || bad.Len() == 0 {
		return path, manifest.AtValue
	}
	if path.LastKey() == bad.String() {
		return path, manifest.AtKey
	}
	value, _ := path.In(object.Object)
	return narrow(path, value, bad.String())
}

// narrow goes on to the key or item of a map or list that an error quotes.
func narrow(path manifest.Path, value any, bad string) (manifest.Path, manifest.Part) {
	switch value := value.(type) {
	case map[string]any:
		if _, isKey := value[bad]; isKey {
			return path.Child(bad), manifest.AtKey
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if text, _ := value[key].(string); text == bad {
				return path.Child(key), manifest.AtValue
			}
		}
	case []any:
		if i := slices.IndexFunc(value, func(item any) bool { text, _ := item.(string); return text == bad }); i >= 0 {
			return path.Index(i), manifest.AtValue
		}
	}
	return path, manifest.AtValue
}
