package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/transport"

	"github.com/berth-dev/berth/internal/base/limit"
)

// A ListedChart is one in the index of a Helm repository.
type ListedChart struct {
	// Version may be a range, and is the newest by default.
	Repository, Name, Version string
	Login                     Login
}

type listing struct {
	Version, Digest string
	URLs            []string
}

// Find reads the index for the version to take.
func (c ListedChart) Find(ctx context.Context) (Download, error) {
	home, err := url.Parse(strings.TrimSuffix(c.Repository, "/") + "/")
	if err != nil {
		return Download{}, err
	}
	data, err := c.Login.get(ctx, home, "index.yaml")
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
	return Download{Version: chosen.Version, Digest: chosen.Digest, Save: func(ctx context.Context, folder string) (string, error) {
		data, err := c.Login.get(ctx, home, chosen.URLs[0])
		if err != nil {
			return "", err
		}
		if digest := strings.TrimPrefix(chosen.Digest, "sha256:"); len(digest) == 2*sha256.Size && digest != fmt.Sprintf("%x", sha256.Sum256(data)) {
			return "", errors.New("the chart does not have the digest that the index gives")
		}
		return saveChart(data, folder)
	}}, nil
}

// get sends the login only to the repository's own server, since an index may point anywhere.
func (l Login) get(ctx context.Context, home *url.URL, reference string) ([]byte, error) {
	address, err := home.Parse(reference)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	if address.Scheme != home.Scheme || address.Host != home.Host {
		l = Login{}
	}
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
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %d %s", address.Redacted(), response.StatusCode, http.StatusText(response.StatusCode))
	}
	return limit.ReadAll(response.Body, limit.Archive)
}
