package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rendered"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
)

// Render returns the selected objects of all that Run reads, with their secrets. The findings say what is left out.
func Render(ctx context.Context, options Options, selection rendered.Selection) ([]*rendered.Install, finding.Result, error) {
	var installs []*rendered.Install
	var failure error
	result, err := run(ctx, options, func(head *survey, _ *revision) (findings []finding.Finding) {
		if installs = head.rendered(move{}); len(selection.Installs) == 0 {
			installs, findings = withoutVariants(installs)
		}
		if selection.IsZero() {
			findings = append(findings, head.findings...)
		}
		installs, failure = selection.Narrow(installs)
		for _, install := range installs {
			findings = append(findings, install.Findings...)
		}
		return findings
	})
	return installs, result, cmp.Or(err, failure)
}

// withoutVariants keeps a chart from being printed once for each file of values beside it.
func withoutVariants(installs []*rendered.Install) (kept []*rendered.Install, notes []finding.Finding) {
	var names []string
	for _, install := range installs {
		if install.IsVariant {
			names = append(names, install.Install)
		} else {
			kept = append(kept, install)
		}
	}
	if len(names) > 0 {
		notes = append(notes, rule.NotChecked.New("left out: %s", finding.ListOf(namedParts, names)).
			WithFix("to render a chart with a file of values, give that with -f or --only-install"))
	}
	return kept, notes
}

// Diff compares the objects of all that Run reads with those of the base.
func Diff(ctx context.Context, options Options, selection rendered.Selection) (rendered.Diff, error) {
	var diff rendered.Diff
	var failure error
	result, err := run(helm.WithRandomness(ctx, helm.Constant), options, func(head *survey, base *revision) []finding.Finding {
		var before []*rendered.Install
		if base.survey != nil {
			before = base.rendered(base.move)
			markPruned(before, base.survey, head)
		}
		diff, failure = rendered.Compare(redact.From(ctx), before, head.rendered(move{}), selection)
		return diff.Findings
	})
	diff.Findings = result.Findings
	return diff, cmp.Or(err, failure)
}

// markPruned takes the installs of the base in the order of its groups.
func markPruned(installs []*rendered.Install, base, head *survey) {
	for _, old := range base.groups {
		own := installs[:len(old.installs)]
		installs = installs[len(own):]
		at := slices.IndexFunc(head.groups, func(g *group) bool { return g.name == old.name })
		if at < 0 {
			continue
		}
		isPruned := map[*manifest.Object]bool{}
		for _, removal := range head.groups[at].removals(old) {
			isPruned[removal.Object] = true
		}
		for i, install := range own {
			install.Pruned = map[manifest.Key]bool{}
			for j, object := range install.Objects {
				install.Pruned[object.Key()] = isPruned[old.installs[i].Objects[j]]
			}
		}
	}
}

// removals returns what the installer of a group deletes of its base.
func (g *group) removals(old *group) []gitops.Removal {
	switch {
	case g.cluster != nil && old.cluster != nil:
		return g.cluster.Deletes(old.cluster, old.installs, g.env.Neighbours)
	case g.cluster == nil && (g.installs[0].RunsHelm || g.installs[0].RunsKustomize):
		return gitops.Dropped(old.installs[0], cluster.NewSet(g.installs[0].Objects), manifest.Location{})
	}
	return nil
}

// rendered returns the installs of each group. The move leads from the files of a base to the names that the user knows.
func (s *survey) rendered(m move) []*rendered.Install {
	var all []*rendered.Install
	for _, g := range s.groups {
		for i, install := range g.installs {
			next := &rendered.Install{ID: g.name, Objects: objectsAsApplied(install, g.env.Server), Incomplete: install.Incomplete}
			var gitOpsObject *manifest.Object
			if g.cluster != nil {
				gitOpsObject = g.cluster.Units[i].GitOpsObject
				ref := gitOpsObject.Ref()
				next.Place, next.GitOpsObject = rendered.Place{Cluster: g.name, Install: ref.String()}, ref.Key()
				next.ID = fmt.Sprintln(ref.Key().Group, ref)
				next.Names = []string{ref.Name, ref.Namespace + "/" + ref.Name, ref.Kind + "/" + ref.Name, ref.Kind + "/" + ref.Namespace + "/" + ref.Name}
			} else {
				next.Install, next.Names = describe(install.Install, m)
				next.IsVariant = install.Defaults != nil
			}
			next.Findings = renderFindings(install.Install, next)
			if install.Incomplete {
				next.Inputs = inputsOf(install.Install, gitOpsObject)
			}
			all = append(all, next)
		}
	}
	return all
}

