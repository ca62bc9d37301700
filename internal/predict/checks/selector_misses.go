package checks

import (
	"maps"
	"path"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

func checkSelections(p *pass) {
	for _, object := range p.Objects {
		if p.IsRefused(object) || object.Phase == manifest.PhaseOnDemand {
			continue
		}
		selections := kube.Selections(object)
		for _, s := range selections {
			if slices.ContainsFunc(s.Labels, isSetByController) {
				continue
			}
			// What the install bears out by itself needs no look at the cluster.
			if faults, isMet := p.judge(s, selections, p.scopeOf(s, false)); len(faults) > 0 || !isMet {
				faults, _ = p.judge(s, selections, p.scopeOf(s, true))
				p.findings = append(p.findings, faults...)
			}
		}
	}
}

func isSetByController(l kube.SelectedLabel) bool {
	return slices.Contains(controllerLabels, l.Key) || path.Base(l.Key) == path.Base(batchv1.JobNameLabel)
}

// judge returns the faults of one of an object's selections, and whether it selects anything.
func (p *pass) judge(s kube.Selection, all []kube.Selection, pools scope) (faults []finding.Finding, isMet bool) {
	_, isMet = pools.firstMatch(s)
	for _, l := range s.Labels {
		if found, isSlip := misspeltLabel(s, all, l, pools); isSlip {
			faults = append(faults, found)
		}
	}
	switch {
	case len(faults) > 0:
	case isMet:
		faults = p.missedPorts(s, pools)
	default:
		if found, isFault := p.selectsNothing(s, pools); isFault {
			faults = append(faults, found)
		}
	}
	return faults, isMet
}

// misspeltLabel reports a label that nothing has, while something that meets the rest of the selector has nearly that label.
func misspeltLabel(s kube.Selection, all []kube.Selection, l kube.SelectedLabel, pools scope) (finding.Finding, bool) {
	if pools.has(l) {
		return finding.Finding{}, false
	}
	for _, m := range pools.matchingBut(s, l.Key) {
		key, isNear := nearLabel(l, m)
		if !isNear {
			continue
		}
		// A policy may list both spellings of a label.
		isAlternative := func(other kube.Selection) bool { return other.Outcome == s.Outcome && other.Selector.Matches(m.labels) }
		if !slices.ContainsFunc(all, isAlternative) {
			return rule.SelectorMisses.At(s.From, l.Field, "%s %s: no %s has the label %s=%s", s.From, s.Outcome, nounOf(s.Kind), l.Key, l.Value).
				WithRelated(m.Locate(labelsField(m.Object).Child(key), manifest.AtValue).Location, "%s has %s=%s", m, key, m.labels[key]).
				WithFix("did you mean %s=%s?", key, m.labels[key]).
				ReplacingIf(suggest.IsCertainName(l.Value, m.labels[key], slices.Values([]string{m.labels[key]})), l.Value, m.labels[key]), true
		}
	}
	return finding.Finding{}, false
}

// nearLabel returns the key of a member's label that has a like value, or the same value under a like key.
func nearLabel(l kube.SelectedLabel, m member) (key string, isNear bool) {
	if value, hasKey := m.labels[l.Key]; hasKey {
		return l.Key, suggest.IsTypo(l.Value, value)
	}
	for other, value := range m.labels {
		if value == l.Value && (suggest.IsTypo(l.Key, other) || isSameKey(l.Key, other)) && (key == "" || other < key) {
			key = other
		}
	}
	return key, key != ""
}

// isSameKey reports whether one key is a recommended label, and the other is its older, short form.
func isSameKey(a, b string) bool {
	short := func(key string) string {
		if key == "app.kubernetes.io/name" {
			return "app"
		}
		return strings.TrimPrefix(key, "app.kubernetes.io/")
	}
	return short(a) == short(b)
}

func nounOf(kind schema.GroupKind) string {
	if kind == kube.Pod {
		return "pod"
	}
	return kind.Kind
}

// selectsNothing reports a selector that matches nothing, where there is a sign that nothing else will come to match it.
func (p *pass) selectsNothing(s kube.Selection, pools scope) (finding.Finding, bool) {
	everywhere := scope{p.poolOf(poolKey{kind: s.Kind})}
	if match, isFound := everywhere.firstMatch(s); isFound {
		return p.looksElsewhere(s, match)
	}
	if s.MayDangle || p.mayMake(s) {
		return finding.Finding{}, false
	}
	near, l := nearestMember(s, pools)
	isNamesake := near.Object != nil && near.GetName() == s.From.GetName() && p.Own(near.Key()) != nil
	// What has the name of the release in a label comes from this chart.
	isOfRelease := p.Kind == source.Chart && slices.ContainsFunc(s.Labels, func(l kube.SelectedLabel) bool {
		return l.Value == p.Release && pools.has(l)
	})
	// Of several monitors, some are often for parts that are switched off.
	mayBeSpare := p.CountOwn(s.From.GroupKind()) > 1 && (near.Object == nil || near.labels.Has(l.Key))
	if !pools.isComplete() && !isNamesake && (!isOfRelease || mayBeSpare) {
		return finding.Finding{}, false
	}
	if near.Object == nil {
		return rule.SelectorMisses.AtKey(s.From, s.Field, "%s %s: no %s has the labels %s", s.From, s.Outcome, nounOf(s.Kind), s.Selector).
			WithFix("give it the labels of the %s that it is for, install that, or remove it", nounOf(s.Kind)), true
	}
	return rule.SelectorMisses.At(s.From, l.Field, "%s %s: its selector asks for %s=%s, which %s does not have",
		s.From, s.Outcome, l.Key, l.Value, near).
		WithRelated(near.Locate(labelsField(near.Object), manifest.AtKey).Location, "that has %s", near.labels).
		WithFix("make the selector and the labels agree, or install the %s that it is for", nounOf(s.Kind)), true
}

// looksElsewhere reports a selector whose match is in a namespace that it does not look in.
func (p *pass) looksElsewhere(s kube.Selection, match member) (finding.Finding, bool) {
	isGuess := p.isNamespaceGuessed(match.Object) || p.isNamespaceGuessed(s.From) && len(s.Namespaces) == 0
	if isGuess || !p.Together(s.From, match.Object) || s.MayDangle && p.Kind != source.Chart {
		return finding.Finding{}, false
	}
	field, fix := manifest.Field("metadata", "namespace"), "put it into the namespace "+match.GetNamespace()
	if len(s.Namespaces) > 0 {
		field, fix = s.Field.Parent().Child("namespaceSelector", "matchNames"), "add "+match.GetNamespace()+" to its namespaceSelector"
	}
	return rule.SelectorMisses.At(s.From, field, "%s %s: its selector matches only %s, in a namespace that it does not look in",
		s.From, s.Outcome, match).
		WithRelated(simulate.Where(match.Object), "that is here").
		WithFix("%s", fix), true
}

// mayMake reports whether an operator, or a part of the install that was not rendered, may make what a selection is for.
func (p *pass) mayMake(s kube.Selection) bool {
	resources := podMakers
	if s.Kind == kube.Service {
		resources = []schema.GroupResource{corev1.Resource("services")}
	}
	return p.Incomplete || slices.ContainsFunc(append(slices.Clip(s.Namespaces), p.namespaceOf(s.From)), func(namespace string) bool {
		return len(p.Operands(namespace)) > 0 || slices.ContainsFunc(resources, func(resource schema.GroupResource) bool {
			return len(p.allowedTo("create", resource, namespace, "")) > 0
		})
	})
}

// nearestMember returns one that lacks a single label of a selection, and that label. It prefers a namesake of the selection's object.
func nearestMember(s kube.Selection, pools scope) (nearest member, lacking kube.SelectedLabel) {
	for _, l := range s.Labels {
		for _, m := range pools.matchingBut(s, l.Key) {
			if m.GetName() == s.From.GetName() {
				return m, l
			}
			if nearest.Object == nil && len(s.Labels) > 1 {
				nearest, lacking = m, l
			}
		}
	}
	return nearest, lacking
}

// missedPorts reports the port names that none of the selected members has.
func (p *pass) missedPorts(s kube.Selection, pools scope) []finding.Finding {
	if len(s.Ports) == 0 || p.Incomplete {
		return nil
	}
	names := map[string]bool{}
	var selected []member
	for m := range pools.matching(s) {
		selected = append(selected, m)
		if w := p.WorkloadOf(p.Own(m.Key())); w != nil && (mayGainContainers(w) || isPlaceholder(w)) || m.IsPartial() {
			return nil
		}
		for _, port := range portsOf(m) {
			names[m.Text(port.Child("name"))] = true
		}
		if !slices.ContainsFunc(s.Ports, func(field manifest.Path) bool { return !names[s.From.Text(field)] }) {
			return nil
		}
	}
	delete(names, "")
	var faults []finding.Finding
	for _, field := range s.Ports {
		if name := s.From.Text(field); !names[name] {
			faults = append(faults, missedPort(s, field, selected, slices.Sorted(maps.Keys(names))))
		}
	}
	return faults
}

func portsOf(m member) []manifest.Path {
	if m.GroupKind() == kube.Service {
		return m.Existing(nil, "spec.ports.*")
	}
	spec := kube.PodField(m.Object)
	return slices.Concat(m.Existing(spec, "containers.*.ports.*"), m.Existing(spec, "initContainers.*.ports.*"))
}

func missedPort(s kube.Selection, field manifest.Path, selected []member, names []string) finding.Finding {
	name, first := s.From.Text(field), selected[0]
	holder, has := first.String()+" has", "no named port"
	if len(selected) > 1 {
		holder = "the " + nounOf(s.Kind) + "s that it selects have"
	}
	if len(names) > 0 {
		has = "only " + finding.QuotedList(names)
	}
	found := rule.SelectorMisses.At(s.From, field, "%s names the port %q, and %s %s", s.From, name, holder, has).
		WithRelated(simulate.Where(first.Object), "it selects %s", first).
		WithFix("use the name of one of those ports, or give the %s a port named %q", nounOf(s.Kind), name)
	if likely, isNear := suggest.Closest(name, slices.Values(names)); isNear {
		return found.WithFix("did you mean %s?", likely).
			ReplacingIf(suggest.IsCertainName(name, likely, slices.Values(names)), name, likely)
	}
	for _, port := range portsOf(first) {
		if own := first.Text(port.Child("name")); own != "" && first.Text(port.Child("targetPort")) == name {
			return found.WithFix("use %s, the name of the Service's port; %s is that of the container", own, name)
		}
	}
	return found
}
