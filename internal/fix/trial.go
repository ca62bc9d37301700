package fix

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/edit"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A trial is two checks, between which the edits of some findings were made.
type trial struct {
	before, after check.Examination
	fixed         []finding.Finding
}

// An identity stays the same when a finding's line moves.
type identity struct {
	cause    finding.Cause
	severity finding.Severity
	file     string
	// written tells apart the findings of a rule that names no field, such as two keys of a kustomization.
	written string
}

func identityOf(found finding.Finding) identity {
	id := identity{cause: found.Cause(), severity: found.Severity, file: found.Location.File}
	for _, correction := range found.Corrections {
		id.written += correction.Written + correction.From.String()
	}
	return id
}

func count(findings []finding.Finding) map[identity]int {
	counts := map[identity]int{}
	for _, found := range findings {
		counts[identityOf(found)]++
	}
	return counts
}

// caused returns the findings that are new, but for those that a fixed error had only hidden.
func (t trial) caused() (caused []finding.Finding) {
	known := count(t.before.Findings)
	for _, found := range t.after.Findings {
		id := identityOf(found)
		isGrave := found.Severity != finding.Note || found.Is(rule.NotChecked)
		if known[id]--; known[id] < 0 && isGrave && !t.wasHidden(found) {
			caused = append(caused, found)
		}
	}
	return caused
}

// wasHidden is true of a fault in a field that has not changed, in an object that was refused or could not be rendered.
func (t trial) wasHidden(found finding.Finding) bool {
	before, after := t.before.Find(found.Object.Key()), t.after.Find(found.Object.Key())
	if after == nil || before == nil {
		return t.mendsRender() && (after != nil || found.Location.Line > 0 && !t.edits(found.Location))
	}
	field := manifest.ParsePath(found.Field, after.Object)
	old, isWritten := field.In(before.Object)
	current, _ := field.In(after.Object)
	return isWritten && reflect.DeepEqual(old, current) && slices.ContainsFunc(t.fixed, func(fixed finding.Finding) bool {
		return fixed.Object == found.Object && fixed.Severity == finding.Error && fixed.Is(rule.UnknownField, rule.WrongType, rule.InvalidValue)
	})
}

func (t trial) edits(at manifest.Location) bool {
	return slices.ContainsFunc(t.fixed, func(fixed finding.Finding) bool {
		return slices.ContainsFunc(fixed.Edits, func(e finding.Edit) bool {
			return e.File == at.File && e.Line <= at.Line && at.Line <= e.EndLine
		})
	})
}

// mendsRender reports whether an error is fixed that kept objects from being read.
func (t trial) mendsRender() bool {
	return slices.ContainsFunc(t.fixed, func(fixed finding.Finding) bool {
		return fixed.Severity == finding.Error && (fixed.Object == manifest.Ref{} || fixed.Is(rule.SourceUnavailable))
	})
}

// caution says why the edits are not to be made. It is empty if they are.
func (t trial) caution(caused []finding.Finding) string {
	before, after := count(t.before.Findings), count(t.after.Findings)
	for _, fixed := range t.fixed {
		if id := identityOf(fixed); after[id] > 0 && after[id] >= before[id] {
			return "the finding stays with it"
		}
	}
	if len(caused) > 0 {
		return "it leads to another finding: " + caused[0].Text()
	}
	return t.harm()
}

// harm looks at what the edits do to the objects, which a value of a chart does not tell by its name.
func (t trial) harm() string {
	var cautions []string
	hadObjects := map[string]bool{}
	for key, old := range t.before.Objects {
		hadObjects[key.Install] = true
		isReplaced := slices.ContainsFunc(t.fixed, func(fixed finding.Finding) bool {
			movesNamespace := fixed.Is(rule.MissingNamespace) && fixed.Object.Namespace == key.Namespace
			return fixed.Severity == finding.Error && (fixed.Object.Key() == key.Key || movesNamespace)
		})
		if t.after.Objects[key] == nil && !isReplaced && !t.mendsRender() {
			cautions = append(cautions, fmt.Sprintf("it may delete something: the install no longer has %s", old))
		}
	}
	for key, current := range t.after.Objects {
		old := t.before.Objects[key]
		if old == nil && (t.mendsRender() && !hadObjects[key.Install] || t.retypes(key.Key)) {
			continue
		}
		if caution := edit.CautionBetween(cmp.Or(old, &manifest.Object{}), current); caution != "" {
			cautions = append(cautions, caution)
		}
	}
	slices.Sort(cautions)
	return cmp.Or(cautions...)
}

// retypes reports whether an object is one whose API, kind or namespace has been corrected.
// A guess must not make a role or a binding of it.
func (t trial) retypes(key manifest.Key) bool {
	return slices.ContainsFunc(t.fixed, func(fixed finding.Finding) bool {
		isGuess := fixed.Is(rule.UnknownAPI, rule.MissingNamespace)
		return fixed.Object.Name == key.Name && (fixed.Is(rule.RemovedAPI) || isGuess && key.Group != rbacv1.GroupName)
	})
}
