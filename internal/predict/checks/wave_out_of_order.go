package checks

import (
	"cmp"
	"fmt"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// WaveOutOfOrder reports what Argo CD needs in an earlier wave than the one that has it.
var WaveOutOfOrder = newRule("wave-out-of-order", finding.Error, finding.Apply,
	"An object needs one that Argo CD syncs in a later wave or phase",
	`Argo CD starts a wave only once the one before it is healthy, and runs PreSync hooks before all else. A pod that waits for its
ServiceAccount, ConfigMap or Secret, or an object without its namespace or CRD, so holds the sync up for good. Where the
cluster may have the object already, this is a warning.`)

func checkWaves(p *pass) {
	if !p.RunsWaves {
		return
	}
	var needs []reference
	for _, w := range p.workloads {
		if w.GroupKind() == kube.CronJob {
			continue
		}
		needs = append(needs, accountOf(w))
		for _, source := range p.sourcesOf(w) {
			if !source.isOptional {
				needs = append(needs, source.reference)
			}
		}
	}
	for _, object := range p.Objects {
		if !p.CreateNamespace || object.GetNamespace() != p.TargetNamespace() {
			needs = append(needs, reference{object, manifest.Field("metadata", "namespace"), kube.Key(kube.Namespace, "", object.GetNamespace())})
		}
		if resource, _ := p.Server.Resource(object.GroupKind()); resource.Definition != nil {
			needs = append(needs, reference{object, manifest.Field("kind"), resource.Definition.Object.Key()})
		}
	}
	isReported := map[manifest.Key]bool{}
	for _, r := range needs {
		if found, isLate := p.lateWave(r); isLate && !isReported[r.to] {
			isReported[r.to] = true
			p.report(found)
		}
	}
}

func (p *pass) lateWave(r reference) (finding.Finding, bool) {
	needed := p.Own(r.to)
	if needed == nil || simulate.SyncPhaseOf(needed) == manifest.PhaseOnDemand ||
		cmp.Or(cmp.Compare(simulate.SyncPhaseOf(needed), simulate.SyncPhaseOf(r.from)), simulate.WaveOf(needed)-simulate.WaveOf(r.from)) <= 0 {
		return finding.Finding{}, false
	}
	_, presence := p.Before.Get(r.to)
	found := WaveOutOfOrder.At(r.from, r.field, "%s holds up the sync in %s: it needs %s, which comes in %s", r.from, stepOf(r.from), needed, stepOf(needed)).
		WithRelated(simulate.Where(needed), "that comes later").
		WithFix("give the %s the same argocd.argoproj.io/hook, if any, and a sync-wave that is not higher", r.to.Kind)
	if presence == cluster.Unknown && !p.CreatesNamespace(r.to.Namespace) {
		found = found.Doubted("this does not happen if the cluster has it already")
	}
	return found, presence != cluster.Present
}

func stepOf(object *manifest.Object) string {
	phase := map[manifest.Phase]string{manifest.PhasePreHook: " of PreSync", manifest.PhasePostHook: " of PostSync"}[simulate.SyncPhaseOf(object)]
	return fmt.Sprintf("wave %d%s", simulate.WaveOf(object), phase)
}
