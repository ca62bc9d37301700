package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/helm"
)

// table is a map of values.
type table = map[string]any

// An origin says where the value of a setting comes from, and so what it may be blamed for.
type origin int

const (
	// The chart itself offers these.
	switchedOn origin = iota
	switchedOff
	compared // a constant that a template or the schema compares the value with
	cleared

	// These are made up.
	example // from a comment, ci/ or the schema
	typed   // of the Kubernetes field that the value lands in
	guessed

	// These are edges of a value that works.
	otherPort
	otherName
	digest
	percentage
	numericText
	secondItem

	// These are no values, and have no key.
	servedAPI
	kubeMinor
	upgrade
	releaseName
	namespace
)

// A setting is one change to the user's values, release or cluster.
type setting struct {
	origin origin
	key    manifest.Path
	value  any
	// isDubious means that a made-up value has never been seen to work, and that nothing else speaks for its shape.
	isDubious bool
	// isMisfit means that it has another shape than the default or the templates ask for.
	isMisfit bool
	// field is the one that a typed value is made for.
	field string
}

func (s setting) isMadeUp() bool { return s.origin >= example && s.origin <= guessed }

// A trial is some settings, in the order in which they are made. It is never changed.
type trial struct {
	settings []setting
	// values are all of them, with the settings made.
	values table
	// given is how many of the settings are those of the ground, which a later one may replace.
	given int
}

// own returns the settings that a trial adds to the ground.
func (t trial) own() []setting { return t.settings[t.given:] }

func (t trial) with(settings ...setting) trial {
	for _, next := range settings {
		if t.settings = append(slices.Clip(t.settings), next); next.key != nil {
			t.values, _ = assigned(t.values, next.key, next.value).(table)
		}
	}
	return t
}

// assigned returns a copy of content with a value merged into it, as Helm would.
func assigned(content any, key manifest.Path, value any) any {
	parent, isTable := content.(table)
	if len(key) == 0 {
		addition, isAddition := value.(table)
		if !isTable || !isAddition {
			return value
		}
		for name, child := range addition {
			content = assigned(content, manifest.Field(name), child)
		}
		return content
	}
	if items, _ := content.([]any); key[0].IsIndex {
		items = slices.Clone(items)
		for len(items) <= key[0].Index {
			items = append(items, nil)
		}
		items[key[0].Index] = assigned(items[key[0].Index], key[1:], value)
		return items
	}
	copied := make(table, len(parent)+1)
	maps.Copy(copied, parent)
	copied[key[0].Key] = assigned(parent[key[0].Key], key[1:], value)
	return copied
}

// resolve returns the key of the first item wherever a key of an outline stands for any, and the value there.
func (t trial) resolve(key manifest.Path) (_ manifest.Path, value any, isResolved bool) {
	resolved, value := slices.Clone(key), any(t.values)
	for i, step := range key {
		items, _ := value.([]any)
		entries, isTable := value.(table)
		switch {
		case !step.IsIndex && (isTable || isBlank(value)):
			value = entries[step.Key]
		case step.IsIndex && len(items) > 0:
			value = items[0]
		case step.IsIndex && len(entries) > 0:
			resolved[i] = manifest.Step{Key: slices.Min(slices.Collect(maps.Keys(entries)))}
			value = entries[resolved[i].Key]
		default:
			return nil, nil, false
		}
	}
	return resolved, value, true
}

// isBlank is true of a value that is left for the user to fill in.
func isBlank(value any) bool {
	switch value := value.(type) {
	case table:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// isPinned reports whether a new value at a key would undo a setting.
func (t trial) isPinned(key manifest.Path) bool {
	return slices.ContainsFunc(t.own(), func(s setting) bool {
		return s.key != nil && (s.key.HasPrefix(key) || s.origin == cleared && key.HasPrefix(s.key))
	})
}

func (t trial) has(origins ...origin) bool {
	return slices.ContainsFunc(t.settings, func(s setting) bool { return slices.Contains(origins, s.origin) })
}

// overrides returns what a file of values must hold. Helm replaces a list whole.
func (t trial) overrides() table {
	var all any = table{}
	for _, s := range t.settings {
		if i := slices.IndexFunc(s.key, func(step manifest.Step) bool { return step.IsIndex }); i >= 0 {
			items, _ := s.key[:i].In(t.values)
			all = assigned(all, s.key[:i], items)
		} else if s.key != nil {
			all = assigned(all, s.key, s.value)
		}
	}
	values, _ := all.(table)
	return values
}

func (t trial) variation() helm.Variation {
	var v helm.Variation
	v.Values, _ = json.Marshal(t.overrides()) // they come from YAML
	for _, s := range t.settings {
		text, _ := s.value.(string)
		switch s.origin {
		case servedAPI:
			v.APIVersions = append(v.APIVersions, text)
		case kubeMinor:
			v.KubeMinor, _ = s.value.(int)
		case upgrade:
			v.IsUpgrade = true
		case releaseName:
			v.Release = text
		case namespace:
			v.Namespace = text
		default:
		}
	}
	slices.Sort(v.APIVersions)
	return v
}

// id is equal for trials that render alike.
func (t trial) id() string {
	v := t.variation()
	return fmt.Sprintf("%s %v %d %t %q %q", v.Values, v.APIVersions, v.KubeMinor, v.IsUpgrade, v.Release, v.Namespace)
}
