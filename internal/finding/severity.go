package finding

import "slices"

// Severity says whether the install fails.
type Severity string

const (
	// Error means that this fails.
	Error Severity = "error"
	// Warning means that this probably fails or has no effect, depending on something that Berth cannot see.
	Warning Severity = "warning"
	// Note is what the install expects to find on the cluster, or what could not be judged.
	Note Severity = "note"
)

// Severities lists the severities, the gravest first.
var Severities = []Severity{Error, Warning, Note}

// Reaches reports whether s is at least as grave as threshold.
func (s Severity) Reaches(threshold Severity) bool {
	return slices.Index(Severities, s) <= slices.Index(Severities, threshold)
}

// A Stage is the step of an install at which a fault shows.
type Stage string

// The stages of an install.
const (
	Render   Stage = "render"
	Apply    Stage = "apply"
	Admit    Stage = "admit"
	Schedule Stage = "schedule"
	Start    Stage = "start"
	Run      Stage = "run"
	Reach    Stage = "reach"
	Delete   Stage = "delete"
)

// Stages lists the stages in the order in which an install passes them.
var Stages = []Stage{Render, Apply, Admit, Schedule, Start, Run, Reach, Delete}
