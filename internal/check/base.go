package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// compare gives each group of a survey the objects of its base, and returns how often the base has each finding.
func (s setting) compare(ctx context.Context, head *survey, checkout gitops.Checkout) (map[string]int, error) {
	scratch, err := source.NewRoot()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	move, err := s.checkOutBase(ctx, checkout, filepath.Join(scratch, "base"))
	if err != nil {
		return nil, err
	}
	earlier := s.movedBy(move)
	known := map[string]int{}
	if len(earlier.Paths) == 0 {
		return known, nil
	}
	checkout.Root, checkout.Sources = move.toBase(checkout.Root), slices.Clone(checkout.Sources)
	for i, source := range checkout.Sources {
		checkout.Sources[i].Path = move.toBase(source.Path)
	}
	base, err := earlier.survey(ctx, func() gitops.Checkout { return checkout })
	if err != nil {
		return nil, err
	}
	defer base.close()
	for _, old := range base.groups {
		// The base too is judged as an update, so that what has not changed gives the same findings.
		old.succeed(old)
		if i := slices.IndexFunc(head.groups, func(g *group) bool { return g.name == old.name }); i >= 0 {
			head.groups[i].succeed(old)
			head.groups[i].prune(old)
			head.groups[i].isInBoth, old.isInBoth = true, true
		}
		findings, _ := old.judge(ctx, true)
		for _, found := range findings {
			known[identityOf(old, found)]++
		}
	}
	for _, found := range base.findings {
		known[identityOf(&group{}, found)]++
	}
	return known, ctx.Err()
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
	within, _ := filepath.Rel(bounds.Identity(folder), bounds.Identity(path)) // without one, the path is not within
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
	case len(s.Paths) > 1 || info.IsDir() && bounds.Exists(whole.toBase(s.Paths[0])):
		return whole, nil
	}
	return move{s.Paths[0], s.Base}, nil
}

// movedBy returns the setting for the base, with the paths and the files of values that it has.
func (s setting) movedBy(m move) setting {
	moved := func(paths []string) (found []string) {
		for _, path := range paths {
			if path = m.toBase(path); bounds.Exists(path) {
				found = append(found, path)
			}
		}
		return found
	}
	settingsAt := s.Source.Settings
	s.Paths, s.HasValues, s.Source.Progress = moved(s.Paths), false, nil
	s.Source.Settings = func(path string) []source.Settings {
		all := slices.Clone(settingsAt(m.toHead(path)))
		for i := range all {
			all[i].Values.Files = moved(all[i].Values.Files)
		}
		return all
	}
	return s
}

// succeed puts the objects of an earlier revision on the cluster, unless a running one has them.
func (g *group) succeed(old *group) {
	if g.env.DryRunner != nil {
		return
	}
	var existing []*manifest.Object
	for _, install := range old.installs {
		existing = append(existing, install.Installed()...)
	}
	// A namespace that the repository creates still holds only what the repository puts there.
	existing = slices.DeleteFunc(existing, func(object *manifest.Object) bool { return object.GroupKind() == kube.Namespace })
	g.env.Cluster = cluster.With(g.env.Cluster, existing)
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

var listIndex = regexp.MustCompile(`\[\d+\]`)

// identityOf is the same for a finding whose line or file has moved, and for one of a group that has been renamed or has left its files behind.
func identityOf(g *group, found finding.Finding) string {
	name, cause := "", found.Cause()
	if g.isInBoth {
		name = g.name
	}
	cause.Field = listIndex.ReplaceAllString(cause.Field, "")
	return fmt.Sprint(name, found.Severity, found.Object, cause, strings.TrimSpace(found.Location.Text))
}
