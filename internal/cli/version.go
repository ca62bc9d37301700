package cli

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/report"
)

// stamp is set by the linker for an archive. "go install" leaves the version in the build information.
var stamp string

func version() string {
	if stamp != "" {
		return stamp
	}
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type knownReleases struct {
	Oldest      string `json:"oldest"`
	OldestExact string `json:"oldestExact"`
	Newest      string `json:"newest"`
}

func newVersion() *cobra.Command {
	format := report.Text
	command := &cobra.Command{Use: "version", Short: "Print the version, and the releases of Kubernetes that it knows", Args: cobra.NoArgs}
	command.RunE = func(command *cobra.Command, _ []string) error {
		known := knownReleases{apiserver.Oldest.String(), apiserver.OldestExact.String(), apiserver.Newest.String()}
		if format == report.JSON {
			return report.WriteJSON(command.OutOrStdout(), struct {
				Version    int           `json:"version"`
				Berth      string        `json:"berth"`
				Kubernetes knownReleases `json:"kubernetes"`
			}{report.JSONVersion, version(), known})
		}
		_, err := fmt.Fprintf(command.OutOrStdout(), "berth %s\nKubernetes %s to %s exactly, and the APIs and fields of each release since %s\n",
			version(), known.OldestExact, known.Newest, known.Oldest)
		return err
	}
	addChoice(command, &format, []report.Format{report.Text, report.JSON}, "output", "o", "format")
	return command
}
