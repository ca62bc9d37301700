package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/client-go/transport"

	"github.com/berth-dev/berth/internal/base/limit"
)

// A ListedChart is one in the index of a Helm repository.
type ListedChart struct {
	// Version may be a range, and is the newest by default.
	Repository, Name, Version string
	Login                     Login
	// ChecksDigest refuses an archive that differs from the digest in the index. Helm does not, and many indexes are stale.
	ChecksDigest bool
}

type listing struct {
	Version, Digest string
	URLs            []string
}

// Find reads the index for the version to take.
func (c ListedChart) Find(ctx context.Context) (Download, error) {
	if alias, isAlias := strings.CutPrefix(c.Repository, "@"); isAlias {
		return Download{}, fmt.Errorf("there is no repository %q: add it with helm repo add", alias)
	}
	data, err := c.get(ctx, "index.yaml", nil)
	if err != nil {
		return Download{}, err
	}
	var index struct{ Entries map[string][]listing }
	if yaml.Unmarshal(data, &index) != nil {
		return Download{}, errors.New("its index.yaml is not that of a Helm repository") // the parser's error would quote it
	}
	listings := slices.DeleteFunc(index.Entries[c.Name], func(listed listing) bool { return len(listed.URLs) == 0 })
	if len(listings) == 0 {
		return Download{}, fmt.Errorf("its index has no chart %q", c.Name)
	}
	var versions []string
	for _, listed := range listings {
		versions = append(versions, listed.Version)
	}
	i, err := choose(versions, c.Version)
	if err != nil {
		return Download{}, err
	}
	chosen := listings[i]
	if strings.HasPrefix(chosen.URLs[0], "oci://") {
		found, err := c.artifact(chosen).Find(ctx)
		found.Version = chosen.Version
		return found, err
	}
	return Download{Version: chosen.Version, Digest: chosen.Digest, Save: func(ctx context.Context, folder string) (string, error) {
		data, err := c.get(ctx, chosen.URLs[0], forArchive)
		if err != nil {
			return "", err
		}
		digest := strings.TrimPrefix(chosen.Digest, "sha256:")
		if c.ChecksDigest && len(digest) == 2*sha256.Size && digest != fmt.Sprintf("%x", sha256.Sum256(data)) {
			return "", errors.New("the chart does not have the digest that the index gives")
		}
		return saveChart(data, folder)
	}}, nil
}

// artifact returns a chart that the index lists in a registry. The repository's login goes only to its own server.
func (c ListedChart) artifact(listed listing) Artifact {
	artifact := chartAt(listed.URLs[0], "")
	artifact.Login = Login{isUser: c.Login.isUser}
	if !strings.ContainsAny(path.Base(artifact.URL), ":@") {
		artifact.Version = listed.Version
	}
	home, err := url.Parse(c.Repository)
	if err == nil && strings.HasPrefix(artifact.URL, "oci://"+home.Host+"/") {
		artifact.PlainHTTP = home.Scheme == "http"
		if c.Login.Username+c.Login.Password != "" {
			artifact.Login = Login{Username: c.Login.Username, Password: c.Login.Password}
		}
	}
	return artifact
}

// forArchive keeps Go from unzipping an archive that a server sends with "Content-Encoding: gzip".
var forArchive = http.Header{"Accept": {"application/gzip,application/octet-stream"}, "Accept-Encoding": {"identity"}}

// get sends the login only to the repository's own server, since an index may point anywhere.
func (c ListedChart) get(ctx context.Context, reference string, header http.Header) ([]byte, error) {
	resolved, err := repo.ResolveReferenceURL(c.Repository, reference)
	if err != nil {
		return nil, err
	}
	home, homeErr := url.Parse(c.Repository)
	address, err := url.Parse(resolved)
	if err = cmp.Or(homeErr, err); err != nil {
		return nil, err
	}
	if address.Scheme != home.Scheme || address.Host != home.Host {
		return Login{}.get(ctx, resolved, header)
	}
	return c.Login.get(ctx, resolved, header)
}

// ErrNotFound is the error for an HTTP address at which there is nothing.
var ErrNotFound = errors.New("404 Not Found")

func (l Login) get(ctx context.Context, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	if l.Username+l.Password != "" {
		request.SetBasicAuth(l.Username, l.Password)
	}
	secured, err := transport.New(&transport.Config{TLS: l.certificates})
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: secured, Timeout: longestRequest}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return limit.ReadAll(response.Body, limit.Archive)
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s answers %w", request.URL.Redacted(), ErrNotFound)
	}
	return nil, fmt.Errorf("%s answers %d %s", request.URL.Redacted(), response.StatusCode, http.StatusText(response.StatusCode))
}
