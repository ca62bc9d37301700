package gitops

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A claim is an object, and a unit that keeps it as it is written.
type claim struct {
	unit   *Unit
	object *manifest.Object
}

func (c *Cluster) twoOwners(installs []*simulate.Install, server *apiserver.Server) []finding.Finding {
	var findings []finding.Finding
	first, isReported := map[manifest.Key]claim{}, map[[2]*Unit]bool{}
	for i, u := range c.Units {
		for _, object := range installs[i].Objects {
			if !u.claims(object) {
				continue
			}
			key := object.Key()
			// Without its CRD, an object may well have a namespace, which is then the unit's.
			if _, isKnown := server.Resource(key.GroupKind); !isKnown && key.Namespace == "" {
				key.Namespace = u.Namespace
			}
			earlier, isClaimed := first[key]
			if !isClaimed {
				first[key] = claim{u, object}
				continue
			}
			pair := [2]*Unit{earlier.unit, u}
			if found, isConflict := conflict(earlier, claim{u, object}); isConflict && !isReported[pair] {
				isReported[pair], findings = true, append(findings, c.expansion.relocate(u, found))
			}
		}
	}
	return findings
}

// claims is false for a hook, for an object whose name is not known, and for one that Flux shares or leaves alone.
func (u *Unit) claims(object *manifest.Object) bool {
	if object.Phase != manifest.PhaseMain || object.GetName() == "" || hasStandIn(object.Key().String()) {
		return false
	}
	prefix := kube.Kustomization.Group
	policy := cmp.Or(object.GetAnnotations()[prefix+"/ssa"], object.GetLabels()[prefix+"/ssa"], "Override")
	return strings.EqualFold(policy, "Override") && !hasMark(object, prefix+"/reconcile", "disabled")
}

func conflict(earlier, later claim) (_ finding.Finding, isConflict bool) {
	object := later.object
	isEqual := reflect.DeepEqual(contentOf(earlier.object), contentOf(object))
	isShareable := object.GroupKind() == kube.Namespace || object.GroupKind() == kube.CRD
	if earlier.unit == later.unit || isEqual && isShareable {
		return finding.Finding{}, false
	}
	found := rule.TwoOwners.At(object, manifest.Field("metadata", "name"), "%s belongs to both %s and %s, which undo each other's changes",
		object, earlier.unit.GitOpsObject, later.unit.GitOpsObject).
		WithRelated(simulate.Where(earlier.object), "%s has it from here", earlier.unit.GitOpsObject.GetName()).
		WithFix("leave it, and any other object that they share, to one of the two")
	switch a, b := earlier.unit.seed(), later.unit.seed(); {
	case a != b && a.holdsGitOpsObjects() && b.holdsGitOpsObjects():
		found = found.Doubted("if %s and %s are for different clusters, give each a folder of its own", a.GitOpsObject, b.GitOpsObject)
	case !earlier.unit.refusesToShare() || !later.unit.refusesToShare() || earlier.isDoubtful() || later.isDoubtful():
		found = found.As(finding.Warning)
		found.IsLeftover = isEqual
	}
	return found, true
}

// refusesToShare reports whether its controller fails at an object that another owns. The others take it over, and go on.
func (u *Unit) refusesToShare() bool {
	return u.GitOpsObject.GroupKind() == kube.ApplicationSet || u.hasSyncOption("FailOnSharedResource=true") ||
		u.GitOpsObject.IsTrue(spec("install", "disableTakeOwnership"))
}

// contentOf leaves out the metadata. Owners that differ only there do no harm.
func contentOf(object *manifest.Object) map[string]any {
	content := maps.Clone(object.Object)
	delete(content, "metadata")
	return content
}

// isDoubtful means that the object, or its name, may come from what the render had to do without.
func (c claim) isDoubtful() bool {
	return c.unit.lacksValues || c.unit.isGuess || c.unit.hasStandIns && hasVariable(simulate.Where(c.object).Text)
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
