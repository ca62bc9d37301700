package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/explore"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
)

// explore adds to a result what other values show of each chart that stands by itself.
func (s setting) explore(ctx context.Context, head *survey, base *revision, result finding.Result) (finding.Result, error) {
	hasChart := false
	for _, g := range head.groups {
		if g.cluster != nil || g.installs[0].Kind != source.Chart || g.installs[0].Defaults != nil {
			continue
		}
		// The check has said why a chart cannot be loaded.
		if hasChart = true; g.installs[0].Inputs == nil {
			continue
		}
		found, err := s.exploreChart(ctx, g, base)
		if err != nil {
			return result, fmt.Errorf("explore %s: %w", g.installs[0].Path, err)
		}
		if found.IsAppeased && g.installs[0].Values.IsZero() {
			result.Findings = slices.DeleteFunc(result.Findings, func(other finding.Finding) bool { return isRefusalOf(g.installs[0].Install, other) })
		}
		result.Findings = append(result.Findings, withoutKnown(found.Findings, result.Findings)...)
		result.Counts.InBase += found.InBase
		result.Counts.Exploration = result.Counts.Plus(found.Exploration)
	}
	if !hasChart {
		return result, errors.New("--explore needs a chart, and there is none that stands by itself; name its folder")
	}
	return result, nil
}

// isRefusalOf is true of the finding with which a chart asks for values.
func isRefusalOf(install *source.Install, found finding.Finding) bool {
	isOwn := slices.ContainsFunc(install.Findings, func(own finding.Finding) bool { return own.Location == found.Location })
	return isOwn && (found.AsksForValues || found.Is(rule.ValueBreaksSchema) || found.Gap == rule.NeedsValues)
}

// withoutKnown leaves out what the check has found with the values in ci/.
func withoutKnown(explored, known []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(explored, func(found finding.Finding) bool {
		return found.Severity != finding.Note && slices.ContainsFunc(known, func(other finding.Finding) bool {
			return spotOf(other) == spotOf(found) && other.Severity.Reaches(found.Severity)
		})
	})
}

func (s setting) exploreChart(ctx context.Context, g *group, base *revision) (explore.Result, error) {
	chart, err := g.installs[0].Inputs.Workbench()
	if err != nil {
		return explore.Result{}, err
	}
	defer chart.Close()
	var before *helm.Workbench
	if old := base.chartNamed(g.name); old != nil {
		if before, err = old.Workbench(); err != nil {
			return explore.Result{}, err
		}
		defer before.Close()
	}
	return explore.Run(ctx, chart, before, s.judgeOf(ctx, g), *s.Explore)
}

// chartNamed returns the inputs of a group of the base, or nil.
func (r *revision) chartNamed(name string) *helm.Inputs {
	if r.survey == nil {
		return nil
	}
	if i := slices.IndexFunc(r.groups, func(old *group) bool { return old.name == name && old.cluster == nil }); i >= 0 {
		return r.groups[i].installs[0].Inputs
	}
	return nil
}

// judgeOf returns a judge for other renders of a group's chart. Each is a first install, beside nothing but the CRDs that the check knows.
func (s setting) judgeOf(ctx context.Context, g *group) explore.Judge {
	install, decoded := g.installs[0], &memo.Map[*manifest.Object, runtime.Object]{}
	return func(render explore.Render) []finding.Finding {
		read := *install.Install
		read.Result, read.Release, read.Namespace = render.Result, cmp.Or(render.Release, read.Release), cmp.Or(render.Namespace, read.Namespace)
		env := simulate.Environment{Cluster: cluster.Any(), Server: g.env.Server, Provided: s.Provided, Read: decoded}
		if render.IsAlone {
			env.Cluster = cluster.Fresh()
		}
		simulated := simulate.NewCluster(install.With(&read, env.Server), env)
		applied, _ := simulated.Apply(ctx)
		return slices.DeleteFunc(slices.Concat(applied, simulated.RunPods(ctx), checks.Run(simulated)), read.RestsOnAbsentDefault)
	}
}
