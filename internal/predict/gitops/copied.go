package gitops

import (
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// copiedChartRefs finds the HelmReleases that were copied from another one, and still name its source.
func (c *Cluster) copiedChartRefs() []finding.Finding {
	users := map[address][]*Unit{}
	for _, u := range c.expansion.units {
		if at, hasRef := u.chartRef(); hasRef {
			users[at] = append(users[at], u)
		}
	}
	var findings []finding.Finding
	for _, u := range c.Units {
		named, hasRef := u.chartRef()
		if !hasRef {
			continue
		}
		release := u.GitOpsObject
		at := address{u.home, kube.Key(named.GroupKind, release.GetNamespace(), release.GetName())}
		own, taken := c.expansion.lookUp(at), c.expansion.lookUp(named)
		owner := slices.IndexFunc(users[named], func(other *Unit) bool { return other.GitOpsObject.GetName() == named.Name })
		if own == nil || taken == nil || len(users[at]) > 0 || owner < 0 || own.Text(spec("url")) == taken.Text(spec("url")) {
			continue
		}
		found := rule.ChartOfAnotherRelease.At(release, spec("chartRef", "name"), "%s installs the chart of %s", release, users[named][owner].GitOpsObject).
			WithRelated(simulate.Where(own), "no HelmRelease uses %s", own).
			WithFix("did you mean %s?", own.GetName())
		findings = append(findings, c.expansion.relocate(u, found))
	}
	return findings
}

func (u *Unit) chartRef() (_ address, hasRef bool) {
	var key manifest.Key
	if u.GitOpsObject.GroupKind() == kube.FluxRelease {
		key = referent(u.GitOpsObject, spec("chartRef"), anySource)
	}
	return address{u.home, key}, key.Name != ""
}
