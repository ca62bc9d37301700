package apiserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	crdconfigurations "k8s.io/apiextensions-apiserver/pkg/client/applyconfiguration"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// applySchema tells server-side apply the key of each list.
var applySchema = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(scheme())
})

var crdApplySchema = sync.OnceValue(func() managedfields.TypeConverter {
	return crdconfigurations.NewTypeConverter(scheme())
})

// hasApplySchema is false for APIService, whose client has none.
func hasApplySchema(gvk schema.GroupVersionKind) bool {
	return gvk.Group != "apiregistration.k8s.io"
}

// duplicateItems finds the lists that server-side apply cannot merge.
func duplicateItems(sent content) []Fault {
	if !mayRepeatKey("", sent) {
		return nil
	}
	_, err := toTyped(sent)
	problems, _ := errors.AsType[typed.ValidationErrors](err)
	var faults []Fault
	for _, problem := range problems {
		key, isDuplicate := strings.CutPrefix(problem.ErrorMessage, "duplicate entries for key ")
		if !isDuplicate {
			continue
		}
		field := resolveKeyedPath(problem.Path+key, sent)
		fault := refusal(rule.DuplicateListItem, field, "%s has two items with %s", field.Parent(), strings.Trim(key, "[=]")).
			withFix("keep one of the two")
		fault.RefusedIn, fault.Upstream = ServerSide, problem.Error()
		faults = append(faults, *fault)
	}
	slices.SortFunc(faults, func(a, b Fault) int { return strings.Compare(a.Upstream, b.Upstream) })
	return faults
}

var (
	keyedStep = regexp.MustCompile(`\.([^.\[]+)|\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]`)
	keyPart   = regexp.MustCompile(`(\w*)=("(?:[^"\\]|\\.)*"|[^,]*)`)
)

// resolveKeyedPath reads a path such as .containers[name="a"].env[name="B"], taking the last item with each key.
func resolveKeyedPath(text string, sent content) manifest.Path {
	var path manifest.Path
	for _, step := range keyedStep.FindAllStringSubmatch(text, -1) {
		if name := step[1]; name != "" {
			path = path.Child(name)
			continue
		}
		value, _ := path.In(sent)
		items, _ := value.([]any)
		last := 0
		for i, item := range items {
			if step[2] == fmt.Sprint(i) || hasKey(item, step[2]) {
				last = i
			}
		}
		path = path.Index(last)
	}
	return path
}

func hasKey(item any, key string) bool {
	parts := keyPart.FindAllStringSubmatch(key, -1)
	for _, part := range parts {
		value := item
		if fields, isMap := item.(map[string]any); isMap {
			value = fields[part[1]]
		}
		// A part of the key that is not written has its default.
		if value != nil && fmt.Sprintf("%#v", value) != part[2] {
			return false
		}
	}
	return len(parts) > 0
}
