package simulate

import (
	"fmt"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A HelmUpgrade is "helm upgrade" of a release on a running cluster.
type HelmUpgrade struct {
	Release record.Release
	// Objects are those in the manifest of the deployed revision.
	Objects []*manifest.Object
	// IsServerSide means that Helm 4 has applied the last revision server-side, and so does that again.
	IsServerSide    bool
	ForcesConflicts bool

	deployed cluster.Set
}

// NewHelmUpgrade takes the objects of the deployed revision, in their namespaces.
func NewHelmUpgrade(of record.Release, objects []*manifest.Object, isServerSide, forcesConflicts bool) *HelmUpgrade {
	return &HelmUpgrade{of, objects, isServerSide, forcesConflicts, cluster.NewSet(objects)}
}

// Update returns the request by which Helm changes an object that exists.
func (u *HelmUpgrade) Update(object *manifest.Object) cluster.Update {
	update := cluster.Update{Object: object, Manager: helmManager, IsTwoWay: true, Forces: u.ForcesConflicts}
	if !helm.IsHook(object) {
		update.Object = u.Release.MarkForHelm(object)
	}
	switch previous := u.deployed.Get(object.Key()); {
	case u.IsServerSide:
	case u.holds(object):
		update.Previous = previous
	default:
		// Helm adopts it, and removes nothing.
		update.Previous, update.IsTwoWay = update.Object, false
	}
	return update
}

// holds reports whether the deployed manifest has an object in the same version. Helm then does not ask whose it is.
func (u *HelmUpgrade) holds(object *manifest.Object) bool {
	previous := u.deployed.Get(object.Key())
	return previous != nil && previous.GetAPIVersion() == object.GetAPIVersion()
}

// Pruned returns the objects of a cluster that the upgrade deletes, given those of the new render.
func (u *HelmUpgrade) Pruned(before cluster.View, rendered []*manifest.Object) []*manifest.Object {
	isHeld := map[manifest.Key]bool{}
	for _, object := range rendered {
		isHeld[object.Key()] = isHeld[object.Key()] || object.Phase == manifest.PhaseMain
	}
	var pruned []*manifest.Object
	for _, object := range u.Objects {
		if isHeld[object.Key()] {
			continue
		}
		// Helm goes by the annotation on the cluster.
		if existing, _ := before.Get(object.Key()); existing != nil && !record.IsKeptByPolicy(existing) {
			pruned = append(pruned, existing)
		}
	}
	return pruned
}

// Upgrades makes the install an upgrade, for which it is known how Helm sends objects.
func (i *Install) Upgrades(upgrade *HelmUpgrade) {
	i.Upgrade, i.installerIsAssumed, i.MayInstallOverCRDs, i.Modes = upgrade, false, false, apiserver.Lenient
	if upgrade.IsServerSide {
		i.Modes = apiserver.ServerSide
	}
}

func (s *Cluster) upgradeFindings() []finding.Finding {
	if s.Upgrade == nil {
		return nil
	}
	return append(s.skippedDefinitions(), s.leftoverHooks()...)
}

// skippedDefinitions finds the resources of a CRD that is new in crds/.
func (s *Cluster) skippedDefinitions() []finding.Finding {
	var findings []finding.Finding
	for _, members := range groupBy(s.Objects, (*manifest.Object).GroupKind) {
		resource, _ := s.Server.Resource(members[0].GroupKind())
		if resource.Definition == nil {
			continue
		}
		crd := s.Own(resource.Definition.Object.Key())
		if crd == nil || crd.Phase != manifest.PhaseCRDs {
			continue
		}
		if _, presence := s.Before.Get(crd.Key()); presence == cluster.Absent {
			findings = append(findings, rule.MissingCRD.At(members[0], kindField,
				"%s refused: the cluster lacks the CRD %s, and helm upgrade installs nothing from crds/", andOthers(members), crd.GetName()).
				WithRelated(Where(crd), "the chart has it here").
				WithFix("apply the chart's CRDs before the upgrade: helm show crds CHART | kubectl apply --server-side -f -"))
		}
	}
	return findings
}

// leftoverHooks finds those that Helm creates while an earlier run has left them on the cluster.
func (s *Cluster) leftoverHooks() []finding.Finding {
	var findings []finding.Finding
	for _, hook := range s.Objects {
		if s.Upgrade.IsServerSide || !s.isLeftoverHook(hook) {
			continue
		}
		policy := manifest.Field("metadata", "annotations", helmrelease.HookDeleteAnnotation)
		findings = append(findings, rule.InstallerFails.At(hook, policy, "the hook cannot create %s: that is left from an earlier run", hook).
			WithFix("%s", leftoverHookFix(hook)))
	}
	return findings
}

func leftoverHookFix(hook *manifest.Object) string {
	if hook.GroupKind() == kube.CRD {
		return "move it to crds/, or make it an ordinary template: Helm never deletes a hook that is a CRD"
	}
	return fmt.Sprintf("delete it, or add %s to its %s", helmrelease.HookBeforeHookCreation, helmrelease.HookDeleteAnnotation)
}

// isLeftoverHook reports whether a hook that the upgrade runs exists, and is not deleted first.
func (s *Cluster) isLeftoverHook(hook *manifest.Object) bool {
	if hook.Phase != manifest.PhasePreHook && hook.Phase != manifest.PhasePostHook {
		return false
	}
	if helm.IsDeletedAt(hook, helmrelease.HookBeforeHookCreation) && hook.GroupKind() != kube.CRD {
		return false
	}
	existing, _ := s.Before.Get(hook.Key())
	isPrunedFirst := hook.Phase == manifest.PhasePostHook && s.env.Pruned.Get(hook.Key()) != nil
	return existing != nil && existing.GetDeletionTimestamp() == nil && !isPrunedFirst
}
