// Package config reads .berth.yaml, and silences the findings that it or a
// comment names. docs/configuration.md describes the format, which every later
// release must keep reading.
package config

import (
	"cmp"
	"os"
	"slices"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// A Config is the content of one file. The zero value configures nothing.
//
// The file's paths are relative to the file. Here they are relative to the
// working directory, or absolute, as the file's own name was given.
type Config struct {
	// KubernetesVersion, Installer and APIVersions are defaults for the flags of those names.
	KubernetesVersion string
	Installer         string
	APIVersions       []string
	// SchemaLocations follow those of --schema-location.
	SchemaLocations []string

	Installs []Install
	Sources  []Source
	// Provided are objects that exist on the cluster though no install holds them.
	// Each field is a pattern of path.Match, and an empty namespace matches any.
	Provided []manifest.Ref
	Ignores  []Ignore

	// dir is absolute, and is what the patterns of Ignores are relative to.
	dir string
}

// An Install gives the chart, kustomization or manifests at a path their settings, or a chart that is downloaded.
type Install struct {
	Path string
	// Chart is set in place of Path. It, Repo and Version are what "helm install" takes.
	Chart, Repo, Version string

	Namespace       string
	Release         string
	CreateNamespace bool
	// Values and Set are the arguments of Helm's --values and --set.
	Values, Set []string

	// At is where the file names the path or the chart.
	At manifest.Location
}

// Subject returns the path or the chart, for a message.
func (i Install) Subject() string { return cmp.Or(i.Path, fetch.WithoutLogin(i.Chart)) }

// A Source says that a repository of Flux or Argo CD is a folder on disk. Name is NAMESPACE/NAME, for one of Flux.
type Source struct{ URL, Name, Path string }

// An Ignore silences the findings that match every part that it has.
type Ignore struct {
	// Rules and Paths each match if one of their items does.
	Rules, Paths []string
	// Object holds patterns of path.Match.
	Object manifest.Ref
	Reason string
}

// InstallsAt returns the entries for a path, however it is spelt, in the file's order.
func (c *Config) InstallsAt(path string) []Install {
	var installs []Install
	for _, install := range c.Installs {
		if sameFile(install.Path, path) {
			installs = append(installs, install)
		}
	}
	return installs
}

// InstallsOf returns the entries for a chart that is downloaded, in the file's order.
func (c *Config) InstallsOf(chart, repo string) []Install {
	return slices.DeleteFunc(slices.Clone(c.Installs), func(install Install) bool { return install.Chart != chart || install.Repo != repo })
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
