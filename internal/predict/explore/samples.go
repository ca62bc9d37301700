package explore

import (
	_ "embed"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/source/helm/outline"
)

//go:embed fields.yaml
var fieldsFile []byte

// fields has valid values for each field of Kubernetes, by its name in lower case.
var fields = sync.OnceValue(func() map[string][]any {
	var rows []struct {
		Names  []string `json:"names"`
		Values []any    `json:"values"`
	}
	if err := yaml.Unmarshal(fieldsFile, &rows); err != nil {
		panic(err) // the file is embedded, and each test reads it
	}
	byName := map[string][]any{}
	for _, row := range rows {
		for _, name := range row.Names {
			byName[strings.ToLower(name)] = row.Values
		}
	}
	return byName
})

// valuesNamedLike returns those of the field whose name a key ends in, such as volumes for extraVolumes.
func valuesNamedLike(name string) []any {
	for i := range name {
		if startsWord := i == 0 || name[i] >= 'A' && name[i] <= 'Z' || name[i-1] == '_'; startsWord {
			if values := fields()[strings.ToLower(name[i:])]; values != nil {
				return values
			}
		}
	}
	return nil
}

// A kind is the outer shape of a value.
type kind int

const (
	anyShape kind = iota
	scalar
	list
	mapping
)

func kindOf(value any) kind {
	switch value.(type) {
	case nil:
		return anyShape
	case []any:
		return list
	case table:
		return mapping
	}
	return scalar
}

func sortedKeys(entries table) []string { return slices.Sorted(maps.Keys(entries)) }

// lastResorts are for a key of which nothing is known.
var lastResorts = []any{"example", table{"example": "example"}, []any{table{"name": "example"}}, []any{"example"}}

func (s setting) isLastResort() bool {
	return slices.ContainsFunc(lastResorts, func(value any) bool { return reflect.DeepEqual(value, s.value) })
}

// mostSamples is how many values are tried for one key.
const mostSamples = 8

// samplesOf returns the value that has been seen to fit a key, or else some that may.
func (s *search) samplesOf(k *key) []setting {
	if sample, isFitted := s.fitted[k]; isFitted {
		return []setting{sample}
	}
	samples := slices.Clone(s.candidatesFor(k))
	for i, sample := range samples {
		samples[i].isDubious = sample.isMadeUp() && !k.isSwitch()
	}
	return samples
}

// candidatesFor returns the values to try for a key, the likeliest first.
func (s *search) candidatesFor(k *key) []setting {
	return s.candidates.Get(k.path.String(), func() []setting { return s.findSamples(k) })
}

func (s *search) findSamples(k *key) []setting {
	resolved, declared, _ := s.plain.resolve(k.path)
	shown := slices.Concat(s.examples[k.path.String()], s.examples[resolved.String()], s.schemaAt(k.path).Examples)
	if k.isSwitch() && declared == nil && len(shown) == 0 {
		return []setting{{origin: guessed, value: true}}
	}
	var samples []setting
	add := func(from origin, values ...any) {
		for _, value := range values {
			isSame := func(other setting) bool { return reflect.DeepEqual(other.value, value) }
			if !isBlank(value) && value != false && !slices.ContainsFunc(samples, isSame) {
				samples = append(samples, setting{origin: from, value: value, isDubious: from == guessed})
			}
		}
	}
	add(example, shown[:min(len(shown), 2)]...)
	add(compared, s.schemaAt(k.path).Enum...)
	add(guessed, s.shapesOf(k)...)
	for _, use := range k.outputs() {
		if use.Function != outline.Ranged && !use.Landing.IsInText {
			known := len(samples)
			add(typed, fields()[strings.ToLower(use.Landing.Field)]...)
			for i := known; i < len(samples); i++ {
				samples[i].field = use.Landing.Field
			}
		}
	}
	add(guessed, k.valuesNearby()...)
	if _, isNumber := declared.(float64); isNumber || k.isGivenTo("int", "int64", "add", "sub", "mul", "gt", "lt", "ge", "le") {
		add(guessed, 2.0)
	}
	add(guessed, lastResorts...)
	if k.isBlockOfText(declared) {
		samples = append(asYAMLText(samples), samples...)
	}
	slices.SortStableFunc(samples, func(a, b setting) int { return k.misfit(declared, a.value) - k.misfit(declared, b.value) })
	for i, sample := range samples {
		samples[i].isMisfit = k.misfit(declared, sample.value) > 0
		samples[i].isDubious = sample.isDubious || samples[i].isMisfit
	}
	return samples[:min(len(samples), mostSamples)]
}

