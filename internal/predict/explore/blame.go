package explore

import (
	"reflect"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/helm/outline"
)

// isChartsFault tells a bug from what comes of nonsense. The trial has only the settings that the fault needs.
func (s *search) isChartsFault(f fault, t trial) bool {
	own := trial{settings: s.own(t)}
	if f.failure != nil && f.failure.Kind == helm.Mistake {
		return !slices.ContainsFunc(own.settings, setting.isImaginary)
	}
	for _, next := range own.settings {
		if next.isDubious || !mayShow(next, f) {
			return false
		}
	}
	if f.failure != nil && f.failure.Kind == helm.UnsetParent {
		isMeant := len(s.examples[f.failure.Key.String()]) > 0
		return !isMeant && !slices.ContainsFunc(own.settings, func(next setting) bool {
			return next.key != nil && outline.Overlap(next.key, f.failure.Key)
		})
	}
	// One invalid value can make others so, such as the mounts of a volume.
	isNonsense := func(other fault) bool {
		return other.finding.Object == f.finding.Object && slices.ContainsFunc(own.settings, func(next setting) bool { return !mayShow(next, other) })
	}
	if f.harm() == invalid && slices.ContainsFunc(s.try(t).beyond(s.groundResult), isNonsense) {
		return false
	}
	return f.finding.Is(rule.UnknownField) || !s.isCuredByFilling(f, t)
}

// neverBugs are about the cluster or about taste, and not about the chart.
var neverBugs = []*finding.Rule{
	rule.ServerWarning, rule.UnavailableAPI, rule.UnavailableField, rule.MissingCRD, rule.MissingClass, rule.MissingNamespace,
	rule.ObjectTooLarge, rule.NoOperator,
}

// isWorthCutting reports whether any settings could make a fault the chart's.
func isWorthCutting(f fault) bool {
	// A chart keeps a PodSecurityPolicy for the clusters that still have them.
	isOfOldCluster := f.kind == "PodSecurityPolicy"
	// Whoever turns on an autoscaler is meant to request resources.
	lacksRequests := f.finding.Is(rule.MissingTarget) && strings.HasPrefix(f.field, "spec.metrics")
	isInValue := f.failure != nil && f.failure.Kind == helm.InValue
	return !f.finding.Is(neverBugs...) && !isOfOldCluster && !lacksRequests && !isInValue
}

// isImaginary is true of an API of Kubernetes' own that no release has served.
func (s setting) isImaginary() bool {
	group, _, _ := strings.Cut(textOf(s.value), "/")
	return s.origin == servedAPI && !strings.Contains(group, ".")
}

// mayShow reports whether a fault that needs a setting can still be the chart's.
func mayShow(next setting, f fault) bool {
	found := f.finding
	isSyntax := f.isSyntax()
	isOfOneObject := f.harm() > invalid || found.Stage == finding.Apply || found.Is(rule.InvalidPromQL, rule.QuotedArgument)
	// A map that is passed on whole takes along the keys that are set in it.
	if found.Is(rule.UnknownField) && len(next.key) > 1 && next.key.LastKey() == lastKey(found) && next.isMadeUp() && next.origin != typed {
		return false
	}
	// The template has passed on what it was given.
	if found.Is(rule.InvalidValue) && next.origin <= compared && (lastKey(found) == next.key.LastKey() || reflect.DeepEqual(f.value, next.value)) {
		return false
	}
	switch next.origin {
	case switchedOn, releaseName, namespace:
		return true
	case servedAPI:
		return !found.Is(rule.RemovedAPI, rule.UnknownAPI) && !next.isImaginary()
	case switchedOff: // the user then brings what the chart leaves out
		return isOfOneObject && !found.Is(rule.MissingField)
	case compared:
		return isOfOneObject && !found.Is(rule.RemovedAPI, rule.UnknownAPI)
	case cleared:
		return false
	case kubeMinor, upgrade, percentage:
		return isSyntax
	case otherPort:
		return !isOfOneObject
	case otherName:
		return !isOfOneObject || isSyntax
	case digest:
		return found.Is(rule.InvalidValue) && strings.Contains(f.field, "labels")
	case numericText:
		return found.Is(rule.WrongType) && f.value == int64(1)
	case secondItem:
		return isSyntax || found.Is(rule.DuplicateField) && !hasKey(next.value, lastKey(found))
	default:
		return isOfOneObject && sampleMayShow(next, f)
	}
}

