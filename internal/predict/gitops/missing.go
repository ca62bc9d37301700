package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func (u *Unit) dependencies() []reference {
	var needed []reference
	for item := range u.GitOpsObject.Items(spec("dependsOn")) {
		if !u.GitOpsObject.Has(item.Child("kind")) {
			needed = append(needed, reference{u.GitOpsObject, item.Child("name"), address{u.home, referent(u.GitOpsObject, item, u.GitOpsObject.GroupKind())}})
		}
	}
	return needed
}

func (c *Cluster) missingReferences(u *Unit, env simulate.Environment, hasBase bool) []finding.Finding {
	var findings []finding.Finding
	for _, needed := range u.dependencies() {
		if _, presence := c.expansion.viewOf(u.home).Get(needed.to.Key); c.expansion.lookUp(needed.to) == nil && presence != cluster.Present && !env.Provides(needed.to.Key) {
			findings = append(findings, c.weigh(needed.missing(rule.MissingDependency), needed, hasBase))
		}
	}
	for _, needed := range u.missing {
		if c.expansion.lookUp(needed.to) != nil || env.Provides(needed.to.Key) {
			findings = append(findings, notAtHand(needed))
			continue
		}
		findings = append(findings, c.weigh(needed.missing(rule.SourceUnavailable), needed, hasBase))
	}
	return findings
}

func (r reference) missing(of *finding.Rule) finding.Finding {
	return rule.NeedsMissing(of, finding.Site{Object: r.holder, Field: r.field}, rule.Absence{Key: r.to.Key})
}

func notAtHand(needed reference) finding.Finding {
	return rule.NotChecked.At(needed.holder, needed.field, "%s is not checked in full: %s is not at hand", needed.holder, needed.to.Key).
		Within(rule.NotAtHand, needed.to.String())
}

// weigh decides by how sure it is that nothing else brings an object. With a base, only the references that are new to dangle are reported.
func (c *Cluster) weigh(found finding.Finding, needed reference, hasBase bool) finding.Finding {
	e := c.expansion
	fix, meant := e.nearMiss(needed.to)
	found = found.ReplacingIf(meant != "", needed.to.Name, meant)
	_, presence := e.viewOf(needed.to.destination).Get(needed.to.Key)
	isPartial := slices.ContainsFunc(e.units, func(u *Unit) bool {
		return u.Incomplete && len(u.missing) == 0
	})
	// A ConfigMap or a Secret is often made by hand, beside the bootstrap.
	isKnown := presence == cluster.Absent || e.root.isBootstrap && needed.to.Group != ""
	switch found = found.WithFix("%s", cmp.Or(fix, "correct the name, or add it")); {
	case isKnown && (fix != "" || !isPartial):
		return found
	case isKnown || fix != "" || hasBase:
		return found.Doubted("something that Berth cannot see may create it")
	}
	return notAtHand(needed)
}

// nearMiss returns a fix if an object is there that was probably meant, and its name if that is certain.
func (e *expansion) nearMiss(at address) (fix, meant string) {
	var names []string
	for _, generator := range e.list(at.destination, generatorKind, at.Namespace) {
		if at.Kind == "ExternalArtifact" {
			names = append(names, generator.Texts("spec.artifacts.*.name")...)
		}
	}
	for _, other := range e.list(at.destination, at.GroupKind, "") {
		suffix, isLonger := strings.CutPrefix(other.GetName(), at.Name+"-")
		switch {
		case other.GetNamespace() == at.Namespace && at.Group == "" && isLonger && len(suffix) == 10:
			return "kustomize has renamed it to " + other.GetName() + ": set disableNameSuffixHash, or add a nameReference for this field", ""
		case other.GetNamespace() == at.Namespace:
			names = append(names, other.GetName())
		case other.GetName() == at.Name && at.Group != "" && other.GetNamespace() != "":
			return "add namespace: " + other.GetNamespace(), ""
		}
	}
	likely, isNear := suggest.Closest(at.Name, slices.Values(names))
	if !isNear {
		return "", ""
	} else if suggest.IsCertainName(at.Name, likely, slices.Values(names)) {
		meant = likely
	}
	return "did you mean " + likely + "?", meant
}

// misspeltNamespaces warns where the cluster is not known, and the repository creates a namespace of nearly that name.
func (c *Cluster) misspeltNamespaces(install *simulate.Install, env simulate.Environment) []finding.Finding {
	var findings []finding.Finding
	isSeen := map[string]bool{"": true}
	for _, object := range install.Objects {
		key := kube.Key(kube.Namespace, "", object.GetNamespace())
		if !c.IsWhole || isSeen[key.Name] {
			continue
		}
		isSeen[key.Name] = true
		if _, presence := c.View.Get(key); presence != cluster.Unknown || env.Provides(key) {
			continue
		}
		if likely, isNear := suggest.Closest(key.Name, manifest.Names(env.Neighbours.List(kube.Namespace, ""))); isNear {
			findings = append(findings, rule.MissingNamespace.At(object, manifest.Field("metadata", "namespace"), "%s goes into the namespace %q, which the repository does not create", object, key.Name).
				As(finding.Warning).WithFix("did you mean %s?", likely))
		}
	}
	return findings
}
