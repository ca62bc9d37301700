// Package check reads installs, simulates them and runs the rules. It is all
// of "berth check" but for flags and printing.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/cluster/live"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/explore"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/schemas"
)

// Options say what to check, and what is known of the cluster.
type Options struct {
	Paths []string
	// Charts are checked too. If there are any, there may be no path.
	Charts []source.RemoteChart
	// SchemaLocations have the schemas of the custom kinds whose CRD is not at hand.
	SchemaLocations []string
	// Source says how to read the paths. Run fills in what it knows of the cluster.
	Source source.Options
	// HasValues means that the user gave values for all charts, so that there should be one.
	HasValues bool

	Version apiserver.Version
	// Installer may be empty.
	Installer simulate.Installer
	Cluster   cluster.View
	// Live is the running cluster, if there is one. Replay allows calls to its webhooks.
	Live   *live.Cluster
	Replay bool
	// Helm says how a Helm release on that cluster is upgraded.
	Helm HelmOptions
	// Against are paths of objects that exist on the cluster too.
	Against []string
	// Base is the previous revision of the paths, as a path or for git.
	Base string
	// Sources are the repositories of Flux and Argo CD that are on disk.
	Sources []config.Source
	// Configured are the paths that the configuration has entries for. They are checked, whatever deploys them.
	Configured []string
	// Provided are patterns of objects that exist there.
	Provided []manifest.Ref
	// ListsUnchecked keeps a note for each part that was not checked, in place of one for each reason.
	ListsUnchecked bool
	// Explore, if set, has each chart tried with other values too.
	Explore *explore.Options
	// Silence, if set, removes the findings that the user does not want to see.
	Silence func(finding.Result) finding.Result

	// observe, if set, is shown what has been judged, and gets each finding by itself.
	observe func(*survey)
}

// ErrNothing is the error for paths that hold nothing to check.
var ErrNothing = errors.New("there is no manifest, chart or kustomization")

// Run checks the installs at some paths. Its findings are in a fixed order.
func Run(ctx context.Context, options Options) (finding.Result, error) {
	return run(ctx, options, nil)
}

// run passes the surveys to a function in place of judging them, if one is given. Its findings are folded all the same.
func run(ctx context.Context, options Options, use func(head *survey, base *revision) []finding.Finding) (finding.Result, error) {
	defer disk.HoldStill()()
	server, err := apiserver.New(options.Version)
	if err != nil {
		return finding.Result{}, err
	}
	if options.Version != (apiserver.Version{}) {
		options.Source.KubeMinor = options.Version.Minor()
	}
	finder, err := schemas.NewFinder(ctx, options.SchemaLocations, options.Source.Cache, server.Version().Minor())
	if err != nil {
		return finding.Result{}, err
	}
	// An apply has the CRDs of its cluster.
	if !options.Source.IsRelease {
		server = server.WithSchemas(finder)
	}
	existing, err := readAgainst(ctx, options, server)
	if err != nil {
		return finding.Result{}, fmt.Errorf("--against: %w", err)
	}
	options.Source.IsUpgrade = options.Source.IsUpgrade || existing.hasChart
	s := setting{Options: options, server: server, against: existing.objects, view: cluster.With(options.Cluster, existing.objects)}
	checkout := sync.OnceValue(func() gitops.Checkout {
		return gitops.CheckoutOf(ctx, append(slices.Clip(options.Paths), ".")[0], options.Sources)
	})
	var changed change
	if options.Base != "" && use == nil {
		if changed = s.changeSinceBase(ctx, checkout()); changed.isEmpty() {
			return finding.Result{Counts: finding.Counts{IsUnchanged: true}}, nil
		}
	}
	base, head, err := s.surveyBoth(ctx, checkout, changed)
	defer base.close()
	if err != nil {
		return finding.Result{}, err
	}
	defer head.close()
	if head.isEmpty() && (use == nil || base.survey == nil) {
		return finding.Result{}, fmt.Errorf("%w in %s", ErrNothing, finding.List(options.Paths))
	}
	if use != nil {
		result := finding.Result{Findings: slices.Concat(use(head, base), existing.findings)}
		if options.Silence = nil; ctx.Err() != nil {
			return finding.Result{}, ctx.Err()
		}
		return finish(result, options)
	}
	result, err := s.judgeAll(ctx, head, base, existing.installs)
	if result.Findings = slices.Concat(result.Findings, existing.findings, finder.Findings()); err != nil || ctx.Err() != nil {
		return finding.Result{}, cmp.Or(err, ctx.Err())
	}
	return finish(result, options)
}

