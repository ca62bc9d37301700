package explore

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// A key is a value that the templates read, with those that they read below it.
type key struct {
	path     manifest.Path
	uses     []outline.Use
	children map[string]*key
	// item stands for each item of a list or a map. It is nil unless the templates look at them.
	item         *key
	comparedWith []any
}

func keysOf(o *outline.Outline) *key {
	root := &key{}
	for _, use := range o.Uses {
		k := root.add(use.Key)
		k.uses = append(k.uses, use)
	}
	isSeen := map[*outline.Condition]bool{}
	var visit func(*outline.Condition)
	visit = func(c *outline.Condition) {
		if isSeen[c] {
			return
		}
		if isSeen[c] = true; c.Test == outline.Equals {
			if k := root.add(c.Key); !slices.Contains(k.comparedWith, c.Operand) {
				k.comparedWith = append(k.comparedWith, c.Operand)
			}
		}
		for _, part := range c.Of {
			visit(part)
		}
	}
	for _, branch := range o.Branches {
		for _, approach := range branch.Approaches {
			visit(approach.Guard)
		}
	}
	return root
}

func (k *key) add(path manifest.Path) *key {
	for i, step := range path {
		next := k.child(step)
		switch {
		case next != nil:
		case step.IsIndex:
			next = &key{path: path[:i+1]}
			k.item = next
		default:
			if next = (&key{path: path[:i+1]}); k.children == nil {
				k.children = map[string]*key{}
			}
			k.children[step.Key] = next
		}
		k = next
	}
	return k
}

func (k *key) child(step manifest.Step) *key {
	if step.IsIndex {
		return k.item
	}
	return k.children[step.Key]
}

// find takes the key of any item too. It returns a key without uses for one that no template reads.
func (k *key) find(path manifest.Path) *key {
	for _, step := range path {
		if k = cmp.Or(k.child(step), k.item); k == nil {
			return &key{path: path}
		}
	}
	return k
}

// all yields the keys below this one, each before those below it.
func (k *key) all() iter.Seq[*key] {
	return func(yield func(*key) bool) { k.walk(yield) }
}

func (k *key) walk(yield func(*key) bool) bool {
	for _, name := range slices.Sorted(maps.Keys(k.children)) {
		if !yield(k.children[name]) || !k.children[name].walk(yield) {
			return false
		}
	}
	return k.item == nil || yield(k.item) && k.item.walk(yield)
}

func (k *key) name() string { return k.path.LastKey() }

func (k *key) isGivenTo(functions ...string) bool {
	return slices.ContainsFunc(k.uses, func(use outline.Use) bool { return slices.Contains(functions, use.Function) })
}

// outputs returns the uses that do more than test the value.
func (k *key) outputs() []outline.Use {
	return slices.DeleteFunc(slices.Clone(k.uses), func(use outline.Use) bool { return isTest(use.Function) })
}

func isTest(function string) bool {
	return slices.Contains([]string{outline.Tested, outline.Required, "eq", "ne", "kindIs", "typeIs", "kindOf", "typeOf", "len"}, function)
}

// isSwitch is true of a key that is only ever tested.
func (k *key) isSwitch() bool {
	return k.item == nil && len(k.children) == 0 && !slices.ContainsFunc(k.uses, func(use outline.Use) bool { return use.Function != outline.Tested })
}
