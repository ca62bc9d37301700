package manifest

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// Text returns the string at a field, or "" if there is none.
func (o *Object) Text(field Path) string {
	value, _ := field.In(o.Object)
	text, _ := value.(string)
	return text
}

// Items yields the path of each item of the list at a field.
func (o *Object) Items(field Path) iter.Seq[Path] {
	value, _ := field.In(o.Object)
	items, _ := value.([]any)
	return func(yield func(Path) bool) {
		for i := range items {
			if !yield(field.Index(i)) {
				return
			}
		}
	}
}

// Expand returns the paths that a pattern such as "spec.ports.*.name" stands for, with one for each item of a list at a *.
func (o *Object) Expand(pattern string) []Path {
	return expand(nil, make(Path, 0, 12), o.Object, pattern)
}

// expand reuses the path that it is at, and copies it only for a result.
func expand(found []Path, at Path, content any, pattern string) []Path {
	if pattern == "" {
		return append(found, slices.Clone(at))
	}
	key, rest, _ := strings.Cut(pattern, ".")
	if key != "*" {
		inner, _ := Step{Key: key}.in(content)
		return expand(found, append(at, Step{Key: key}), inner, rest)
	}
	items, _ := content.([]any)
	for i, item := range items {
		found = expand(found, append(at, Step{Index: i, IsIndex: true}), item, rest)
	}
	return found
}

// Existing is Expand for the paths below a field that lead to something.
func (o *Object) Existing(below Path, pattern string) []Path {
	content, _ := below.In(o.Object)
	if !leadsAnywhere(content, pattern) {
		return nil
	}
	return slices.DeleteFunc(expand(nil, slices.Clip(below), content, pattern), func(field Path) bool { return !o.Has(field) })
}

func leadsAnywhere(content any, pattern string) bool {
	key, rest, _ := strings.Cut(pattern, ".")
	if items, _ := content.([]any); key == "*" {
		return slices.ContainsFunc(items, func(item any) bool { return leadsAnywhere(item, rest) })
	}
	inner, _ := Step{Key: key}.in(content)
	return content != nil && (pattern == "" || leadsAnywhere(inner, rest))
}

// Texts returns the strings at the paths of a pattern, but for empty ones.
func (o *Object) Texts(pattern string) []string {
	var texts []string
	for _, field := range o.Expand(pattern) {
		if text := o.Text(field); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Find returns the first field at or below a path whose string a function accepts, or nil. Keys are tried in order.
func (o *Object) Find(below Path, accepts func(text string) bool) Path {
	for field, value := range o.Leaves(below) {
		if text, isText := value.(string); isText && accepts(text) {
			return field
		}
	}
	return nil
}

// Leaves yields each value at or below a path that is no map and no list.
func (o *Object) Leaves(below Path) iter.Seq2[Path, any] {
	return func(yield func(Path, any) bool) {
		if content, found := below.In(o.Object); found {
			walk(below, content, yield)
		}
	}
}

func walk(at Path, content any, yield func(Path, any) bool) bool {
	switch content := content.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(content)) {
			if !walk(at.Child(key), content[key], yield) {
				return false
			}
		}
	case []any:
		for i, item := range content {
			if !walk(at.Index(i), item, yield) {
				return false
			}
		}
	default:
		return yield(at, content)
	}
	return true
}

// Mentions reports whether unstructured content holds a string as a value, outside of some keys.
func Mentions(content any, text string, except ...string) bool {
	switch content := content.(type) {
	case map[string]any:
		for key, child := range content {
			if !slices.Contains(except, key) && Mentions(child, text, except...) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(content, func(child any) bool { return Mentions(child, text, except...) })
	}
	return content == text
}

// EachText calls a function with each string that unstructured content holds as a value, in no order.
func EachText(content any, visit func(string)) {
	switch content := content.(type) {
	case string:
		visit(content)
	case map[string]any:
		for _, child := range content {
			EachText(child, visit)
		}
	case []any:
		for _, child := range content {
			EachText(child, visit)
		}
	}
}

// IsTrue reports whether a field is the boolean true.
func (o *Object) IsTrue(field Path) bool {
	value, _ := field.In(o.Object)
	return value == true
}

// Has reports whether a field is set to anything but null.
func (o *Object) Has(field Path) bool {
	value, _ := field.In(o.Object)
	return value != nil
}

// Block returns the map at a field, or nil.
func (o *Object) Block(field Path) map[string]any {
	value, _ := field.In(o.Object)
	block, _ := value.(map[string]any)
	return block
}

// Int returns the whole number at a field, or 0.
func (o *Object) Int(keys ...string) int {
	value, _ := Field(keys...).In(o.Object)
	number, _ := value.(int64)
	return int(number)
}

// Time returns the RFC 3339 time at a field, or the zero time.
func (o *Object) Time(field Path) time.Time {
	at, _ := time.Parse(time.RFC3339, o.Text(field)) // what is no time is unknown
	return at
}
