package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/why"
)

type whyFlags struct {
	scope  scopeFlags
	output outputFlags
	from   string
}

func newWhy() *cobra.Command {
	var f whyFlags
	command := &cobra.Command{
		Use:   "why [KIND/NAME...]",
		Short: "Find the root cause of what fails on a cluster",
		Long: `Walk from a symptom to its cause, and change nothing.
Without a name, it examines all that can be unhealthy in the namespace.

The exit status is 0 if no finding reaches --fail-on, 1 if one does, and 2 if Berth could not do its job.`,
		Example: `  berth why deploy/gateway -n edge
  berth why -n edge
  berth why -A -l app.kubernetes.io/part-of=shop
  berth why --release ingress -n edge
  berth why --from report.md -o markdown`,
		RunE: f.run,
	}
	command.Flags().SortFlags = false
	f.scope.addTo(command)
	command.Flags().StringVar(&f.from, "from", "", "`path` of a bug report, a dump or a snapshot to read in place of a cluster; - is standard input")
	command.MarkFlagsMutuallyExclusive("from", "release")
	f.output.addTo(command)
	return command
}

func (f *whyFlags) run(command *cobra.Command, args []string) error {
	if command.Flags().Changed("from") {
		return f.runFrom(command, args)
	}
	ctx, cancel := context.WithTimeout(command.Context(), f.scope.timeout)
	defer cancel()
	connected, scope, err := f.scope.connect(ctx, args)
	if err != nil {
		return err
	}
	result, err := connected.Diagnose(ctx, scope)
	if err != nil {
		return err
	}
	gaps := connected.Gaps()
	redact.From(ctx).AddNamespacesOf(connected.Cluster, result)
	// A run that was cut short must not pass for a clean one.
	return cmp.Or(f.output.write(command, result), command.Context().Err(), gaps.Err)
}

func (f *whyFlags) runFrom(command *cobra.Command, args []string) error {
	if f.scope.cluster.isGiven(command) {
		return errors.New("--from reads no cluster, and takes none of the flags that choose one")
	}
	scope, err := f.scope.parse(args)
	if err != nil {
		return err
	}
	read, err := dump.Read(f.from, command.InOrStdin())
	if err != nil {
		return err
	}
	result, err := why.FromFiles(command.Context(), read, scope)
	if err != nil {
		return fmt.Errorf("--from %s: %w", f.from, err)
	}
	return f.output.write(command, result)
}
