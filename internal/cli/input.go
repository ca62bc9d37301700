package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// inputFlags say what a release is made from.
type inputFlags struct {
	releaseFlags
	install     installFlags
	chart       fetch.Chart
	config      string
	apiVersions []string
	fetches     bool
	// entryNote says which entry of .berth.yaml is used.
	entryNote string
}

func (f *inputFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	f.install.addContentTo(command)
	addChartFlags(command, &f.chart)
	flags.BoolVar(&f.fetches, "fetch", false, "download remote bases and the dependencies of a chart")
	flags.StringSliceVarP(&f.apiVersions, "api-versions", "a", nil, "`API` that a chart finds, beside those of the cluster")
	flags.StringVar(&f.config, "config", "", "`file` to use in place of the nearest .berth.yaml")
	flags.BoolVar(&f.install.SkipCRDs, "skip-crds", false, "leave out the chart's crds/")
	flags.BoolVar(&f.options.AllowSuspectInput, "allow-suspect-input", false, "go on although the input looks incomplete, and prune what it lacks")
	f.addTakeOwnership(command)
	f.addAlsoDelete(command)
	f.releaseFlags.addTo(command)
}

// withInput keeps what it has fetched or read from a pipe for as long as a function needs it.
func (f *inputFlags) withInput(command *cobra.Command, args []string, work func(*session, release.Input) error) error {
	if err := oneStdin(args[1:], f.install.Values.Paths()); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "berth-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	input, err := f.input(args[0], args[1], scratch)
	if err == nil {
		err = spool(&input, command.InOrStdin(), scratch)
	}
	if err != nil {
		return err
	}
	f.namespace = cmp.Or(f.namespace, input.Settings.Namespace)
	s, err := f.open(command, args)
	if err != nil {
		return err
	}
	if f.entryNote != "" {
		s.narrator.Step(f.entryNote)
	}
	return work(s, input)
}

func (f *inputFlags) input(name, path, scratch string) (input release.Input, err error) {
	input.Path, input.Label = path, path
	f.chart.Reference = path
	configured, isRemote := path, f.chart.IsRemote()
	if isRemote {
		configured, f.chart.Version, f.install.Choice.Version = ".", f.install.Choice.Version, ""
	}
	configuration, err := loadConfig(f.config, []string{configured})
	if err = cmp.Or(f.install.validate(), err); err != nil {
		return input, err
	}
	entries := configuration.InstallsAt(path)
	if isRemote {
		entries = configuration.InstallsOf(path, f.chart.Repository)
	}
	entry, err := entryFor(entries, releaseNamed(name), f.namespace)
	if err != nil {
		return input, err
	}
	if isRemote {
		if entry != nil {
			f.chart.Version = cmp.Or(f.chart.Version, entry.Version)
		}
		if input.Path, err = f.chart.Download(scratch); err != nil {
			return input, err
		}
		input.Label = strings.TrimSuffix(filepath.Base(input.Path), ".tgz")
	}
	input.Settings, input.APIVersions = f.install.Settings, slices.Concat(configuration.APIVersions, f.apiVersions)
	if entry != nil {
		input.Settings = f.install.overEntry(*entry)
	} else if len(entries) > 0 {
		input.UnusedConfig = entries[0].At.File
	}
	f.entryNote = describeEntry(entries, entry, name)
	// What the cache has from an earlier day is not to be installed unasked.
	if f.fetches {
		input.Cache = fetch.UserCache(true)
	}
	input.Check = check.Options{Provided: configuration.Provided, Silence: configuration.Silence}
	return input, nil
}

// entryFor returns the entry of .berth.yaml that is for a release, among those of its path, or nil. The namespace may be empty.
// An entry without a release is for any, as long as it is the only one or its namespace was asked for.
func entryFor(entries []config.Install, name, namespace string) (*config.Install, error) {
	fitting := slices.DeleteFunc(slices.Clone(entries), func(entry config.Install) bool {
		isElsewhere := namespace != "" && entry.Namespace != "" && entry.Namespace != namespace
		return isElsewhere || entry.Release != "" && entry.Release != name
	})
	if named := slices.DeleteFunc(slices.Clone(fitting), func(entry config.Install) bool { return entry.Release == "" }); len(named) > 0 {
		fitting = named
	}
	if len(fitting) == 0 {
		return nil, nil
	}
	entry := fitting[0]
	if isMeant := entry.Release == name || len(entries) == 1 || namespace != "" && entry.Namespace == namespace; len(fitting) > 1 || !isMeant {
		return nil, fmt.Errorf("%s has several installs at %s, and not exactly one for the release %s: give each a release, or choose one with -n",
			entry.At.File, entry.Subject(), name)
	}
	return &entry, nil
}

// describeEntry says which entry a run uses. It is empty if the path has none.
func describeEntry(entries []config.Install, used *config.Install, name string) string {
	switch {
	case used != nil:
		return fmt.Sprintf("Using the entry of %s at line %d", used.At.File, used.At.Line)
	case len(entries) > 0:
		return fmt.Sprintf("Using no entry of %s: those for %s are for another release than %s, or another namespace", entries[0].At.File, entries[0].Subject(), name)
	}
	return ""
}
