package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/release"
	"github.com/berth-dev/berth/internal/release/record"
	"github.com/berth-dev/berth/internal/report"
)

// newReleaseCommand returns a command whose work needs a session.
func newReleaseCommand(f *releaseFlags, command *cobra.Command, work func(*cobra.Command, *session, []string) error) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := f.open(command, args)
		if err != nil {
			return err
		}
		return work(command, s, args)
	}
	f.addTo(command)
	return command
}

func newList() *cobra.Command {
	var f releaseFlags
	var everywhere bool
	command := &cobra.Command{Use: "list", Short: "List the releases of Berth and of Helm", Args: cobra.NoArgs}
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "list those of all namespaces")
	f.output.addPlainTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, _ []string) error {
		if everywhere {
			s.release.Namespace = ""
		}
		last, err := s.List(command.Context(), s.release.Namespace)
		if err != nil {
			return err
		}
		for _, revision := range last {
			if revision.Status == record.Failed {
				s.LearnSecrets(command.Context(), revision.Release) // its description quotes an error
			}
		}
		return f.output.writeWith(command, finding.Result{}, report.ListOf(last))
	})
}

func newHistory() *cobra.Command {
	var f releaseFlags
	command := &cobra.Command{Use: "history NAME", Short: "List the revisions of a release", Args: cobra.ExactArgs(1)}
	f.output.addPlainTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, _ []string) error {
		history, err := s.Revisions(command.Context(), s.release)
		if err != nil {
			return err
		}
		s.LearnSecrets(command.Context(), s.release)
		return f.output.writeWith(command, finding.Result{}, report.ListOf(history))
	})
}

func newStatus() *cobra.Command {
	var f releaseFlags
	command := &cobra.Command{Use: "status NAME", Short: "Show the health and the drift of a release, and why it is not well", Args: cobra.ExactArgs(1)}
	f.output.addTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, _ []string) error {
		outcome, result, err := s.Status(command.Context(), s.release)
		if err != nil {
			return err
		}
		ledger := report.LedgerOf(outcome)
		ledger.Changes, ledger.Drift = nil, ledger.Changes
		return f.output.writeWith(command, result, ledger)
	})
}

func newRollback() *cobra.Command {
	var f releaseFlags
	command := &cobra.Command{Use: "rollback NAME [REVISION]", Short: "Go back to an earlier revision of a release", Args: cobra.RangeArgs(1, 2)}
	f.addWait(command)
	f.addTakeOwnership(command)
	f.addAlsoDelete(command)
	f.output.addTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, args []string) (err error) {
		number := 0
		if len(args) > 1 {
			if number, err = strconv.Atoi(args[1]); err != nil || number < 1 {
				return fmt.Errorf("%q is not the number of a revision", args[1])
			}
		}
		s.announce("Rolling back")
		outcome, err := s.Rollback(command.Context(), s.release, number, f.options)
		return f.conclude(command, outcome, err)
	})
}

func newDelete() *cobra.Command {
	var f releaseFlags
	command := &cobra.Command{Use: "delete NAME", Short: "Remove a release, but for what cannot be made again", Args: cobra.ExactArgs(1)}
	f.addWait(command)
	f.addAlsoDelete(command)
	f.addTakeOwnership(command)
	command.Flags().BoolVar(&f.options.SkipHooks, "no-hooks", false, "do not run the chart's delete hooks")
	f.output.addTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, _ []string) error {
		s.announce("Deleting")
		outcome, err := s.Delete(command.Context(), s.release, f.options)
		return f.conclude(command, outcome, err)
	})
}

func newHandBack() *cobra.Command {
	f := releaseFlags{options: release.Options{Timeout: defaultTimeout}}
	command := &cobra.Command{
		Use:   "hand-back NAME",
		Short: "Give a release to Helm, without touching what runs",
		Long: `Make the deployed revision the current one of a Helm release, and remove Berth's records.
Helm 3 and Helm 4 can then upgrade it, roll it back or uninstall it.`,
		Args: cobra.ExactArgs(1),
	}
	f.addTakeOwnership(command)
	f.output.addPlainTo(command)
	return newReleaseCommand(&f, command, func(command *cobra.Command, s *session, _ []string) error {
		s.announce("Handing back")
		outcome, err := s.HandBack(command.Context(), s.release, f.options)
		return f.conclude(command, outcome, err)
	})
}
