package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/why"
)

// waitRequestTimeout does not shrink with --timeout, since even the shortest wait takes one whole look.
const waitRequestTimeout = 20 * time.Second

type waitFlags struct {
	scope  scopeFlags
	output outputFlags
}

func newWait() *cobra.Command {
	var f waitFlags
	command := &cobra.Command{
		Use:   "wait [KIND/NAME...]",
		Short: "Wait until an install is ready, or stop with the cause",
		Long: `Wait for what Helm, kubectl, Flux or Argo CD has applied, and change nothing.
It ends as soon as it finds a cause that time will not remove. Without a name, it waits for all in the namespace.

The exit status is 0 once all is ready, 1 if that cannot happen or the time is up, and 2 if Berth could not do its job.`,
		Example: `  helm upgrade web ./chart -n shop && berth wait --release web -n shop
  kubectl apply -f web.yaml && berth wait deploy/web
  berth wait kustomization/apps -n flux-system --timeout 15m`,
		RunE: f.run,
	}
	command.Flags().SortFlags = false
	f.scope.addWithTimeout(command, 5*time.Minute, "longest `time` to wait")
	f.output.addTo(command)
	return command
}

func (f *waitFlags) run(command *cobra.Command, args []string) error {
	ctx, progress := command.Context(), newNarrator(command)
	if !command.Flags().Changed("request-timeout") {
		f.scope.cluster.overrides.Timeout = waitRequestTimeout.String()
	}
	var last why.Cluster
	waiter := why.Waiter{
		Timeout: f.scope.timeout,
		Connect: func(ctx context.Context) (why.Cluster, why.Scope, error) {
			connected, scope, err := f.scope.connect(ctx, args)
			if err == nil {
				last = connected
			}
			return connected, scope, err
		},
		Waiting: func(connected why.Cluster, subjects []finding.Subject) {
			redact.From(ctx).AddNamespacesOf(connected.Cluster, finding.Result{Subjects: subjects})
			progress.Waiting(subjects)
		},
	}
	result, err := waiter.Wait(ctx)
	progress.Waiting(nil)
	if err != nil {
		return err
	}
	redact.From(ctx).AddNamespacesOf(last.Cluster, result)
	return f.output.write(command, result)
}
