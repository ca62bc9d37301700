package check

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A revision is the base of a change, rendered. It must be closed. Its survey is nil if it has none of the paths.
type revision struct {
	*survey
	move     move
	scratch  string
	isSpared func(chart string) bool
	// change, if set, has the paths of the head.
	change *gitops.Change
}

// surveyBoth renders the base, if there is one, and then the head. The base must be closed even after an error.
func (s setting) surveyBoth(ctx context.Context, checkout func() gitops.Checkout, changed change) (*revision, *survey, error) {
	base := &revision{}
	if s.Base != "" {
		var err error
		if base, err = s.surveyBase(ctx, checkout(), changed); err != nil {
			return base, nil, fmt.Errorf("--base: %w", err)
		}
	}
	head, err := s.after(base).survey(ctx, checkout)
	if err != nil || base.survey == nil || agreeOnUntouched(base.survey, head) {
		return base, head, err
	}
	base.close()
	head.close()
	return s.surveyBoth(ctx, checkout, change{})
}

// agreeOnUntouched reports whether two revisions leave out the same clusters, which the same CRDs would judge.
func agreeOnUntouched(base, head *survey) bool {
	haveSameName := func(a, b *gitops.Cluster) bool { return a.Name == b.Name }
	areEqual := func(a, b *manifest.Object) bool { return reflect.DeepEqual(a.Object, b.Object) }
	return slices.EqualFunc(base.plan.Untouched, head.plan.Untouched, haveSameName) &&
		(len(head.plan.Untouched) == 0 || slices.EqualFunc(base.definitions(), head.definitions(), areEqual))
}

// surveyBase renders the base. That too is judged as an upgrade, so that what has not changed gives the same findings.
func (s setting) surveyBase(ctx context.Context, checkout gitops.Checkout, changed change) (base *revision, err error) {
	base = &revision{}
	if base.scratch, err = source.NewRoot(); err != nil {
		return base, err
	}
	if base.move, err = s.checkOutBase(ctx, checkout, filepath.Join(base.scratch, "base")); err != nil {
		return base, err
	}
	earlier := s.movedBy(base.move)
	if len(earlier.Paths) == 0 {
		return base, nil
	}
	if !changed.mayReachAll(base.move) {
		base.isSpared = changed.sparedCharts(base.move)
		earlier.isSpared = base.isSpared
		// Only a check of the whole repository finds all that uses a file. To explore a chart, each cluster must tell whether it deploys that.
		isTop := func(path string) bool { return relative(checkout.Root, path) == "." }
		if slices.ContainsFunc(s.Paths, isTop) && s.Explore == nil && changed.isOfManifests(base.move) {
			base.change, earlier.change = changed.below(base.move.head), changed.below(base.move.base)
		}
	}
	if base.move.head == checkout.Root {
		// A copy has no .git that would tell where the repository ends.
		earlier.Source.Bounds = bounds.Around(earlier.Paths...).With(base.move.base)
	}
	earlier.Source.IsInstalled = func(string) bool { return true }
	earlier.hasRelease = func(gitops.Release) bool { return true }
	checkout.Root, checkout.Sources = base.move.toBase(checkout.Root), slices.Clone(checkout.Sources)
	for i, source := range checkout.Sources {
		checkout.Sources[i].Path = base.move.toBase(source.Path)
	}
	base.survey, err = earlier.survey(ctx, func() gitops.Checkout { return checkout })
	return base, err
}

func (r *revision) close() {
	if r.survey != nil {
		r.survey.close()
	}
	_ = os.RemoveAll(r.scratch) // the system clears what is left
}

// after returns the setting in which the charts and the HelmReleases of a base are upgraded.
func (s setting) after(base *revision) setting {
	if base.survey == nil {
		return s
	}
	releases, isChart := base.plan.Releases(), map[string]bool{}
	for _, install := range base.rest {
		if install.Kind == source.Chart {
			isChart[disk.Identity(base.move.toHead(install.Path))] = true
		}
	}
	s.Source.IsInstalled = func(path string) bool { return isChart[disk.Identity(path)] }
	s.hasRelease = func(release gitops.Release) bool { return releases[release] }
	s.isSpared, s.change = base.isSpared, base.change
	return s
}

// compare gives each group of a survey the objects of its base, and returns how often the base has each finding.
func (r *revision) compare(ctx context.Context, head *survey) map[string]int {
	if r.survey == nil {
		return nil
	}
	known := map[string]int{}
	for _, old := range r.groups {
		old.succeed(old)
	}
	for _, old := range r.groups {
		if i := slices.IndexFunc(head.groups, func(g *group) bool { return g.name == old.name }); i >= 0 {
			head.groups[i].succeed(old)
			head.groups[i].prune(old)
			head.groups[i].follow(old.installs, isSameRelease)
			head.groups[i].watchReferences(old)
			head.groups[i].isInBoth, old.isInBoth = true, true
		}
		findings, _ := old.judge(ctx, true)
		for _, found := range findings {
			known[identityOf(old, found)]++
		}
	}
	for _, found := range slices.Concat(r.findings, r.schemaNotes(false)) {
		known[identityOf(&group{}, found)]++
	}
	return known
}

// A move leads from a folder of the head to the same one of the base.
type move struct{ head, base string }

func (m move) toBase(path string) string { return m.translate(path, m.head, m.base) }
func (m move) toHead(path string) string { return m.translate(path, m.base, m.head) }

