package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/berth-dev/berth/internal/base/parallel"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/source/helm"
)

// A RemoteChart is one install of a chart that is in a repository or a registry.
type RemoteChart struct {
	fetch.Chart
	Settings Settings
	// At is the line of the configuration that asks for it. It is empty for a chart that is named on the command line.
	At manifest.Location
}

// LoadRemote renders charts from the cache. One that cannot be had is a finding, or an error if the command line names it.
func LoadRemote(ctx context.Context, charts []RemoteChart, options Options) ([]*Install, error) {
	installs := make([]*Install, len(charts))
	return installs, parallel.UntilError(ctx, charts, func(i int, chart RemoteChart) (err error) {
		installs[i], err = chart.load(ctx, options)
		return err
	})
}

func (c RemoteChart) load(ctx context.Context, options Options) (*Install, error) {
	archive, err := options.Cache.Get(ctx, c.Remote())
	if err != nil {
		return c.withoutChart(err)
	}
	options.Bounds = bounds.Source(archive)
	install, err := Render(ctx, archive, c.Settings, options)
	if err != nil {
		return nil, err
	}
	name := fetch.WithoutLogin(c.Reference)
	rendered := helm.Result{Result: install.Result}
	rendered.PointAway(archive, path.Base(name), c.At)
	for i, found := range rendered.Findings {
		rendered.Findings[i] = found.Reworded(strings.NewReplacer(archive, name).Replace)
	}
	install.Result = rendered.Result
	return install, nil
}

func (c RemoteChart) withoutChart(cause error) (*Install, error) {
	remote := c.Remote()
	found := rule.DownloadFails(remote, cause)
	switch isOffline := errors.Is(cause, fetch.ErrNotCached); {
	case c.At.File == "" && isOffline:
		return nil, fmt.Errorf("%s is not in the cache; add --fetch", remote)
	case c.At.File == "":
		return nil, fmt.Errorf("%s cannot be fetched: %w", remote, cause)
	case isOffline:
		found = rule.NotChecked.New("%s was not checked: it is not in the cache", remote).Within(rule.NotFetched, remote.String())
	}
	install := &Install{Kind: Chart, Path: fetch.WithoutLogin(c.Reference), Settings: c.Settings}
	install.Findings, install.Incomplete = []finding.Finding{found.InFile(c.At)}, true
	return install, nil
}
