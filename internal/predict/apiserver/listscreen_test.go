package apiserver

import (
	"slices"
	"testing"

	"sigs.k8s.io/structured-merge-diff/v6/schema"
)

func TestListKeysAreUpstreams(t *testing.T) {
	for _, object := range []content{{"apiVersion": "v1", "kind": "Pod"}, {"apiVersion": "apiextensions.k8s.io/v1", "kind": CRDKind.Kind}} {
		value, err := toTyped(object)
		if err != nil {
			t.Fatal(err)
		}
		for _, named := range value.Schema().Types {
			if named.Map == nil {
				continue
			}
			for _, field := range named.Fields {
				atom, _ := value.Schema().Resolve(field.Type)
				if atom.List == nil || atom.List.ElementRelationship != schema.Associative {
					continue
				}
				isKey := func(key string) bool { return slices.Contains(atom.Keys, key) }
				if !slices.ContainsFunc(listKeys[field.Name], isKey) && (len(atom.Keys) > 0 || slices.Contains(sequences, field.Name)) {
					t.Errorf("%s.%s has the keys %v, which the tables lack", named.Name, field.Name, atom.Keys)
				}
			}
		}
	}
}
