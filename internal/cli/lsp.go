package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/collector"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/lsp"
)

func newLSP() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Show findings in an editor, as you type",
		Long: `Speak the Language Server Protocol on standard input and output. An editor starts this command.
It reads .berth.yaml as "berth check" does, and uses neither the network nor a cluster.`,
		Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			collector.Relax()
			lsp.Serve(command.Context(), streamOf(command), lsp.Options{
				Version: version(),
				Check: func(paths []string) (check.Options, error) {
					options, _, err := f.configured(paths)
					return options, err
				},
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.version, "kubernetes-version", "", "`release` of Kubernetes to judge by")
	flags.StringVar(&f.config, "config", "", "`file` to use in place of the nearest .berth.yaml")
	flags.Bool("stdio", true, "use standard input and output, which some editors ask for")
	return command
}

// A stream is the standard input and output of a command, which stay open.
type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

func streamOf(command *cobra.Command) stream {
	return stream{command.InOrStdin(), command.OutOrStdout()}
}
