package check

import (
	"context"
	"slices"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// doubtGuessedName lowers the errors that a chart does not have under another release name, if Berth has guessed that.
func doubtGuessedName(ctx context.Context, install *simulate.Install, env simulate.Environment, findings []finding.Finding) []finding.Finding {
	isInstalled := func(object *manifest.Object) bool {
		existing, presence := env.Cluster.Get(object.Key())
		return presence == cluster.Present && existing != nil && install.Owns(existing)
	}
	// A release of that name bears the guess out.
	if install.Renamed == nil || !slices.ContainsFunc(findings, mayRestOnName) || slices.ContainsFunc(install.Objects, isInstalled) {
		return findings
	}
	read := install.UnderOtherName(ctx)
	if read == nil {
		return findings
	}
	other := simulate.NewCluster(install.With(read, env.Server), env)
	applied, _ := other.Apply(ctx)
	remaining := slices.Concat(applied, other.RunPods(ctx), checks.Run(other))
	for i, found := range findings {
		isSame := func(again finding.Finding) bool {
			return again.Rule == found.Rule && again.Object.Kind == found.Object.Kind && again.Field == found.Field
		}
		if mayRestOnName(found) && !slices.ContainsFunc(remaining, isSame) {
			findings[i] = found.Doubted("this assumes that the release is named %s; name it with --release", install.Release)
		}
	}
	return findings
}

// mayRestOnName leaves out the faults of the render, which has tried another name itself.
func mayRestOnName(found finding.Finding) bool {
	return found.Severity == finding.Error && found.Stage != finding.Render
}