// valuesNearby returns those that the name of a key suggests, or the list or map that it joins.
func (k *key) valuesNearby() []any {
	values := slices.Clone(valuesNamedLike(k.name()))
	for _, use := range k.outputs() {
		if landing := use.Landing; len(landing.Within) > 0 && landing.Field == "" && (!landing.IsInline || landing.IsItem) {
			values = append(values, fields()[strings.ToLower(landing.Within[0])]...)
		}
	}
	if len(k.path) > 0 && k.path[len(k.path)-1].IsIndex {
		for i, value := range values {
			if items, isList := value.([]any); isList {
				values[i] = items[0]
			}
		}
	}
	return values
}

// misfit is 0 for a value of the shape that the default or the templates ask for.
func (k *key) misfit(declared, value any) int {
	wanted, got := kindOf(declared), kindOf(value)
	isStructured := k.item != nil || len(k.children) > 0 || k.isGivenTo("toYaml", "toJson", "toPrettyJson", "merge", "join", "concat", outline.Ranged)
	_, wantsNumber := declared.(float64)
	_, isNumber := value.(float64)
	switch {
	case wanted != anyShape && wanted != got, wantsNumber && !isNumber:
		return 2
	case wanted != anyShape:
		return 0
	case k.isGivenTo("join", "concat") && got != list, !isStructured && got != scalar:
		return 1
	case isStructured && got == scalar && !slices.ContainsFunc(k.outputs(), func(use outline.Use) bool { return use.Landing.IsInline }):
		return 1
	}
	return 0
}

// isBlockOfText is true of a string that a template writes as lines of its own YAML.
func (k *key) isBlockOfText(declared any) bool {
	return kindOf(declared) <= scalar && slices.ContainsFunc(k.outputs(), func(use outline.Use) bool {
		isText := slices.Contains([]string{"tpl", "indent", "nindent", "trim"}, use.Function)
		return isText && !use.Landing.IsInline
	})
}

func asYAMLText(samples []setting) []setting {
	var texts []setting
	for _, sample := range samples {
		if _, isText := sample.value.(string); isText && sample.origin == example {
			texts = append(texts, sample)
		} else if kindOf(sample.value) != scalar {
			text, _ := yaml.Marshal(sample.value) // it comes from YAML
			texts = append(texts, setting{origin: guessed, value: string(text), isDubious: true})
		}
	}
	return texts
}

// shapesOf builds values from what the templates read below a key.
func (s *search) shapesOf(k *key) []any {
	if k.item != nil {
		var lists, tables []any
		items := s.candidatesFor(k.item)
		for _, item := range items[:min(len(items), 2)] {
			if item.value == true {
				item.value = "example" // the templates do not look at it
			}
			lists, tables = append(lists, []any{item.value}), append(tables, table{"example": item.value})
		}
		return append(lists, tables...)
	}
	if len(k.children) == 0 {
		return nil
	}
	entries, names := table{}, slices.Sorted(maps.Keys(k.children))
	for _, name := range names {
		child := k.children[name]
		isNeeded := !child.isGivenTo(outline.Tested) || child.isGivenTo(outline.Required) || name == "name" || name == "enabled"
		if isNeeded || len(entries) == 0 && name == names[len(names)-1] {
			entries[name] = s.candidatesFor(child)[0].value
		}
	}
	return []any{entries}
}
