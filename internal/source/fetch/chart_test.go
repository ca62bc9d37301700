package fetch

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a server that wants the login "ada".
func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// publish serves three versions of the chart "shop", and logs Helm in to both servers.
func publish(t *testing.T) (repositoryURL, registryHost string) {
	t.Helper()
	home, folder := t.TempDir(), t.TempDir()
	for _, variable := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(variable, home)
	}
	repositoryURL = serve(t, http.FileServer(http.Dir(folder)))
	registryHost = strings.TrimPrefix(serve(t, ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0)))), "http://")
	pusher, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptWriter(io.Discard))
	must(t, err)
	must(t, pusher.Login(registryHost, registry.LoginOptBasicAuth("ada", "sesame"), registry.LoginOptPlainText(true)))
	for _, version := range []string{"1.0.0", "1.2.0", "2.0.0"} {
		path, err := chartutil.Save(&chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "shop", Version: version}}, folder)
		must(t, err)
		data, err := os.ReadFile(path)
		must(t, err)
		_, err = pusher.Push(data, registryHost+"/charts/shop:"+version)
		must(t, err)
	}
	index, err := repo.IndexDirectory(folder, repositoryURL)
	must(t, err)
	must(t, index.WriteFile(filepath.Join(folder, "index.yaml"), 0o600))
	must(t, os.MkdirAll(filepath.Join(home, "repository"), 0o750))
	must(t, index.WriteFile(filepath.Join(home, "repository", "team-index.yaml"), 0o600))
	known := repo.NewFile()
	known.Add(&repo.Entry{Name: "team", URL: repositoryURL, Username: "ada", Password: "sesame"})
	must(t, known.WriteFile(filepath.Join(home, "repositories.yaml"), 0o600))
	return repositoryURL, registryHost
}

func TestDownloadsWithHelmsSettings(t *testing.T) {
	repositoryURL, registryHost := publish(t)
	for _, c := range []Chart{
		{Reference: "team/shop"},
		{Reference: "shop", Repository: repositoryURL},
		{Reference: "oci://" + registryHost + "/charts/shop", PlainHTTP: true},
	} {
		c.Version = "1.x"
		if path, err := c.Download(t.TempDir()); err != nil || !c.IsRemote() || filepath.Base(path) != "shop-1.2.0.tgz" {
			t.Errorf("%+v: got %s, %v", c, path, err)
		}
		c.Version = "3.x"
		if _, err := c.Download(t.TempDir()); err == nil {
			t.Errorf("%+v: no error", c)
		}
	}
	if (Chart{Reference: "deploy/shop"}).IsRemote() {
		t.Error("a misspelt path is taken for a repository")
	}
}
