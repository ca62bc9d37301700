package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/collector"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/fetch"
)

type checkFlags struct {
	install installFlags
	output  outputFlags
	cluster clusterFlags
	helm    helmFlags
	chart   fetch.Chart
	explore exploreFlags
	fix     fixFlags

	config       string
	version      string
	apiVersions  []string
	installer    simulate.Installer
	against      []string
	schemas      []string
	base         string
	fetches      bool
	fresh        bool
	listsAll     bool
	isLive       bool
	isInstalled  bool
	isEverywhere bool
}

func newCheck() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Find what will fail, before the install",
		Long: `Check manifests, Helm charts, kustomizations or a whole repository, with what Flux and Argo CD would deploy from it.
PATH is "." by default, and "-" is standard input. It may also be a chart as Helm names it:
REPOSITORY/NAME, an oci:// address, or a name with --repo.

The exit status is 0 if no finding reaches --fail-on, 1 if one does, and 2 if Berth could not do its job.`,
		Example: `  berth check deploy/
  berth check ./chart -f production.yaml -n edge --kubernetes-version 1.34
  berth check ./chart -n edge --cluster
  berth check ./chart --explore
  berth check --fix --dry-run
  berth check ./chart --release shop --cluster --reuse-values
  berth check --installed -A --kubernetes-version 1.36
  berth check oci://registry.example/charts/shop --version 1.2.0 -f production.yaml --fetch
  berth check overlays/next --against overlays/current
  berth check --fetch --base origin/main -o markdown
  helm template ./chart | berth check -`,
		RunE: f.run,
	}
	f.addInputTo(command)
	command.Flags().StringVar(&f.base, "base", "", "previous `revision`, as a path or for git; only what is new since then is reported")
	f.addJudgingTo(command)
	f.explore.addTo(command, "also try the values that a chart offers, and report the bugs that they show")
	flags := command.Flags()
	f.helm.addTo(command)
	flags.BoolVar(&f.helm.takesOwnership, "take-ownership", false, "as for helm upgrade: adopt the objects that exist already")
	flags.BoolVar(&f.isInstalled, "installed", false, "in place of a path, check what is on the cluster against its next Kubernetes")
	flags.BoolVarP(&f.isEverywhere, "all-namespaces", "A", false, "with --installed, check the whole cluster")
	f.output.addTo(command)
	f.fix.addTo(command)
	return command
}

// addInputTo adds the flags that say what is read, which render and diff take too.
func (f *checkFlags) addInputTo(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	f.install.addTo(command)
	addChartFlags(command, &f.chart)
	flags.StringVar(&f.version, "kubernetes-version", "", "`release` of Kubernetes to judge by (default: the cluster's, or "+apiserver.Newest.String()+")")
	flags.StringSliceVarP(&f.apiVersions, "api-versions", "a", nil, "`API` that a chart finds on the cluster, beside the built-in ones")
	addChoice(command, &f.installer, simulate.Installers, "installer", "", "what applies the install (default: helm for a chart, else kubectl)")
	flags.StringArrayVar(&f.against, "against", nil, "`path` of objects that exist already, such as the previous release")
	flags.BoolVar(&f.fetches, "fetch", false, "download remote charts, bases, repositories and schemas into the cache")
	flags.BoolVar(&f.fresh, "fresh", false, "nothing else exists on the cluster")
	flags.BoolVar(&f.isLive, "cluster", false, "read the cluster of the current kubeconfig context, and change nothing")
	f.cluster.addTo(command)
	command.MarkFlagsMutuallyExclusive("cluster", "fresh")
	flags.BoolVar(&f.listsAll, "list-unchecked", false, "give each part that was not checked a note of its own")
	flags.StringVar(&f.config, "config", "", "`file` to use in place of the nearest .berth.yaml")
}

// addJudgingTo adds the flags that change only the findings.
func (f *checkFlags) addJudgingTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.schemas, "schema-location", nil, "`folder`, URL or template with schemas of custom kinds, as for kubeconform; may be repeated")
}

func (f *checkFlags) run(command *cobra.Command, arguments []string) error {
	switch {
	case f.isInstalled:
		return f.runInstalled(command, arguments)
	case f.isEverywhere:
		return errors.New("--all-namespaces needs --installed")
	case f.fix.isOn:
		return f.runFix(command, arguments)
	case f.fix.isDryRun:
		return errors.New("--dry-run needs --fix")
	}
	var result finding.Result
	err := f.withOptions(command, arguments, func(options check.Options) (err error) {
		result, err = check.Run(command.Context(), options)
		redact.From(command.Context()).AddNamespacesOf(options.Cluster, result)
		return err
	})
	if err != nil {
		return err
	}
	return f.output.write(command, result)
}