// describe names an install of no cluster.
func describe(install *source.Install, m move) (name string, otherNames []string) {
	path := install.Path
	if m != (move{}) {
		if path = m.toHead(path); filepath.IsAbs(path) {
			path = relative(".", path)
		}
	}
	path = filepath.ToSlash(filepath.Clean(path))
	name = fmt.Sprintf("%s %s", install.Kind, path)
	if install.Defaults != nil {
		file := filepath.ToSlash(relative(install.Path, install.Variant.File))
		return name + " with " + file, []string{file, path + "/" + file}
	}
	if install.Kind == source.Chart && (install.Release != filepath.Base(path) || install.Namespace != "") {
		name += " as " + strings.TrimPrefix(install.Namespace+"/"+install.Release, "/")
	}
	if install.Instance != "" {
		name += " (" + install.Instance + ")"
	}
	return name, []string{path, install.Release, install.Namespace + "/" + install.Release, install.Instance}
}

// objectsAsApplied fills in the namespace that the user or a GitOps object has named, and none that Berth has assumed.
func objectsAsApplied(install *simulate.Install, server *apiserver.Server) []*manifest.Object {
	objects := make([]*manifest.Object, len(install.Objects))
	for i, object := range install.Objects {
		if object.GetNamespace() == "" || install.HasAssumedNamespace(object.Key()) {
			object = install.Install.Objects[i]
		}
		markUnknown := func(text string) string { return gitops.MarkUnknown(text, rendered.Unknown) }
		objects[i] = &manifest.Object{Phase: object.Phase}
		objects[i].Object, _ = rendered.MapTexts(object.Object, markUnknown).(map[string]any)
		// Without its CRD, a kind is taken to be namespaced unless its name says otherwise. kubectl ignores a needless namespace.
		_, isKnown := server.Scope(object.GroupKind())
		if !isKnown && object.GetNamespace() == "" && install.Namespace != "" && !strings.HasPrefix(object.GetKind(), "Cluster") {
			objects[i].SetNamespace(install.Namespace)
		}
	}
	return objects
}

// renderFindings returns those that tell why an install lacks objects or values, or why its installer cannot render it.
func renderFindings(install *source.Install, as *rendered.Install) []finding.Finding {
	var findings []finding.Finding
	for _, found := range install.Findings {
		isCause := install.Incomplete && found.Severity == finding.Warning && !found.Is(rule.UnusedValue, rule.DuplicateField, rule.PatchMatchesNothing)
		isKept := found.Severity == finding.Error || found.Is(rule.NotChecked) || isCause
		if isKept && install.Relocate != nil {
			found, isKept = install.Relocate(found)
			isKept = isKept || found.Is(rule.NotChecked)
		}
		if isKept {
			findings = append(findings, found)
		}
	}
	if install.Incomplete && len(findings) == 0 {
		findings = append(findings, rule.NotChecked.New("%s is not rendered in full", as.Place).Within(rule.NotWhole, as.String()))
	}
	return findings
}

// inputsOf returns a digest of what an install is made from, as far as that can be told without a render: its GitOps
// object if it has one, its inline values, the versions that it would download, and the files in its folder.
func inputsOf(install *source.Install, gitOpsObject *manifest.Object) string {
	digest := sha256.New()
	if gitOpsObject != nil {
		fmt.Fprintln(digest, gitOpsObject.Object["spec"])
	}
	for _, inline := range install.Values.Inline {
		fmt.Fprintln(digest, inline.Text)
	}
	for _, found := range install.Findings {
		if found.Gap == rule.NotFetched {
			fmt.Fprintln(digest, found.Parts)
		}
	}
	entries, _ := os.ReadDir(install.Path) // what has no folder has no files
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); entry.Type().IsRegular() && (extension == ".yaml" || extension == ".yml") {
			data, _ := disk.Read(filepath.Join(install.Path, entry.Name())) // the render reports what cannot be read
			fmt.Fprintln(digest, entry.Name(), string(data))
		}
	}
	return string(digest.Sum(nil))
}
