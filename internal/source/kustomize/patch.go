package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A patch is one document of a strategic merge patch, or one JSON patch.
type patch struct {
	// entry is where the kustomization lists it.
	entry    manifest.Path
	target   *types.Selector
	document *manifest.Document
	// One of partial and operations is set.
	partial    manifest.Object
	operations []any
	// isDropped means that the build goes without it, since its object is not there.
	isDropped bool
}

func (t *tree) addPatches(l *layer) {
	//nolint:staticcheck // the deprecated lists are still in use
	for i, text := range l.PatchesStrategicMerge {
		listed := types.Patch{Path: string(text)}
		if isInline(listed.Path) {
			listed = types.Patch{Patch: listed.Path}
		}
		t.addPatch(l, manifest.Field("patchesStrategicMerge").Index(i), listed)
	}
	for i, listed := range l.Patches {
		t.addPatch(l, manifest.Field("patches").Index(i), listed)
	}
	for i, listed := range l.PatchesJson6902 { //nolint:staticcheck // as above
		t.addPatch(l, manifest.Field("patchesJson6902").Index(i), listed)
	}
}

func (t *tree) addPatch(l *layer, entry manifest.Path, listed types.Patch) {
	file := &manifest.File{Name: l.resolve(listed.Path), Text: t.texts[disk.Identity(l.resolve(listed.Path))]}
	if listed.Path == "" {
		file = l.inlineFile(entry, listed.Patch)
	}
	parsed := parseOnce(&parsedPatches, file, parsePatch)
	for _, fault := range parsed.faults {
		t.giveUp(fault)
	}
	for _, next := range parsed.patches {
		next.entry, next.target = entry, listed.Target
		l.patches = append(l.patches, next)
	}
}

type parsedPatch struct {
	patches []patch
	faults  []finding.Finding
}

var parsedPatches = memo.Recent[fileKey, parsedPatch]{Capacity: 8 << 20}

func parsePatch(file *manifest.File) (parsed parsedPatch) {
	for _, document := range file.Documents() {
		content, err := document.Decode()
		if syntax, isBroken := errors.AsType[*manifest.SyntaxError](err); isBroken {
			parsed.faults = append(parsed.faults, plain.Explain(document, syntax))
		}
		next := patch{document: document}
		next.partial.Object, _ = content.Value.(map[string]any)
		next.operations, _ = content.Value.([]any)
		if content.Value != nil {
			parsed.patches = append(parsed.patches, next)
		}
	}
	return parsed
}

// inlineFile returns a patch that is written in the kustomization, as a file whose lines lead back there.
func (l *layer) inlineFile(entry manifest.Path, text string) *manifest.File {
	if l.written.Text(entry) == "" {
		entry = entry.Child("patch")
	}
	host, isInFile := l.written.Origin.(*manifest.Document)
	if !isInFile {
		return &manifest.File{Text: text, Trace: func(at manifest.Location, _ manifest.Path) manifest.Place {
			return manifest.Place{Location: l.written.Inside(entry, at)}
		}}
	}
	opening, _ := host.Find(entry, manifest.AtValue)
	return &manifest.File{Name: opening.File, Text: text, Trace: func(at manifest.Location, _ manifest.Path) manifest.Place {
		// In a literal block, each line follows the opening as it is, but for its indentation.
		line := host.File.At(opening.Line+at.Line, 0, 0)
		if indent, isSame := strings.CutSuffix(line.Text, at.Text); isSame && at.Text != "" && strings.TrimSpace(indent) == "" {
			return manifest.Place{Location: host.File.At(line.Line, len(indent)+at.Column, at.Width)}
		}
		return manifest.Place{Location: opening}
	}}
}

// locate conceals the lines of a patch that may be for a Secret.
func (p patch) locate(field manifest.Path, part manifest.Part) manifest.Place {
	place := p.document.Locate(field, part)
	if p.partial.GetKind() == "Secret" || p.target != nil && matches(p.target.Kind, "Secret") && (p.target.Kind != "" || strings.Contains(strings.ToLower(place.Location.Text), "data")) {
		return place.Concealed()
	}
	return place
}

func (p patch) replacesKind() bool {
	return slices.ContainsFunc(p.operations, func(item any) bool {
		operation, _ := item.(map[string]any)
		return operation["path"] == "/kind"
	})
}

// selects errs towards yes. A patch sees an object under any of the names that it has on its way.
func (p patch) selects(object *manifest.Object) bool {
	target := p.target
	if target == nil {
		return p.partial.GetKind() == object.GetKind() && strings.Contains(object.GetName(), p.partial.GetName())
	}
	gvk := object.GroupVersionKind()
	return matches(target.Group, gvk.Group) && matches(target.Version, gvk.Version) && matches(target.Kind, gvk.Kind) &&
		matches(target.Name, object.GetName()) && (object.GetNamespace() == "" || matches(target.Namespace, object.GetNamespace())) &&
		selectsLabels(target.LabelSelector, object.GetLabels()) && selectsLabels(target.AnnotationSelector, object.GetAnnotations())
}

