package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/fix"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
)

type fixFlags struct{ isOn, isDryRun bool }

func (f *fixFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.isOn, "fix", false, "make the fixes that are certain, and report what is left")
	command.Flags().BoolVar(&f.isDryRun, "dry-run", false, "with --fix, print the diff and change no file")
	command.MarkFlagsMutuallyExclusive("fix", "explore")
	command.MarkFlagsMutuallyExclusive("fix", "installed")
	command.MarkFlagsMutuallyExclusive("dry-run", "output")
}

// runFix tells of the edits on standard error, so that standard output has only the report or the diff.
func (f *checkFlags) runFix(command *cobra.Command, arguments []string) error {
	if slices.ContainsFunc(slices.Concat(arguments, f.against, f.install.Values.Paths()), isStream) {
		return errors.New("--fix reads its input more than once, so it takes no pipe: save it to a file")
	}
	ctx, errs := command.Context(), command.ErrOrStderr()
	var plan fix.Plan
	var result finding.Result
	err := f.withOptions(command, arguments, func(options check.Options) (err error) {
		if plan, err = fix.Make(ctx, options); err != nil {
			return err
		}
		if !f.fix.isDryRun {
			if err := plan.Save(); err != nil {
				return err
			}
		}
		result, err = check.Run(ctx, options)
		redact.From(ctx).AddNamespacesOf(options.Cluster, result)
		return err
	})
	if err != nil {
		return err
	}
	redactor, made := redact.From(ctx), "Fixed"
	if f.fix.isDryRun {
		made = "Would fix"
	}
	for _, found := range redact.Value(redactor, plan.Made) {
		command.PrintErrln(report.Printable(fmt.Sprintf("%s %s: %s", made, found.Location, found.Text())))
	}
	for _, held := range plan.Held {
		shown := redact.Value(redactor, held)
		command.PrintErrln(report.Printable(fmt.Sprintf("Not fixed %s, since %s", shown.Location, shown.Caution)))
		writeDiffs(errs, plan.Preview(held), redactor)
	}
	if len(plan.Made)+len(plan.Held) == 0 {
		command.PrintErrln("No finding has a fix that is certain, in a file of your own.")
	}
	if !f.fix.isDryRun {
		return f.output.write(command, result)
	}
	writeDiffs(command.OutOrStdout(), plan.Files, redactor)
	if result.Reaches(f.output.failOn) {
		return errFindings
	}
	return nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func writeDiffs(out io.Writer, files []fix.File, redactor *redact.Redactor) {
	for _, file := range files {
		for line := range strings.Lines(file.Diff(redactor)) {
			_, _ = fmt.Fprintln(out, report.Printable(strings.TrimSuffix(line, "\n")))
		}
	}
}
