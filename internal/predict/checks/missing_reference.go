package checks

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkCustomReferences(p *pass) {
	for _, object := range p.Objects {
		if p.IsRefused(object) || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		for _, r := range kube.CustomReferences(object) {
			if p.place(&r) {
				checkCustomReference(p, r)
			}
		}
	}
}

func checkCustomReference(p *pass, r kube.CustomReference) {
	_, presence := p.Get(r.To)
	if presence == cluster.Present {
		return
	}
	var missing *absence
	if r.MayDangle {
		missing = p.slip(r.Reference, p.misspelt(r.To))
	} else {
		_, missing, _ = p.lookUp(r.Reference)
	}
	outcome := rule.Outcome(r.Outcome)
	if twin := p.ofOtherKind(r.Reference); twin != nil {
		found := rule.OtherKind(p.rule, finding.Site{Object: r.From, Field: r.Field}, outcome, r.To, twin.GroupKind())
		p.reportAbsence(&absence{Reference: r.Reference}, found.WithRelated(simulate.Where(twin), "the %s is here", twin.GetKind()))
	} else if missing != nil {
		p.reportAbsence(missing, p.finding(missing, outcome).As(finding.Warning))
	}
}

// ofOtherKind returns the object that has the name of a reference, and a kind that is easily mixed up with its kind.
func (p *pass) ofOtherKind(r kube.Reference) *manifest.Object {
	// A program's Secret and its ConfigMap often share a name, and only the latter is in the install.
	if r.To.GroupKind == kube.Secret || r.To.GroupKind == kube.ConfigMap {
		return nil
	}
	for _, kind := range kube.MixedUpWith(r.To.GroupKind) {
		// Without its CRD, an object has the namespace that it was written with, whatever its scope.
		namespace := cmp.Or(r.To.Namespace, p.namespaceOf(r.From))
		if twin := cmp.Or(p.Deployed(kube.Key(kind, namespace, r.To.Name)), p.Deployed(kube.Key(kind, "", r.To.Name))); twin != nil {
			return twin
		}
	}
	return nil
}

// isNamespaced goes by the name of a kind that is not known.
func (p *pass) isNamespaced(kind schema.GroupKind) bool {
	if isNamespaced, isKnown := p.Server.Scope(kind); isKnown {
		return isNamespaced
	}
	return kind.Kind == "Cluster" || !strings.Contains(kind.Kind, "Cluster")
}

// place corrects the namespace of a reference, and reports whether it is known where its object must be.
func (p *pass) place(r *kube.CustomReference) bool {
	if r.HasDefaultNamespace {
		_, namespace := p.Get(kube.Key(kube.Namespace, "", r.To.Namespace))
		return namespace == cluster.Present && !p.IsInSomeNamespace(r.To)
	}
	// The namespace of a resource of an unknown kind is not filled in.
	if _, isKnown := p.Server.Scope(r.From.GroupKind()); !isKnown && r.To.Namespace == "" && p.isNamespaced(r.From.GroupKind()) {
		r.To.Namespace = p.TargetNamespace()
	}
	isNamespaced := p.isNamespaced(r.To.GroupKind)
	// Without its CRD, an object keeps the namespace that kustomize has given it, whatever its scope.
	if _, isKnown := p.Server.Scope(r.To.GroupKind); !isKnown && (!isNamespaced || r.To.Namespace == "") && p.IsInSomeNamespace(r.To) {
		return false
	}
	if !isNamespaced {
		r.To.Namespace = ""
	}
	return !isNamespaced || r.To.Namespace != "" && p.Deployed(kube.Key(r.To.GroupKind, "", r.To.Name)) == nil
}
