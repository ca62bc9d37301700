package diagnose

import (
	"slices"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// predictions are what the rules of "berth check" find in objects of the cluster.
type predictions []finding.Finding

func (d *Diagnoser) simulated(objects ...*manifest.Object) *simulate.Cluster {
	env := simulate.Environment{Cluster: d.Observed, Server: d.Server, Read: &d.stored, DryRunner: d.DryRunner, Caller: d.Caller}
	return simulate.Observe(objects, env)
}

// predict runs the checks of the rules that a symptom confirms.
func (d *Diagnoser) predict(symptom finding.Symptom, objects ...*manifest.Object) predictions {
	return d.runChecks(objects, func(r *finding.Rule) bool { return slices.Contains(r.ConfirmedBy, symptom) })
}

// hints returns whatever check finds wrong with the start or the run of a workload's pods. It may or may not be what they fail for.
func (d *Diagnoser) hints(workload *manifest.Object) predictions {
	return d.runChecks([]*manifest.Object{workload}, func(r *finding.Rule) bool {
		return (r.Stage == finding.Start || r.Stage == finding.Run) && r.Severity != finding.Note
	})
}

func (d *Diagnoser) runChecks(objects []*manifest.Object, isWanted func(*finding.Rule) bool) predictions {
	objects = where(objects, func(object *manifest.Object) bool { return object != nil && !isSketch(object) })
	if len(objects) == 0 {
		return nil
	}
	return checks.RunWhere(d.simulated(objects...), isWanted)
}

// isSketch reports whether too little of an object is known to infer anything from what it lacks.
func isSketch(object *manifest.Object) bool { return object.Detail == manifest.Sketched }

// predictFor returns the predictions about one container.
func (d *Diagnoser) predictFor(symptom finding.Symptom, p program) predictions {
	return where(d.predict(symptom, p.workload), func(found finding.Finding) bool { return found.Container == p.Name })
}

func (all predictions) of(rules ...*finding.Rule) predictions {
	return where(all, func(found finding.Finding) bool { return found.Is(rules...) })
}

func (all predictions) errors() predictions {
	return where(all, func(found finding.Finding) bool { return found.Severity == finding.Error })
}

// confirmedBy narrows down predictions that do not come from predict.
func (all predictions) confirmedBy(symptom finding.Symptom) predictions {
	return where(all, func(found finding.Finding) bool { return slices.Contains(rule.Of(found).ConfirmedBy, symptom) })
}

// confirm blames the first prediction, which has come true. It is silent if there is none.
func (all predictions) confirm() graph.Result {
	if len(all) == 0 {
		return graph.Result{}
	}
	return graph.Because(all[0].Confirmed())
}

// confirmOr blames what was seen where nothing predicts it.
func (all predictions) confirmOr(seen finding.Finding) graph.Result {
	return all.confirm().Or(func() graph.Result { return blame(seen.As(finding.Error)) })
}

// asPredicted reports predictions for which nothing has been seen to fail.
func (all predictions) asPredicted() graph.Result { return graph.Because(all...) }
