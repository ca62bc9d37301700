package schemas

import (
	"regexp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// compile reads a schema without $schema as kubeconform does.
func compile(url string, document any, loader jsonschema.URLLoader) (*jsonschema.Schema, error) {
	closeTopLevel(document)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	compiler.UseLoader(loader)
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return regexp.MustCompile(""), nil // one for another engine allows any text
	})
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

const additionalProperties = "additionalProperties"

// closeTopLevel refuses unknown fields beside spec, where the converters of CRDs allow them.
func closeTopLevel(document any) {
	top, _ := document.(map[string]any)
	properties, _ := top["properties"].(map[string]any)
	if properties["spec"] != nil && top[additionalProperties] == nil && !keepsUnknownFields(top) {
		top[additionalProperties] = false
	}
}

func keepsUnknownFields(node map[string]any) bool {
	return node["x-kubernetes-preserve-unknown-fields"] == true || node["x-kubernetes-embedded-resource"] == true
}

// restore makes a schema that was converted from a CRD accept what the API server accepts.
// The converters add "additionalProperties: false" to each map with the key "properties", whatever that map is.
// A branch is a part of a choice in a CRD, which names only the fields that it constrains.
func restore(schema any, isBranch bool) {
	node, isMap := schema.(map[string]any)
	if !isMap {
		return
	}
	properties, _ := node["properties"].(map[string]any)
	if properties[additionalProperties] == false {
		delete(properties, additionalProperties)
	}
	if node[additionalProperties] == false && (isBranch || keepsUnknownFields(node)) {
		delete(node, additionalProperties)
	}
	delete(node, "format") // Kubernetes has other formats under the same names, such as duration
	dropDefaulted(node, properties)

	for _, keyword := range []string{"properties", "patternProperties", "definitions", "$defs"} {
		children, _ := node[keyword].(map[string]any)
		for _, child := range children {
			restore(child, isBranch)
		}
	}
	restore(node["items"], isBranch)
	restore(node[additionalProperties], isBranch)
	hasBranches := isBranch || properties != nil || node["items"] != nil || keepsUnknownFields(node)
	restore(node["not"], hasBranches)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		choices, _ := node[keyword].([]any)
		for _, choice := range choices {
			restore(choice, hasBranches)
		}
	}
}

// dropDefaulted requires no field that the API server fills in before it validates.
func dropDefaulted(node, properties map[string]any) {
	required, _ := node["required"].([]any)
	var kept []any
	for _, item := range required {
		name, _ := item.(string)
		if property, _ := properties[name].(map[string]any); property["default"] == nil && !slices.Contains(kept, any(name)) {
			kept = append(kept, name)
		}
	}
	if node["required"] = kept; kept == nil {
		delete(node, "required")
	}
}
