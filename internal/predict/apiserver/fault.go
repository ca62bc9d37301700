package apiserver

import (
	"fmt"
	"iter"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Fault is one reason to refuse an object.
type Fault struct {
	Rule  *finding.Rule
	Field manifest.Path
	Part  manifest.Part
	// Problem completes "the object is refused: ".
	Problem string
	Fix     string
	// Corrections make the fix, where it is certain.
	Corrections []finding.Correction
	// Upstream is the API server's own text.
	Upstream string
	// Repeats are the other fields of a CRD that have the same fault.
	Repeats []manifest.Path

	// RefusedIn holds those modes of the request in which the fault is fatal.
	RefusedIn Modes
	// Doubt, if set, says why a cluster may accept the object after all.
	Doubt string

	// meant is the field that an unknown one probably stands for.
	meant manifest.Path
	// pattern is equal for faults that differ only in their field.
	pattern string
}

func refusal(rule *finding.Rule, field manifest.Path, format string, args ...any) *Fault {
	return &Fault{Rule: rule, Field: field, Problem: fmt.Sprintf(format, args...), RefusedIn: allModes}
}

func (f *Fault) withFix(format string, args ...any) *Fault {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// suggesting names the one of some words that another most likely misspells, if any.
func (f *Fault) suggesting(written string, words iter.Seq[string]) (likely string, isNear bool) {
	if likely, isNear = suggest.Closest(written, words); isNear {
		f.withFix("did you mean %s?", likely)
	}
	// One letter tells HTTP from HTTPS.
	if isNear && suggest.IsCertain(written, likely, words) && !strings.EqualFold(written, likely+"s") {
		f.Corrections = []finding.Correction{finding.Replace(written, likely)}
	}
	return likely, isNear
}

// Finding reports the fault in an object. The outcome follows the object's name: "is refused".
func (f Fault) Finding(object *manifest.Object, outcome string) finding.Finding {
	found := f.Rule.New("%s %s: %s", object, outcome, f.Problem).
		About(object, f.Field).
		In(object.Locate(f.Field, f.Part)).
		WithFix("%s", f.Fix).
		CorrectedBy(f.Corrections...).
		WithEvidence(finding.FromAPIServer, f.Upstream)
	found = found.WithRepeats(len(f.Repeats), "field")
	for _, field := range f.Repeats {
		found = found.WithRelated(object.Locate(field, f.Part).Location, "also %s", crdFieldName(field))
	}
	if f.Doubt != "" {
		found = found.Doubted("%s", f.Doubt)
	}
	return found
}

// gather folds the faults of one pattern into the first of them.
func gather(faults []Fault) []Fault {
	var gathered []Fault
	first := map[string]int{}
	for _, fault := range faults {
		if i, seen := first[fault.pattern]; seen && fault.pattern != "" {
			gathered[i].Repeats = append(gathered[i].Repeats, fault.Field)
			continue
		}
		first[fault.pattern] = len(gathered)
		gathered = append(gathered, fault)
	}
	return gathered
}
