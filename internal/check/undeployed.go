package check

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/plain"
)

// An omission is a manifest that lies beside or just below a kustomization which is deployed, and which does not list it.
type omission struct {
	file, kustomization string
	objects             []*manifest.Object
}

// location has no line, since the secret values of such a file are not known to the redaction.
func (o omission) location() manifest.Location { return manifest.Location{File: o.file} }

// entry returns the file as the kustomization would list it.
func (o omission) entry() string {
	return filepath.ToSlash(relative(filepath.Dir(o.kustomization), o.file))
}

// isCommentedOut reports whether the kustomization names the file all the same, which shows that it is switched off.
func (o omission) isCommentedOut() bool {
	data, _ := disk.Read(o.kustomization) // it has been built
	return regexp.MustCompile(`#.*[\s/]` + regexp.QuoteMeta(o.entry())).Match(data)
}

// definition returns the object of the file that is, or makes, the one with a key.
func (o omission) definition(key manifest.Key) *manifest.Object {
	for _, object := range o.objects {
		isNear := object.GetNamespace() == "" || key.Namespace == "" || object.GetNamespace() == key.Namespace
		if isNear && (object.GroupKind() == key.GroupKind && object.GetName() == key.Name || simulate.Provides(object, key)) {
			return object
		}
	}
	return nil
}

func (s *survey) omissions() []omission {
	var omissions []omission
	for _, file := range s.spareFiles() {
		kustomization := s.deployedKustomizationOver(file)
		if kustomization == "" {
			continue
		}
		// The walk keeps no object of a file that lies beside a kustomization.
		data, err := disk.Read(file)
		if objects := plain.ReadFile(manifest.NewFile(file, data)).Objects; err == nil && len(objects) > 0 {
			omissions = append(omissions, omission{file, kustomization, objects})
		}
	}
	return omissions
}

// spareFiles leaves out the links, which may lead out of the repository.
func (s *survey) spareFiles() []string {
	var files []string
	for _, install := range s.spare {
		if install.IsLoose() {
			files = append(files, install.Paths()...)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Lstat(file)
		return err != nil || !info.Mode().IsRegular()
	})
}

// deployedKustomizationOver is empty if the nearest kustomization is not deployed, or if there is none.
func (s *survey) deployedKustomizationOver(file string) string {
	for _, folder := range []string{filepath.Dir(file), filepath.Join(file, "..", "..")} {
		for _, name := range konfig.RecognizedKustomizationFileNames() {
			if path := filepath.Join(folder, name); s.plan.Reads(path) {
				return path
			} else if disk.Exists(path) {
				return ""
			}
		}
	}
	return ""
}

// withOmissions points from each missing object to the file that has it, and warns of the other files that a change adds in vain.
func withOmissions(findings []finding.Finding, head *survey, base *revision) []finding.Finding {
	if base.survey == nil && !slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.MissesTarget }) {
		return findings
	}
	omissions, isTold := head.omissions(), map[string]bool{}
	for i, found := range findings {
		if o, isSole := soleDefinition(omissions, found); isSole {
			object := o.definition(found.Target.Object)
			findings[i] = found.WithRelated(o.location(), "%s is here, but no kustomization lists this file", object).
				WithFix("add %s to the resources of %s", o.entry(), o.kustomization)
			isTold[o.file] = true
		}
	}
	for _, o := range omissions {
		if !isTold[o.file] && base.lacks(o) && !o.isCommentedOut() {
			findings = append(findings, rule.UnlistedManifest.New("this change adds %s, and nothing deploys it", o.objects[0]).
				InFile(o.location()).
				WithFix("list %s in %s", o.entry(), o.kustomization))
			isTold[o.file] = true
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return found.Gap == rule.NotDeployed && isTold[found.Location.File]
	})
}

// soleDefinition returns the one file with the object that a finding misses. Of several, only one beside the finding counts.
func soleDefinition(omissions []omission, found finding.Finding) (omission, bool) {
	if !found.MissesTarget {
		return omission{}, false
	}
	defining := slices.DeleteFunc(slices.Clone(omissions), func(o omission) bool { return o.definition(found.Target.Object) == nil })
	if len(defining) > 1 {
		defining = slices.DeleteFunc(defining, func(o omission) bool { return filepath.Dir(o.file) != filepath.Dir(found.Location.File) })
	}
	if len(defining) != 1 {
		return omission{}, false
	}
	return defining[0], true
}

// lacks reports whether a file is new, and not one that was spare before and has only moved.
func (r *revision) lacks(o omission) bool {
	if r.survey == nil || disk.Exists(r.move.toBase(o.file)) {
		return false
	}
	data, _ := disk.Read(o.file) // it has been read before
	return !slices.ContainsFunc(r.spareFiles(), func(old string) bool {
		was, err := disk.Read(old)
		return err == nil && bytes.Equal(was, data)
	})
}
