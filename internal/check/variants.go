package check

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// gitOpsKind starts with a literal, which makes the search fast.
var gitOpsKind = regexp.MustCompile(`(?m)\nkind:\s*["']?(?:Application|ApplicationSet|Kustomization|HelmRelease)["']?\s*$`)

// mayBeRoot is true of a chart that makes GitOps objects, with these values or others.
func mayBeRoot(install *source.Install) bool {
	return install.Kind == source.Chart && (slices.ContainsFunc(install.Objects, gitops.IsGitOpsObject) || install.TemplatesMatch(gitOpsKind))
}

// A family is a chart that was given no values: its defaults, and the variants that the files beside it make.
// Berth has chosen those values, so an error stands only if it does not rest on that choice.
type family struct {
	defaults *source.Install
	// isNamed means that the user has asked for this chart, and so for its defaults.
	isNamed bool
	// faults return the spots at which each member has a finding.
	faults map[*source.Install]func(context.Context) map[spot]bool
}

// A spot tells one fault of a chart from the others, whatever the values make of the names.
type spot struct {
	rule string
	at   manifest.Location
}

func spotOf(found finding.Finding) spot { return spot{found.Rule, found.Location} }

// relate gives each group of a chart without values its family.
func (s scope) relate(groups []*group) {
	families := map[*source.Install]*family{}
	for _, g := range groups {
		if g.cluster != nil {
			root := g.cluster.Root()
			g.isOnlyTested = root.Variant.IsTest && s.isNamed(root.Path)
			g.hasBlankRoot = root.LeavesValuesBlank()
			continue
		}
		install := g.installs[0].Install
		defaults := install.Defaults
		if defaults == nil {
			defaults = install
		}
		if defaults.Kind != source.Chart || defaults.IsOfHelmfile || !defaults.Values.IsZero() || defaults.Live.IsUpgrade() {
			continue
		}
		if families[defaults] == nil {
			families[defaults] = &family{defaults: defaults, isNamed: s.isNamed(defaults.Path), faults: map[*source.Install]func(context.Context) map[spot]bool{}}
		}
		g.family = families[defaults]
		g.family.faults[install] = g.spots()
	}
}

func (g *group) spots() func(context.Context) map[spot]bool {
	var once sync.Once
	spots := map[spot]bool{}
	return func(ctx context.Context) map[spot]bool {
		once.Do(func() {
			findings, _ := g.simulate(ctx)
			for _, found := range findings {
				spots[spotOf(found)] = true
			}
		})
		return spots
	}
}

// has takes a member that is not checked for one without the fault.
func (f *family) has(ctx context.Context, member *source.Install, found finding.Finding) bool {
	return f.faults[member] != nil && f.faults[member](ctx)[spotOf(found)]
}

func (f *family) weigh(ctx context.Context, member *source.Install, findings []finding.Finding) []finding.Finding {
	var weighed []finding.Finding
	for _, found := range findings {
		isKept := true
		switch {
		case member == f.defaults:
			found, isKept = f.weighDefaults(ctx, found)
		case f.has(ctx, f.defaults, found):
			isKept = false // the defaults speak for it
		default:
			found = f.weighVariant(member.Variant, found)
		}
		if isKept {
			weighed = append(weighed, found)
		}
	}
	return weighed
}

func (f *family) weighDefaults(ctx context.Context, found finding.Finding) (_ finding.Finding, isKept bool) {
	isTest := func(variant *source.Install) bool { return variant.Variant.IsTest }
	isInstalledBare := f.isNamed && !slices.ContainsFunc(f.defaults.Variants, func(variant *source.Install) bool { return !isTest(variant) })
	if found.Severity != finding.Error || isInstalledBare {
		return found, true
	}
	var spared, hit []string
	isHitInUse := false
	for _, variant := range f.defaults.Variants {
		if name := filepath.Base(variant.Variant.File); f.has(ctx, variant, found) {
			hit, isHitInUse = append(hit, name), isHitInUse || !variant.Variant.IsTest
		} else {
			spared = append(spared, name)
		}
	}
	lacksValues := found.AsksForValues || found.Is(rule.ValueBreaksSchema)
	switch {
	case len(spared) > 0 && isHitInUse && !lacksValues && !f.mayBeLayered():
		return found.WithRemark("this is so with %s, and not with %s", finding.List(hit), finding.List(spared)), true
	case len(spared) > 0 && len(hit) > 0:
		return found.Doubted("this is so with %s, and not with %s", finding.List(hit), finding.List(spared)), true
	case len(spared) > 0:
		return found.Doubted("this is so with the chart's defaults alone, and not with %s", finding.List(spared)), !lacksValues
	case lacksValues && !f.isNamed:
		return f.needsValues(found), true
	}
	return found, true
}

func (f *family) mayBeLayered() bool {
	return slices.ContainsFunc(f.defaults.Variants, func(variant *source.Install) bool { return variant.Variant.MayBeLayer() })
}

func (f *family) needsValues(refusal finding.Finding) finding.Finding {
	return rule.NotChecked.New("%s was not checked, for want of values: %s", f.defaults.Path, refusal.Text()).
		InFile(refusal.Location).
		Within(rule.NeedsValues, f.defaults.Path)
}

// weighVariant qualifies a fault that the defaults do not have.
func (f *family) weighVariant(variant source.Variant, found finding.Finding) finding.Finding {
	switch {
	case found.Severity == finding.Note:
		return found
	case found.Severity == finding.Error && found.AsksForValues:
		return found.Doubted("this is with %s alone; give all the values of that install with -f", variant.File)
	case found.Severity == finding.Error && f.mayBeLayered() && (found.Location.File != variant.File || found.Is(rule.MissingField)):
		return found.Doubted("this is with %s alone; if the files are layered, give them with -f", variant.File)
	case found.Severity == finding.Error && variant.IsTest && f.isNamed:
		return found.Doubted("this is with %s, and not with the defaults", variant.File)
	case found.Location.File != variant.File:
		return found.WithRemark("this is with %s", variant.File)
	}
	return found
}

// weighRoot lowers the errors of a cluster that rest on the values that Berth has chosen for its root chart.
func (g *group) weighRoot(found finding.Finding) finding.Finding {
	isComputed := found.Location.Line == 0 || strings.Contains(found.Location.Text, "{{")
	switch {
	case found.Severity != finding.Error:
	case g.isOnlyTested: // the defaults have their own cluster
		return found.Doubted("this is with %s, which is for the chart's tests", g.cluster.Root().Variant.File)
	case g.hasBlankRoot && isComputed:
		return found.Doubted("%s leaves values blank; give them with -f, or under installs in .berth.yaml", g.cluster.Root().Path)
	}
	return found
}
