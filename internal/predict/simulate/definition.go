package simulate

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func (s *Cluster) definitionFindings() []finding.Finding {
	var findings []finding.Finding
	for _, members := range groupBy(s.Objects, (*manifest.Object).GroupKind) {
		// Any other kind that is refused without a CRD is misspelt.
		_, isPopular := s.Server.Scope(members[0].GroupKind())
		switch resource, isKnown := s.Server.Resource(members[0].GroupKind()); {
		case !isKnown && (isPopular || !s.refused[members[0]]) && s.lacksDefinition(members[0].GroupVersionKind()):
			site, kind := finding.Site{Object: members[0], Field: kindField}, members[0].GroupKind()
			findings = append(findings, rule.KindMissing(site, andOthers(members)+" refused", kind.Kind, kind.Group))
		case resource.Definition != nil && !s.WaitsForCRDs:
			findings = append(findings, s.lateDefinition(s.Own(resource.Definition.Object.Key()), members)...)
		}
	}
	return findings
}

func (s *Cluster) lacksDefinition(gvk schema.GroupVersionKind) bool {
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	_, crd := s.Get(kube.Key(kube.CRD, "", resource.GroupResource().String()))
	_, aggregated := s.Get(kube.Key(kube.APIService, "", gvk.Version+"."+gvk.Group))
	return crd == cluster.Absent && (aggregated != cluster.Present || isLocal(s, gvk))
}

// isLocal reports whether the APIService of a group is only the one that the API server keeps for its CRDs.
func isLocal(view cluster.View, gvk schema.GroupVersionKind) bool {
	service, _ := view.Get(kube.Key(kube.APIService, "", gvk.Version+"."+gvk.Group))
	return service != nil && service.Text(manifest.Field("spec", "service", "name")) == ""
}

func (s *Cluster) lateDefinition(crd *manifest.Object, members []*manifest.Object) []finding.Finding {
	if crd == nil {
		return nil
	}
	_, before := s.Before.Get(crd.Key())
	early := slices.DeleteFunc(slices.Clone(members), func(member *manifest.Object) bool {
		// Helm looks up the kind of a hook only when its turn comes.
		isLater := member.Phase > crd.Phase && (member.Phase != manifest.PhaseMain || crd.Phase == manifest.PhaseCRDs)
		return s.RunsHelm && isLater || !s.Together(member, crd)
	})
	if before == cluster.Present || len(early) == 0 {
		return nil
	}
	found := rule.CRDTooLate.At(early[0], kindField, "%s refused on a first install: %s looks up the kind %s before it creates the CRD", andOthers(early), s.Name, early[0].GetKind()).
		WithRelated(Where(crd), "the CRD is in the same run, here").
		WithFix("apply the CRDs first and wait until they are established, or apply twice")
	if s.RunsHelm {
		found = found.WithFix("move the CRD to the chart's crds/ folder, or install it first")
	}
	return []finding.Finding{s.onFirstInstall(found, before)}
}
