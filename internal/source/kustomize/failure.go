package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// resourceID is how kustomize names an object: Kind.version.group/name.namespace.
const resourceID = `(\w+)\.[^/\s]+/([^\s"';]+)\.([^.\s"';:]+)`

var (
	unmatchedPatch = regexp.MustCompile(`(?:no resource matches strategic merge patch "|no matches for Id )` + resourceID)
	registeredID   = regexp.MustCompile(`already registered id: ` + resourceID)
	failedPointer  = regexp.MustCompile(`(?:missing path: "?|missing key: |nonexistent key: |testing value )([^\s":]+)`)
	// refusedFile is why a resource is no file of objects. What follows is only that it is no folder either.
	refusedFile = regexp.MustCompile(`accumulation err='accumulating resources from '([^']+)': ([^']+)': must build at directory: '[^']*': file is not directory`)
	// quotation is where an error quotes a whole patch, configuration or object.
	quotation = regexp.MustCompile("(?s)`.*`|\\[patch: .*\\]|\\{.*\\}|literal sources? .*")
	// undecodedLine is where it quotes a line of an env file, as numbers and as text.
	undecodedLine = regexp.MustCompile(`(?s)line \[[\d ]+\] has invalid utf8 bytes.*`)
)

// explain puts an error of the build in the user's terms.
func (t *tree) explain(err error) finding.Finding {
	text := err.Error()
	at := t.innermost(text).file()
	for _, l := range slices.SortedFunc(slices.Values(t.layers), func(a, b *layer) int { return len(b.absolute) - len(a.absolute) }) {
		text = strings.ReplaceAll(text, l.absolute, l.folder)
	}
	text = undecodedLine.ReplaceAllString(text, "a line is not valid UTF-8")
	text = quotation.ReplaceAllString(text, "…")
	if plain.MayBeSecret(text) {
		text, _, _ = strings.Cut(text, "\n")
	}
	for _, explain := range []func(string) (finding.Finding, bool){t.explainUnmatched, t.explainRegistered, t.explainPointer} {
		if found, isExplained := explain(text); isExplained {
			return found.WithEvidence(finding.FromKustomize, text)
		}
	}
	// Each layer on the way wraps the error, and the cause comes last.
	cause := text
	if i := strings.LastIndex(text, "': "); i >= 0 {
		cause = text[i+len("': "):]
	}
	if match := refusedFile.FindStringSubmatch(text); match != nil {
		cause = match[1] + ": " + match[2]
	}
	return rule.InvalidKustomization.New("kustomize cannot build this: %s", strings.Join(strings.Fields(cause), " ")).
		InFile(at).
		WithFix("correct what the message names").
		WithEvidence(finding.FromKustomize, text)
}

// explainPartial is for an error whose cause may be what was left out.
func (t *tree) explainPartial(err error) finding.Finding {
	note := rule.NotChecked.New("no object of a kustomization was checked: it does not build without the part that is not at hand").
		InFile(t.layers[0].file()).
		Within(rule.NotFetched, t.layers[0].folder)
	note.Evidence = t.explain(err).Evidence
	return note
}

// innermost returns the last layer that an error names.
func (t *tree) innermost(text string) *layer {
	position := func(l *layer) int { return strings.LastIndex(text, "of path '"+l.absolute+"'") }
	return slices.MaxFunc(t.layers, func(a, b *layer) int { return position(a) - position(b) })
}

func (t *tree) explainUnmatched(text string) (finding.Finding, bool) {
	match := unmatchedPatch.FindStringSubmatch(text)
	if match == nil {
		return finding.Finding{}, false
	}
	for _, l := range slices.Backward(t.layers) {
		for _, p := range l.patches {
			if p.target != nil || p.partial.GetKind() != match[1] || p.partial.GetName() != match[2] {
				continue
			}
			nameAt := p.locate(manifest.Field("metadata", "name"), manifest.AtValue).Location
			found := rule.PatchMatchesNothing.New("the patch for %s matches no object", &p.partial).
				About(&p.partial, nil).
				In(l.locate(p.entry, manifest.AtValue)).
				WithRelated(nameAt, "the patch names its object here")
			return withNearMiss(found, p.partial.Ref(), nameAt, t.written()), true
		}
	}
	return finding.Finding{}, false
}

func (t *tree) explainRegistered(text string) (finding.Finding, bool) {
	match := registeredID.FindStringSubmatch(text)
	if match == nil {
		return finding.Finding{}, false
	}
	copies := slices.DeleteFunc(t.written(), func(object *manifest.Object) bool {
		return object.GetKind() != match[1] || !strings.Contains(match[2], object.GetName())
	})
	if exact := slices.DeleteFunc(slices.Clone(copies), func(object *manifest.Object) bool { return object.GetName() != match[2] }); len(exact) > 0 {
		copies = exact
	}
	if len(copies) == 0 {
		return finding.Finding{}, false
	}
	name := manifest.Field("metadata", "name")
	found := rule.InvalidKustomization.At(copies[len(copies)-1], name, "%s %s comes in twice through resources, and kustomize refuses the duplicate", match[1], match[2]).
		WithFix("keep it in one place; to change an object of a base, list the file under patches")
	for _, other := range copies[:len(copies)-1] {
		found = found.WithRelated(other.Locate(name, manifest.AtValue).Location, "it is also defined here")
	}
	if l := t.innermost(text); len(l.Resources) > 0 {
		found = found.WithRelated(l.locate(manifest.Field("resources"), manifest.AtKey).Location, "both come together here")
	}
	return found, true
}

func (t *tree) explainPointer(text string) (finding.Finding, bool) {
	match := failedPointer.FindStringSubmatch(text)
	if match == nil {
		return finding.Finding{}, false
	}
	for _, l := range slices.Backward(t.layers) {
		for _, p := range l.patches {
			for i := range p.operations {
				field := manifest.Path{}.Index(i).Child("path")
				if pointer, _ := field.In(p.operations); pointer == match[1] {
					return rule.InvalidKustomization.New("a patch cannot be applied: its object has nothing that fits the path %s", match[1]).
						In(p.locate(field, manifest.AtValue)).
						WithFix(`correct the path; "add" needs the parent to exist, and "replace" and "remove" the field itself`), true
				}
			}
		}
	}
	return finding.Finding{}, false
}