func (move) translate(path, from, to string) string {
	if within := relative(from, path); filepath.IsLocal(within) {
		return filepath.Join(to, within)
	}
	return path
}

func relative(folder, path string) string {
	within, _ := filepath.Rel(disk.Identity(folder), disk.Identity(path)) // without one, the path is not within
	return within
}

// checkOutBase takes a path for an earlier copy of the repository or, if it lacks what is checked, of that.
func (s setting) checkOutBase(ctx context.Context, checkout gitops.Checkout, folder string) (move, error) {
	whole := move{checkout.Root, s.Base}
	switch info, err := os.Stat(s.Base); {
	case err != nil && checkout.IsGuess:
		return move{}, fmt.Errorf("%s is no path, and %s is in no git repository", s.Base, s.Paths[0])
	case err != nil:
		return move{checkout.Root, folder}, fetch.Export(ctx, checkout.Root, s.Base, folder)
	case len(s.Paths) > 1 || info.IsDir() && disk.Exists(whole.toBase(s.Paths[0])):
		return whole, nil
	}
	return move{s.Paths[0], s.Base}, nil
}

// movedBy returns the setting for the base, with the paths and the files of values that it has.
func (s setting) movedBy(m move) setting {
	moved := func(paths []string) (found []string) {
		for _, path := range paths {
			if path = m.toBase(path); disk.Exists(path) {
				found = append(found, path)
			}
		}
		return found
	}
	settingsAt := s.Source.Settings
	s.Paths, s.HasValues, s.Source.Progress = moved(s.Paths), false, nil
	// The configuration is that of the head. If it has changed, the base may have had other versions of its charts.
	s.Charts = slices.DeleteFunc(slices.Clone(s.Charts), func(chart source.RemoteChart) bool {
		return !haveSameContent(chart.At.File, m.toBase(chart.At.File))
	})
	for i, chart := range s.Charts {
		s.Charts[i].Settings.Values.Files = moved(chart.Settings.Values.Files)
	}
	s.Source.Settings = func(path string) []source.Settings {
		all := slices.Clone(settingsAt(m.toHead(path)))
		for i := range all {
			all[i].Values.Files = moved(all[i].Values.Files)
		}
		return all
	}
	return s
}

func haveSameContent(a, b string) bool {
	dataA, errA := disk.Read(a)
	dataB, errB := disk.Read(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

// succeed puts the objects of an earlier revision on the cluster, unless a running one has them.
func (g *group) succeed(old *group) {
	if g.env.DryRunner != nil {
		return
	}
	var existing []*manifest.Object
	for _, install := range old.installs {
		existing = slices.Concat(existing, install.Installed(), leftByInstallHooks(install))
	}
	// A namespace that the repository creates still holds only what the repository puts there.
	existing = slices.DeleteFunc(existing, func(object *manifest.Object) bool { return object.GroupKind() == kube.Namespace })
	g.env.Cluster = cluster.With(g.env.Cluster, existing)
}

// leftByInstallHooks returns the hooks that an upgrade does not run, and that the first install has left on the cluster.
func leftByInstallHooks(install *simulate.Install) (hooks []*manifest.Object) {
	for _, hook := range install.Objects {
		hasRun := helm.RunsAt(hook, helmrelease.HookPreInstall) || helm.RunsAt(hook, helmrelease.HookPostInstall)
		if hook.Phase == manifest.PhaseOnDemand && hasRun && !helm.IsDeletedAt(hook, helmrelease.HookSucceeded) {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (g *group) prune(old *group) {
	var removals []gitops.Removal
	if install := g.installs[0]; g.cluster != nil {
		removals = g.cluster.Pruned(old.cluster, old.installs, g.env.Neighbours)
	} else if (install.RunsHelm || install.RunsKustomize) && !install.Incomplete {
		removals = gitops.Dropped(old.installs[0], g.env.Neighbours, manifest.Location{File: install.Path})
	}
	var pruned []*manifest.Object
	for _, removal := range removals {
		if pruned = append(pruned, removal.Object); len(record.ProtectionsOf(removal.Object)) > 0 {
			g.findings = append(g.findings, rule.PrunesData.New("this change deletes %s, and all that it holds", removal.Object).About(removal.Object, nil).InFile(removal.At).
				WithFix("keep it; or first mark it to be kept, in a change of its own"))
		}
	}
	g.env.Pruned = cluster.NewSet(pruned)
}

// watchReferences has the base record the objects that it does without, so that the group can tell those that a change adds.
// The base must be judged first.
func (g *group) watchReferences(old *group) {
	wasMissing := map[manifest.Key]bool{}
	old.env.IsNewlyMissing = func(key manifest.Key) bool {
		wasMissing[key] = true
		return false
	}
	g.env.IsNewlyMissing = func(key manifest.Key) bool {
		return !wasMissing[key] && (g.cluster == nil || !g.cluster.MayHide(key))
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// identityOf is the same for a finding whose line or file has moved, and for one of a group that has been renamed or has left its files behind.
func identityOf(g *group, found finding.Finding) string {
	name, cause := "", found.Cause()
	if g.isInBoth {
		name = g.name
	}
	cause.Field = listIndex.ReplaceAllString(cause.Field, "")
	var parts []string
	if found.Gap == rule.Expected || found.Gap == rule.NotFetched {
		parts = found.Parts // these notes differ in nothing else
	}
	return fmt.Sprint(name, found.Severity, found.Object, cause, parts, strings.TrimSpace(found.Location.Text))
}
