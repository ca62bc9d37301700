package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-dev/berth/internal/base/sandbox"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// Live is what a running cluster means to the render of one release.
type Live struct {
	// KubeVersion and APIVersions are the server's own. They are empty if the chart is to see another Kubernetes.
	KubeVersion string
	APIVersions []string
	// Lookup fails for what the user may not read.
	Lookup sandbox.Oracle[Question]
	// Upgrade is nil if the release is not installed.
	Upgrade *Upgrade
}

// IsUpgrade is false of nil.
func (l *Live) IsUpgrade() bool { return l != nil && l.Upgrade != nil }

// A Reuse is the flag of "helm upgrade" that says what becomes of the values of the deployed revision.
type Reuse string

// Without any of these flags, Helm takes the deployed values if no others are given, and otherwise none of them.
const (
	ResetValues          Reuse = "reset-values"
	ReuseValues          Reuse = "reuse-values"
	ResetThenReuseValues Reuse = "reset-then-reuse-values"
)

// An Upgrade is what "helm upgrade" takes from the records of a release.
type Upgrade struct {
	// Revision is the one to come.
	Revision int
	Reuse    Reuse
	// Config has the values that the deployed revision was given, and Computed has them over its chart's defaults.
	// Both are JSON, which a child process can be sent, and which gives each reader its own copy.
	Config, Computed []byte
}

// NewUpgrade starts from the deployed revision, which need not be the last.
func NewUpgrade(deployed *helmrelease.Release, revision int, reuse Reuse) (*Upgrade, error) {
	computed, err := util.CoalesceValues(deployed.Chart, deployed.Config)
	upgrade := &Upgrade{Revision: revision, Reuse: reuse}
	var configErr, computedErr error
	upgrade.Config, configErr = json.Marshal(deployed.Config)
	upgrade.Computed, computedErr = json.Marshal(computed)
	return upgrade, errors.Join(err, configErr, computedErr)
}

func decodeValues(encoded []byte) table {
	values := table{}
	_ = json.Unmarshal(encoded, &values) // NewUpgrade has encoded a map
	return values
}

// reuseValues does what the upgrade action's function of that name does, which Helm does not export.
func (r *release) reuseValues(upgrade *Upgrade) {
	if upgrade.Reuse == ResetValues || upgrade.Reuse == "" && len(r.config) > 0 {
		return
	}
	if upgrade.Reuse == ReuseValues {
		r.chart.Values = decodeValues(upgrade.Computed)
		r.stored = []layer{{values: decodeValues(upgrade.Computed), stored: "the defaults of the deployed chart"}}
	}
	r.stored = append(r.stored, layer{values: decodeValues(upgrade.Config), stored: "the stored values of the release", isSupplied: true})
	if stored := decodeValues(upgrade.Config); upgrade.Reuse != "" {
		r.config = util.CoalesceTables(r.config, stored)
	} else if len(stored) > 0 {
		r.config = stored
	}
}

// withLostDefault names the cause of a template that reads a value which only the new chart's defaults have.
func (r *release) withLostDefault(found finding.Finding, failure string) finding.Finding {
	match := nilPointer.FindStringSubmatch(failure)
	if match == nil || !r.options.Live.IsUpgrade() || r.options.Live.Upgrade.Reuse != ReuseValues {
		return found
	}
	mention := valueMention.FindStringSubmatch(match[1])
	if mention == nil {
		return found
	}
	if _, isDefault := manifest.Field(strings.Split(mention[1], ".")[1:]...).In(r.scopes.defaults); !isDefault {
		return found
	}
	return found.WithRemark("this version of the chart has a default for it, and --%s puts those of the deployed version in their place", ReuseValues).
		WithFix("upgrade with --%s", ResetThenReuseValues)
}

// lookup is the template function in a check. Where it cannot know, it finds nothing and notes that in the pass.
func (r *release) lookup(p *pass, object manifest.Ref) (table, error) {
	live := r.options.Live
	if live == nil {
		p.lookedUp = true
		return table{}, nil
	}
	// A first install may bring the API in its crds/.
	if live.IsUpgrade() && len(live.APIVersions) > 0 && !slices.Contains(live.APIVersions, object.APIVersion) {
		return nil, fmt.Errorf("the cluster does not serve %s", object.APIVersion)
	}
	found, err := ask(live.Lookup, Question{Object: object})
	p.lookedUp = p.lookedUp || err != nil
	return found, nil
}
