package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/channel"
)

// installFlags say how an install is rendered. They have the names that Helm gives them.
type installFlags struct{ source.Settings }

func (f *installFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.Namespace, "namespace", "n", "", "namespace of the release, and of objects that name none")
	flags.StringVar(&f.Release, "release", "", "name of the Helm release (default: the chart's name)")
	f.addContentTo(command)
}

// addContentTo leaves out the flags that name the release.
func (f *installFlags) addContentTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.CreateNamespace, "create-namespace", false, "the installer creates the namespace")
	flags.StringVar(&f.Choice.Package, "package", "", "`name` of a package, if PATH is a folder of channels")
	flags.StringVar(&f.Choice.Channel, "channel", "", "`name` of the channel whose newest version to take (default \"stable\")")
	flags.StringVar(&f.Choice.Version, "version", "", "`version` of the package, or of a chart that is to be downloaded")
	command.MarkFlagsMutuallyExclusive("channel", "version")
	flags.StringSliceVarP(&f.Values.Files, "values", "f", nil, "`file` of values for a chart or a package; may be repeated")
	flags.StringArrayVar(&f.Values.Set, "set", nil, "value for a chart, as `key=value`")
	flags.StringArrayVar(&f.Values.SetString, "set-string", nil, "value that stays a string, as `key=value`")
	flags.StringArrayVar(&f.Values.SetFile, "set-file", nil, "value from a file, as `key=path`")
	flags.StringArrayVar(&f.Values.SetJSON, "set-json", nil, "value in JSON, as `key=json`")
	flags.StringArrayVar(&f.Values.SetLiteral, "set-literal", nil, "value taken as it is, as `key=value`")
}

func (f *installFlags) validate() error {
	if f.Choice.Package == "" && f.Choice != (channel.Choice{}) {
		return errors.New("--channel and --version choose among the versions of a package; name it with --package")
	}
	return validateNamespace(f.Namespace)
}

func validateNamespace(name string) error {
	if problems := validation.IsDNS1123Label(name); name != "" && len(problems) > 0 {
		return fmt.Errorf("--namespace %q is not a name of up to 63 lower-case letters, digits and '-'", name)
	}
	return nil
}

// over returns the settings of each install at a path: those of the configuration, with the flags on top.
func (f *installFlags) over(configuration *config.Config) func(path string) []source.Settings {
	return func(path string) []source.Settings {
		var all []source.Settings
		for _, configured := range configuration.InstallsAt(path) {
			all = append(all, f.overEntry(configured))
		}
		if all == nil {
			return []source.Settings{f.Settings}
		}
		return all
	}
}

func (f *installFlags) overEntry(configured config.Install) source.Settings {
	settings := f.Settings
	settings.Namespace, settings.Release = cmp.Or(f.Namespace, configured.Namespace), cmp.Or(f.Release, configured.Release)
	settings.CreateNamespace = f.CreateNamespace || configured.CreateNamespace
	settings.Values.Files = slices.Concat(configured.Values, f.Values.Files)
	settings.Values.Set = slices.Concat(configured.Set, f.Values.Set)
	return settings
}

// loadConfig reads the named file, or else the one that the paths lead to, if any.
func loadConfig(name string, paths []string) (*config.Config, error) {
	// A file that the user has not named may be a stranger's.
	var within bounds.Bounds
	if name == "" {
		var err error
		if name, err = config.Find(paths); err != nil || name == "" {
			return &config.Config{}, err
		}
		within = bounds.Around(append(slices.Clip(paths), filepath.Dir(name))...)
	}
	return config.Load(name, within, config.Vocabulary{
		Rule:              func(word string) error { _, err := rule.Lookup(word); return err },
		Installer:         choice[simulate.Installer]{new(simulate.Installer), simulate.Installers}.Set,
		KubernetesVersion: func(word string) error { _, err := apiserver.ParseVersion(word); return err },
	})
}

func parseVersion(text string) (apiserver.Version, error) {
	if strings.TrimSpace(text) == "" {
		return apiserver.Version{}, nil
	}
	version, err := apiserver.ParseVersion(text)
	if err != nil {
		return version, fmt.Errorf("--kubernetes-version: %w", err)
	}
	return version, nil
}
