package config

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/source/bounds"
)

func loadText(t *testing.T, text string) error {
	t.Helper()
	name := filepath.Join(t.TempDir(), Name)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	anyWord := func(string) error { return nil }
	_, err := Load(name, bounds.Bounds{}, Vocabulary{anyWord, anyWord, anyWord})
	return err
}

func publishedSchema() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("../../docs/berth.schema.json")
}

func TestTheSchemaHasTheKeysThatAreRead(t *testing.T) {
	top := publishedSchema()
	item := func(key string) *jsonschema.Schema {
		schema, _ := top.Properties[key].Items.(*jsonschema.Schema)
		return schema
	}
	for notAMap, schema := range map[string]*jsonschema.Schema{
		"3":                     top,
		"installs: [3]":         item("installs"),
		"sources: [3]":          item("sources"),
		"ignore: [3]":           item("ignore"),
		"ignore: [{object: 3}]": item("ignore").Properties["object"].Ref,
	} {
		want := "its keys are " + finding.List(slices.Sorted(maps.Keys(schema.Properties)))
		if err := loadText(t, notAMap); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", notAMap, err, want)
		}
	}
}

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	schema := publishedSchema()
	for text, isSound := range map[string]bool{
		"": true,
		"{kubernetesVersion: 1.34, installer: flux, apiVersions: a/v1}":                                        true,
		"installs: [{path: ., namespace: a, release: b, createNamespace: true, values: [c], set: [d=e]}]":      true,
		"installs: [{chart: team/shop, version: 1.x}, {chart: shop, repo: 'https://a.example'}]":               true,
		"installs: [{chart: team/shop, path: .}]":                                                              false,
		"installs: [{path: ., version: 1.x}]":                                                                  false,
		"schemaLocations: [default, ., 'https://a.example/{{.ResourceKind}}.json']":                            true,
		"sources: [{url: 'https://a.example/b'}, {name: a/b, path: .}]":                                        true,
		"{provided: [{kind: Secret, name: a*}], ignore: [{rule: a, path: [b], object: {name: c}, reason: d}]}": true,
		"instals: []":                               false,
		"installs: [{namespace: a}]":                false,
		"installs: [{path: ., createNamespace: 3}]": false,
		"apiVersions: []":                           false,
		"sources: [{path: .}]":                      false,
		"provided: [{kind: Secret}]":                false,
		"ignore: [{reason: a}]":                     false,
		"ignore: [{object: {}}]":                    false,
	} {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		content, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		if read, validated := loadText(t, text), schema.Validate(content); (read == nil) != isSound || (validated == nil) != isSound {
			t.Errorf("%s: the reader says %v, and the schema %v", text, read, validated)
		}
	}
}
