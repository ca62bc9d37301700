package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/berth-dev/berth/internal/base/collector"
	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/mcp"
	"github.com/berth-dev/berth/internal/source/fetch"
	"github.com/berth-dev/berth/internal/why"
)

type mcpFlags struct {
	cluster clusterFlags
	isLive  bool
	fetches bool
}

func newMCP() *cobra.Command {
	var f mcpFlags
	command := &cobra.Command{
		Use:   "mcp [FOLDER...]",
		Short: "Serve check, why, render, diff and explain to a coding agent",
		Long: `Speak the Model Context Protocol on standard input and output. An agent's host starts this command.
It changes neither files nor a cluster, and reads only below the folders, which are "." by default.`,
		Example: `  berth mcp
  berth mcp deploy/ charts/ --fetch --cluster --context staging`,
		RunE: f.run,
	}
	command.Flags().SortFlags = false
	command.Flags().BoolVar(&f.fetches, "fetch", false, "let it download charts, bases and schemas, and use the cache")
	command.Flags().BoolVar(&f.isLive, "cluster", false, "let it read the cluster of the current kubeconfig context")
	f.cluster.addTo(command)
	return command
}

func (f *mcpFlags) run(command *cobra.Command, folders []string) error {
	if !f.isLive && f.cluster.isGiven(command) {
		return errors.New("the flags that choose a cluster need --cluster")
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	options := mcp.Options{Check: f.checkOptions, MayFetch: f.fetches, Version: version()}
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is no folder", folder)
		}
		options.Folders = append(options.Folders, disk.Identity(folder))
	}
	if f.isLive {
		chosen, err := f.cluster.load() // its files may be named from the working folder, which is about to change
		if err != nil {
			return err
		}
		f.cluster.loaded = &chosen
		options.Connect = func(ctx context.Context) (why.Cluster, string, error) {
			connected, namespace, err := f.cluster.connect(ctx)
			return why.Cluster{Cluster: connected, NoReplay: f.cluster.noReplay}, namespace, err
		}
	}
	// Berth reads its own temporary files, and must not read those of others.
	scratch, err := os.MkdirTemp("", "berth-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(os.Setenv("TMPDIR", scratch), os.Setenv("TMP", scratch), os.Chdir(options.Folders[0])); err != nil {
		return err
	}
	readable := append([]string{scratch}, options.Folders...)
	if cache := fetch.UserCache(true); f.fetches && cache != nil {
		readable = append(readable, cache.Folder)
	}
	disk.Confine(readable...)
	collector.Relax()
	return mcp.Serve(command.Context(), streamOf(command), options)
}

func (f *mcpFlags) checkOptions(ctx context.Context, in mcp.Input) (check.Options, error) {
	flags := checkFlags{cluster: f.cluster, fetches: f.fetches, version: in.KubernetesVersion}
	flags.install.Namespace, flags.install.Release = in.Namespace, in.Release
	flags.install.Values.Files, flags.install.Values.Set = in.Values, in.Set
	options, _, err := flags.configured(in.Paths)
	if !f.fetches {
		options.Source.Cache = nil
	}
	if err == nil && in.Cluster {
		err = flags.useCluster(ctx, &options)
	}
	return options, err
}
