// Package rule declares every rule, each with its example, and words the findings that both check and why report.
//
// A declaration is all that is known of a rule: why, apply and the operator keep no lists of their own.
package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
)

type (
	rules    = []*finding.Rule
	symptoms = []finding.Symptom
)

var byName = map[string]*finding.Rule{}

func declare(declared finding.Rule) *finding.Rule {
	byName[declared.Name] = &declared
	return &declared
}

// All returns every rule, by stage and then by name.
func All() []*finding.Rule {
	return slices.SortedFunc(maps.Values(byName), func(a, b *finding.Rule) int {
		byStage := slices.Index(finding.Stages, a.Stage) - slices.Index(finding.Stages, b.Stage)
		return cmp.Or(byStage, strings.Compare(a.Name, b.Name))
	})
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, declared := range All() {
		names = append(names, declared.Name)
	}
	return names
}

// Of returns the rule of a finding. One that another version of Berth has recorded may have a rule with only a name.
func Of(found finding.Finding) *finding.Rule {
	return cmp.Or(byName[found.Rule], &finding.Rule{Name: found.Rule})
}

// Lookup finds a rule by a name that a user has typed.
func Lookup(name string) (*finding.Rule, error) {
	if declared := byName[name]; declared != nil {
		return declared, nil
	}
	if likely, isNear := suggest.Closest(name, slices.Values(Names())); isNear {
		return nil, fmt.Errorf("there is no rule %q: did you mean %s?", name, likely)
	}
	return nil, fmt.Errorf(`there is no rule %q: "berth rules" lists them`, name)
}
