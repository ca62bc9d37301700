package gitops

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/fluxcd/pkg/envsubst"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/manifest"
)

// An objectTemplate is the YAML of an object, which is what Flux substitutes in. So a value that looks like a number becomes one.
type objectTemplate struct {
	variables
	object *manifest.Object
	parsed *envsubst.Template
	// unset are the variables that have no value and, in some place, no default. hasDefaults means that others take their default.
	unset       []string
	hasDefaults bool
}

// The clusters of a repository, and two revisions of it, share most of their objects.
var (
	// parsedTemplates are keyed by the address of an object's content, which no one changes.
	parsedTemplates = memo.Recent[unsafe.Pointer, parsedTemplate]{Capacity: 10_000}
	filledContents  = memo.Recent[[sha256.Size]byte, filledContent]{Capacity: 16 << 20}
)

type parsedTemplate struct {
	*envsubst.Template
	err error
}

func parseTemplate(object *manifest.Object) parsedTemplate {
	written, err := yaml.Marshal(object.Object)
	if err != nil {
		return parsedTemplate{err: err}
	}
	parsed, err := envsubst.Parse(string(written))
	return parsedTemplate{parsed, err}
}

type filledContent struct {
	fields map[string]any
	err    error
}

func decodeFilled(text string) (content filledContent) {
	data, err := yaml.YAMLToJSON([]byte(text))
	content.err = cmp.Or(err, utiljson.Unmarshal(data, &content.fields))
	return content
}

func (v variables) templateOf(object *manifest.Object) (objectTemplate, error) {
	t := objectTemplate{variables: v, object: object}
	parsed := parsedTemplates.Get(reflect.ValueOf(object.Object).UnsafePointer(), 1, func() parsedTemplate { return parseTemplate(object) })
	if t.parsed = parsed.Template; parsed.err != nil {
		return t, parsed.err
	}
	lacked := map[string]bool{}
	_, err := t.parsed.Execute(func(name string) (string, bool) {
		value, isSet := v.values[name]
		if !isSet {
			lacked[name] = true
		}
		return value, true
	})
	if err != nil {
		return t, err
	}
	for _, name := range slices.Sorted(maps.Keys(lacked)) {
		// It fails only for a variable that has no default.
		if _, err := t.parsed.Execute(func(other string) (string, bool) { return v.values[other], other != name }); err != nil {
			t.unset = append(t.unset, name)
		}
	}
	t.hasDefaults = len(lacked) > len(t.unset)
	return t, nil
}

// fill gives one value to all unset variables. isGuess means that a stand-in went in.
func (t objectTemplate) fill(unsetValue string) (filled *manifest.Object, isGuess bool, err error) {
	text, err := t.parsed.Execute(func(name string) (string, bool) {
		value := t.values[name]
		if slices.Contains(t.unset, name) {
			value = unsetValue
		}
		isGuess = isGuess || hasStandIn(value)
		return strings.ReplaceAll(value, "\n", ""), true
	})
	if err != nil {
		return nil, isGuess, err
	}
	content := filledContents.Get(sha256.Sum256([]byte(text)), len(text), func() filledContent { return decodeFilled(text) })
	filled = &manifest.Object{Origin: t.object.Origin}
	filled.Object = content.fields
	return filled, isGuess, content.err
}
