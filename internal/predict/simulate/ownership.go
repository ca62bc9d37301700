package simulate

import (
	"fmt"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/plain"
)

func (s *Cluster) ownershipFindings() []finding.Finding {
	if !s.RunsHelm || s.TakesOver || s.Kind != source.Chart {
		return nil
	}
	verb := "install"
	if s.Upgrade != nil {
		verb = "upgrade"
	}
	var findings []finding.Finding
	for _, foreign := range groupBy(s.Objects, s.foreignOwner) {
		existing, _ := s.Before.Get(foreign[0].Key())
		found := rule.NotOwnedByRelease.At(foreign[0], nameField, "%s already there, with %s as owner, so Helm refuses to %s the release %q",
			andOthers(foreign), s.foreignOwner(foreign[0]), verb, s.Release).
			WithFix("delete or rename what is there, or adopt it with helm's --take-ownership")
		if other := existing.GetAnnotations()[record.HelmNameAnnotation]; other != "" && s.Upgrade == nil {
			found = found.WithFix("to upgrade that release, use its name and namespace (--release %s); otherwise rename the objects, or turn them off in the values", plain.ShellWord(other))
			if s.Renamed != nil && other != s.Release {
				found = found.Doubted("the name of the release is a guess")
			}
		}
		findings = append(findings, s.OfInstaller(found))
	}
	return append(findings, s.ownedByKubernetes()...)
}

// ownedByKubernetes reports the objects of a chart that every namespace has, where the cluster does not show who owns them.
func (s *Cluster) ownedByKubernetes() []finding.Finding {
	var findings []finding.Finding
	for _, object := range s.Objects {
		if !cluster.InEveryNamespace(object.Key()) || object.Phase != manifest.PhaseMain {
			continue
		}
		_, presence := s.Before.Get(object.Key())
		if presence == cluster.Present {
			continue
		}
		found := rule.NotOwnedByRelease.At(object, nameField, "%s is in every namespace already, so Helm refuses to install the release %q",
			object, s.Release).
			WithFix("give it a name of its own, or leave it out of the chart")
		switch _, namespace := s.Before.Get(kube.Key(kube.Namespace, "", object.GetNamespace())); {
		case presence == cluster.Unknown:
			found = found.Doubted("this does not happen once the release has adopted it, as with helm's --take-ownership")
		case namespace != cluster.Present:
			found = found.Doubted("in a new namespace, Helm may create it before Kubernetes does")
		}
		findings = append(findings, s.OfInstaller(found))
	}
	return findings
}

// foreignOwner describes who has an object of the install, unless that is this release or nobody.
func (s *Cluster) foreignOwner(object *manifest.Object) string {
	existing, _ := s.Before.Get(object.Key())
	if existing == nil || object.Phase != manifest.PhaseMain || s.Upgrade != nil && s.Upgrade.holds(object) {
		return ""
	}
	if s.Owns(existing) {
		if s.Upgrade != nil && existing.GetLabels()[record.ManagedByLabel] != record.ManagedByHelm {
			return fmt.Sprintf("this release in its annotations, but not %s in its label %s", record.ManagedByHelm, record.ManagedByLabel)
		}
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
