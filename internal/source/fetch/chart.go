// Package fetch downloads what an install needs from elsewhere.
package fetch

import (
	"fmt"
	"io"
	"os"
	"strings"

	helmcli "helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"
)

// A Chart is one as "helm install" names it.
type Chart struct {
	// Reference is an oci:// or https:// address, REPOSITORY/NAME, or a name in the repository at Repository.
	Reference, Repository, Version string
	PlainHTTP                      bool
}

// IsRemote reports whether the reference is no path, and is known to Helm.
func (c Chart) IsRemote() bool {
	if c.Repository != "" || strings.Contains(c.Reference, "://") {
		return true
	}
	if _, err := os.Stat(c.Reference); err == nil {
		return false
	}
	name, _, _ := strings.Cut(c.Reference, "/")
	repositories, err := repo.LoadFile(helmcli.New().RepositoryConfig)
	return err == nil && repositories.Has(name)
}

// Remote returns the chart as a cache takes it.
func (c Chart) Remote() Remote {
	var remote Remote
	switch repository, name, _ := strings.Cut(c.Reference, "/"); {
	case c.Repository != "":
		remote = ChartIn(c.Repository, c.Reference, c.Version)
	case strings.HasPrefix(c.Reference, "oci://"):
		remote = chartAt(c.Reference, c.Version)
	case IsHTTP(c.Reference):
		remote = File(c.Reference)
	default:
		remote = ChartIn("@"+repository, name, c.Version)
	}
	if artifact, isArtifact := remote.(Artifact); isArtifact && c.PlainHTTP {
		artifact.PlainHTTP = true
		return artifact
	}
	return remote
}

// Download saves the chart in a folder and returns its path. It uses Helm's repositories, logins and cache.
func (c Chart) Download(folder string) (string, error) {
	settings := helmcli.New()
	options := []registry.ClientOption{registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptWriter(io.Discard), registry.ClientOptEnableCache(true)}
	if c.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return "", err
	}
	reference, getters := c.Reference, getter.All(settings)
	if c.Repository != "" {
		login := loginFor(c.Repository, settings)
		reference, err = repo.FindChartInRepoURL(c.Repository, c.Reference, getters, repo.WithChartVersion(c.Version),
			repo.WithUsernamePassword(login.Username, login.Password), repo.WithClientTLS(login.CertFile, login.KeyFile, login.CAFile))
		if err != nil {
			return "", fmt.Errorf("find the chart %s: %w", c.Reference, err)
		}
	}
	fetcher := downloader.ChartDownloader{
		Out: io.Discard, Getters: getters, RegistryClient: client,
		Options:          []getter.Option{getter.WithRegistryClient(client), getter.WithPlainHTTP(c.PlainHTTP)},
		RepositoryConfig: settings.RepositoryConfig, RepositoryCache: settings.RepositoryCache, ContentCache: settings.ContentCache,
	}
	path, _, err := fetcher.DownloadTo(reference, c.Version, folder)
	if err != nil {
		return "", fmt.Errorf("download the chart %s: %w", c.Reference, err)
	}
	return path, nil
}

// loginFor returns what "helm repo add" has stored for an address, if anything.
func loginFor(url string, settings *helmcli.EnvSettings) repo.Entry {
	known, _ := repo.LoadFile(settings.RepositoryConfig) // without the file, there is no login
	for _, entry := range known.Repositories {
		if strings.TrimSuffix(entry.URL, "/") == strings.TrimSuffix(url, "/") {
			return *entry
		}
	}
	return repo.Entry{}
}