// judgeAll returns all that is new in the head. Its charts may be upgrades of some earlier installs.
func (s setting) judgeAll(ctx context.Context, head *survey, base *revision, earlier []*simulate.Install) (finding.Result, error) {
	for _, g := range head.groups {
		g.follow(earlier, isSameChart)
	}
	known := base.compare(ctx, head)
	head.judgeUpgrades(ctx)
	result := s.judge(ctx, head, known)
	if s.Explore != nil {
		var err error
		if result, err = s.explore(ctx, head, base, result); err != nil {
			return result, err
		}
	}
	result.Findings = withOmissions(result.Findings, head, base)
	s.withEdits(result.Findings, head)
	if s.observe != nil {
		s.observe(head)
	}
	return result, nil
}

// judge leaves out as many of each finding as are known.
func (s setting) judge(ctx context.Context, head *survey, known map[string]int) finding.Result {
	result := finding.Result{Counts: finding.Counts{SkippedFiles: head.skippedFiles, Clusters: len(head.plan.Clusters)}}
	result.Counts.UntouchedClusters = len(head.plan.Untouched)
	for _, g := range append(slices.Clip(head.groups), &group{findings: head.findings}) {
		findings, unchecked := g.judge(ctx, s.Base != "")
		if g.cluster != nil && s.Live != nil && !g.cluster.IsLive {
			findings = append(findings, rule.NotChecked.New("%s is checked without the running cluster, which does not sync it", g.name))
		}
		for _, found := range findings {
			if g.cluster != nil && result.Counts.Clusters+result.Counts.UntouchedClusters > 1 {
				found.Clusters = []string{g.name}
			}
			if identity := identityOf(g, found); known[identity] > 0 {
				known[identity]--
				result.Counts.InBase++
			} else {
				result.Findings = append(result.Findings, found)
			}
		}
		result.Counts.Installs += len(g.installs)
		result.Counts.Objects += len(placedObjects(g.installs))
		result.Counts.Unchecked += unchecked
	}
	for _, note := range head.schemaNotes(s.Source.Cache != nil && s.Source.Cache.IsOnline) {
		if known[identityOf(&group{}, note)] > 0 {
			result.Counts.InBase++
		} else {
			result.Findings = append(result.Findings, note)
		}
	}
	return result
}

func (g *group) judge(ctx context.Context, hasBase bool) (findings []finding.Finding, unchecked int) {
	findings, unchecked = g.simulate(ctx)
	if g.family != nil {
		findings = g.family.weigh(ctx, g.installs[0].Install, findings)
	}
	if g.cluster != nil {
		findings = append(findings, g.cluster.Faults(g.installs, g.env, hasBase)...)
	}
	for i, found := range findings {
		findings[i] = g.weighRoot(found)
	}
	return slices.Concat(g.findings, findings), unchecked
}

// simulate returns the faults of each install by itself.
func (g *group) simulate(ctx context.Context) (findings []finding.Finding, unchecked int) {
	g.withoutSchema = nil
	for _, install := range g.installs {
		if ctx.Err() != nil {
			break
		}
		simulated := simulate.NewCluster(install, g.env)
		applied, unknown := simulated.Apply(ctx)
		predicted := slices.Concat(applied, simulated.RunPods(ctx), checks.Run(simulated))
		predicted = append(predicted, simulated.WarningFindings(predicted)...)
		for _, found := range doubtGuessedName(ctx, install, g.env, predicted) {
			isSure := !install.RestsOnAbsentDefault(found)
			if isSure && install.Relocate != nil {
				found, isSure = install.Relocate(found)
			}
			if isSure {
				findings = append(findings, found)
			}
		}
		unchecked, g.withoutSchema = unchecked+unknown, append(g.withoutSchema, simulated.WithoutSchema...)
	}
	return findings, unchecked
}

func finish(result finding.Result, options Options) (finding.Result, error) {
	if options.Live != nil {
		gaps := options.Live.Gaps()
		if gaps.Err != nil {
			return finding.Result{}, gaps.Err
		}
		result.Findings = append(result.Findings, gaps.Notes()...)
	}
	result.Findings = inOrder(acrossClusters(result.Findings))
	if options.Silence != nil {
		result = options.Silence(result)
	}
	result.Findings = withoutEchoes(withoutDoubtedTwins(result.Findings))
	if options.observe != nil {
		return result, nil
	}
	result.Findings = foldKindred(foldSameMessages(foldRepeats(foldServerWarnings(result.Findings))))
	if !options.ListsUnchecked {
		result.Findings = foldGaps(result.Findings)
	}
	return result, nil
}
