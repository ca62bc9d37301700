package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/check"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// Paging is how a client asks for the rest of an answer.
type Paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"the nextOffset of the previous answer"`
}

func (p Paging) offset() int { return max(p.Offset, 0) }

// An Input says what is read, as the arguments and flags of "berth check" do.
type Input struct {
	Paging
	Paths             []string `json:"paths,omitempty" jsonschema:"files, charts, kustomizations or folders; by default the first folder of the server, where relative paths start"`
	Values            []string `json:"values,omitempty" jsonschema:"files of values for a chart, as for helm -f"`
	Set               []string `json:"set,omitempty" jsonschema:"values for a chart as key=value, as for helm --set"`
	Namespace         string   `json:"namespace,omitempty" jsonschema:"namespace of the release, and of objects that name none"`
	Release           string   `json:"release,omitempty" jsonschema:"name of the Helm release"`
	KubernetesVersion string   `json:"kubernetesVersion,omitempty" jsonschema:"release of Kubernetes to judge by, such as 1.34"`
	Cluster           bool     `json:"cluster,omitempty" jsonschema:"also read the cluster, if the server has leave to"`
}

var errNoCluster = errors.New("this server has no leave to use a cluster: the user must start it with --cluster")

// options refuses what the server has no leave for, before anything is read.
func (s *server) options(ctx context.Context, in Input, base string) (check.Options, error) {
	if in.Cluster && s.Connect == nil {
		return check.Options{}, errNoCluster
	}
	for _, path := range in.Paths {
		if isRemote := s.MayFetch && (fetch.Chart{Reference: path}).IsRemote(); !isRemote {
			if err := s.admit(path); err != nil {
				return check.Options{}, err
			}
		}
	}
	for _, path := range in.Values {
		if err := s.admit(path); err != nil {
			return check.Options{}, err
		}
	}
	// A revision has all that its repository holds.
	if holder := base; base != "" {
		if !disk.Exists(base) {
			holder, _ = bounds.Repository(disk.Identity(append(slices.Clip(in.Paths), ".")[0]))
		}
		if err := s.admit(holder); err != nil {
			return check.Options{}, fmt.Errorf("base: %w", err)
		}
	}
	for _, setting := range in.Set {
		redact.From(ctx).AddArguments([]string{"--set", setting})
	}
	options, err := s.Check(ctx, in)
	options.Base = base
	return options, err
}

// admit does not tell whether a path outside the folders exists.
func (s *server) admit(path string) error {
	info, err := os.Stat(path)
	switch {
	case strings.Contains(path, "://"):
		return errors.New("this server has no leave to download that: for a chart, the user must start it with --fetch")
	case !slices.ContainsFunc(s.Folders, func(folder string) bool { return disk.IsWithin(folder, disk.Identity(path)) }):
		return fmt.Errorf("%s is outside the folders that this server may read: %s", path, finding.List(s.Folders))
	case err != nil || path == "-":
		return cmp.Or(err, errors.New("standard input is the client's"))
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder", path)
	}
	return nil
}
