package simulate

import (
	"slices"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

func (s *Cluster) namespaceFindings() []finding.Finding {
	var findings []finding.Finding
	for _, members := range groupBy(s.Objects, (*manifest.Object).GetNamespace) {
		name := members[0].GetNamespace()
		key := kube.Key(kube.Namespace, "", name)
		_, before := s.Before.Get(key)
		namespace, after := s.Get(key)
		switch {
		case before == cluster.Present, s.CreateNamespace && name == s.TargetNamespace():
		case after == cluster.Absent:
			findings = append(findings, s.missingNamespace(members))
		case namespace == nil:
		case s.RunsHelm && !s.StoresElsewhere && name == s.TargetNamespace() && before == cluster.Absent:
			findings = append(findings, s.OfInstaller(rule.NamespaceTooLate.At(namespace, nameField,
				"Helm stores its release in the namespace %q before the chart creates it", name).
				WithFix("take the Namespace out of the chart, and install with --create-namespace")))
		default:
			findings = append(findings, s.lateNamespace(namespace, members, before)...)
		}
	}
	return findings
}

func (s *Cluster) missingNamespace(members []*manifest.Object) finding.Finding {
	name := members[0].GetNamespace()
	found := rule.MissingNamespace.At(members[0], namespaceField, "%s refused: the namespace %q does not exist", andOthers(members), name).
		WithFix("add a Namespace named %q to the install, or create it first", name)
	if s.Kind == source.Chart && name == s.TargetNamespace() {
		return found.WithFix("install with --create-namespace")
	}
	namespaces, _ := s.List(kube.Namespace, "")
	if likely, isNear := suggest.Closest(name, manifest.Names(namespaces)); isNear {
		return found.WithFix("did you mean %s?", likely).
			ReplacingIf(suggest.IsCertainName(name, likely, manifest.Names(namespaces)), name, likely)
	}
	return found
}

func (s *Cluster) lateNamespace(namespace *manifest.Object, members []*manifest.Object, before cluster.Presence) []finding.Finding {
	first := s.FirstPosition(namespace.Key())
	early := slices.DeleteFunc(slices.Clone(members), func(member *manifest.Object) bool {
		if s.KeepsOrder {
			return s.Position(member) >= first || !s.Together(member, namespace)
		}
		return !s.RunsHelm || member.Phase >= s.Objects[first].Phase
	})
	if len(early) == 0 {
		return nil
	}
	found := rule.NamespaceTooLate.At(early[0], namespaceField, "%s applied before the namespace %q is created, and refused", andOthers(early), namespace.GetName()).
		WithRelated(Where(s.Objects[first]), "the namespace comes later in the order, here").
		WithFix("put the Namespace first: at the top of its file, in a file whose name sorts first, such as 00-namespace.yaml")
	if s.RunsHelm {
		found = found.WithFix("make the Namespace a pre-install hook with a lower weight, or create it before the install")
	}
	return []finding.Finding{s.onFirstInstall(found, before)}
}

// onFirstInstall marks a fault of order, which only a cluster without the late object has.
func (s *Cluster) onFirstInstall(found finding.Finding, before cluster.Presence) finding.Finding {
	if before == cluster.Unknown {
		return found.Doubted("this does not happen if the cluster has it already")
	}
	return s.OfInstaller(found)
}
