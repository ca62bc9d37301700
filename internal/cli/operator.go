package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/operator"
)

func newOperator() *cobra.Command {
	command := &cobra.Command{Use: "operator", Short: "Keep add-ons installed from custom resources", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		return command.Help()
	}}
	command.AddCommand(newOperatorRun(), newOperatorManifests())
	return command
}

// operatorRenderMemory is lower than that of a command, since several renders share one pod.
const operatorRenderMemory = 512 << 20

func newOperatorRun() *cobra.Command {
	var cluster clusterFlags
	var options operator.Options
	var elects bool
	command := &cobra.Command{Use: "run", Short: "Run the operator", Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := options.Allowed.Validate(); err != nil {
			return fmt.Errorf("--allow-source: %w", err)
		}
		chosen, err := cluster.load()
		if err != nil {
			return err
		}
		if elects {
			options.LeaseNamespace = chosen.namespace
		}
		limit.RenderMemory.SetDefault(operatorRenderMemory)
		options.Log = logr.FromSlogHandler(slog.NewTextHandler(command.ErrOrStderr(), nil))
		return operator.Run(command.Context(), chosen.Config, options)
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar((*[]string)(&options.Allowed), "allow-source", nil, "`source` to allow: builtin, configmap, oci, chart, or a URL and all below it (default: any)")
	flags.StringVar(&options.ClusterDomain, "cluster-domain", "", "`domain` of the cluster (default: the one that this pod searches)")
	flags.BoolVar(&elects, "leader-elect", true, "work only while holding the lease in the namespace of the pod or the context")
	flags.StringVar(&options.MetricsAddress, "metrics-address", ":8080", "`address` of /metrics; 0 turns it off")
	flags.StringVar(&options.HealthAddress, "health-address", ":8081", "`address` of /healthz and /readyz; 0 turns it off")
	cluster.addChoiceTo(command)
	return command
}

func newOperatorManifests() *cobra.Command {
	var image string
	command := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the operator's install",
		Example: "  berth operator manifests --image registry.example/berth:1 | berth apply operator - -n berth-system",
		Args:    cobra.NoArgs,
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		manifests, err := operator.Manifests(cmp.Or(image, "berth:"+strings.Trim(strings.ReplaceAll(version(), "+", "_"), "()")))
		if err == nil {
			_, err = command.OutOrStdout().Write(manifests)
		}
		return err
	}
	command.Flags().StringVar(&image, "image", "", "`reference` of the image (default: berth, tagged with this version)")
	return command
}
