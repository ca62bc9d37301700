package release

import (
	"context"
	"reflect"
	"regexp"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// A suspicion is one reason to doubt an input.
type suspicion struct {
	finding.Finding
	// explainsDrop means that it may be why the input lacks some objects.
	explainsDrop bool
}

func suspect(fix, format string, args ...any) finding.Finding {
	return rule.SuspectInput.New(format, args...).
		WithFix("%s; if the input is meant as it is, add --allow-suspect-input", fix).
		WithSpecFix("%s; if the input is meant as it is, set allowSuspectInput in the spec", fix)
}

// refuseSuspect returns a fault if a plan's input is suspect. The plan must be the run's target.
func (p installRun) refuseSuspect(ctx context.Context, next plan, isNew bool) error {
	if p.AllowSuspectInput {
		return nil
	}
	dropped := p.dropped(next)
	suspicions := slices.Concat(p.emptyPipes(), p.skippedFiles(next, len(dropped) > 0, isNew))
	if isNew {
		suspicions = slices.Concat(suspicions, p.duplicates(next), p.forgottenValues(next), p.lostValues())
	}
	if len(dropped) > 0 && !slices.ContainsFunc(suspicions, func(s suspicion) bool { return s.explainsDrop }) {
		suspicions = append(suspicions, p.unrelated(next)...)
	}
	if len(suspicions) == 0 {
		return nil
	}
	effect, err := p.effectOfDropping(ctx, dropped)
	if err != nil {
		return err
	}
	var findings []finding.Finding
	for _, s := range suspicions {
		if s.explainsDrop {
			s.Finding = s.WithConsequence(effect)
		}
		findings = append(findings, s.Finding)
	}
	return faultOf(findings...)
}

// dropped returns the objects of the deployed revision, and of any tried since, that a plan lacks.
func (p installRun) dropped(next plan) []manifest.Ref {
	return notIn(slices.Concat(next.All(), stubs(next.CRDs)), namesOf(p.deployedObjects()))
}

func (p installRun) deployedObjects() []*manifest.Object {
	objects := p.lastContent().Objects
	if good := p.history.LastGood(); good != nil {
		objects = slices.Concat(objects, p.contents[good.Number].Objects)
	}
	return objects
}

// effectOfDropping continues a sentence with what would become of some objects.
func (p installRun) effectOfDropping(ctx context.Context, dropped []manifest.Ref) (string, error) {
	if len(dropped) == 0 {
		return "", nil
	}
	disposals, err := p.disposals(ctx, inventory{names: dropped, secrets: p.leftBy(p.target.Content).secrets}, pruning)
	var deleted, all []string
	for _, d := range disposals {
		if d.keptFor == "" {
			deleted = append(deleted, d.object.String())
		}
	}
	if len(deleted) > 0 {
		return "; applying it would delete " + finding.List(deleted), err
	}
	for _, name := range dropped {
		all = append(all, name.String())
	}
	return "; the release would no longer hold " + finding.List(all), err
}

// skippedFiles leaves out those that the last revision was made without as well.
func (p installRun) skippedFiles(next plan, dropsObjects, isNew bool) []suspicion {
	var suspicions []suspicion
	last := p.history.Last()
	for _, file := range next.install.Skipped {
		isKnown := last != nil && slices.Contains(last.SkippedFiles, file.ID())
		matters := file.Risk == source.Unread || dropsObjects || file.Risk == source.MayLoseValues && last != nil && isNew
		if matters && !isKnown {
			found := suspect("restore the file, or take it out of the input", "%s %s", file.Path, file.Reason)
			suspicions = append(suspicions, suspicion{found.InFile(manifest.Location{File: file.Path}), true})
		}
	}
	return suspicions
}

// duplicates passes over equal copies, and over a chart's crds/, which subcharts often repeat.
func (p installRun) duplicates(next plan) []suspicion {
	var suspicions []suspicion
	seen := map[manifest.Key]*manifest.Object{}
	for _, object := range next.install.Objects {
		if object.Phase != manifest.PhaseMain {
			continue
		}
		first := seen[object.Key()]
		if first == nil {
			seen[object.Key()] = object
		} else if !reflect.DeepEqual(first.Object, object.Object) {
			found := suspect("remove one of the two", "%s is defined twice%s, and the later would replace the earlier", object, filesOf(first, object))
			suspicions = append(suspicions, suspicion{Finding: found.About(object, nil).InFile(manifest.Location{File: simulate.Where(object).File})})
		}
	}
	return suspicions
}

// filesOf continues a sentence with the files that some objects are written in, as far as those are known.
func filesOf(objects ...*manifest.Object) string {
	var files []string
	for _, object := range objects {
		if file := simulate.Where(object).File; file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return ""
	}
	return ", in " + finding.List(files)
}

// contentHash ends the name of a ConfigMap or a Secret that kustomize has generated.
var contentHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// unrelated finds an input that has nothing of the deployed release.
func (p installRun) unrelated(next plan) []suspicion {
	// Any two installs may share these, and a Job is often named anew each time.
	identify := func(objects []*manifest.Object) map[manifest.Key]bool {
		keys := map[manifest.Key]bool{}
		for _, object := range objects {
			if key := object.Key(); key.GroupKind != kube.Namespace && key.GroupKind != kube.Job && !isAmong(next.CRDs, object) {
				key.Name = contentHash.ReplaceAllString(key.Name, "")
				keys[key] = true
			}
		}
		return keys
	}
	if !slices.ContainsFunc(next.Objects, func(object *manifest.Object) bool { return !isAmong(next.CRDs, object) }) && len(next.Hooks) > 0 {
		return []suspicion{{suspect("check the values that switch its objects on", "%s gives nothing but hooks", p.Label), true}}
	}
	deployed := identify(p.deployedObjects())
	for key := range identify(next.Objects) {
		if deployed[key] {
			return nil
		}
	}
	if len(deployed) == 0 {
		return nil
	}
	found := suspect("check the path and the name of the release", "%s has no object in common with the release %s", p.Label, p.release)
	return []suspicion{{found, true}}
}
