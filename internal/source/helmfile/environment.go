package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// An environment is the values that templates see, as far as a helmfile has been read.
type environment struct {
	name, kubeContext string
	// defaults count for less than values. In each, a later layer counts for more.
	defaults, values []layer
	// unknownKeys are those whose values have a stand-in.
	unknownKeys []string
	// doubt is set if values may be missing.
	doubt doubt
}

// A layer is one map of values, and where it is written. That of secrets has no origin.
type layer struct {
	values table
	origin manifest.Origin
}

func merge(layers []layer) table {
	merged := table{}
	for _, next := range layers {
		merged = loader.MergeMaps(merged, next.values)
	}
	return merged
}

func (e environment) merged() table { return merge(slices.Concat(e.defaults, e.values)) }

func (e environment) isUnknown(key string) bool { return slices.Contains(e.unknownKeys, key) }

// with returns the environment with more defaults and values.
func (e environment) with(defaults, values []layer) environment {
	e.defaults, e.values = slices.Concat(e.defaults, defaults), slices.Concat(e.values, values)
	e.unknownKeys = keysBelow(e.merged(), func(value any) bool {
		_, isMap := value.(table)
		return !isMap && hasStandIn(fmt.Sprint(value))
	})
	return e
}

func isAnything(any) bool { return true }

// keysBelow returns the keys, at any depth, whose values pass a test.
func keysBelow(values table, passes func(any) bool) []string {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if passes(values[key]) {
			keys = append(keys, key)
		}
		if inner, isMap := values[key].(table); isMap {
			keys = append(keys, keysBelow(inner, passes)...)
		}
	}
	return keys
}

var valueMention = regexp.MustCompile(`Values((?:\.\w+)*)(?: \| get(?:OrNil)? "([^"]+)")?`)

// locate finds the value that a pipeline has printed on a line, at a field of its output.
func (e environment) locate(pipeline string, field manifest.Path, line string) (manifest.Location, bool) {
	mentions := valueMention.FindAllStringSubmatch(pipeline, -1)
	if len(mentions) != 1 {
		return manifest.Location{}, false
	}
	read := manifest.Field(strings.FieldsFunc(mentions[0][1]+"."+mentions[0][2], func(r rune) bool { return r == '.' })...)
	// If the pipeline prints a map, the field ends in a path within it.
	for i := range len(field) + 1 {
		path := read.Join(field[i:])
		for _, source := range slices.Backward(slices.Concat(e.defaults, e.values)) {
			value, isSet := path.In(source.values)
			if !isSet {
				continue
			}
			if source.origin == nil || !strings.Contains(line, fmt.Sprint(value)) {
				break
			}
			return source.origin.Locate(path, manifest.AtValue).Location, true
		}
	}
	return manifest.Location{}, false
}

// fallback is the mergeStrategy by which the first of some values wins.
const fallback = "fallback"

// loadEnvironment returns an environment with what one part of a helmfile adds to it.
func (s *state) loadEnvironment(env environment, spec stateSpec) environment {
	own := spec.Environments[env.name]
	isOptional := isLenient(cmp.Or(own.MissingFileHandler, spec.MissingFileHandler))
	values := s.loadLayers(own.Values, &env, isOptional)
	if own.MergeStrategy.text() == fallback {
		slices.Reverse(values)
	}
	for _, entry := range own.Secrets {
		secrets, isAtHand := s.secretsIn(entry.text())
		if values = append(values, secrets...); !isAtHand {
			env.doubt.add(onBranch)
		}
	}
	defaults := s.loadLayers(spec.Values, &env, false)
	env.kubeContext = cmp.Or(env.kubeContext, own.KubeContext.text())
	return env.with(defaults, values)
}

// loadLayers reads a list of values, each a map or a pattern of files. It adds what it cannot read to the environment's doubt.
func (s *state) loadLayers(entries []node, env *environment, isOptional bool) []layer {
	var layers []layer
	for _, entry := range entries {
		if entry.isMap() {
			layers = append(layers, s.layersOf([]node{entry}, &env.doubt)...)
			continue
		}
		for _, path := range s.find(wanted{what: "file of values", pattern: entry.text(), at: entry, isOptional: isOptional}, &env.doubt) {
			if filepath.Ext(path) == ".hcl" {
				env.doubt.add(onFile)
				continue
			}
			_, tops := s.readValues(path, scope{folder: filepath.Dir(path), env: *env}, &env.doubt)
			layers = append(layers, s.layersOf(tops[:min(len(tops), 1)], &env.doubt)...)
		}
	}
	return layers
}

func (s *state) layersOf(tops []node, d *doubt) []layer {
	var layers []layer
	for _, top := range tops {
		var values table
		if found := s.decode(top, &values); found != nil {
			s.fail(fault{Finding: *found}, d)
			continue
		}
		values, _ = copied(values, func(value any) any {
			if text, isText := value.(string); isText {
				return withoutReferences(text)
			}
			return value
		}).(table)
		s.redactor.Add(func(secrets *redact.Secrets) { secrets.AddPasswords(values) })
		layers = append(layers, layer{values: values, origin: s.origins[top.Node]})
	}
	return layers
}

// secretsIn returns the keys of some encrypted files, which sops leaves readable, with a stand-in for each value.
func (s *state) secretsIn(pattern string) (layers []layer, isAtHand bool) {
	paths := glob(pathIn(s.folder, pattern))
	for _, path := range paths {
		s.uses[path] = true
		file, err := s.open(path)
		if err != nil {
			return nil, false
		}
		var values table
		tops, _ := s.parse(file) // a file that is encrypted whole has no keys
		if len(tops) == 0 || tops[0].Decode(&values) != nil || values["data"] != nil && len(values) <= 2 {
			return nil, false
		}
		delete(values, "sops")
		values, _ = copied(values, func(any) any { return standIn }).(table)
		layers = append(layers, layer{values: values})
	}
	return layers, len(paths) > 0
}
