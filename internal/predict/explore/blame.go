package explore

import (
	"regexp"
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
	own := t.own()
	isRuledOut := func(other fault) bool {
		return slices.ContainsFunc(own, func(next setting) bool { return next.isDubious || !mayShow(next, other) })
	}
	// One invalid value can make others so, such as the mounts of a volume.
	isNonsenseBeside := func(other fault) bool { return other.finding.Object == f.finding.Object && isRuledOut(other) }
	switch {
	case f.fails(helm.Mistake):
		return !slices.ContainsFunc(own, setting.isImaginary)
	case isRuledOut(f):
		return false
	case f.fails(helm.UnsetParent):
		return !s.isLeftToUser(f.failure.Key, t)
	case f.finding.Is(rule.UnknownField):
		return true
	case s.printsDefaultOfOtherShape(f, t):
		return false
	case f.harm() > invalid:
		return !s.isCuredByFilling(f, t) && !s.isCuredByExample(f, t)
	case slices.ContainsFunc(s.try(t).beyond(s.groundResult), isNonsenseBeside):
		return false
	case t.has(otherPort, otherName, digest, releaseName, namespace): // all was well before the change
		return !s.isCuredByFilling(f, t)
	}
	return !s.isPassedOn(f, t) && !s.isCuredByFilling(f, t) && !s.isCuredBySwitching(f, t) && !s.isCuredByMoving(f, t)
}

// isPassedOn reports whether a fault lies in a default as it stands, which the user is then meant to replace.
func (s *search) isPassedOn(f fault, t trial) bool {
	text, _ := f.value.(string)
	switch {
	case f.finding.Is(rule.InvalidValue):
		return text != "" && manifest.Mentions(t.values, text)
	case f.finding.Is(rule.NotOwnedByRelease):
		return manifest.Mentions(t.values, f.finding.Object.Name)
	case f.finding.Stage == finding.Apply || kindOf(f.value) != scalar:
		return false
	}
	// The items of a list, such as the routes of an Ingress, are examples of what the user will point at.
	return slices.ContainsFunc(s.keysBehind(f, t, anyUse), func(k *key) bool {
		_, value, _ := t.resolve(k.path)
		return kindOf(value) == list && hasLeaf(value, f.value)
	})
}

// printsDefaultOfOtherShape reports whether a key that the chart no longer offers has made a template print a map of the defaults as a word.
// Such a key keeps an older form of the values working, and whoever sets it gives the others in that form too.
func (s *search) printsDefaultOfOtherShape(f fault, t trial) bool {
	isHidden := func(next setting) bool { return next.key != nil && !s.isOffered(s.keys.find(next.key)) }
	return slices.ContainsFunc(t.own(), isHidden) && slices.ContainsFunc(s.keysBehind(f, t, anyUse), func(k *key) bool {
		_, value, _ := s.plain.resolve(k.path)
		return kindOf(value) == mapping && textOf(value) == f.value
	})
}

// isLeftToUser reports whether the chart shows a key in a comment, or the trial has set only a part of what is around it.
func (s *search) isLeftToUser(key manifest.Path, t trial) bool {
	inComment := regexp.MustCompile(`(?m)^\s*#[#\s]*` + regexp.QuoteMeta(key.LastKey()) + `:`)
	around, _ := key.Parent().In(s.plain.values)
	return inComment.MatchString(s.chart.ValuesFile().Text) || slices.ContainsFunc(t.own(), func(next setting) bool {
		return next.key != nil && (outline.Overlap(next.key, key) || isBlank(around) && outline.Overlap(next.key, key.Parent()))
	})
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
	return !f.finding.Is(neverBugs...) && !isOfOldCluster && !lacksRequests && !f.fails(helm.InValue) && !f.fails(helm.Overrun)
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
	// Some charts write false for a text or a map that is not set.
	if found.Is(rule.WrongType) && next.origin == switchedOn && strings.EqualFold(lastKey(found), next.key.LastKey()) && !isTextField(f.field) {
		return false
	}
	// The template has passed on what it was given.
	if found.Is(rule.InvalidValue) && next.origin <= compared && (lastKey(found) == next.key.LastKey() || sharesLeaf(f.value, next.value)) {
		return false
	}
	switch next.origin {
	case switchedOn, releaseName, namespace:
		return true
	case servedAPI:
		return !found.Is(rule.RemovedAPI, rule.UnknownAPI) && !next.isImaginary()
	case switchedOff: // the user then brings what the chart leaves out, but mends no misspelt name
		return isOfOneObject && !found.Is(rule.MissingField) || found.Corrections != nil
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
		return f.fails(helm.UnsetParent) || f.fails(helm.UnfitValue) && sample.origin == typed
	case found.Is(rule.RemovedAPI, rule.UnknownAPI):
		return false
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

// isTextField is true of one that takes "true", and so only lacks its quotes.
func isTextField(field string) bool {
	return strings.HasPrefix(field, "data") || strings.HasPrefix(field, "stringData") || strings.Contains(field, "metadata.")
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

// hasLeaf reports whether content has a text or a number at any depth.
func hasLeaf(content, wanted any) bool {
	isFound := false
	eachLeaf(content, nil, func(_ manifest.Path, leaf any) { isFound = isFound || textOf(leaf) == textOf(wanted) })
	return isFound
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
