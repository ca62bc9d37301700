package fetch

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"oras.land/oras-go/v2"
)

func start(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func save(t *testing.T, remote Remote) (string, error) {
	t.Helper()
	found, err := remote.Find(t.Context())
	if err != nil {
		return "", err
	}
	return found.Save(t.Context(), t.TempDir())
}

// pushTags serves an artifact with two layers, each with a file of its name, under some tags.
func pushTags(t *testing.T, mayList bool, tags ...string) Artifact {
	t.Helper()
	registry := ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0)))
	url := start(t, func(w http.ResponseWriter, r *http.Request) {
		if !mayList && strings.HasSuffix(r.URL.Path, "/tags/list") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		registry.ServeHTTP(w, r)
	})
	artifact := Artifact{URL: strings.Replace(url, "http", "oci", 1) + "/shop", PlainHTTP: true}
	repository, err := artifact.connect()
	must(t, err)
	var layers []ocispec.Descriptor
	for _, name := range []string{"docs", "deploy"} {
		layer, err := oras.PushBytes(t.Context(), repository, "application/x."+name, archiveOf(t, tar.Header{Name: name}))
		must(t, err)
		layers = append(layers, layer)
	}
	manifest, err := oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_1, "application/x.shop", oras.PackManifestOptions{Layers: layers})
	must(t, err)
	for _, tag := range tags {
		must(t, repository.Tag(t.Context(), manifest, tag))
	}
	return artifact
}

func TestChoosesATagAsHelmAndFluxDo(t *testing.T) {
	served := pushTags(t, true, "4817305", "1.2", "1.2.0", "1.2.5_b1", "v1.3.0", "1.4.0-rc.1", "1.5.0-dev.1")
	for _, c := range []struct {
		Artifact
		want string
	}{
		{Artifact{Version: ">=1.0.0", isChart: true}, "1.2.5_b1"},
		{Artifact{Version: "1.3.x", isChart: true}, "v1.3.0"},
		{Artifact{Version: ">=1.0.0"}, "v1.3.0"},
		{Artifact{Version: "4817305"}, "4817305"},
		{Artifact{Version: "1.2"}, "1.2"},
		{Artifact{Version: "1.2", IsRange: true}, "1.2.5_b1"},
		{Artifact{Version: ">=1.0.0-0", IsRange: true}, "1.5.0-dev.1"},
		{Artifact{Version: ">=1.0.0-0", IsRange: true, TagFilter: "-rc"}, "1.4.0-rc.1"},
		{Artifact{Version: "*", IsRange: true, TagFilter: "("}, ""},
		{Artifact{Version: "2.0.0"}, ""},
	} {
		c.URL, c.PlainHTTP = served.URL, true
		if found, err := c.Find(t.Context()); found.Version != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, found.Version, err)
		}
	}
}

func TestAnExactVersionNeedsNoListOfTags(t *testing.T) {
	artifact := pushTags(t, false, "1.2.5_b1")
	artifact.Version = "1.2.5+b1"
	if found, err := artifact.Find(t.Context()); err != nil || found.Version != "1.2.5_b1" {
		t.Errorf("got %q, %v", found.Version, err)
	}
}

func TestSelectsALayerByItsMediaType(t *testing.T) {
	artifact, cache := pushTags(t, true, "latest"), &Cache{Folder: t.TempDir(), IsOnline: true}
	for mediaType, want := range map[string]string{"": "docs", "application/x.deploy": "deploy"} {
		artifact.MediaType = mediaType
		folder, err := cache.Get(t.Context(), artifact)
		must(t, err)
		_, err = os.Stat(filepath.Join(folder, want))
		must(t, err)
	}
	artifact.MediaType = "application/x.other"
	if _, err := cache.Get(t.Context(), artifact); err == nil || !strings.Contains(err.Error(), "no layer of the media type") {
		t.Errorf("got %v", err)
	}
}

func TestFollowsAnIndexIntoARegistry(t *testing.T) {
	_, registryHost := publish(t)
	for _, address := range []string{"/charts/shop:1.2.0", "/charts/shop"} {
		url := start(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `entries: {shop: [{version: 1.2.0, urls: ["oci://%s"]}]}`, registryHost+address)
		})
		path, err := save(t, ChartIn(url, "shop", "1.x"))
		must(t, err)
		if chart, err := loader.Load(path); err != nil || chart.Metadata.Version != "1.2.0" {
			t.Errorf("%s: got %v, %v", address, chart, err)
		}
		// Neither Helm's login nor that of the repository may go to the registry.
		if _, err := save(t, ListedChart{Repository: url, Name: "shop", Login: Login{Username: "ada", Password: "sesame"}}); err == nil {
			t.Errorf("%s: the registry has got a login", address)
		}
	}
}

func TestDownloadsFromARepositoryAsHelmDoes(t *testing.T) {
	archive := archiveOf(t, tar.Header{Name: "shop/Chart.yaml"})
	url := start(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.String() {
		case "/team/charts/index.yaml?sig=sesame":
			_, _ = fmt.Fprintf(w, "entries: {shop: [{version: 1.0.0, digest: %s, urls: [shop.tgz]}]}", strings.Repeat("a", 64))
		case "/team/charts/shop.tgz?sig=sesame":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(archive)
		default:
			http.NotFound(w, r)
		}
	})
	chart := ListedChart{Repository: url + "/team/charts?sig=sesame", Name: "shop"}
	path, err := save(t, chart)
	must(t, err)
	if got, err := os.ReadFile(path); !bytes.Equal(got, archive) {
		t.Errorf("the archive has changed: %v", err)
	}

	chart.ChecksDigest = true
	if _, err := save(t, chart); err == nil || !strings.Contains(err.Error(), "digest") {
		t.Errorf("with a stale digest, got %v", err)
	}

	chart.Repository = url + "/other?sig=sesame"
	_, err = (&Cache{Folder: t.TempDir(), IsOnline: true}).Get(t.Context(), chart)
	if said := fmt.Sprint(chart, err); !strings.Contains(said, "404") || strings.Contains(said, "sesame") {
		t.Errorf("got %s", said)
	}
}
