package apiserver

import (
	"fmt"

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

// Finding reports the fault in an object. The outcome follows the object's name: "is refused".
func (f Fault) Finding(object *manifest.Object, outcome string) finding.Finding {
	found := f.Rule.New("%s %s: %s", object, outcome, f.Problem).
		About(object, f.Field).
		In(object.Locate(f.Field, f.Part)).
		WithFix("%s", f.Fix).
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
