package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
)

// conclude makes one finding of each cause, with the longest way that leads to it.
// Verdicts beyond the subjects are on texts.
func (d *Doctor) conclude(subjects []*manifest.Object, verdicts []verdict) finding.Result {
	result := finding.Result{Counts: finding.Counts{Objects: len(subjects)}}
	index := map[string]int{}
	for i, v := range verdicts {
		subject := finding.Subject{State: cmp.Or(v.state, finding.Unknown), Message: v.message}
		if v.state == finding.Starting {
			subject.WaitsFor = v.waitsFor
		}
		if i < len(subjects) && subjects[i].GetName() != "" {
			subject.Object = subjects[i].Ref()
			result.Subjects = append(result.Subjects, subject)
		}
		for _, c := range v.causes {
			at, isKnown := index[c.identity]
			if !isKnown {
				at, index[c.identity], result.Findings = len(result.Findings), len(result.Findings), append(result.Findings, c.Finding)
			}
			affects := result.Findings[at].Affects
			if BySureness(c.Finding, result.Findings[at]) < 0 {
				result.Findings[at] = c.Finding
			}
			if subject.Object.Name != "" && (len(affects) == 0 || affects[len(affects)-1] != subject.Object) {
				affects = append(affects, subject.Object)
			}
			result.Findings[at].Affects = affects
		}
	}
	result.Findings = each(result.Findings, d.withOwner)
	slices.SortStableFunc(result.Findings, BySureness)
	return result
}

// vague are the rules that report a failure and not what is behind it.
var vague = []string{ContainerCrashes.Name, ProbeFails.Name, JobFailed.Name, ResourceNotReady.Name, ReleaseFailed.Name, CauseUnknown.Name}

// BySureness orders findings with the surest and deepest first.
func BySureness(a, b finding.Finding) int {
	rank := func(f finding.Finding) int {
		return 2*slices.Index(finding.Severities, f.Severity) + min(1, slices.Index(vague, f.Rule)+1)
	}
	return cmp.Or(rank(a)-rank(b), len(b.Chain)-len(a.Chain), len(b.Affects)-len(a.Affects))
}

// withOwner says where to make a change, if something else writes the object at fault.
func (d *Doctor) withOwner(found finding.Finding) finding.Finding {
	object, _ := d.Observed.Get(found.Object.Key())
	for hops := 0; object != nil && hops < deepest; hops++ {
		if gitOpsObject := d.gitOpsObjectOf(object); gitOpsObject != "" {
			return found.WithRemark("%s comes from %s: make the change there, or in its source", object, gitOpsObject)
		}
		if release := object.GetAnnotations()[record.HelmNameAnnotation]; release != "" && found.Field != "" {
			return found.WithRemark("%s belongs to the Helm release %s: make the change in its values or its chart", object, release)
		}
		if release := object.GetAnnotations()[record.ReleaseAnnotation]; release != "" && found.Field != "" {
			return found.WithRemark("%s belongs to the release %s: make the change in its source or its values", object, release)
		}
		owner, isOwned := d.ownerOf(object)
		if !isOwned {
			break
		}
		if strings.Contains(owner.Group, ".") && found.Field != "" {
			return found.WithRemark("%s is made from %s: make the change there, or its operator undoes it", found.Object, owner)
		}
		object, _ = d.Observed.Get(owner)
	}
	return found
}
