package checks

import (
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func checkCustomReferences(p *pass) {
	for _, object := range p.Objects {
		if p.IsRefused(object) || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		for _, r := range kube.CustomReferences(object) {
			if !p.place(&r) {
				continue
			}
			if _, missing, _ := p.lookUp(r.Reference); missing != nil {
				p.reportAbsence(missing, p.finding(missing, rule.Outcome(r.Outcome)).As(finding.Warning))
			}
		}
	}
}

// place corrects the namespace of a reference, and reports whether it is known where its object must be.
func (p *pass) place(r *kube.CustomReference) bool {
	if r.HasDefaultNamespace {
		_, namespace := p.Get(kube.Key(kube.Namespace, "", r.To.Namespace))
		return namespace == cluster.Present && !p.IsInSomeNamespace(r.To)
	}
	isNamespaced, isKnown := p.Server.Scope(r.To.GroupKind)
	if !isKnown {
		// Without its CRD, an object keeps the namespace that kustomize has given it, whatever its scope.
		isNamespaced = !strings.Contains(r.To.Kind, "Cluster")
		if (!isNamespaced || r.To.Namespace == "") && p.IsInSomeNamespace(r.To) {
			return false
		}
	}
	if !isNamespaced {
		r.To.Namespace = ""
	}
	// The namespace of a resource of an unknown kind is not filled in.
	return !isNamespaced || r.To.Namespace != "" && p.Own(kube.Key(r.To.GroupKind, "", r.To.Name)) == nil
}
