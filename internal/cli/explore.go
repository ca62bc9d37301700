package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/predict/explore"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/source/helm"
)

type exploreFlags struct {
	isOn   bool
	budget budgetFlag
	seed   uint64
}

func (f *exploreFlags) addTo(command *cobra.Command, usage string) {
	f.budget = budgetFlag(explore.DefaultBudget)
	flags := command.Flags()
	flags.BoolVar(&f.isOn, "explore", false, usage)
	flags.Var(&f.budget, "budget", "with --explore, the most to spend on one chart: a number of tries, or a time such as 30s")
	flags.Uint64Var(&f.seed, "seed", 1, "with --explore, `number` that picks the switches which are tried together")
	command.MarkFlagsMutuallyExclusive("explore", "cluster")
}

// options returns nil without --explore.
func (f *exploreFlags) options(command *cobra.Command, shown *progress) (*explore.Options, error) {
	if f.isOn {
		tell := func(so finding.Exploration) { shown.show("Exploring: " + so.Progress()) }
		return &explore.Options{Budget: explore.Budget(f.budget), Seed: f.seed, Progress: tell}, nil
	}
	if command.Flags().Changed("budget") || command.Flags().Changed("seed") {
		return nil, errors.New("--budget and --seed need --explore")
	}
	return nil, nil
}

type budgetFlag explore.Budget

func (*budgetFlag) Type() string { return "limit" }

func (b *budgetFlag) String() string {
	if b.Time > 0 {
		return b.Time.String()
	}
	return strconv.Itoa(b.Tries)
}

func (b *budgetFlag) Set(text string) error {
	if tries, err := strconv.Atoi(text); err == nil && tries > 0 {
		*b = budgetFlag{Tries: tries}
	} else if duration, err := time.ParseDuration(text); err == nil && duration > 0 {
		*b = budgetFlag{Time: duration}
	} else {
		return errors.New("want a number of tries, or a time such as 30s")
	}
	return nil
}

// runExplore prints the values that show the bugs of one chart, or writes them where chart-testing and check find them.
func (f *renderFlags) runExplore(command *cobra.Command, arguments []string) error {
	if len(arguments) != 1 || f.writesCI && !helm.IsChart(arguments[0]) {
		return errors.New("name one chart to explore; --write-ci needs its folder")
	}
	var result finding.Result
	err := f.withOptions(command, arguments, func(options check.Options) (err error) {
		result, err = check.Run(command.Context(), options)
		return err
	})
	if err != nil {
		return err
	}
	isDone := map[string]bool{"": true}
	for _, found := range redact.Value(redact.From(command.Context()), result.Findings) {
		if isDone[found.Values] {
			continue
		}
		isDone[found.Values] = true
		text := fmt.Sprintf("# Found by berth check --explore: %s in %s\n%s", found.Rule, report.Printable(filepath.Base(found.Location.File)), found.Values)
		if !f.writesCI {
			_, err = fmt.Fprint(command.OutOrStdout(), "---\n", text)
		} else {
			name := fmt.Sprintf("explored-%s-%.3x-values.yaml", found.Rule, sha256.Sum256([]byte(found.Values)))
			err = writeNew(command, filepath.Join(arguments[0], "ci", name), text)
		}
		if err != nil {
			return err
		}
	}
	if len(isDone) == 1 {
		command.PrintErrln("No other values show a bug. For those that it was given, run berth check.")
	}
	return nil
}

// writeNew leaves a file that exists as it is, since someone may have edited it.
func writeNew(command *cobra.Command, path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		_, err = fmt.Fprintln(command.OutOrStdout(), report.Printable(path))
	}
	return err
}
