// Package cli holds Berth's commands. They parse flags and print; the work is done elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
)

// The exit statuses are part of Berth's interface.
const (
	exitClean    = 0
	exitFindings = 1
	exitTrouble  = 2
)

// errFindings ends a command whose report holds a finding that reaches --fail-on.
var errFindings = errors.New("there are findings")

// Main runs the program, and returns its exit status.
func Main() int {
	gitops.ServeIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	root := newRoot()
	root.SetErr(os.Stderr)
	actAs(root, os.Args[0], os.Args[1:])
	// kustomize prints advice there that is not meant for Berth's users.
	if discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = discard
	}
	return execute(ctx, root, os.Args[1:])
}

// execute runs a command with a redactor of its own, prints any error, and returns the exit status.
func execute(ctx context.Context, root *cobra.Command, arguments []string) int {
	redactor := &redact.Redactor{}
	redactor.AddArguments(arguments)
	switch err := root.ExecuteContext(redact.NewContext(ctx, redactor)); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		for line := range strings.SplitSeq(strings.TrimSpace(redactor.Text(err.Error())), "\n") {
			root.PrintErrln("berth:", report.Printable(line))
		}
		return exitTrouble
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "berth",
		Short:         "Find why a Kubernetes install fails",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, command.CommandPath()+" --help")
	})
	root.PersistentFlags().Var(limit.Flag{}, "limit", "change a limit on input or on a render")
	root.AddCommand(newCheck(), newRender(), newWhy(), newWait(), newSnapshot(), newApply(), withBaseForm(newDiff()), newList(),
		newStatus(), newHistory(), newRollback(), newDelete(), newHandBack(), newOperator(), newLSP(), newMCP(),
		newExplain(), newRules(), newVersion())
	return root
}
