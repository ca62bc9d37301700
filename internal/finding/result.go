package finding

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A Result is all that one run found.
type Result struct {
	Findings []Finding
	Counts   Counts
	// Subjects are the objects that a diagnosis was asked about.
	Subjects []Subject
	// Observations are gathered on request, where a diagnosis names no cause.
	Observations []Observation
}

// An Observation is evidence that no finding rests on.
type Observation struct {
	Evidence
	Object    manifest.Ref
	Container string
}

// A Subject is an object and how it fares. Its message follows its name in a sentence.
type Subject struct {
	Object  manifest.Ref `json:"object"`
	State   State        `json:"state"`
	Message string       `json:"message,omitempty"`
	// WaitsFor says what keeps it starting, in a sentence of its own.
	WaitsFor string `json:"waitsFor,omitempty"`
}

// A State is how an object fares.
type State string

// The states of an object. It is Failing exactly if an error is the cause.
const (
	Healthy  State = "healthy"
	Starting State = "starting"
	Unknown  State = "unknown"
	Failing  State = "failing"
)

// States lists the states, the best first.
var States = []State{Healthy, Starting, Unknown, Failing}

// Counts say how much a run judged, and how much it did not.
type Counts struct {
	// Installs are the charts, the kustomizations and the set of loose manifests.
	Installs int `json:"installs,omitempty"`
	// Clusters are those that Flux or Argo CD sync from the paths.
	Clusters int `json:"clusters,omitempty"`
	// UntouchedClusters read no file that has changed since the base. Nothing else counts them or their objects.
	UntouchedClusters int `json:"untouchedClusters,omitempty"`
	// Objects counts every object that was read, the unchecked ones too.
	Objects int `json:"objects"`
	// Unchecked are the objects whose CRD is unknown. They are neither valid nor invalid.
	Unchecked int `json:"unchecked,omitempty"`
	// SkippedFiles are the files that are not manifests.
	SkippedFiles int `json:"skippedFiles,omitempty"`
	// Silenced are the findings that the user asked not to see.
	Silenced int `json:"silenced,omitempty"`
	// InBase are the findings that the previous revision has too.
	InBase int `json:"inBase,omitempty"`
	// IsUnchanged means that no file differs from the previous revision, so that nothing was read.
	IsUnchanged bool `json:"unchanged,omitempty"`
	Exploration
}

// An Exploration says how far --explore has got.
type Exploration struct {
	Tries int `json:"tries,omitempty"`
	// Branches are those of the templates, and Reached those that some try has rendered.
	Branches int `json:"branches,omitempty"`
	Reached  int `json:"branchesReached,omitempty"`
}

// Plus returns the sum of two.
func (e Exploration) Plus(other Exploration) Exploration {
	return Exploration{e.Tries + other.Tries, e.Branches + other.Branches, e.Reached + other.Reached}
}

// Progress says it in words.
func (e Exploration) Progress() string {
	percent := 100
	if e.Branches > 0 {
		percent = 100 * e.Reached / e.Branches
	}
	return fmt.Sprintf("reached %d of %d branches (%d%%) in %d tries", e.Reached, e.Branches, percent, e.Tries)
}

// Count returns the number of findings of one severity.
func (r Result) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Reaches reports whether any finding is at least as grave as threshold.
func (r Result) Reaches(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.Reaches(threshold) })
}

// ByPlace orders findings by severity, and then as they stand in their files. It is 0 for two that a reader could not tell apart.
func ByPlace(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(slices.Index(Severities, a.Severity), slices.Index(Severities, b.Severity)),
		cmp.Compare(a.Location.File, b.Location.File),
		cmp.Compare(a.Location.Line, b.Location.Line),
		cmp.Compare(a.Location.Column, b.Location.Column),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Message, b.Message),
	)
}

// NeedOneEdit reports whether the same change to one line fixes two findings.
func NeedOneEdit(a, b Finding) bool {
	isSameLoop := a.Object == b.Object && listIndex.ReplaceAllString(a.Field, "") == listIndex.ReplaceAllString(b.Field, "")
	return a.Location.Line > 0 && a.Location == b.Location && a.Rule == b.Rule && (a.Fix == b.Fix || isSameLoop && a.Field != b.Field)
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// NeedSameFix reports whether two warnings ask for the same, of one object in one file.
func NeedSameFix(a, b Finding) bool {
	isSameWarning := a.Severity == Warning && b.Severity == Warning && a.Rule == b.Rule && a.Fix == b.Fix
	return isSameWarning && a.Object.Name != "" && a.Object == b.Object && a.Location.File == b.Location.File
}

// A Wording is equal for findings that read the same, wherever they are.
type Wording struct {
	rule, message, fix string
	severity           Severity
}

// Wording returns what a reader sees of a finding, but for its place. Warnings read the same whatever object has the field.
func (f Finding) Wording() Wording {
	message := strings.TrimSuffix(f.Message, repeatsClause(f.Repeats))
	wording := Wording{rule: f.Rule, message: message, fix: f.Fix, severity: f.Severity}
	if f.Severity == Warning && f.Field != "" {
		wording.message = strings.Replace(message, f.Object.String(), "", 1)
	}
	return wording
}

// WithCause has a subject say which finding it waits for, if one affects it.
func (r Result) WithCause(subject Subject) Subject {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return slices.Contains(f.Affects, subject.Object) }); i >= 0 {
		subject.WaitsFor = r.Findings[i].Text()
	}
	return subject
}
