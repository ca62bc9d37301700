package simulate

import (
	"fmt"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/plain"
)

// NotOwnedByRelease reports objects that a release will not take over.
var NotOwnedByRelease = &finding.Rule{
	Name:     "not-owned-by-release",
	Severity: finding.Error,
	Stage:    finding.Apply,
	Summary:  "An object of the install exists, and does not belong to this release",
	Doc: `Helm refuses to touch an object whose meta.helm.sh annotations name another release, or none. Manifests from --against that have
no such annotations may be the output of helm template, so they count only if they were read from a cluster.
"berth apply" refuses in the same way what its release has not created.`,
}

func (s *Cluster) ownershipFindings() []finding.Finding {
	if !s.RunsHelm || s.TakesOver || s.Kind != source.Chart {
		return nil
	}
	var findings []finding.Finding
	for _, foreign := range groupBy(s.Objects, s.foreignOwner) {
		existing, _ := s.Before.Get(foreign[0].Key())
		found := NotOwnedByRelease.At(foreign[0], nameField, "%s already there, with %s as owner, so Helm refuses to install the release %q", andOthers(foreign), s.foreignOwner(foreign[0]), s.Release).
			WithFix("delete or rename what is there, or adopt it with helm's --take-ownership")
		if other := existing.GetAnnotations()[record.HelmNameAnnotation]; other != "" {
			found = found.WithFix("to upgrade that release, use its name and namespace (--release %s); otherwise rename the objects, or turn them off in the values", plain.ShellWord(other))
		}
		findings = append(findings, s.OfInstaller(found))
	}
	return findings
}

// foreignOwner describes who has an object of the install, unless that is this release or nobody.
func (s *Cluster) foreignOwner(object *manifest.Object) string {
	existing, _ := s.Before.Get(object.Key())
	if existing == nil || object.Phase != manifest.PhaseMain || s.Owns(existing) {
		return ""
	}
	if annotations := existing.GetAnnotations(); annotations[record.HelmNameAnnotation] != "" {
		return fmt.Sprintf("the Helm release %q of the namespace %s", annotations[record.HelmNameAnnotation], annotations[record.HelmNamespaceAnnotation])
	}
	if existing.GetUID() == "" {
		return ""
	}
	return "no Helm release"
}
