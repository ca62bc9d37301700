package addon

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// addonFields are those of an object's spec that are no values.
var addonFields = []string{"channel", "version", "suspend"}

// valuesOf returns the spec of an object as values, with each mapped field under the key that the chart has for it.
func (k *Kind) valuesOf(object *manifest.Object) ([]helm.Inline, error) {
	spec := object.Block(manifest.Field("spec"))
	values := runtime.DeepCopyJSON(spec)
	for _, field := range addonFields {
		delete(values, field)
	}
	for _, mapping := range k.Spec.ValueMappings {
		removeField(values, strings.Split(mapping.From, "."))
	}
	for _, mapping := range k.Spec.ValueMappings {
		if value, isSet, _ := unstructured.NestedFieldNoCopy(spec, strings.Split(mapping.From, ".")...); isSet {
			encoded, _ := json.Marshal(value) // it has come from JSON
			if err := strvals.ParseJSON(mapping.To+"="+string(encoded), values); err != nil {
				return nil, fmt.Errorf("spec.%s cannot be mapped to %s, which another field has taken", mapping.From, mapping.To)
			}
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	encoded, err := json.Marshal(values)
	origin := manifest.Tracer(func(key manifest.Path, part manifest.Part) manifest.Place {
		return object.Locate(manifest.Field("spec").Join(k.fieldOf(key)), part)
	})
	return []helm.Inline{helm.InlineAt(origin, "spec", string(encoded))}, err
}

// removeField also removes the blocks that it leaves empty.
func removeField(block map[string]any, keys []string) {
	inner, isBlock := block[keys[0]].(map[string]any)
	if isBlock && len(keys) > 1 {
		removeField(inner, keys[1:])
	}
	if len(keys) == 1 || isBlock && len(inner) == 0 {
		delete(block, keys[0])
	}
}

// fieldOf leads from a key of the values back to the field of the spec.
func (k *Kind) fieldOf(key manifest.Path) manifest.Path {
	for _, mapping := range slices.Backward(k.Spec.ValueMappings) {
		to, from := manifest.ParsePath(mapping.To, nil), manifest.Field(strings.Split(mapping.From, ".")...)
		if key.HasPrefix(to) {
			return from.Join(key[len(to):])
		} else if to.HasPrefix(key) {
			return from
		}
	}
	return key
}

// MappingFaults returns a finding for each mapping from a field that no object can have.
func (k *Kind) MappingFaults() (findings []finding.Finding) {
	for i, mapping := range k.Spec.ValueMappings {
		keys, at := strings.Split(mapping.From, "."), manifest.Field("spec", "valueMappings").Index(i).Child("from")
		switch {
		case slices.Contains(addonFields, keys[0]):
			findings = append(findings, rule.InvalidValue.At(k.Object, at, "%s maps %s, which is a field of the Addon and no value", k.Object, mapping.From).
				WithFix("give the field another name"))
		case !k.mayHave(keys):
			findings = append(findings, rule.InvalidValue.At(k.Object, at, "%s maps %s, which its schema does not have", k.Object, mapping.From).
				WithFix("name a field of spec.schema, without \"spec.\""))
		}
	}
	return findings
}

func (k *Kind) mayHave(keys []string) bool {
	schema := blockAt(k.Object.Object, writtenSchema)
	for _, key := range keys {
		if schema["additionalProperties"] != nil || schema["x-kubernetes-preserve-unknown-fields"] == true {
			return true
		} else if schema = blockAt(schema, manifest.Field("properties", key)); len(schema) == 0 {
			return false
		}
	}
	return true
}
