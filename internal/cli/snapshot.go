package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/limit"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/report"
	"github.com/berth-dev/berth/internal/why/snapshot"
)

type snapshotFlags struct {
	scope scopeFlags
	file  string
}

func newSnapshot() *cobra.Command {
	var f snapshotFlags
	command := &cobra.Command{
		Use:   "snapshot [KIND/NAME...]",
		Short: "Save what a diagnosis needs into one file, for a bug report",
		Long: `Save the objects, events, ends of logs and dry runs that "berth why" would look at.
"berth why --from FILE" gives the same findings from it, and "berth check --against FILE" takes it too.

It holds the names and keys of Secrets, and never their values.`,
		Example: `  berth snapshot -n edge
  berth snapshot deploy/gateway -n edge --file gateway.json`,
		RunE: f.run,
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar(&f.file, "file", "", "`file` to write, or - for standard output (default: a new berth-snapshot-TIME.json)")
	f.scope.addTo(command)
	return command
}

func (f *snapshotFlags) run(command *cobra.Command, args []string) error {
	ctx, cancel := context.WithTimeout(command.Context(), f.scope.timeout)
	defer cancel()
	connected, scope, err := f.scope.connect(ctx, args)
	if err != nil {
		return err
	}
	taken, err := connected.Snapshot(ctx, scope)
	if err := cmp.Or(err, command.Context().Err()); err != nil {
		return err
	}
	name := cmp.Or(f.file, taken.Taken.Format("berth-snapshot-20060102-150405.json"))
	if err := writeSnapshot(command, name, taken); err != nil {
		return err
	}
	describeSnapshot(command, name, taken, connected.Gaps().Refused)
	return taken.Gaps.Err
}

func writeSnapshot(command *cobra.Command, name string, taken *dump.Snapshot) error {
	var encoded bytes.Buffer
	if err := report.WriteJSON(&encoded, taken); err != nil {
		return err
	}
	if limit.Bytes(encoded.Len()) > limit.FileSize.Max() {
		return fmt.Errorf("take a snapshot of a namespace or of an object, since Berth would not read this one: %w", limit.FileSize.Exceeded())
	}
	if name == "-" {
		_, err := encoded.WriteTo(command.OutOrStdout())
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o600)
}

func describeSnapshot(command *cobra.Command, name string, taken *dump.Snapshot, refused []string) {
	out := command.OutOrStdout()
	if name == "-" {
		name, out = "The snapshot", command.ErrOrStderr()
	}
	lines := []string{name + " holds:"}
	for _, line := range snapshot.Contents(taken) {
		lines = append(lines, "  "+line)
	}
	lines = append(lines, "It has the names and keys of Secrets, and none of their values.")
	if slices.Contains(refused, "read secrets") {
		lines[len(lines)-1] = "This user may not read Secrets, so Berth could not look for their values in logs and settings."
	}
	lines = append(lines, "Other credentials in ConfigMaps, settings and logs are masked on a best effort: read it before you share it.")
	for _, line := range lines {
		_, _ = fmt.Fprintln(out, report.Printable(line)) // the file is written
	}
}
