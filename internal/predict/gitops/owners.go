package gitops

import (
	"reflect"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func (c *Cluster) twoOwners(installs []*simulate.Install) []finding.Finding {
	type claim struct {
		unit   *Unit
		object *manifest.Object
	}
	var findings []finding.Finding
	first, isReported := map[manifest.Key]claim{}, map[[2]*Unit]bool{}
	for i, u := range c.Units {
		for _, object := range installs[i].Objects {
			policy := object.GetAnnotations()["kustomize.toolkit.fluxcd.io/ssa"]
			if object.Phase != manifest.PhaseMain || object.GetName() == "" || hasStandIn(object.Key().String()) || policy != "" && policy != "Override" {
				continue
			}
			earlier, isClaimed := first[object.Key()]
			if !isClaimed {
				first[object.Key()] = claim{u, object}
				continue
			}
			isEqual, isShareable := reflect.DeepEqual(earlier.object.Object, object.Object), object.GroupKind() == kube.Namespace || object.GroupKind() == kube.CRD
			if pair := [2]*Unit{earlier.unit, u}; earlier.unit != u && !isReported[pair] && (!isEqual || !isShareable) {
				found := rule.TwoOwners.At(object, manifest.Field("metadata", "name"), "%s belongs to both %s and %s, which undo each other's changes", object, earlier.unit.GitOpsObject, u.GitOpsObject).
					WithRelated(simulate.Where(earlier.object), "%s has it from here", earlier.unit.GitOpsObject.GetName()).
					WithFix("leave it, and any other object that they share, to one of the two")
				if isEqual || isShareable || u.lacksValues || earlier.unit.lacksValues {
					found = found.As(finding.Warning)
				} else if a, b := earlier.unit.seed(), u.seed(); a != b && a.holdsGitOpsObjects() && b.holdsGitOpsObjects() {
					found = found.Doubted("if %s and %s are for different clusters, give each a folder of its own", a.GitOpsObject, b.GitOpsObject)
				}
				isReported[pair], findings = true, append(findings, c.expansion.relocate(u, found))
			}
		}
	}
	return findings
}

func (u *Unit) seed() *Unit {
	if u.parent == nil {
		return u
	}
	return u.parent.seed()
}

func (u *Unit) holdsGitOpsObjects() bool {
	return u.GitOpsObject.GroupKind() != kube.ApplicationSet && slices.ContainsFunc(u.Objects, IsGitOpsObject)
}
