package release

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A diagnosis is what one look at the cluster has found.
type diagnosis struct {
	finding.Result
	diagnoser *diagnose.Diagnoser
	observed  cluster.Observed
	asked     []manifest.Key
}

// A depth says how closely a diagnosis looks, and whether a rollback may follow it.
type depth struct{ isQuick, isInRun bool }

// A quick diagnosis leaves the logs of ready pods unread.
var (
	forStatus  = depth{}
	inRun      = depth{isInRun: true}
	quickInRun = depth{isQuick: true, isInRun: true}
)

// diagnose examines those of some objects that exist or are remembered.
func (m *Manager) diagnose(ctx context.Context, names []manifest.Ref, remembered map[manifest.Key]*manifest.Object, d depth) (diagnosis, error) {
	if len(names) == 0 {
		return diagnosis{}, nil
	}
	v, err := m.look(ctx)
	if err != nil {
		return diagnosis{}, err
	}
	subjects := make([]*manifest.Object, len(names))
	_ = inParallel(names, func(i int, name manifest.Ref) error {
		if subjects[i], _ = v.Get(name.Key()); subjects[i] == nil || subjects[i].GetDeletionTimestamp() != nil {
			subjects[i] = cmp.Or(remembered[name.Key()], subjects[i])
		}
		return nil // the view keeps any error
	})
	options := diagnose.Options{
		Observed: v.Cluster, Server: v.server, DryRunner: v.Cluster, Releases: v.Cluster,
		SkipsReadyPods: d.isQuick, PodsMayGo: d.isInRun, IsSuspected: len(names) == 1,
	}
	if m.Replay {
		options.Caller = v.Cluster
	}
	home := slices.MaxFunc(names, func(a, b manifest.Ref) int { return strings.Compare(a.Namespace, b.Namespace) }).Namespace
	diagnoser := diagnose.New(options, home)
	result := diagnoser.Diagnose(ctx, slices.DeleteFunc(subjects, func(object *manifest.Object) bool { return object == nil }))
	return diagnosis{result, diagnoser, v.Cluster, v.Asked()}, v.Gaps().Err
}
