// Package channel reads the layout of the Kubernetes cluster-addons project: a file for each
// channel that lists versions, and packages/NAME/VERSION. It fills values into a package.
package channel

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// DefaultChannel is followed where neither a channel nor a version is chosen.
const DefaultChannel = "stable"

// A Choice is a package, and either a channel or a version.
type Choice struct{ Package, Channel, Version string }

// Resolve returns the folder and the version of a package.
func (c Choice) Resolve(root string) (folder, version string, err error) {
	packages := filepath.Join(root, "packages")
	if err := requireEntry(packages, c.Package, "package", fs.FileMode.IsDir); err != nil {
		return "", "", err
	}
	if version = c.Version; version == "" {
		if version, err = c.newestIn(root); err != nil {
			return "", "", err
		}
	}
	if err := requireEntry(filepath.Join(packages, c.Package), version, "version", fs.FileMode.IsDir); err != nil {
		return "", "", fmt.Errorf("the package %s: %w", c.Package, err)
	}
	return filepath.Join(packages, c.Package, version), version, nil
}

// requireEntry also keeps a name from leading out of its folder.
func requireEntry(folder, name, what string, isOfSort func(fs.FileMode) bool) error {
	entries, _ := os.ReadDir(folder) // without it, there are none
	var names []string
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && isOfSort(info.Mode()) {
			names = append(names, entry.Name())
		}
	}
	switch {
	case slices.Contains(names, name):
		return nil
	case len(names) == 0:
		return fmt.Errorf("there is no %s %q, and no other: a folder of channels has files such as %s, and packages/NAME/VERSION", what, name, DefaultChannel)
	}
	return fmt.Errorf("there is no %s %q, only %s", what, name, finding.List(names))
}

func (c Choice) newestIn(root string) (string, error) {
	name := cmp.Or(c.Channel, DefaultChannel)
	if err := requireEntry(root, name, "channel", fs.FileMode.IsRegular); err != nil {
		return "", err
	}
	versions, err := versionsIn(filepath.Join(root, name), c.Package)
	if err != nil {
		return "", fmt.Errorf("the channel %s: %w", name, err)
	}
	if len(versions) == 0 {
		return "", fmt.Errorf("the channel %s lists no version of %s under manifests", name, c.Package)
	}
	return slices.MaxFunc(versions, compareVersions), nil
}

// versionsIn returns those of a package that a channel lists.
func versionsIn(channel, name string) ([]string, error) {
	data, err := disk.Read(channel)
	if err != nil {
		return nil, err
	}
	// This parser keeps the text of a version such as 1.10.
	var listed struct {
		Manifests []struct{ Name, Version string }
	}
	if err := yaml.Unmarshal([]byte(manifest.NewFile(channel, data).Text), &listed); err != nil {
		return nil, err
	}
	var versions []string
	for _, entry := range listed.Manifests {
		if entry.Name == "" || entry.Name == name {
			versions = append(versions, entry.Version)
		}
	}
	return versions, nil
}

// PackageAt returns the name of the package that a folder is a version of, if a channel beside its packages lists that package.
func PackageAt(folder string) (name string, isPackage bool) {
	packages, name := filepath.Split(filepath.Dir(folder))
	if filepath.Base(packages) != "packages" {
		return "", false
	}
	root := filepath.Join(packages, "..")
	entries, _ := os.ReadDir(root) // without it, there is no channel
	return name, slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != "" {
			return false
		}
		versions, _ := versionsIn(filepath.Join(root, entry.Name()), name) // any other file is no channel
		return len(versions) > 0
	})
}

// compareVersions takes what is no semantic version for older than what is.
func compareVersions(a, b string) int {
	left, leftErr := semver.NewVersion(a)
	right, rightErr := semver.NewVersion(b)
	switch {
	case leftErr == nil && rightErr == nil:
		return left.Compare(right)
	case leftErr == nil:
		return 1
	case rightErr == nil:
		return -1
	}
	return strings.Compare(a, b)
}
