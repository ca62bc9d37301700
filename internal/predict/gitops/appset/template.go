package appset

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/manifest"
)

// fillMap fills each key and each text on its own, so that a parameter cannot change the structure.
func (r *run) fillMap(content map[string]any, p parameters) (map[string]any, error) {
	return mapTexts(content, nil, func(_ manifest.Path, text string) (string, error) { return r.fillText(text, p) })
}

// fillGenerator leaves those of a generator's values for later that read its own parameters.
func (r *run) fillGenerator(written map[string]any, outer parameters) (map[string]any, error) {
	if len(outer) == 0 {
		return written, nil
	}
	return mapTexts(written, nil, func(field manifest.Path, text string) (string, error) {
		isOwnValue := field.Parent().LastKey() == "values" && slices.Contains([]string{"git", "clusters"}, field.Parent().Parent().LastKey())
		if !isOwnValue || !r.GoTemplate {
			return r.fillText(text, outer)
		}
		if filled, err := execute(text, outer, []string{"missingkey=error"}); err == nil {
			return filled, nil
		}
		return text, nil
	})
}

type textChange func(field manifest.Path, text string) (string, error)

func mapTexts(content map[string]any, at manifest.Path, change textChange) (map[string]any, error) {
	changed := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(content)) {
		newKey, err := change(at.Child(key), key)
		if err != nil {
			return nil, err
		}
		if changed[newKey], err = changeTexts(content[key], at.Child(key), change); err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func changeTexts(content any, at manifest.Path, change textChange) (_ any, err error) {
	switch content := content.(type) {
	case string:
		return change(at, content)
	case map[string]any:
		return mapTexts(content, at, change)
	case []any:
		changed := make([]any, len(content))
		for i, item := range content {
			if changed[i], err = changeTexts(item, at.Index(i), change); err != nil {
				return nil, err
			}
		}
		return changed, nil
	}
	return content, nil
}

var plainTag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

func (r *run) fillText(text string, p parameters) (string, error) {
	if r.GoTemplate {
		return execute(text, p, r.GoTemplateOptions)
	}
	return plainTag.ReplaceAllStringFunc(text, func(tag string) string {
		if value, isSet := p[strings.TrimSpace(tag[2:len(tag)-2])].(string); isSet {
			return value
		}
		return tag
	}), nil
}

func execute(text string, p parameters, options []string) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	parsed, err := template.New("").Funcs(functions()).Parse(text)
	if err != nil {
		return "", err
	}
	for _, option := range options {
		// Any other one would make the library panic.
		if slices.Contains([]string{"missingkey=error", "missingkey=zero", "missingkey=invalid", "missingkey=default"}, option) {
			parsed.Option(option)
		}
	}
	var filled strings.Builder
	err = parsed.Execute(&filled, map[string]any(p))
	return filled.String(), err
}

// hasBlanks reports whether a template has read a parameter that is not set.
func hasBlanks(application *unstructured.Unstructured) bool {
	isBlank := false
	manifest.EachText(application.Object, func(text string) {
		isBlank = isBlank || strings.Contains(text, "<no value>") || strings.Contains(text, "{{")
	})
	return isBlank
}

var functions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"], functions["slugify"] = normalize, slugify
	functions["toYaml"] = func(value any) (string, error) {
		data, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	functions["fromYaml"] = fromYAML[map[string]any]
	functions["fromYamlArray"] = fromYAML[[]any]
	return functions
})

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

func normalize(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), validation.DNS1123SubdomainMaxLength)], "-.")
}

// slugify takes the name last. Before it may come a length, and whether to cut between words.
func slugify(args ...any) string {
	var name string
	slug.MaxLength, slug.EnableSmartTruncate = 50, true // the library has no other way
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			slug.MaxLength = arg
		case bool:
			slug.EnableSmartTruncate = arg
		case string:
			name = arg
		}
	}
	return slug.Make(normalize(name))
}
