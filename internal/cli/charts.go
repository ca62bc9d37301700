package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// addChartFlags adds those that say where a chart is downloaded from.
func addChartFlags(command *cobra.Command, chart *fetch.Chart) {
	command.Flags().StringVar(&chart.Repository, "repo", "", "`URL` of the repository that has the chart")
	command.Flags().BoolVar(&chart.PlainHTTP, "plain-http", false, "talk to the registry without TLS")
}

// splitArguments tells the paths from the charts that are to be downloaded. If there are such, --version is theirs.
func (f *checkFlags) splitArguments(arguments []string) (paths []string, charts []fetch.Chart, err error) {
	for _, argument := range arguments {
		chart := f.chart
		if chart.Reference, chart.Version = argument, f.install.Choice.Version; chart.IsRemote() {
			charts = append(charts, chart)
		} else {
			paths = append(paths, argument)
		}
	}
	switch {
	case len(charts) > 0 && f.install.Choice.Package != "":
		return nil, nil, errors.New("--package is for a folder of channels, and not for a chart that is downloaded")
	case len(charts) > 0 && len(paths) == 0 && f.base != "":
		return nil, nil, errors.New("--base compares paths, and none is given")
	case len(charts) > 0:
		f.install.Choice.Version = ""
	case f.chart.Repository != "":
		return nil, nil, errors.New("--repo needs the name of a chart: berth check NAME --repo URL")
	case len(paths) == 0:
		paths = []string{"."}
	}
	return paths, charts, nil
}

// remoteCharts returns the installs of the named charts, and those of the configuration if the paths hold that file.
func (f *checkFlags) remoteCharts(named []fetch.Chart, paths []string, configuration *config.Config) (charts []source.RemoteChart) {
	for _, chart := range named {
		entries := configuration.InstallsOf(chart.Reference, chart.Repository)
		if len(entries) == 0 {
			charts = append(charts, source.RemoteChart{Chart: chart, Settings: f.install.Settings})
		}
		for _, entry := range entries {
			configured := chart
			configured.Version = cmp.Or(chart.Version, entry.Version)
			charts = append(charts, source.RemoteChart{Chart: configured, Settings: f.install.overEntry(entry)})
		}
	}
	for _, entry := range configuration.Installs {
		isNamed := func(chart fetch.Chart) bool { return chart.Reference == entry.Chart && chart.Repository == entry.Repo }
		holdsFile := func(path string) bool { return disk.IsWithin(disk.Identity(path), disk.Identity(entry.At.File)) }
		// A file that --config names may lie anywhere.
		isMeant := slices.ContainsFunc(paths, holdsFile) || f.config != "" && slices.Contains(paths, ".")
		if entry.Chart != "" && isMeant && !slices.ContainsFunc(named, isNamed) {
			chart := fetch.Chart{Reference: entry.Chart, Repository: entry.Repo, Version: entry.Version, PlainHTTP: f.chart.PlainHTTP}
			charts = append(charts, source.RemoteChart{Chart: chart, Settings: f.install.overEntry(entry), At: entry.At})
		}
	}
	return charts
}