func matches(pattern, text string) bool {
	if regexp.QuoteMeta(pattern) == pattern {
		return pattern == "" || pattern == text
	}
	compiled := patterns.Get(pattern, 1, func() *regexp.Regexp {
		compiled, _ := regexp.Compile("^(?:" + pattern + ")$") // kustomize reports a malformed one
		return compiled
	})
	return compiled == nil || compiled.MatchString(text)
}

var patterns = memo.Recent[string, *regexp.Regexp]{Capacity: 1000}

func selectsLabels(text string, set labels.Set) bool {
	selector, err := labels.Parse(text)
	return err != nil || selector.Matches(set)
}

// written returns every object as its file has it.
func (t *tree) written() []*manifest.Object {
	var objects []*manifest.Object
	for _, path := range slices.Sorted(maps.Keys(t.resources)) {
		objects = append(objects, t.resources[path]...)
	}
	return objects
}

// idlePatches finds the patches whose target selects nothing, which kustomize passes over.
func (t *tree) idlePatches(built []*manifest.Object) []finding.Finding {
	var findings []finding.Finding
	objects := slices.Concat(t.written(), built)
	for _, l := range t.layers {
		for i, p := range l.patches {
			isRepeat := i > 0 && slices.Equal(l.patches[i-1].entry, p.entry)
			// Such a patch is often given to many installs, whatever they hold.
			isGeneral := l.Kind == types.ComponentKind || l.isEdit && p.target != nil && p.target.Name == ""
			if p.target == nil || isRepeat || isGeneral || slices.ContainsFunc(objects, p.selects) || t.mayMatchMidway(p, built) {
				continue
			}
			wanted := manifest.Ref{Kind: p.target.Kind, Name: p.target.Name, Namespace: p.target.Namespace}
			found := rule.PatchMatchesNothing.New("a patch has no effect: its target (%s) selects no object", describeTarget(p.target)).
				As(finding.Warning).
				In(l.locate(p.entry.Child("target"), manifest.AtKey))
			findings = append(findings, withNearMiss(found, wanted, l.locate(p.entry.Child("target", "name"), manifest.AtValue).Location, objects))
		}
	}
	return findings
}

// mayMatchMidway allows for the name or namespace that an object has between two layers, and for one that is generated.
func (t *tree) mayMatchMidway(p patch, built []*manifest.Object) bool {
	relaxed, target := p, *p.target
	relaxed.target = &target
	isRenamed := func(l *layer) bool { return l.NamePrefix != "" || l.NameSuffix != "" }
	if slices.ContainsFunc(t.layers[1:], isRenamed) || target.Kind == "ConfigMap" || target.Kind == "Secret" {
		target.Name = ".*" + target.Name + ".*"
	}
	if slices.ContainsFunc(t.layers, func(l *layer) bool { return l.Namespace == target.Namespace }) {
		target.Namespace = ""
	}
	return slices.ContainsFunc(built, relaxed.selects)
}

func describeTarget(target *types.Selector) string {
	var parts []string
	for _, part := range [][2]string{
		{"group", target.Group}, {"version", target.Version}, {"kind", target.Kind}, {"name", target.Name},
		{"namespace", target.Namespace}, {"labels", target.LabelSelector}, {"annotations", target.AnnotationSelector},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// withNearMiss says how the object that was probably meant differs from what a patch asks for.
func withNearMiss(found finding.Finding, wanted manifest.Ref, nameAt manifest.Location, objects []*manifest.Object) finding.Finding {
	byName := map[string]*manifest.Object{}
	for _, object := range slices.Backward(objects) {
		if strings.EqualFold(object.GetKind(), wanted.Kind) || wanted.Kind == "" {
			byName[object.GetName()] = object
		}
	}
	near, isSameName := byName[wanted.Name]
	if likely, isNear := suggest.Closest(wanted.Name, maps.Keys(byName)); !isSameName && isNear {
		near = byName[likely]
	}
	if near == nil {
		if len(byName) == 0 {
			return found.WithFix("remove the patch, or add the %s to resources", wanted.Kind)
		}
		return found.WithFix("remove the patch, or name one of %s", finding.List(slices.Sorted(maps.Keys(byName))))
	}
	fix := fmt.Sprintf("give the patch the apiVersion and kind of its object: %s %s", near.GetAPIVersion(), near.GetKind())
	switch {
	case !isSameName:
		fix = fmt.Sprintf("did you mean %s?", near.GetName())
		if suggest.IsCertainName(wanted.Name, near.GetName(), maps.Keys(byName)) {
			found = found.CorrectedBy(finding.Correction{At: nameAt, Written: wanted.Name, Meant: near.GetName()})
		}
	case near.GetNamespace() == "" && wanted.Namespace != "":
		fix = "leave the namespace out of the patch, as its object does"
	case near.GetNamespace() != wanted.Namespace:
		fix = fmt.Sprintf("give the patch the namespace of its object: %s", near.GetNamespace())
	}
	return found.WithRelated(near.Locate(manifest.Field("metadata", "name"), manifest.AtValue).Location, "there is %s", near).WithFix("%s", fix)
}
