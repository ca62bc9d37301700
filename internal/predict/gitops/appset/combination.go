package appset

import (
	"encoding/json"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/berth-dev/berth/internal/manifest"
)

// A combination is a matrix or a merge generator.
type combination struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
}

func (r *run) matrix(g *combination, at manifest.Path) ([]set, error) {
	children := at.Child("generators")
	if len(g.Generators) != 2 {
		return nil, faultAt(children, "give it two; one of them may be another matrix",
			"a matrix takes exactly two generators, and this one has %d", len(g.Generators))
	}
	firsts, err := r.generate(g.Generators[0], children.Index(0), nil)
	if err != nil {
		return nil, err
	}
	var product []set
	for _, first := range firsts {
		pairs, err := r.pairs(first, g.Generators[1], children.Index(1))
		if err != nil && !first.isGuess {
			return nil, err
		}
		if product = append(product, pairs...); len(product) > mostSets {
			r.addGap(at, "this matrix makes more than 10,000 Applications")
			return nil, ErrUnknown
		}
	}
	return product, nil
}

// pairs joins one set of a matrix's first generator with each of the second.
func (r *run) pairs(first set, written map[string]any, at manifest.Path) ([]set, error) {
	seconds, err := r.generate(written, at, first.parameters)
	if err != nil {
		return nil, err
	}
	var pairs []set
	for _, second := range seconds {
		if key, isClash := clash(first.flat(), second.flat()); isClash && !r.GoTemplate {
			if second.isGuess {
				continue
			}
			return nil, faultAt(at, "rename one, give a git generator a pathParamPrefix, or set goTemplate: true",
				"both generators of the matrix set the parameter %s, to different values", key)
		}
		pair, err := second.overriddenBy(first)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func clash(a, b map[string]string) (key string, isClash bool) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if other, isSet := b[key]; isSet && other != a[key] {
			return key, true
		}
	}
	return "", false
}

func (s set) overriddenBy(other set) (set, error) {
	merged := set{clone(s.parameters), s.isGuess || other.isGuess}
	err := mergo.Merge(&merged.parameters, clone(other.parameters), mergo.WithOverride)
	return merged, err
}

func (r *run) merge(g *combination, at manifest.Path) ([]set, error) {
	children := at.Child("generators")
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, faultAt(at, "add what it lacks", "a merge takes at least two generators and one of mergeKeys")
	}
	base, keys, err := r.keyed(g, 0, children)
	if err != nil {
		return nil, err
	}
	for child := 1; child < len(g.Generators); child++ {
		gaps := r.gapsMet
		overrides, overridden, err := r.keyed(g, child, children)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			if j := slices.Index(overridden, key); j < 0 {
				// An override that is not known may be for this set.
				base[i].isGuess = base[i].isGuess || r.gapsMet > gaps
			} else if base[i], err = base[i].overriddenBy(overrides[j]); err != nil {
				return nil, err
			}
		}
	}
	return base, nil
}

// keyed runs one generator of a merge, and returns the values of the merge keys in each of its sets.
func (r *run) keyed(g *combination, child int, children manifest.Path) (sets []set, keys []string, err error) {
	if sets, err = r.generate(g.Generators[child], children.Index(child), nil); err != nil {
		return nil, nil, err
	}
	for _, s := range sets {
		values := parameters{}
		for _, name := range g.MergeKeys {
			values[name] = s.parameters[name]
		}
		key, err := json.Marshal(values)
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(keys, string(key)) && !s.isGuess {
			return nil, nil, faultAt(children.Index(child), "choose mergeKeys that tell them apart; with goTemplate, a key cannot be nested",
				"two sets of parameters of this generator have the same merge keys, %s", key)
		}
		keys = append(keys, string(key))
	}
	return sets, keys, nil
}
