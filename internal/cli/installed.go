package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/source/helm"
)

// inputFlagNames are those of check that say what is read in place of a cluster's own content, and how.
var inputFlagNames = []string{
	"release", "values", "set", "set-string", "set-file", "set-json", "set-literal", "repo", "version", "package", "installer",
	"against", "base", "fresh", "take-ownership", forceConflictsFlag,
	string(helm.ReuseValues), string(helm.ResetThenReuseValues), string(helm.ResetValues),
}

// runInstalled is "check --installed".
func (f *checkFlags) runInstalled(command *cobra.Command, arguments []string) error {
	if len(arguments) > 0 {
		return errors.New("--installed checks what is on the cluster, and takes no path; for a path, use --cluster")
	}
	if i := slices.IndexFunc(inputFlagNames, command.Flags().Changed); i >= 0 {
		return fmt.Errorf("--installed checks what is on the cluster, and takes no --%s", inputFlagNames[i])
	}
	configuration, configErr := loadConfig(f.config, []string{"."})
	version, versionErr := parseVersion(f.version)
	if err := cmp.Or(configErr, versionErr, f.install.validate()); err != nil {
		return err
	}
	connected, namespace, err := f.cluster.connect(command.Context())
	if err != nil {
		return err
	}
	if namespace = cmp.Or(f.install.Namespace, namespace); f.isEverywhere {
		namespace = ""
	}
	result, err := check.Installed(command.Context(), connected, namespace, version)
	if err != nil {
		return err
	}
	return f.output.write(command, configuration.Silence(result))
}
