package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/moved"
)

// shownEffects is how many effects a finding lists.
const shownEffects = 4

// withValueFindings adds a finding for each value that is no longer read. One that the chart refuses stays one error, with a better fix.
func (u *upgrade) withValueFindings(findings []finding.Finding, harms []harm) []finding.Finding {
	findings = slices.Clone(findings)
	fixes := map[int][]string{}
	var added []finding.Finding
	for i, value := range u.values.Values {
		isRefused := false
		for at, found := range findings {
			isRefusal := refuses(found, value)
			// Without a successor, the chart's own words say more.
			if isRefusal && (value.Fate != moved.Dropped || !found.AsksForValues) || asksFor(found, value) {
				fixes[at] = append(fixes[at], adviceFor(value))
			}
			isRefused = isRefused || isRefusal
		}
		// A value without which the chart renders may only be the switch that leads to a fault.
		isSure := value.Refusal == "" || value.Fate != moved.Dropped || strings.Contains(value.Refusal, value.Key.String())
		if !isRefused && isSure {
			found := u.findingOf(value)
			for _, h := range harms {
				if h.cause == &u.values.Values[i] {
					found = found.WithRemark("%s", h.found().Text())
				}
			}
			added = append(added, found)
		}
	}
	for at, advice := range fixes {
		findings[at] = findings[at].WithFix("%s", strings.Join(advice, "; "))
	}
	findings = slices.DeleteFunc(findings, func(found finding.Finding) bool {
		return found.Is(rule.UnusedValue) && slices.ContainsFunc(u.values.Values, func(value moved.Value) bool { return overlaps(found, value.Key) })
	})
	return append(findings, added...)
}

func refuses(found finding.Finding, value moved.Value) bool {
	if found.Is(rule.ValueBreaksSchema) {
		return overlaps(found, value.Key)
	}
	// Which template meets the fault first may differ from one render to the next.
	reason := strings.TrimSpace(value.Refusal)
	if i := strings.LastIndex(reason, " at <"); i >= 0 {
		reason = reason[i:]
	}
	return found.Is(rule.TemplateFails) && reason != "" && found.Quotes(func(text string) bool { return strings.Contains(text, reason) })
}

// asksFor reports whether the chart stops itself for want of the successor of a value.
func asksFor(found finding.Finding, value moved.Value) bool {
	return found.AsksForValues && len(value.Successor) > 1 && !value.IsSet &&
		found.Quotes(func(text string) bool { return strings.Contains(text, value.Successor.String()) })
}

// overlaps reports whether a finding is about a key, a map above it or a key below it.
func overlaps(found finding.Finding, key manifest.Path) bool {
	for above := key; len(above) > 0; above = above.Parent() {
		if found.Target == helm.ValueTarget(above) {
			return true
		}
	}
	return strings.HasPrefix(found.Target.Name, key.String()+".")
}

func (u *upgrade) findingOf(value moved.Value) finding.Finding {
	old, next := u.versions()
	found := rule.MovedValue.New("%s read the value %s, and %s does not", old, value.Key, next).For(helm.ValueTarget(value.Key))
	if value.Refusal != "" {
		found = rule.MovedValue.New("%s read the value %s, and %s refuses it", old, value.Key, next).For(found.Target)
	}
	found = u.Next.AtValue(found, value.Key).WithFix("%s", adviceFor(value))
	if value.Fate == moved.Moved && value.Gate == nil && !value.IsSet {
		found = found.CorrectedBy(finding.MoveKey(value.Key, value.Successor))
	}
	for i, effect := range value.Effects {
		switch text := describe(effect, value.Key); {
		case i == 0:
			found = found.WithConsequence(": " + text)
		case i < shownEffects:
			found = found.WithRemark("also, %s", text)
		case i == shownEffects:
			found = found.WithRemark("and %s", finding.Plural(len(value.Effects)-i, "more change"))
		}
	}
	if len(value.Effects) == 0 {
		found = found.WithConsequence("; the objects stay as they are")
	}
	found.IsLeftover = len(value.Effects) == 0 && (value.IsSet || value.Fate == moved.Dropped)
	return found
}

func adviceFor(value moved.Value) string {
	switch {
	case value.IsSet:
		return fmt.Sprintf("keep only %s, which has taken the place of %s", value.Successor, value.Key)
	case value.Gate != nil:
		return fmt.Sprintf("move %s to %s, and set %s to true", value.Key, value.Successor, value.Gate)
	case value.Fate == moved.Unwrapped:
		return fmt.Sprintf("move the one item of %s to %s", value.Key, value.Successor)
	case value.Fate == moved.Moved:
		return fmt.Sprintf("move %s to %s", value.Key, value.Successor)
	case value.Fate == moved.Inverted:
		return fmt.Sprintf("replace %s with %s, which has the opposite sense", value.Key, value.Successor)
	case value.Fate == moved.Reworked:
		return fmt.Sprintf("move %s to %s, and compare the objects: the new chart uses it in another way", value.Key, value.Successor)
	case value.Fate == moved.Gated:
		return fmt.Sprintf("set %s to true: the new chart reads %s only then", value.Successor, value.Key)
	case len(value.Effects) == 0:
		return fmt.Sprintf("remove %s", value.Key)
	}
	return fmt.Sprintf("see the chart's upgrade notes for %s, or remove it: no key that Berth has tried does the same", value.Key)
}

var (
	podSpec = regexp.MustCompile(`^spec\.(?:jobTemplate\.spec\.)?template\.spec\.`)
	// freeText matches the fields that may hold anything, such as a password in an address.
	freeText = regexp.MustCompile(`(?:^|\.)(?:data|stringData|env|args|command|annotations)\b`)
	word     = regexp.MustCompile(`^[\w./:-]{1,60}$`)
	flag     = regexp.MustCompile(`^--[\w.-]{1,80}$`)
)

// describe words an effect. It quotes only what can hardly be a secret.
func describe(effect moved.Effect, key manifest.Path) string {
	object := effect.Kind + " " + effect.Name
	isShown := func(text string) bool {
		if effect.Kind == kube.Secret.Kind || manifest.SpeaksOfSecret(key.String()+" "+effect.Field+" "+effect.Item) {
			return false
		}
		return kube.IsPlainValue(text) || word.MatchString(text) && !freeText.MatchString(effect.Field)
	}
	what := podSpec.ReplaceAllString(effect.Field, "")
	switch {
	case flag.MatchString(effect.Item) || isShown(effect.Item):
		what = effect.Item + " in " + what
	case effect.Item != "":
		what = "an item of " + what
	}
	switch {
	case effect.Field == "" && effect.Had:
		return object + " is no longer made"
	case effect.Field == "":
		return object + " is added"
	case !effect.Has:
		return object + " loses " + what
	case !effect.Had:
		return object + " gains " + what
	case isShown(effect.Before) && isShown(effect.After):
		return fmt.Sprintf("%s of %s turns from %s into %s", what, object, effect.Before, effect.After)
	}
	return fmt.Sprintf("%s of %s changes", what, object)
}

// untriedValues says what the search for moved values has left out.
func (u *upgrade) untriedValues(err error) []finding.Finding {
	note := rule.NotChecked.New("%s of %s were not compared with the old chart, for want of time",
		finding.Plural(u.values.Untried, "value"), u.Next.Metadata().Name).WithFix("raise the limit with --limit render-time=5m")
	switch {
	case err != nil:
		note = rule.NotChecked.New("the values of %s were not compared with the old chart: %s", u.Next.Metadata().Name, finding.Brief(err.Error()))
	case u.values.Untried == 0:
		return nil
	}
	return []finding.Finding{note}
}
