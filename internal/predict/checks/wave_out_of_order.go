package checks

import (
	"cmp"
	"fmt"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// checkWaves needs no look at Namespaces and CRDs: Argo CD moves those up to their first user.
func checkWaves(p *pass) {
	if !p.RunsWaves {
		return
	}
	var needs []kube.Reference
	for _, w := range p.workloads {
		if w.GroupKind() == kube.CronJob {
			continue
		}
		needs = append(needs, accountOf(w))
		for _, source := range p.sourcesOf(w) {
			if !source.IsOptional {
				needs = append(needs, source.Reference)
			}
		}
	}
	isReported := map[manifest.Key]bool{}
	for _, r := range needs {
		if found, isLate := p.lateWave(r); isLate && !isReported[r.To] {
			isReported[r.To] = true
			p.report(found)
		}
	}
}

func (p *pass) lateWave(r kube.Reference) (finding.Finding, bool) {
	needed := p.Own(r.To)
	if needed == nil || simulate.SyncPhaseOf(needed) == manifest.PhaseOnDemand ||
		cmp.Or(cmp.Compare(simulate.SyncPhaseOf(needed), simulate.SyncPhaseOf(r.From)), simulate.WaveOf(needed)-simulate.WaveOf(r.From)) <= 0 {
		return finding.Finding{}, false
	}
	_, presence := p.Before.Get(r.To)
	isSamePhase := simulate.SyncPhaseOf(needed) == simulate.SyncPhaseOf(r.From)
	found := rule.WaveOutOfOrder.At(r.From, r.Field, "%s holds up the sync in %s: it needs %s, which comes in %s",
		r.From, stepOf(r.From, isSamePhase), needed, stepOf(needed, isSamePhase)).
		WithRelated(simulate.Where(needed), "that comes later").
		WithFix("give what it needs the same argocd.argoproj.io/hook, if any, and a sync-wave that is not higher")
	if presence == cluster.Unknown && !p.CreatesNamespace(r.To.Namespace) {
		found = found.Doubted("this does not happen if the cluster has it already")
	}
	return found, presence != cluster.Present
}

// stepOf names what decides the order: the wave within a phase, and else the phase.
func stepOf(object *manifest.Object, isSamePhase bool) string {
	if isSamePhase {
		return fmt.Sprintf("wave %d", simulate.WaveOf(object))
	}
	names := map[manifest.Phase]string{manifest.PhasePreHook: "PreSync", manifest.PhasePostHook: "PostSync"}
	return "the phase " + cmp.Or(names[simulate.SyncPhaseOf(object)], "Sync")
}
