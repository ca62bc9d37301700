package appset

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/mitchellh/copystructure"
)

// parameters are what one Application is made from. Without goTemplate, all are strings.
type parameters map[string]any

// A set is one result of a generator.
type set struct {
	parameters
	// isGuess means that the controller may have other parameters, or none.
	isGuess bool
}

// clone makes a deep copy, which is never nil.
func clone[M ~map[string]any](original M) M {
	if original == nil {
		return M{}
	}
	copied, _ := copystructure.Must(copystructure.Copy(original)).(M) // it fails only for a type that no YAML has
	return copied
}

// flat joins nested keys and indexes with dots.
func (p parameters) flat() map[string]string {
	flat := map[string]string{}
	for key, value := range p {
		addFlat(flat, key, value)
	}
	return flat
}

func addFlat(flat map[string]string, name string, content any) {
	switch content := content.(type) {
	case map[string]any:
		for key, value := range content {
			addFlat(flat, name+"."+key, value)
		}
	case map[string]string:
		for key, value := range content {
			flat[name+"."+key] = value
		}
	case []any:
		for i, item := range content {
			addFlat(flat, name+"."+strconv.Itoa(i), item)
		}
	default:
		flat[name] = fmt.Sprint(content)
	}
}

// flattened gives parameters the form that they have without goTemplate.
func (p parameters) flattened() parameters {
	flattened := parameters{}
	for key, value := range p.flat() {
		flattened[key] = value
	}
	return flattened
}

// addValues adds the values of a generator, which are templates over its other parameters.
func (r *run) addValues(p parameters, values map[string]string) (err error) {
	if len(values) == 0 {
		return nil
	}
	filled := map[string]string{}
	for key, text := range values {
		if filled[key], err = r.fillText(text, p); err != nil {
			return err
		}
	}
	added := parameters{"values": filled}
	if !r.GoTemplate {
		added = added.flattened()
	}
	maps.Copy(p, added)
	return nil
}
