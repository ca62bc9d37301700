package kustomize

import (
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A layer is one kustomization file.
type layer struct {
	types.Kustomization
	// folder is as the user would write it. absolute is what kustomize calls it.
	folder, absolute string
	// written is the file's content and lines.
	written manifest.Object
	// listed are the paths that it names.
	listed []entry

	patches []patch
	// leftOut are the resources that the build goes without.
	leftOut []string
	// isPartial means that it lacks resources, or objects of a chart.
	isPartial bool
	// outside are the files that kustomize's load restrictor refuses.
	outside []entry
	// valuesFiles has the path on disk of each file of values that is at hand, and inflated the files that stand for its charts.
	valuesFiles map[string]string
	inflated    []string
	// fetched has the path on disk of each remote entry.
	fetched map[string]string
	// isEdit marks what a controller adds to the top layer, which has no file.
	isEdit bool
	// children are the kustomizations that it names.
	children []*layer
}

// readLayer returns as much as can be read, and a finding if kustomize would refuse the file.
func (o Options) readLayer(folder string) (*layer, *finding.Finding) {
	l := &layer{folder: folder, absolute: disk.Identity(folder), fetched: map[string]string{}}
	name := fileIn(folder)
	file, err := o.open(name)
	if err != nil {
		return l, new(rule.InvalidKustomization.New("%v", err).InFile(manifest.Location{File: name}).WithFix("make the file readable"))
	}
	parsed := parseOnce(&parsedLayers, file, parseLayer)
	l.Kustomization, l.written, l.listed = parsed.Kustomization, parsed.written, parsed.listed
	if parsed.err != nil {
		return l, new(l.explainUnreadable(parsed.err))
	}
	return l, parsed.syntaxFault
}

// A parsedLayer is what the text of a kustomization says. The trees that share a base share it, so none may change it.
type parsedLayer struct {
	types.Kustomization
	written     manifest.Object
	listed      []entry
	syntaxFault *finding.Finding
	err         error
}

var parsedLayers = memo.Recent[fileKey, parsedLayer]{Capacity: 8 << 20}

func parseLayer(file *manifest.File) (parsed parsedLayer) {
	for _, document := range file.Documents() {
		content, err := document.Decode()
		if syntax, isBroken := errors.AsType[*manifest.SyntaxError](err); isBroken {
			found := plain.Explain(document, syntax)
			found.Location.Sensitive = found.Location.Sensitive || strings.Contains(file.Text, "secretGenerator")
			return parsedLayer{syntaxFault: &found}
		}
		parsed.written.Origin = document
		if content.Value != nil {
			parsed.written.Object, _ = content.Value.(map[string]any)
			break
		}
	}
	parsed.listed, parsed.err = entriesOf(&parsed.written), parsed.Unmarshal([]byte(file.Text))
	return parsed
}

func (l *layer) explainUnreadable(err error) finding.Finding {
	problem := err.Error()[strings.LastIndex(err.Error(), ": ")+len(": "):]
	key, isUnknown := strings.CutPrefix(problem, "unknown field ")
	field := findKey(l.written.Object, nil, strings.Trim(key, `"`))
	if !isUnknown || field == nil {
		return rule.InvalidKustomization.New("kustomize cannot read this file: %s", problem).
			InFile(manifest.Location{File: fileIn(l.folder)}).
			WithFix("correct what the message names")
	}
	found := rule.InvalidKustomization.New("a kustomization has no field %s here", key).In(l.locate(field, manifest.AtKey)).WithFix("remove it")
	if likely, isNear := suggest.Closest(field.LastKey(), slices.Values(topKeys())); isNear && len(field) == 1 {
		return found.WithFix("did you mean %s?", likely).
			ReplacingIf(suggest.IsCertain(field.LastKey(), likely, slices.Values(topKeys())), field.LastKey(), likely)
	}
	return found
}

// findKey returns the place of a key if it is at the top, or else written only once.
func findKey(value any, at manifest.Path, key string) manifest.Path {
	var found []manifest.Path
	switch value := value.(type) {
	case map[string]any:
		if _, isHere := value[key]; isHere && (at != nil || !slices.Contains(topKeys(), key)) {
			return at.Child(key)
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			found = append(found, findKey(value[name], at.Child(name), key))
		}
	case []any:
		for i, item := range value {
			found = append(found, findKey(item, at.Index(i), key))
		}
	}
	if found = slices.DeleteFunc(found, func(field manifest.Path) bool { return field == nil }); len(found) == 1 {
		return found[0]
	}
	return nil
}

func topKeys() []string {
	keys := []string{"apiVersion", "kind"}
	for field := range reflect.TypeFor[types.Kustomization]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}

func (l *layer) locate(field manifest.Path, part manifest.Part) manifest.Place {
	place := l.written.Locate(field, part)
	if field.HasPrefix(manifest.Field("secretGenerator")) || strings.Contains(place.Location.Text, "secretGenerator") {
		return place.Concealed()
	}
	return place
}

// mayMakeAnyKind reports whether it may yield objects of a kind that no file has, other than ConfigMaps and Secrets.
func (l *layer) mayMakeAnyKind() bool {
	allowsChange := func(listed types.Patch) bool { return listed.Options != nil && listed.Options.AllowKindChange }
	return l.hasPlugins() || len(l.HelmCharts)+len(l.Replacements) > 0 ||
		slices.ContainsFunc(l.Patches, allowsChange) || slices.ContainsFunc(l.patches, patch.replacesKind)
}

func (l *layer) hasPlugins() bool { return len(l.Generators)+len(l.Transformers) > 0 }

func (l *layer) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.folder, path)
}

// file returns where to look if no line is known.
func (l *layer) file() manifest.Location {
	if name := fileIn(l.folder); name != "" || !l.isEdit {
		return manifest.Location{File: name}
	}
	return l.locate(nil, manifest.AtKey).Location
}
