package fetch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	helmcli "helm.sh/helm/v4/pkg/cli"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/client-go/transport"
)

// ChartIn returns a chart of an HTTP or OCI repository, which is fetched with the logins of Helm and Docker.
// The repository may also be one that Helm knows, as @NAME or alias:NAME.
func ChartIn(repository, name, version string) Remote {
	settings := helmcli.New()
	if alias := strings.TrimPrefix(strings.TrimPrefix(repository, "@"), "alias:"); alias != repository {
		if known, _ := repo.LoadFile(settings.RepositoryConfig); known.Has(alias) { // without the file, it has none
			repository = known.Get(alias).URL
		} else {
			repository = "@" + alias
		}
	}
	if strings.HasPrefix(repository, "oci://") {
		return chartAt(strings.TrimSuffix(repository, "/")+"/"+name, version)
	}
	entry := loginFor(repository, settings)
	certificates := transport.TLSConfig{CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile, Insecure: entry.InsecureSkipTLSVerify}
	login := Login{Username: entry.Username, Password: entry.Password, isUser: true, certificates: certificates}
	return ListedChart{Repository: repository, Name: name, Version: version, Login: login}
}

var onThisMachine = regexp.MustCompile(`^oci://(localhost|127\.0\.0\.1|\[::1\])[:/]`)

// ArtifactAt returns an artifact that is fetched with the logins of Helm and Docker. Like Docker, it talks to this machine without TLS.
func ArtifactAt(address, version string) Artifact {
	return Artifact{URL: address, Version: version, PlainHTTP: onThisMachine.MatchString(address), Login: Login{isUser: true}}
}

func chartAt(address, version string) Artifact {
	chart := ArtifactAt(address, version)
	chart.isChart = true
	return chart
}

func (a Artifact) String() string { return strings.TrimSpace(a.URL + " " + a.Version) }

func (a Artifact) key() string {
	return fmt.Sprintln(a, a.IsRange, a.TagFilter, a.MediaType, a.isChart)
}

func (c ListedChart) String() string {
	return strings.TrimSpace(c.Name+" "+c.Version) + " of " + WithoutLogin(c.Repository)
}

func (c ListedChart) key() string { return c.String() }

// A File is one at an HTTP address.
type File string

func (f File) String() string { return WithoutLogin(string(f)) }

func (f File) key() string { return f.String() }

// Find implements Remote.
func (f File) Find(ctx context.Context) (Download, error) {
	var header http.Header
	if location, _, _ := strings.Cut(string(f), "?"); path.Ext(location) == ".tgz" {
		header = forArchive
	}
	data, err := Login{}.get(ctx, string(f), header)
	return fileOf(data), err
}

func fileOf(data []byte) Download {
	return Download{Digest: fmt.Sprintf("%x", sha256.Sum256(data)), Save: func(_ context.Context, folder string) (string, error) {
		return filepath.Join(folder, "file"), os.WriteFile(filepath.Join(folder, "file"), data, 0o600)
	}}
}
