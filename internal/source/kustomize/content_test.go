package kustomize

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestPlainContentIsWhatKustomizePrints(t *testing.T) {
	words := []string{
		"a", "yes", "no", "on", "true", "True", "null", "~", "", "0", "-7", "010", "0x1f", "1_000", "1e3", "1.5", "9007199254740993",
		"2026-01-02", "12:30", "<<", "=", `"1"`, `'true'`, `""`, `"a\n"`, `" a\nb"`, "!!str 5", `!!int "5"`, "{}", "[]", "[1, a, null]", "{1: a}",
		"|\n    a\n     b\n", "|-\n    a \n\n    b", ">\n    a\n    b\n\n     c\n", "|+\n    a\n\n", "&x 1", "é",
	}
	random, plain := rand.New(rand.NewPCG(1, 2)), 0
	pick := func() string { return words[random.IntN(len(words))] }
	for range 3000 {
		text := fmt.Sprintf("kind: A\nspec:\n  one: %s\n  %s: %s\n", pick(), []string{"two", pick()}[random.IntN(2)], pick())
		node, err := yaml.Parse(text)
		if err != nil {
			continue
		}
		// A transformer may give a node a value and leave its tag.
		if one := node.Field("spec").Value.Field("one").Value.YNode(); random.IntN(4) == 0 && one.Kind == yaml.ScalarNode {
			one.Value = pick()
		}
		got, isPlain := plainContent(node.YNode())
		if !isPlain {
			continue
		}
		plain++
		if want, err := throughJSON(&resource.Resource{RNode: *node}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngives %#v, want %#v (%v)", node.MustString(), got, want, err)
		}
	}
	if plain < 300 {
		t.Errorf("only %d documents took the short way", plain)
	}
}
