package apiserver

import (
	"errors"
	"reflect"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

func (b builtIn) merge(stored, before, after content, serverSide bool) (content, error) {
	if serverSide && hasApplySchema(b.api.GroupVersionKind) {
		return mergeServerSide(stored, before, after)
	}
	patchMeta, err := strategicpatch.NewPatchMetaFromStruct(reflect.New(b.goType).Interface())
	if err != nil {
		return nil, err
	}
	return mergeJSON(stored, before, after, func(stored, before, after []byte) ([]byte, error) {
		patch, err := strategicpatch.CreateThreeWayMergePatch(before, after, stored, patchMeta, true)
		if err != nil {
			return nil, err
		}
		return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(stored, patch, patchMeta)
	})
}

func (*custom) merge(stored, before, after content, serverSide bool) (content, error) {
	merged, err := mergeJSON(stored, before, after, func(stored, before, after []byte) ([]byte, error) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(before, after, stored)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(stored, patch)
	})
	if serverSide {
		copyNulls(after, merged)
	}
	return merged, err
}

// copyNulls does what server-side apply does: to a merge patch, null means "remove".
func copyNulls(from, to content) {
	for key, value := range from {
		inner, _ := value.(map[string]any)
		if target, isMap := to[key].(map[string]any); isMap {
			copyNulls(inner, target)
		} else if value == nil && to != nil {
			to[key] = nil
		}
	}
}

func mergeJSON(stored, before, after content, merge func(stored, before, after []byte) ([]byte, error)) (content, error) {
	storedJSON, storedErr := json.Marshal(stored)
	beforeJSON, beforeErr := json.Marshal(before)
	afterJSON, afterErr := json.Marshal(after)
	if err := errors.Join(storedErr, beforeErr, afterErr); err != nil {
		return nil, err
	}
	data, err := merge(storedJSON, beforeJSON, afterJSON)
	if err != nil {
		return nil, err
	}
	var merged content
	return merged, json.Unmarshal(data, &merged)
}

// mergeServerSide removes the fields that the installer owned and no longer sends. Defaults have no owner, and stay.
func mergeServerSide(stored, before, after content) (content, error) {
	storedValue, storedErr := toTyped(stored, typed.AllowDuplicates)
	beforeValue, beforeErr := toTyped(before, typed.AllowDuplicates)
	afterValue, afterErr := toTyped(after)
	if err := errors.Join(storedErr, beforeErr, afterErr); err != nil {
		return nil, err
	}
	owned, beforeErr := beforeValue.ToFieldSet()
	kept, afterErr := afterValue.ToFieldSet()
	merged, mergeErr := storedValue.Merge(afterValue)
	if err := errors.Join(beforeErr, afterErr, mergeErr); err != nil {
		return nil, err
	}
	// A struct goes as a whole, defaults and all, once none of its fields is sent.
	schema, root := merged.Schema(), merged.TypeRef()
	dropped := owned.EnsureNamedFieldsAreMembers(schema, root).Difference(kept.EnsureNamedFieldsAreMembers(schema, root))
	result, _ := merged.RemoveItems(dropped).AsValue().Unstructured().(map[string]any)
	return result, nil
}

func toTyped(object content, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	converter := applySchema
	if object["kind"] == CRDKind.Kind {
		converter = crdApplySchema
	}
	return converter().ObjectToTyped(&unstructured.Unstructured{Object: object}, options...)
}
