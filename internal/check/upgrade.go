package check

import (
	"context"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/predict/upgrade"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// follow notes which release of an earlier revision each install of a group replaces.
func (g *group) follow(earlier []*simulate.Install, isSame func(old, next *simulate.Install) bool) {
	for _, install := range g.installs {
		i := slices.IndexFunc(earlier, func(old *simulate.Install) bool {
			return old.Inputs != nil && install.Inputs != nil && isSame(old, install)
		})
		// What a cluster runs counts for more than what the files say it should.
		if i >= 0 && install.Upgrade == nil {
			g.replaces(install, upgrade.PreviousOf(earlier[i]))
		}
	}
}

// followDeployed has an install judged as the upgrade of the revision that Helm has recorded.
func (g *group) followDeployed(install *simulate.Install, deployed *helmrelease.Release) {
	if deployed.Chart == nil || deployed.Chart.Metadata == nil {
		return
	}
	// What was decoded from JSON can be encoded again.
	inputs, _ := helm.StoredInputs(deployed.Chart, deployed.Config, deployed.Name, deployed.Namespace)
	g.replaces(install, upgrade.Previous{Inputs: inputs, Objects: install.Upgrade.Objects})
}

// replaces has an install judged as the upgrade of a release.
func (g *group) replaces(install *simulate.Install, previous upgrade.Previous) {
	if g.previous == nil {
		g.previous = map[*simulate.Install]upgrade.Previous{}
	}
	g.previous[install] = previous
}

func isSameRelease(old, next *simulate.Install) bool {
	return old.Release == next.Release && old.TargetNamespace() == next.TargetNamespace()
}

// isSameChart is for --against, whose other charts get the same --release.
func isSameChart(old, next *simulate.Install) bool {
	return isSameRelease(old, next) && old.Inputs.Metadata().Name == next.Inputs.Metadata().Name && next.Variant.File == ""
}

// judgeUpgrades adds to each install what its new chart does to the previous release.
func (s *survey) judgeUpgrades(ctx context.Context) {
	type job struct {
		*group
		install *simulate.Install
	}
	var jobs []job
	for _, g := range s.groups {
		for install := range g.previous {
			jobs = append(jobs, job{g, install})
		}
	}
	results := make([][]finding.Finding, len(jobs))
	_ = parallel.UntilError(ctx, jobs, func(i int, j job) error { // Run sees whether the context has ended
		results[i] = upgrade.Judge(ctx, j.previous[j.install], j.install, j.env)
		return nil
	})
	for i, j := range jobs {
		j.install.Findings = nil
		for _, found := range results[i] {
			if found.Location.File == "" && found.Is(rule.DataLeftBehind, rule.NotChecked) {
				found = found.InFile(manifest.Location{File: j.install.Path})
			}
			if !found.Is(rule.DataLeftBehind) || j.prefers(found) {
				j.install.Findings = append(j.install.Findings, found)
			}
		}
	}
}

// prefers keeps one finding for a claim: that it is renamed, or else what prunes-data says of it, where that rule runs.
func (g *group) prefers(leftBehind finding.Finding) bool {
	old := leftBehind.Target.Object
	if hasHeir := leftBehind.Object.Key() != old; !hasHeir {
		return old.GroupKind != kube.PersistentVolumeClaim || !g.isInBoth && g.installs[0].Upgrade == nil
	}
	g.findings = slices.DeleteFunc(g.findings, func(found finding.Finding) bool {
		return found.Is(rule.PrunesData) && found.Object.Key() == old
	})
	return true
}
