package explore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// idleValues finds the values that the text of the templates shows to have no effect.
func (s *search) idleValues() []finding.Finding {
	return slices.Concat(s.unreadValues(), s.misspeltValues(), s.swappedDefaults(), s.stuckSwitches())
}

// undeclared returns the keys that a template reads, and of which values.yaml does not speak, even in a comment.
func (s *search) undeclared() []*key {
	var keys []*key
	for k := range s.keys.all() {
		if len(k.uses) > 0 && !s.isOffered(k) {
			keys = append(keys, k)
		}
	}
	return keys
}

// isOffered reports whether the defaults, their comments or the schema have a key, or need not have it.
func (s *search) isOffered(k *key) bool {
	_, isDeclared := k.path.In(s.chart.Defaults())
	isOfItem := slices.ContainsFunc(k.path, func(step manifest.Step) bool { return step.IsIndex })
	_, isInSchema := s.schemaAt(k.path.Parent()).Properties[k.name()]
	return isDeclared || isOfItem || isInSchema || k.path[0].Key == "global" || len(s.examples[k.path.String()]) > 0
}

func (s *search) atDeclaration(key manifest.Path) manifest.Location {
	for _, document := range s.chart.ValuesFile().Documents() {
		if at, isExact := document.Find(key, manifest.AtKey); isExact {
			at.Sensitive = manifest.SpeaksOfSecret(key.String())
			return at
		}
	}
	return manifest.Location{File: s.chart.ValuesFile().Name}
}

func (s *search) unreadValues() []finding.Finding {
	if s.chart.LacksHelpers() {
		return nil
	}
	var findings []finding.Finding
	undeclared := s.undeclared()
	var unread []manifest.Path
	for _, path := range s.chart.Unread() {
		if len(s.keys.find(path).uses) > 0 {
			continue
		}
		if meant := meantBy(path, undeclared); meant != nil {
			findings = append(findings, s.unread(path).
				WithRelated(s.locate(meant.uses[0].Site), "%s is read here", meant.path).
				WithFix("a template reads %s, which is not declared: give both one name", meant.path))
		} else {
			unread = append(unread, path)
		}
	}
	for len(unread) > 0 {
		parent := unread[0].Parent()
		isSibling := func(path manifest.Path) bool { return slices.Equal(path.Parent(), parent) }
		siblings := slices.DeleteFunc(slices.Clone(unread), func(path manifest.Path) bool { return !isSibling(path) })
		findings, unread = append(findings, s.unread(siblings...)), slices.DeleteFunc(unread, isSibling)
	}
	return findings
}

// unread returns one finding for some keys of one map.
func (s *search) unread(keys ...manifest.Path) finding.Finding {
	found := rule.UnreadValue.New("the value %s has no effect: the chart declares it, and no template reads it", keys[0]).
		WithFix("use it in a template, or remove it")
	if len(keys) > 1 {
		var names []string
		for _, key := range keys {
			names = append(names, key.String())
		}
		found = rule.UnreadValue.New("the values %s have no effect: the chart declares them, and no template reads them", finding.List(names)).
			WithFix("use them in a template, or remove them")
	}
	for _, key := range keys[1:] {
		found = found.WithRelated(s.atDeclaration(key), "%s is declared here", key)
	}
	found.IsList = true
	return found.For(helm.ValueTarget(keys[0])).InFile(s.atDeclaration(keys[0]))
}

// meantBy returns the key that a template reads in place of a declared one: a neighbour that is spelt much like it, or the same name nearby.
func meantBy(declared manifest.Path, undeclared []*key) *key {
	var moved *key
	for _, k := range undeclared {
		a, b := declared.Parent(), k.path.Parent()
		if slices.Equal(a, b) && suggest.IsNear(k.name(), declared.LastKey()) {
			return k
		}
		if k.name() == declared.LastKey() && (a.HasPrefix(b) || b.HasPrefix(a)) && moved == nil {
			moved = k
		}
	}
	return moved
}

// misspeltValues finds where one template misspells a key that others read.
func (s *search) misspeltValues() []finding.Finding {
	var findings []finding.Finding
	for _, k := range s.undeclared() {
		parent, _ := k.path.Parent().In(s.chart.Defaults())
		siblings, _ := parent.(table)
		for _, name := range sortedKeys(siblings) {
			declared := s.keys.find(k.path.Parent().Child(name))
			if !suggest.IsSlip(k.name(), name) || len(declared.uses) == 0 || s.isAlias(k, declared) {
				continue
			}
			findings = append(findings, rule.UndeclaredValue.New("the template reads %s, and the chart declares %s", k.path, declared.path).
				For(helm.ValueTarget(k.path)).
				InFile(s.locate(k.uses[0].Site)).
				WithRelated(s.atDeclaration(declared.path), "it is declared here").
				WithFix("did you mean %s?", declared.path))
		}
	}
	return findings
}

// isAlias reports whether a chart knowingly takes a key beside a declared one, such as its singular or its former spelling.
func (s *search) isAlias(k, declared *key) bool {
	const shortestName = 5
	isPlural := strings.TrimSuffix(k.name(), "s") == strings.TrimSuffix(declared.name(), "s")
	isMentioned := regexp.MustCompile(`\b` + regexp.QuoteMeta(k.name()) + `\b`).MatchString(s.chart.ValuesFile().Text)
	isBeside := func(use outline.Use) bool {
		return slices.ContainsFunc(declared.uses, func(other outline.Use) bool { return other.Site == use.Site })
	}
	isRefused := func(use outline.Use) bool {
		return strings.HasSuffix(use.Template, "NOTES.txt") || slices.ContainsFunc(s.chart.Outline.Failures, func(call outline.Place) bool {
			return call.Branch != outline.Unconditional && s.chart.Outline.Branches[call.Branch].Site == use.Site
		})
	}
	return len(k.name()) < shortestName || isPlural || isMentioned || slices.ContainsFunc(k.uses, isBeside) || isRefused(k.uses[0])
}

func (s *search) swappedDefaults() []finding.Finding {
	var findings []finding.Finding
	for _, swap := range s.chart.Outline.Swaps {
		found := rule.SwappedDefault.New("the value %s has no effect here: default takes its last argument unless that is empty, and it never is", swap.Key).
			For(helm.ValueTarget(swap.Key)).
			InFile(s.locate(swap.Site)).
			WithFix("swap the arguments, or write: .Values.%s | default FALLBACK", swap.Key)
		if !hasCause(findings, found.Cause()) {
			findings = append(findings, found)
		}
	}
	return findings
}

// stuckSwitches finds those that "default true" keeps on.
func (s *search) stuckSwitches() []finding.Finding {
	var findings []finding.Finding
	for k := range s.keys.all() {
		if i := slices.IndexFunc(k.uses, func(use outline.Use) bool { return use.Fallback == true }); i >= 0 {
			findings = append(findings, rule.DroppedValue.New("the value %s cannot be false: default takes false for not set, and gives true", k.path).
				For(helm.ValueTarget(k.path)).
				InFile(s.locate(k.uses[i].Site)).
				WithFix("declare true in values.yaml, and drop the default"))
		}
	}
	return findings
}
