package check

import (
	"context"
	"os"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/cluster/dump"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/redact"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source"
)

// existing is what the paths of --against hold.
type existing struct {
	objects  []*manifest.Object
	hasChart bool
	installs []*simulate.Install
	// findings are notes on what could not be read. Those paths are not what is being checked.
	findings []finding.Finding
}

func readAgainst(ctx context.Context, options Options, server *apiserver.Server) (existing, error) {
	var result existing
	var paths []string
	for _, path := range options.Against {
		snapshot, err := snapshotAt(path)
		switch {
		case err != nil:
			return existing{}, err
		case snapshot == nil:
			paths = append(paths, path)
		default:
			redact.From(ctx).AddObjects(snapshot.Existing()...)
			result.objects = append(result.objects, snapshot.Existing()...)
		}
	}
	if len(paths) == 0 {
		return result, nil
	}
	read, err := source.Load(ctx, paths, options.Source)
	if err != nil {
		return existing{}, err
	}
	server = server.With(writtenObjects(read.Installs))
	for _, install := range read.Installs {
		placed := simulate.NewInstall(install, options.Installer, server)
		result.objects, result.installs = append(result.objects, placed.Installed()...), append(result.installs, placed)
		result.hasChart = result.hasChart || install.Kind == source.Chart
		for _, found := range install.Findings {
			if install.Incomplete && found.Severity != finding.Warning {
				result.findings = append(result.findings, rule.NotChecked.New("a part of --against was not read: %s", found.Text()).
					InFile(found.Location).
					WithFix("%s", found.Advice()))
			}
		}
	}
	return result, nil
}

// snapshotAt returns nil for any other path, which the loader of installs then has a word on.
func snapshotAt(path string) (*dump.Snapshot, error) {
	// A pipe can be read only once.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	data, err := disk.Read(path)
	if file := manifest.NewFile(path, data); err == nil && dump.IsSnapshot(file) {
		return dump.ReadSnapshot(file)
	}
	return nil, err
}
