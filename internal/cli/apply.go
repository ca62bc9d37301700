package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/report"
)

type applyFlags struct {
	inputFlags
	against             []string
	skipCheck, rollback bool
}

func newApply() *cobra.Command {
	var f applyFlags
	command := &cobra.Command{
		Use:   "apply NAME PATH",
		Short: "Install or upgrade, and stop at once with the cause if it cannot work",
		Long: `Check an install against the cluster, apply it in stages, and wait for it. A failed upgrade is rolled back.
PATH is manifests, a kustomization or a chart, which may be oci://..., REPOSITORY/NAME, or a name with --repo.

The exit status is 0 if it is deployed, 1 if it is refused or fails, and 2 if Berth could not do its job.`,
		Example: `  berth apply gateway deploy/ -n edge
  berth apply ingress ./chart -f production.yaml -n edge --create-namespace
  berth apply shop oci://registry.example/charts/shop --version 6.x`,
		Args: cobra.ExactArgs(2),
		RunE: f.run,
	}
	f.addTo(command)
	f.addWait(command)
	command.Flags().StringArrayVar(&f.against, "against", nil, "`path` of objects that the check is to take for existing")
	command.Flags().BoolVar(&f.skipCheck, "skip-check", false, "apply without running check --cluster first")
	command.Flags().BoolVar(&f.rollback, "rollback-on-failure", false, "undo a failure (default: for an upgrade, unless one of its hooks has run)")
	f.output.addTo(command)
	return command
}

func (f *applyFlags) run(command *cobra.Command, args []string) error {
	if command.Flags().Changed("rollback-on-failure") {
		f.options.RollsBack = &f.rollback
	}
	if !f.skipCheck {
		f.options.Gate = f.output.failOn
	}
	return f.withInput(command, args, func(s *session, input release.Input) error {
		s.announce("Applying")
		input.Check.Against = f.against
		outcome, err := s.Apply(command.Context(), s.release, input, f.options)
		return f.conclude(command, outcome, err)
	})
}

func newDiff() *cobra.Command {
	var f inputFlags
	var upgrade helmFlags
	command := &cobra.Command{
		Use:   "diff NAME PATH",
		Short: "Show what apply would change",
		Long: `Show what apply would change, from server-side dry runs. The values of Secrets are masked, and hooks are left out.
For a release of Helm, it shows what helm upgrade would change.

As for kubectl diff, the exit status is 0 if nothing would change, 1 if something would, and 2 on an error.`,
		Args: cobra.ExactArgs(2),
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		return f.withInput(command, args, func(s *session, input release.Input) error {
			input.Check.Helm = upgrade.options()
			outcome, err := s.Diff(command.Context(), s.release, input, f.options)
			if err != nil {
				return err
			}
			switch err := f.output.writeWith(command, finding.Result{Findings: outcome.Findings}, report.LedgerOf(outcome)); {
			case errors.Is(err, errFindings):
				return errors.New("the install would be refused")
			case err == nil && len(outcome.Changes) > 0:
				return errFindings
			default:
				return err
			}
		})
	}
	f.addTo(command)
	upgrade.addTo(command)
	f.output.addPlainTo(command)
	return command
}
