package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rendered"
	"github.com/berth-dev/berth/internal/report"
)

type diffBaseFlags struct {
	checkFlags
	selection rendered.Selection
	format    report.Format
}

// withBaseForm gives "diff NAME PATH" its second form, "diff --base REVISION [PATH...]", which has the flags of check.
func withBaseForm(command *cobra.Command) *cobra.Command {
	f, form := diffBaseFlags{format: report.Text}, &cobra.Command{}
	form.Flags().StringVar(&f.base, "base", "", "compare the rendered objects with those of this `revision`, as a path or for git")
	addSelection(form, &f.selection)
	f.addInputTo(form)
	f.addJudgingTo(form)
	addChoice(form, &f.format, report.DiffFormats, "output", "o", "format of the report")
	forRelease, forBase := joinFlags(command.Flags(), form.Flags())

	command.Use = "diff {NAME PATH | --base REVISION [PATH...]}"
	command.Short = "Show what apply would change, or what a change does to the rendered objects"
	command.Long = strings.Replace(command.Long, "\n\n", `

With --base, it needs no cluster: it renders all that "berth check" reads, in both revisions, and compares the objects.
"-o markdown" is then a comment for a pull request, with the findings of "berth check --base" on top.

`, 1)
	command.Example = strings.TrimPrefix(command.Example+`
  berth diff --base origin/main
  berth diff --base origin/main --fetch -o markdown`, "\n")
	takesRelease, runOnRelease := command.Args, command.RunE
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(command *cobra.Command, args []string) error {
		isGiven := command.Flags().Changed
		if isGiven("base") {
			if i := slices.IndexFunc(forRelease, isGiven); i >= 0 {
				return fmt.Errorf(`--%s is for "berth diff NAME PATH", and does not go with --base`, forRelease[i])
			}
			return f.run(command, args)
		}
		if i := slices.IndexFunc(forBase, isGiven); i >= 0 {
			return fmt.Errorf("--%s needs --base", forBase[i])
		} else if f.format == report.Markdown {
			return errors.New("-o markdown needs --base")
		} else if err := takesRelease(command, args); err != nil {
			return fmt.Errorf("give the NAME and the PATH of a release, or --base REVISION: %w", err)
		}
		return runOnRelease(command, args)
	}
	return command
}

// joinFlags adds the flags of a second form to a command's own, and returns the names that only one form has.
func joinFlags(own, second *pflag.FlagSet) (onlyOwn, onlySecond []string) {
	own.VisitAll(func(flag *pflag.Flag) {
		if second.Lookup(flag.Name) == nil {
			onlyOwn = append(onlyOwn, flag.Name)
		}
	})
	second.VisitAll(func(flag *pflag.Flag) {
		shared := own.Lookup(flag.Name)
		switch {
		case shared == nil:
			flag.Usage = "with --base: " + flag.Usage
			own.AddFlag(flag)
			onlySecond = append(onlySecond, flag.Name)
		case flag.Name == "output":
			shared.Value, shared.Usage = sharedValue{flag.Value, shared.Value}, flag.Usage+" (the last with --base)"
		default:
			// The help knows an empty list by its type, and would else show it as a default.
			shared.Value, shared.DefValue = sharedValue{flag.Value, shared.Value}, strings.TrimPrefix(shared.DefValue, "[]")
		}
	})
	own.Lookup("base").Usage = strings.TrimPrefix(own.Lookup("base").Usage, "with --base: ")
	return onlyOwn, onlySecond
}

// A sharedValue is a flag of both forms. The first takes all that the second does.
type sharedValue struct {
	pflag.Value
	narrower pflag.Value
}

func (v sharedValue) Set(text string) error {
	_ = v.narrower.Set(text) // what only the first takes is refused once the form is known
	return v.Value.Set(text)
}

func (v sharedValue) String() string { return strings.TrimPrefix(v.Value.String(), "[]") }

func (f *diffBaseFlags) run(command *cobra.Command, arguments []string) error {
	if f.base == "" || slices.Contains(slices.Concat(arguments, f.against, f.install.Values.Files), "-") {
		return errors.New("--base needs a revision, and paths that it has too: standard input has none")
	}
	ctx := command.Context()
	var diff rendered.Diff
	var checked finding.Result
	err := f.withOptions(command, arguments, func(options check.Options) (err error) {
		if diff, err = check.Diff(ctx, options, f.selection); err == nil && f.format == report.Markdown {
			checked, err = check.Run(ctx, options)
			redact.From(ctx).AddNamespacesOf(options.Cluster, checked)
		}
		return err
	})
	if err != nil {
		return err
	}
	style := styleFor(command.OutOrStdout())
	style.Format, diff.Findings = f.format, redact.Value(redact.From(ctx), diff.Findings)
	switch err := report.WriteDiff(command.OutOrStdout(), diff, redact.Value(redact.From(ctx), checked), style); {
	case err != nil:
		return err
	case diff.HasFailed:
		return errors.New("the change breaks a render, so the diff is not whole")
	case len(diff.Changes) > 0:
		return errFindings
	}
	return nil
}
