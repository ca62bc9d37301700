package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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
		}
	}
	if strings.HasPrefix(repository, "oci://") {
		return ArtifactAt(strings.TrimSuffix(repository, "/")+"/"+name, version)
	}
	entry := loginFor(repository, settings)
	certificates := transport.TLSConfig{CAFile: entry.CAFile, CertFile: entry.CertFile, KeyFile: entry.KeyFile, Insecure: entry.InsecureSkipTLSVerify}
	return ListedChart{Repository: repository, Name: name, Version: version, Login: Login{Username: entry.Username, Password: entry.Password, certificates: certificates}}
}

var onThisMachine = regexp.MustCompile(`^oci://(localhost|127\.0\.0\.1|\[::1\])[:/]`)

// ArtifactAt returns an artifact that is fetched with the logins of Helm and Docker. Like Docker, it talks to this machine without TLS.
func ArtifactAt(address, version string) Artifact {
	return Artifact{URL: address, Version: version, PlainHTTP: onThisMachine.MatchString(address), Login: Login{isUser: true}}
}

func (a Artifact) String() string { return strings.TrimSpace(a.URL + " " + a.Version) }

func (c ListedChart) String() string {
	return strings.TrimSpace(c.Name+" "+c.Version) + " of " + WithoutLogin(c.Repository)
}

// A File is one at an HTTP address.
type File string

func (f File) String() string { return WithoutLogin(string(f)) }

// Find implements Remote.
func (f File) Find(ctx context.Context) (Download, error) {
	data, err := Login{}.get(ctx, &url.URL{}, string(f))
	return Download{Digest: fmt.Sprintf("%x", sha256.Sum256(data)), Save: func(_ context.Context, folder string) (string, error) {
		return filepath.Join(folder, "file"), os.WriteFile(filepath.Join(folder, "file"), data, 0o600)
	}}, err
}

// repositoryAndFolder has the places at which kustomize splits an address, in its order.
var repositoryAndFolder = []*regexp.Regexp{
	regexp.MustCompile(`^(.*/_git/[^/]+)(.*)`),
	regexp.MustCompile(`^(.*?[^:/])//(.*)`),
	regexp.MustCompile(`^(.*?\.git)(/.*|)$`),
	regexp.MustCompile(`^((?:\w+://[^/]+/|[^/:]+:)[^/]+/[^/]+)(.*)`),
}

// Base returns what a kustomization names as a remote resource, and the path to take within it.
func Base(address string) (remote Remote, within string) {
	location, query, _ := strings.Cut(strings.TrimPrefix(address, "git::"), "?")
	if strings.HasPrefix(location, "http") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(location)) {
		return File(address), ""
	}
	if rest, isShort := strings.CutPrefix(location, "github.com"); isShort && rest != "" {
		location = "https://github.com/" + rest[1:]
	}
	for _, form := range repositoryAndFolder {
		if match := form.FindStringSubmatch(location); match != nil {
			location, within = match[1], path.Clean("/"+match[2])
			break
		}
	}
	options, _ := url.ParseQuery(query) // kustomize too passes over what is malformed
	return Git{URL: location, Revision: cmp.Or(options.Get("ref"), options.Get("version"))}, within
}
