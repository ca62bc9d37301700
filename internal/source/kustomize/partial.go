package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// goWithout records that some resources of a layer are not at hand, and why.
func (t *tree) goWithout(l *layer, why ...finding.Finding) {
	t.findings, t.isPartial, l.isPartial = append(t.findings, why...), true, true
}

// mayLack reports whether a layer may work on objects that are left out. A component and an edit work on those of others.
func (t *tree) mayLack(l *layer) bool {
	isSeen := map[*layer]bool{}
	var lacks func(*layer) bool
	lacks = func(l *layer) bool {
		if isSeen[l] {
			return false
		}
		isSeen[l] = true
		return l.isPartial || slices.ContainsFunc(l.children, lacks)
	}
	return lacks(l) || t.isPartial && (l.Kind == types.ComponentKind || l.absolute == t.layers[0].absolute)
}

// buildWhatIsThere builds again and again, each time without a step that has failed for an object that is left out.
func (t *tree) buildWhatIsThere() ([]*manifest.Object, error) {
	for {
		objects, err := t.build()
		if err == nil || !t.dropStep(err.Error()) {
			return slices.DeleteFunc(objects, t.isUnfinished), err
		}
	}
}

func (t *tree) isUnfinished(object *manifest.Object) bool {
	return slices.ContainsFunc(t.unfinished, func(is func(*manifest.Object) bool) bool { return is(object) })
}

// dropStep takes out the step that an error is about, and reports whether there was one.
func (t *tree) dropStep(failure string) (isDropped bool) {
	for _, l := range t.layers {
		if t.mayLack(l) && (l.dropPatch(failure) || l.dropByName(failure) || t.dropReplacement(l, failure) || t.dropVar(l, failure)) {
			isDropped = true
		}
	}
	return isDropped
}

func (l *layer) dropPatch(failure string) (isDropped bool) {
	match := unmatchedPatch.FindStringSubmatch(failure)
	for i, p := range l.patches {
		if match != nil && !p.isDropped && p.target == nil && p.partial.GetKind() == match[1] && p.partial.GetName() == match[2] {
			// Another namespace may have an object of that name.
			if namespace := p.partial.GetNamespace(); namespace == match[3] || namespace == "" && match[3] == "[noNs]" {
				l.patches[i].isDropped, isDropped = true, true
			}
		}
	}
	return isDropped
}

// keptOf returns the documents that remain of a patch, if any is dropped.
func (l *layer) keptOf(entry manifest.Path) (text string, isCut bool) {
	var kept []string
	for _, p := range l.patches {
		switch {
		case !slices.Equal(p.entry, entry):
		case p.isDropped:
			isCut = true
		default:
			kept = append(kept, p.document.Text+"\n")
		}
	}
	return strings.Join(kept, "---\n"), isCut
}

// keptPatches returns the layer's lists of patches without the documents that are dropped.
func (l *layer) keptPatches() (patches []types.Patch, merges []types.PatchStrategicMerge) {
	for i, listed := range l.Patches {
		if text, isCut := l.keptOf(manifest.Field("patches").Index(i)); isCut {
			listed.Path, listed.Patch = "", text
			if text == "" {
				continue
			}
		}
		patches = append(patches, listed)
	}
	for i, listed := range l.PatchesStrategicMerge { //nolint:staticcheck // still in use
		if text, isCut := l.keptOf(manifest.Field("patchesStrategicMerge").Index(i)); isCut {
			if listed = types.PatchStrategicMerge(text); text == "" {
				continue
			}
		}
		merges = append(merges, listed)
	}
	return patches, merges
}

var (
	unmergedGenerator = regexp.MustCompile(`Kind:"(\w+)".*Name:"([^"]+)".* does not exist; cannot merge or replace`)
	unmatchedReplicas = regexp.MustCompile(`resource with name (\S+) does not match a config`)
)

// dropByName takes out a count of replicas, or a generator that merges into an object.
func (l *layer) dropByName(failure string) bool {
	if match := unmatchedReplicas.FindStringSubmatch(failure); match != nil {
		return drop(&l.Replicas, func(replica types.Replica) bool { return replica.Name == match[1] })
	}
	match := unmergedGenerator.FindStringSubmatch(failure)
	if match == nil {
		return false
	}
	isIt := func(generator types.GeneratorArgs) bool {
		return generator.Name == match[2] && (generator.Behavior == "merge" || generator.Behavior == "replace")
	}
	if match[1] == "Secret" {
		return drop(&l.SecretGenerator, func(generator types.SecretArgs) bool { return isIt(generator.GeneratorArgs) })
	}
	return drop(&l.ConfigMapGenerator, func(generator types.ConfigMapArgs) bool { return isIt(generator.GeneratorArgs) })
}

// dropReplacement takes out one whose source is left out. Its targets keep a placeholder, so they cannot be judged.
func (t *tree) dropReplacement(l *layer, failure string) bool {
	if !strings.Contains(failure, "nothing selected by") {
		return false
	}
	l.Replacements = t.inlineReplacements(l)
	return drop(&l.Replacements, func(replacement types.ReplacementField) bool {
		if replacement.Source == nil || !strings.Contains(failure, "nothing selected by "+replacement.Source.String()) {
			return false
		}
		for _, target := range replacement.Targets {
			if target != nil && target.Select != nil {
				loose := *target.Select
				loose.Name, loose.Namespace = ".*"+loose.Name+".*", "" // later layers may rename it
				t.unfinished = append(t.unfinished, patch{target: &loose}.selects)
			}
		}
		return true
	})
}

// inlineReplacements returns the replacements of a layer, with those of each file in the place of its path.
func (t *tree) inlineReplacements(l *layer) []types.ReplacementField {
	var all []types.ReplacementField
	for _, listed := range l.Replacements {
		inFile := []types.ReplacementField{listed}
		if file, err := t.open(l.resolve(listed.Path)); listed.Path != "" && err == nil {
			var one types.ReplacementField
			if yaml.Unmarshal([]byte(file.Text), &one) == nil {
				inFile = []types.ReplacementField{one}
			} else if many := []types.ReplacementField(nil); yaml.Unmarshal([]byte(file.Text), &many) == nil {
				inFile = many
			}
		}
		all = append(all, inFile...)
	}
	return all
}

// dropVar takes out a variable whose object is left out. What uses it cannot be judged.
func (t *tree) dropVar(l *layer, failure string) bool {
	return drop(&l.Vars, func(variable types.Var) bool { //nolint:staticcheck // still in use
		if !strings.Contains(failure, "var '{"+variable.Name+" ") {
			return false
		}
		t.unfinished = append(t.unfinished, func(object *manifest.Object) bool {
			return object.Find(nil, func(text string) bool { return strings.Contains(text, "$("+variable.Name+")") }) != nil
		})
		return true
	})
}

// drop deletes some items of a list, and reports whether there were any.
func drop[T any](list *[]T, isIt func(T) bool) bool {
	before := len(*list)
	*list = slices.DeleteFunc(slices.Clone(*list), isIt) // other trees share the original
	return len(*list) < before
}
