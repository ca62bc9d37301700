package rendered

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// A Field is one difference within an object. Its JSON form is part of Berth's interface.
type Field struct {
	// Path has the name of a list's item in place of its position, where it has one: "spec.containers[web].image".
	Path string `json:"path"`
	// Before and After are nil where the field is not set.
	Before any `json:"before,omitempty"`
	After  any `json:"after,omitempty"`
	// Lines show the difference. Each starts with "-", "+" or a space.
	Lines []string `json:"-"`
}

// A difference is a Field whose masks still have their tags.
type difference struct {
	path          manifest.Path
	label         string
	before, after any
}

func (d difference) child(key string, before, after any) difference {
	step := manifest.Field(key).String()
	if d.label != "" && !strings.HasPrefix(step, "[") {
		step = "." + step
	}
	return difference{d.path.Child(key), d.label + step, before, after}
}

func (d difference) item(i int, name string, before, after any) difference {
	return difference{d.path.Index(i), d.label + "[" + name + "]", before, after}
}

// split returns the smallest parts in which two values differ.
func (d difference) split() []difference {
	if reflect.DeepEqual(d.before, d.after) || d.isBlank(d.before) && d.isBlank(d.after) {
		return nil
	}
	oldFields, wasMap := d.before.(map[string]any)
	newFields, isMap := d.after.(map[string]any)
	isMetadata := slices.Contains([]string{"labels", "annotations"}, d.path.LastKey())
	if wasMap && isMap || isMetadata && (wasMap && d.after == nil || isMap && d.before == nil) {
		var parts []difference
		for _, key := range sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))) {
			parts = append(parts, d.child(key, oldFields[key], newFields[key]).split()...)
		}
		return parts
	}
	oldItems, wasList := d.before.([]any)
	if newItems, isList := d.after.([]any); wasList && isList {
		return d.splitList(oldItems, newItems)
	}
	return []difference{d}
}

// isBlank is true of what means the same as no field. Most empty maps do not, as emptyDir and a selector show.
func (d difference) isBlank(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0 && slices.Contains(blankableKeys, d.path.LastKey())
	case map[string]any:
		return len(value) == 0 && slices.Contains(blankableKeys, d.path.LastKey())
	}
	return value == nil
}

var blankableKeys = []string{
	"labels", "annotations", "resources", "nodeSelector", "data", "env", "envFrom", "volumes", "volumeMounts",
	"tolerations", "imagePullSecrets", "initContainers", "topologySpreadConstraints",
}

// itemKeys are the fields that may tell the items of a list apart.
var itemKeys = []string{"mountPath", "name", "alert", "secretKey", "host", "containerPort", "port"}

func (d difference) splitList(before, after []any) []difference {
	for _, key := range itemKeys {
		oldNames, newNames := namesOf(before, key), namesOf(after, key)
		if oldNames != nil && newNames != nil {
			return d.splitNamed(before, after, oldNames, newNames)
		}
	}
	if len(before) != len(after) {
		return []difference{d}
	}
	var parts []difference
	for i, old := range before {
		isOld := func(item any) bool { return reflect.DeepEqual(item, old) }
		if _, isMap := old.(map[string]any); !isOld(after[i]) && (!isMap || slices.ContainsFunc(after, isOld)) {
			return []difference{d} // words and items that have shifted read better as lines
		}
		parts = append(parts, d.item(i, fmt.Sprint(i), old, after[i]).split()...)
	}
	return parts
}

// namesOf returns nil unless each item has a value of its own under a key.
func namesOf(items []any, key string) []string {
	var names []string
	for _, item := range items {
		switch name, _ := manifest.Field(key).In(item); name.(type) {
		case string, int64:
			names = append(names, fmt.Sprint(name))
		default:
			return nil
		}
	}
	if len(sortedSet(names)) < len(names) {
		return nil
	}
	return names
}

func (d difference) splitNamed(before, after []any, oldNames, newNames []string) []difference {
	var parts []difference
	var oldOrder, newOrder []any
	for i, name := range oldNames {
		if slices.Contains(newNames, name) {
			oldOrder = append(oldOrder, name)
		} else {
			parts = append(parts, d.item(i, name, before[i], nil))
		}
	}
	for i, name := range newNames {
		var old any
		if at := slices.Index(oldNames, name); at >= 0 {
			old, newOrder = before[at], append(newOrder, name)
		}
		parts = append(parts, d.item(i, name, old, after[i]).split()...)
	}
	if !slices.Equal(oldOrder, newOrder) {
		parts = append(parts, difference{d.path, d.label + " (order)", oldOrder, newOrder})
	}
	return parts
}

func (d difference) field() Field {
	return Field{Path: redact.WithoutTags(d.label), Before: withoutTags(d.before), After: withoutTags(d.after), Lines: d.lines()}
}

func withoutTags(content any) any { return MapTexts(content, redact.WithoutTags) }

// MapTexts returns a copy of unstructured content in which each key and each string has passed a function.
func MapTexts(content any, change func(string) string) any {
	switch content := content.(type) {
	case map[string]any:
		changed := make(map[string]any, len(content))
		for key, value := range content {
			changed[change(key)] = MapTexts(value, change)
		}
		return changed
	case []any:
		changed := make([]any, len(content))
		for i, item := range content {
			changed[i] = MapTexts(item, change)
		}
		return changed
	case string:
		return change(content)
	}
	return content
}

// Elision is the line that stands for unchanged ones.
const Elision = "  ..."

func (d difference) lines() []string {
	before, after := textOf(d.before), textOf(d.after)
	if before == after { // they differ in their type or in a last line break
		before, after = fmt.Sprintf("%#v\n", d.before), fmt.Sprintf("%#v\n", d.after)
	}
	const headerLines = 4 // the command, two names, and the start of the first hunk
	unified := strings.Split(strings.TrimSuffix(string(textdiff.Diff("a", []byte(before), "b", []byte(after))), "\n"), "\n")
	var lines []string
	for _, line := range unified[min(headerLines, len(unified)):] {
		if strings.HasPrefix(line, "@@") {
			lines = append(lines, Elision)
		} else {
			lines = append(lines, redact.WithoutTags(line[:1]+" "+line[1:]))
		}
	}
	return lines
}

// textOf writes a value as YAML, and a text of several lines as it is.
func textOf(value any) string {
	if text, _ := value.(string); strings.Contains(text, "\n") {
		return strings.TrimSuffix(text, "\n") + "\n"
	} else if value == nil {
		return ""
	}
	return string(YAML(value))
}
