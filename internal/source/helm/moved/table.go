package moved

import (
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
)

// unset stands for the absence of a value, where nil would delete the chart's default.
type unset struct{}

// with returns a copy of some values with another at a key. It shares all that it does not change.
func with(values Table, key manifest.Path, value any) Table {
	changed := Table{}
	maps.Copy(changed, values)
	name := key[0].Key
	_, isRemoval := value.(unset)
	switch below, isTable := values[name].(Table); {
	case len(key) == 1 && isRemoval:
		delete(changed, name)
	case len(key) == 1:
		changed[name] = value
	case isTable || !isRemoval:
		below = with(below, key[1:], value)
		if changed[name] = below; len(below) == 0 {
			delete(changed, name)
		}
	}
	return changed
}

// leavesOf returns the keys of all that is no map. A list is one value, as it is to Helm.
func leavesOf(value any, at manifest.Path) []manifest.Path {
	values, isTable := value.(Table)
	if !isTable {
		return []manifest.Path{at}
	}
	var leaves []manifest.Path
	for _, key := range slices.Sorted(maps.Keys(values)) {
		leaves = append(leaves, leavesOf(values[key], at.Child(key))...)
	}
	return leaves
}

func overlaid(values, over Table) Table {
	for _, key := range leavesOf(over, nil) {
		value, _ := key.In(over)
		values = with(values, key, value)
	}
	return values
}

// Replaced returns a copy of some values, with one text in place of each that a function picks.
func Replaced(values Table, picks func(text string) bool, replacement string) (_ Table, isChanged bool) {
	for _, key := range leavesOf(values, nil) {
		if value, _ := key.In(values); value != nil {
			if text := scalarText(value); text != "" && picks(text) {
				values, isChanged = with(values, key, replacement), true
			}
		}
	}
	return values, isChanged
}

// marker is text that no chart has, and that is valid in a name.
const marker = "zq9x"

// contrastsTo returns what to put in place of a value, to see whether a chart reads it. The first is the most telling.
func contrastsTo(value any) []any {
	switch value := value.(type) {
	case bool:
		return []any{!value}
	case string:
		return []any{value + marker, unset{}}
	case float64:
		return []any{value + 1, unset{}}
	case int64:
		return []any{value + 1, unset{}}
	case []any:
		if len(value) > 0 {
			return []any{[]any{}}
		}
	}
	return []any{unset{}}
}
