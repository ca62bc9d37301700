package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// An outcome is what a try has shown.
type outcome struct {
	// reached are the branches that were entered, of the templates that were rendered for it.
	reached []int
	failure *helm.Failure
	faults  []fault
}

// A fault is a finding of a try, or its failure.
type fault struct {
	faultID
	// finding is zero for a failure.
	finding finding.Finding
	failure *helm.Failure
	// value is what the object has at the field, and parent what holds that.
	value, parent any
	// needsEmptyCluster means that it is a reference which a new name has left behind.
	needsEmptyCluster bool
}

// A faultID is the same for one fault in all tries, whatever they make of names and of the order of lists.
type faultID struct {
	rule, template, kind, field string
	// line is the text of one that no field stands for.
	line string
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func idOf(found finding.Finding) faultID {
	id := faultID{rule: found.Rule, template: found.Location.File, kind: found.Object.Kind, field: listIndex.ReplaceAllString(found.Field, "")}
	if id.field == "" {
		id.line = strings.TrimSpace(found.Location.Text)
	}
	return id
}

func (o *outcome) hasReached(branch int) bool {
	_, isReached := slices.BinarySearch(o.reached, branch)
	return isReached || branch == outline.Unconditional
}

func (o *outcome) has(id faultID) bool {
	return slices.ContainsFunc(o.faults, func(f fault) bool { return f.faultID == id })
}

// beyond returns the faults that another outcome lacks.
func (o *outcome) beyond(other *outcome) []fault {
	return slices.DeleteFunc(slices.Clone(o.faults), func(f fault) bool { return other.has(f.faultID) })
}

func (s *search) outcomeOf(t trial, sketch *helm.Sketch) *outcome {
	result := &outcome{reached: sketch.Reached, failure: sketch.Failure}
	switch failure := sketch.Failure; {
	case failure != nil && failure.Kind != helm.Refusal:
		id := faultID{rule: rule.TemplateFails.Name, template: failure.Template, field: failure.Key.String()}
		if file := s.chart.Template(failure.File); file != nil {
			id.line = strings.TrimSpace(file.At(failure.Line, 0, 0).Text)
		}
		result.faults = []fault{{faultID: id, failure: failure}}
	case failure != nil:
	case t.has(kubeMinor, upgrade): // the judge knows one cluster, and an install
		result.faults = faultsOf(sketch.Findings, sketch)
	case s.groundSketch != nil && sketch.HasSameOutput(s.groundSketch):
		result.faults = s.groundResult.faults
	default:
		result.faults = append(faultsOf(s.judge(renderOf(t, sketch)), sketch), s.leftBehind(t, sketch)...)
	}
	return result
}

func renderOf(t trial, sketch *helm.Sketch) Render {
	v := t.variation()
	return Render{Result: sketch.Result, Release: v.Release, Namespace: v.Namespace}
}

func faultsOf(findings []finding.Finding, sketch *helm.Sketch) []fault {
	var faults []fault
	for _, found := range findings {
		if found.Severity == finding.Note {
			continue
		}
		next := fault{faultID: idOf(found), finding: found}
		isSubject := func(object *manifest.Object) bool {
			return object.GetKind() == found.Object.Kind && object.GetName() == found.Object.Name
		}
		if i := slices.IndexFunc(sketch.Objects, isSubject); i >= 0 && found.Field != "" {
			content := sketch.Objects[i].Object
			field := manifest.ParsePath(found.Field, content)
			next.value, _ = field.In(content)
			next.parent, _ = field.Parent().In(content)
		}
		faults = append(faults, next)
	}
	return faults
}

// leftBehind finds the references that still have the name from which a trial has renamed one of the chart's own objects.
func (s *search) leftBehind(t trial, sketch *helm.Sketch) []fault {
	if !t.has(otherName, releaseName) {
		return nil
	}
	alone := renderOf(t, sketch)
	alone.IsAlone = true
	missing := slices.DeleteFunc(s.judge(alone), func(found finding.Finding) bool {
		// A name among the values is the user's to change too.
		return !found.MissesTarget || manifest.Mentions(t.values, found.Target.Object.Name)
	})
	if len(missing) == 0 {
		return nil
	}
	before := s.sketch(s.without(t, func(next setting) bool { return next.origin == otherName || next.origin == releaseName }))
	faults := faultsOf(slices.DeleteFunc(missing, func(found finding.Finding) bool {
		return !slices.ContainsFunc(before.Objects, func(object *manifest.Object) bool {
			return object.GroupKind() == found.Target.Object.GroupKind && object.GetName() == found.Target.Object.Name
		})
	}), sketch)
	for i := range faults {
		faults[i].needsEmptyCluster = true
	}
	return faults
}

// A harm says how far a fault keeps a value from being judged.
type harm int

const (
	harmless harm = iota
	// invalid values have the right shape.
	invalid
	misshapen
	unreadable
	refused
)

func (f fault) fails(kind helm.FailureKind) bool { return f.failure != nil && f.failure.Kind == kind }

// isSyntax is true of output that cannot be parsed.
func (f fault) isSyntax() bool {
	return f.finding.Is(rule.InvalidYAML, rule.MissingType, rule.InvalidConfigFile)
}

func (f fault) harm() harm {
	switch {
	case f.failure != nil, f.isSyntax():
		return unreadable
	case f.finding.Is(rule.UnknownField, rule.WrongType, rule.MisprintedValue), f.finding.Stage == finding.Render:
		return misshapen
	}
	return invalid
}

// harmBeyond returns the worst of the faults that another outcome lacks.
func (o *outcome) harmBeyond(other *outcome) harm {
	if o.failure != nil && o.failure.Kind == helm.Refusal {
		return refused
	}
	worst := harmless
	for _, f := range o.beyond(other) {
		worst = max(worst, f.harm())
	}
	return worst
}
