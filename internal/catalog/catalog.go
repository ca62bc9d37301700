// Package catalog is the one list of every rule, each with an example.
package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/diagnose"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
	"github.com/berth-dev/berth/internal/source/plain"
	"github.com/berth-dev/berth/internal/toolerror"
)

// Rules returns every rule, by stage and then by name.
func Rules() []*finding.Rule {
	all := slices.Concat([]*finding.Rule{finding.NotChecked, toolerror.InstallerFails, finding.SourceUnavailable, check.PrunesData, release.SuspectInput}, gitops.Rules, plain.Rules, source.Rules, helm.Rules, kustomize.Rules, apiserver.Rules, simulate.Rules, checks.All(), diagnose.Rules)
	slices.SortFunc(all, func(a, b *finding.Rule) int {
		if order := slices.Index(finding.Stages, a.Stage) - slices.Index(finding.Stages, b.Stage); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	return all
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, rule := range Rules() {
		names = append(names, rule.Name)
	}
	return names
}

// Lookup finds a rule by its name.
func Lookup(name string) (*finding.Rule, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Rules()[i], nil
	}
	if likely, isNear := suggest.Closest(name, slices.Values(Names())); isNear {
		return nil, fmt.Errorf("there is no rule %q: did you mean %s?", name, likely)
	}
	return nil, fmt.Errorf(`there is no rule %q: "berth rules" lists them`, name)
}
