package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/rule"
)

//go:generate sh -c "go run ../../cmd/berth rules -o markdown > ../../docs/rules.md"

func newExplain() *cobra.Command {
	return &cobra.Command{
		Use:       "explain RULE",
		Short:     "Say what a rule finds, with an example",
		Args:      cobra.ExactArgs(1),
		ValidArgs: rule.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			known, err := rule.Lookup(args[0])
			if err == nil {
				_, err = io.WriteString(command.OutOrStdout(), rule.Explain(known))
			}
			return err
		},
	}
}

func newRules() *cobra.Command {
	format := report.Text
	command := &cobra.Command{
		Use:   "rules",
		Short: "List the rules",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return listRules(command.OutOrStdout(), format) },
	}
	addChoice(command, &format, []report.Format{report.Text, report.JSON, report.Markdown}, "output", "o", "format of the list")
	return command
}

func listRules(out io.Writer, format report.Format) error {
	if format == report.Markdown {
		_, err := io.WriteString(out, rule.Manual())
		return err
	}
	if format == report.JSON {
		return report.WriteJSON(out, struct {
			Version int             `json:"version"`
			Rules   []*finding.Rule `json:"rules"`
		}{report.JSONVersion, rule.All()})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RULE\tSEVERITY\tSTAGE\tSUMMARY") // Flush reports any error
	for _, r := range rule.All() {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", r.Name, r.Severity, r.Stage, r.Summary)
	}
	return table.Flush()
}
