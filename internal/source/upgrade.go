package source

import (
	"context"
	"slices"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/helm"
)

// renderChart renders a chart of an earlier revision as an upgrade. Many charts then look up the passwords that they have made,
// and stop without a cluster. Such a chart is rendered as an install, so that its other faults are still found.
func (o Options) renderChart(ctx context.Context, path string, options helm.Options) (helm.Result, error) {
	if options.IsUpgrade || o.IsInstalled == nil || !o.IsInstalled(path) {
		return helm.Render(ctx, path, options)
	}
	asUpgrade := options
	asUpgrade.IsUpgrade = true
	upgrade, err := helm.Render(ctx, path, asUpgrade)
	lacksCluster := func(found finding.Finding) bool {
		return found.Is(rule.TemplateFails) && found.Severity != finding.Error
	}
	if err != nil || !slices.ContainsFunc(upgrade.Findings, lacksCluster) {
		return upgrade, err
	}
	install, err := helm.Render(ctx, path, options)
	if err != nil || slices.ContainsFunc(install.Findings, lacksCluster) {
		return upgrade, err
	}
	return install, nil
}
