package kube

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Change is one difference between two pod templates.
type Change struct {
	// What names the field, with the items of lists by their names.
	What string
	// Field is its place in one of the two objects.
	Field manifest.Path
	// Before and After are empty for a field that is absent.
	Before, After string
	// IsPrivate means that the values may be secrets, so String leaves them out.
	IsPrivate bool
}

// IsBelow reports whether the field has one of some keys in its path.
func (c Change) IsBelow(keys ...string) bool {
	return slices.ContainsFunc(c.Field, func(step manifest.Step) bool { return slices.Contains(keys, step.Key) })
}

func (c Change) String() string {
	switch {
	case c.After == "":
		return c.What + " is gone"
	case c.IsPrivate && c.Before == "":
		return c.What + " is new"
	case c.IsPrivate:
		return c.What + " differs"
	case c.Before == "":
		return fmt.Sprintf("%s is new, as %s", c.What, c.After)
	}
	return fmt.Sprintf("%s is %s in place of %s", c.What, c.After, c.Before)
}

// TemplateChanges compares what two objects have at spec.template. It leaves out labels, and all annotations but checksums.
func TemplateChanges(before, after *manifest.Object) []Change {
	old, current := templateFields(before), templateFields(after)
	all := maps.Clone(old)
	maps.Copy(all, current)
	var changes []Change
	for _, what := range slices.Sorted(maps.Keys(all)) {
		if a, b := old[what], current[what]; a.text != b.text {
			changes = append(changes, Change{what, all[what].field, a.text, b.text, a.isPrivate || b.isPrivate})
		}
	}
	return changes
}

type fieldValue struct {
	field     manifest.Path
	text      string
	isPrivate bool
}

var (
	// flagWithValue leaves out a letter with its value right behind it.
	flagWithValue = regexp.MustCompile(`^(?:(--?[\w.-]+)=(.*)|(--[\w.-]+|-\w))$`)
	plainValue    = regexp.MustCompile(`^(?:true|false|[:v]?\d{1,5}(?:\.\d{1,3}){0,2} ?(?:[mun]?s|[mhdwy%]|min|days?|[kKMGT]i?[Bb]?)?)$`)
)

// IsPlainValue reports whether a text is a short number, a version, a duration, a quantity or a boolean, and so hardly a secret.
func IsPlainValue(text string) bool { return plainValue.MatchString(text) }

func templateFields(object *manifest.Object) map[string]fieldValue {
	template := manifest.Field("spec", "template")
	fields := map[string]fieldValue{}
	for key, sum := range object.Block(template.Child("metadata", "annotations")) {
		if strings.Contains(key, "checksum") {
			fields["the annotation "+key] = fieldValue{text: fmt.Sprint(sum), isPrivate: true}
		}
	}
	spec := template.Child("spec")
	for field, value := range object.Leaves(spec) {
		what, text := namedPath(object, field, len(spec)), fmt.Sprint(value)
		isSetting := slices.Contains([]string{"args", "command", "value"}, field.LastKey())
		if flag := flagWithValue.FindStringSubmatch(text); flag != nil && field[len(field)-1].IsIndex {
			what, text = namedPath(object, field.Parent(), len(spec))+" "+flag[1]+flag[3], cmp.Or(flag[2], flag[1], flag[3])
		}
		if field.LastKey() != "name" || !field[len(field)-2].IsIndex {
			fields[what] = fieldValue{field, text, isSetting && (manifest.SpeaksOfSecret(what) || !IsPlainValue(text))}
		}
	}
	return fields
}

// namedPath writes a field from some step on. An item of a list stands by its name, so that one which is inserted shifts no other.
func namedPath(object *manifest.Object, field manifest.Path, from int) string {
	var named manifest.Path
	for i, step := range field[from:] {
		if name := object.Text(field[:from+i+1].Child("name")); step.IsIndex && name != "" {
			step = manifest.Step{Key: name}
		}
		named = append(named, step)
	}
	return strings.TrimPrefix(named.String(), "containers.")
}
