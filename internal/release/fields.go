package release

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// fieldsOf returns the fields of a live object that some of its managers own. It leaves out the status.
func fieldsOf(live *manifest.Object, counts func(metav1.ManagedFieldsEntry) bool) *fieldpath.Set {
	all := fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource != "status" && counts(entry) {
			all = all.Union(fieldsIn(entry))
		}
	}
	return all
}

func fieldsIn(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	if entry.FieldsV1 == nil {
		return fieldpath.NewSet()
	}
	set, _ := ssa.FieldsToSet(*entry.FieldsV1) // the API server has written it
	return &set
}

func isBerth(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == record.FieldManager }

// pathIn finds a managed field in some content.
func pathIn(content map[string]any, field fieldpath.Path) (path manifest.Path, isFound bool) {
	for _, element := range field {
		parent, _ := path.In(content)
		items, _ := parent.([]any)
		if element.FieldName != nil {
			path = path.Child(*element.FieldName)
		} else if i := indexOf(items, element); i >= 0 {
			path = path.Index(i)
		} else {
			return nil, false
		}
	}
	_, isFound = path.In(content)
	return path, isFound
}

func indexOf(items []any, element fieldpath.PathElement) int {
	if element.Index != nil {
		return *element.Index
	}
	return slices.IndexFunc(items, func(item any) bool {
		if element.Value != nil {
			return value.Equals(value.NewValueInterface(item), *element.Value)
		}
		fields, _ := item.(map[string]any)
		// A key that a manifest leaves to its default, such as the protocol of a port, matches any.
		return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
			return fields[key.Name] != nil && !value.Equals(value.NewValueInterface(fields[key.Name]), key.Value)
		})
	})
}

// removeAt removes a key or an item from some content.
func removeAt(content map[string]any, path manifest.Path) {
	last := path[len(path)-1]
	switch parent, _ := path.Parent().In(content); parent := parent.(type) {
	case map[string]any:
		delete(parent, last.Key)
	case []any:
		holder, _ := path.Parent().Parent().In(content)
		if fields, isMap := holder.(map[string]any); isMap {
			fields[path.LastKey()] = slices.Delete(parent, last.Index, last.Index+1)
		}
	}
}

// removeUnwanted does to some content what server-side apply does with fields that their only manager no longer sends.
func removeUnwanted(content map[string]any, fields *fieldpath.Set, wanted map[string]any) {
	var unwanted []fieldpath.Path
	for field := range fields.All() {
		if _, isWanted := pathIn(wanted, field); !isWanted {
			unwanted = append(unwanted, field.Copy())
		}
	}
	slices.SortFunc(unwanted, func(a, b fieldpath.Path) int { return cmp.Compare(len(b), len(a)) })
	leaves := fields.Leaves()
	for _, field := range unwanted {
		path, isThere := pathIn(content, field)
		if !isThere || isKeyOfItem(field) {
			continue
		}
		// A map stays for as long as it has fields of other managers.
		if found, _ := path.In(content); path[len(path)-1].IsIndex || leaves.Has(field) || isEmpty(found) {
			removeAt(content, path)
		}
	}
}

// isKeyOfItem reports whether a field identifies an item of a list, and so goes only with that.
func isKeyOfItem(field fieldpath.Path) bool {
	if len(field) < 2 {
		return false
	}
	item, name := field[len(field)-2], field[len(field)-1].FieldName
	return item.Key != nil && name != nil && slices.ContainsFunc(*item.Key, func(key value.Field) bool { return key.Name == *name })
}

func isEmpty(content any) bool {
	switch content := content.(type) {
	case map[string]any:
		return len(content) == 0
	case []any:
		return len(content) == 0
	}
	return content == nil || content == ""
}

// differingFields returns the fields in which two objects differ, in order. A list whose length differs counts as one.
func differingFields(at manifest.Path, a, b any) []manifest.Path {
	var fields []manifest.Path
	mapA, isMapA := a.(map[string]any)
	mapB, isMapB := b.(map[string]any)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
	case isMapA && isMapB:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(mapA)), maps.Keys(mapB))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			fields = append(fields, differingFields(at.Child(key), mapA[key], mapB[key])...)
		}
	case len(listA) > 0 && len(listA) == len(listB):
		for i := range listA {
			fields = append(fields, differingFields(at.Index(i), listA[i], listB[i])...)
		}
	default:
		fields = append(fields, at)
	}
	return fields
}
