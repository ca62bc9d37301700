package checks

import (
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// checkNamedNamespaces reports a setting that was meant to have the namespace of its pod.
func checkNamedNamespaces(p *pass, w *simulate.Workload) {
	if p.isNamespaceGuessed(w.Object) {
		return
	}
	for container := range w.Containers() {
		for _, s := range p.settingsOf(w, container) {
			if !s.endsWith("namespace") || s.value == w.GetNamespace() {
				continue
			}
			if reason := p.whyWrongNamespace(w, s); reason != "" {
				p.report(rule.SettingNamesMissingObject.At(w.Object, s.field(), "%s has the namespace %s in %s, %s", w, s.value, s.name, reason).
					WithFix("did you mean %s?", w.GetNamespace()).
					For(finding.Target{Object: w.Key(), Name: s.name}))
			}
		}
	}
}

// whyWrongNamespace returns a clause, which is empty if the setting may be right.
func (p *pass) whyWrongNamespace(w *simulate.Workload, s setting) string {
	// A program may well be told to work on the namespace of its release from elsewhere.
	isOwn := !s.has("watch", "watched", "target", "release", "helm", "scope")
	if p.Kind == source.Chart && s.value == p.Namespace && isOwn && !p.hasObjectsIn(s.value) {
		return "which is that of the release, and the chart has put nothing there"
	}
	if !suggest.IsTypo(s.value, w.GetNamespace()) || p.hasObjectsIn(s.value) {
		return ""
	}
	if _, presence := p.Get(kube.Key(kube.Namespace, "", s.value)); presence == cluster.Present {
		return ""
	}
	return "which is nearly its own"
}