// sampleMayShow reports whether a fault lies outside of a made-up value, or in where the template has put it.
func sampleMayShow(sample setting, f fault) bool {
	found := f.finding
	switch {
	case f.failure != nil:
		return f.failure.Kind == helm.UnsetParent || sample.origin == typed
	case found.Is(rule.InvalidConfigFile): // a text may be in any language
		return kindOf(sample.value) != scalar
	case f.isSyntax():
		return true
	case found.Is(rule.MisprintedValue):
		return sample.origin != guessed
	case found.Is(rule.DuplicateField):
		return !hasKey(sample.value, lastKey(found))
	case found.Is(rule.UnknownField):
		isMisplaced := sample.origin == typed && !strings.Contains(f.field, sample.field+".")
		return isMisplaced || !hasKey(sample.value, lastKey(found))
	case found.Is(rule.WrongType):
		isMangled := sample.origin == typed && kindOf(sample.value) != scalar && kindOf(f.value) != kindOf(sample.value)
		return isMangled && lastKey(found) == sample.field || !sharesLeaf(f.value, sample.value)
	case found.Is(rule.MissingField):
		isInside := hasKey(sample.value, lastKey(found)) || hasKey(sample.value, manifest.ParsePath(found.Field, nil).Parent().LastKey())
		return !isInside && !sharesLeaf(f.parent, sample.value)
	case f.value == nil:
		return false
	}
	siblings, _ := f.parent.(table)
	for _, sibling := range siblings {
		if kindOf(sibling) == scalar && sharesLeaf(sibling, sample.value) {
			return false
		}
	}
	return !sharesLeaf(f.value, sample.value)
}

func lastKey(found finding.Finding) string { return manifest.ParsePath(found.Field, nil).LastKey() }

// hasKey reports whether a value has a key at any depth, also as YAML in a text.
func hasKey(value any, name string) bool {
	switch value := value.(type) {
	case table:
		for other, child := range value {
			if other == name || strings.HasSuffix(other, "."+name) || hasKey(child, name) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasKey(item, name) })
	case string:
		return value == name || strings.Contains(value, name+":")
	}
	return false
}

// sharesLeaf reports whether rendered content has any text or number of a sample in it.
func sharesLeaf(content, sample any) bool {
	isShared := false
	eachLeaf(sample, nil, func(_ manifest.Path, made any) {
		eachLeaf(content, nil, func(_ manifest.Path, rendered any) {
			a, b := textOf(rendered), textOf(made)
			isShared = isShared || a != "" && b != "" && (a == b || len(b) > 2 && strings.Contains(a, b) || len(a) > 2 && strings.Contains(b, a))
		})
	})
	return isShared
}

// isCuredByFilling reports whether a fault only comes of a value that the user is meant to give too.
func (s *search) isCuredByFilling(f fault, t trial) bool {
	const mostBlanks = 40
	result := s.try(t)
	isSyntax := f.isSyntax()
	var blanks []*key
	for k := range s.keys.all() {
		_, value, _ := t.resolve(k.path)
		isPassed := func(use outline.Use) bool {
			isNeeded := !isSyntax || !isTest(use.Function) && kindOf(value) <= scalar
			return use.Template == f.template && isNeeded && result.hasReached(use.Branch)
		}
		if isBlank(value) && slices.ContainsFunc(k.uses, isPassed) {
			blanks = append(blanks, k)
		}
	}
	cures := func(some ...*key) bool {
		filled := t
		for _, k := range some {
			filled = s.fill(filled, k)
		}
		after := s.try(filled)
		return !after.has(f.faultID) && (f.failure != nil && after.failure == nil || after.harmBeyond(result) < unreadable)
	}
	printed := slices.DeleteFunc(slices.Clone(blanks), func(k *key) bool { return k.isGivenTo(outline.Tested) })
	if cures(printed...) || cures(blanks...) {
		return true
	}
	// One value can spoil what another cures. Those that are named like the field go first.
	isUnlike := func(k *key) int {
		if name := strings.ToLower(lastKey(f.finding)); name != "" && strings.Contains(strings.ToLower(k.name()), name) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(blanks, func(a, b *key) int { return isUnlike(a) - isUnlike(b) })
	return slices.ContainsFunc(blanks[:min(len(blanks), mostBlanks)], func(k *key) bool { return cures(k) })
}