// withOptions shows the progress of some work on what the arguments name.
func (f *checkFlags) withOptions(command *cobra.Command, arguments []string, work func(check.Options) error) error {
	collector.Relax()
	options, configuration, err := f.configured(arguments)
	if err != nil {
		return err
	}
	isNamed := f.install.Release != "" || slices.ContainsFunc(configuration.Installs, func(entry config.Install) bool { return entry.Release != "" })
	if flag := f.helm.given(command); flag != "" && (!f.isLive || !isNamed || cmp.Or(options.Installer, simulate.Helm) != simulate.Helm) {
		return fmt.Errorf("--%s is about a release that Helm has installed: it needs --cluster and --release, and no other installer", flag)
	}
	if f.isLive {
		if err := f.useCluster(command.Context(), &options); err != nil {
			return err
		}
	} else if f.cluster.isGiven(command) {
		return errors.New("the flags that choose a cluster need --cluster")
	}
	progress := newProgress(command.ErrOrStderr())
	options.Source.Stdin, options.Source.Progress = command.InOrStdin(), progress.update
	if options.Explore, err = f.explore.options(command, progress); err != nil {
		return err
	}
	defer progress.clear()
	return work(options)
}

// configured returns the options that the arguments, the flags and the configuration give, without any cluster.
func (f *checkFlags) configured(arguments []string) (check.Options, *config.Config, error) {
	paths, charts, err := f.splitArguments(arguments)
	if err != nil {
		return check.Options{}, nil, err
	}
	near := paths
	if len(paths) == 0 {
		near = []string{"."}
	}
	configuration, err := loadConfig(f.config, near)
	if err != nil {
		return check.Options{}, nil, err
	}
	options, err := f.options(paths, configuration)
	options.Charts = f.remoteCharts(charts, paths, configuration)
	return options, configuration, err
}

func (f *checkFlags) options(paths []string, configuration *config.Config) (check.Options, error) {
	version, err := parseVersion(cmp.Or(f.version, configuration.KubernetesVersion))
	options := check.Options{
		Paths: paths,
		Source: source.Options{
			Settings:    f.install.over(configuration),
			APIVersions: slices.Concat(configuration.APIVersions, f.apiVersions),
			Cache:       fetch.UserCache(f.fetches),
		},
		Base:      f.base,
		Sources:   configuration.Sources,
		HasValues: !f.install.Values.IsZero(),
		Version:   version,
		Installer: cmp.Or(f.installer, simulate.Installer(configuration.Installer)),
		Cluster:   cluster.Any(),
		Helm:      f.helm.options(),
		Against:   f.against,
		Provided:  configuration.Provided,
		Silence:   configuration.Silence,
	}
	options.ListsUnchecked, options.SchemaLocations = f.listsAll, slices.Concat(f.schemas, configuration.SchemaLocations)
	for _, install := range configuration.Installs {
		options.Configured = append(options.Configured, install.Path)
	}
	if f.fresh {
		options.Cluster = cluster.Fresh()
	}
	return options, errors.Join(err, f.install.validate(), oneStdin(paths, f.against, f.install.Values.Files))
}

func (f *checkFlags) useCluster(ctx context.Context, options *check.Options) error {
	connected, namespace, err := f.cluster.connect(ctx)
	if err != nil {
		return err
	}
	options.Cluster, options.Live, options.Replay = connected, connected, !f.cluster.noReplay
	settingsAt := options.Source.Settings
	options.Source.Settings = func(path string) []source.Settings {
		all := settingsAt(path)
		for i := range all {
			all[i].Namespace = cmp.Or(all[i].Namespace, namespace)
		}
		return all
	}
	for i, chart := range options.Charts {
		options.Charts[i].Settings.Namespace = cmp.Or(chart.Settings.Namespace, namespace)
	}
	if f.version == "" {
		options.Version, err = apiserver.ParseVersion(connected.Version)
	}
	return err
}

func oneStdin(lists ...[]string) error {
	readers := slices.DeleteFunc(lists, func(paths []string) bool { return !slices.Contains(paths, "-") })
	if len(readers) > 1 {
		return errors.New(`standard input can be read only once, and "-" is given twice`)
	}
	return nil
}
