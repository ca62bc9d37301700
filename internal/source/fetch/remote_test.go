package fetch

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	repo "helm.sh/helm/v4/pkg/repo/v1"
)

func TestSplitsABaseAsKustomizeDoes(t *testing.T) {
	for address, want := range map[string]struct {
		Remote
		within string
	}{
		"github.com/team/shop/config/default?ref=v1":       {Git{"https://github.com/team/shop", "v1", true}, "/config/default"},
		"https://git.example/a/b/shop.git/base?version=v1": {Git{"https://git.example/a/b/shop.git", "v1", true}, "/base"},
		"ssh://git@git.example/a/b/shop//../../base":       {Git{"ssh://git@git.example/a/b/shop", "", true}, "/base"},
		"git@git.example:team/shop?submodules=false":       {Git{URL: "git@git.example:team/shop"}, "/"},
		"https://git.example/team/shop/raw/all.yaml":       {File("https://git.example/team/shop/raw/all.yaml"), ""},
	} {
		if remote, within := Base(address); remote != want.Remote || within != want.within {
			t.Errorf("%s: got %#v, %s", address, remote, within)
		}
	}
}

func TestTrustsTheAuthorityThatHelmHasForARepository(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "entries: {shop: [{version: 1.0.0, urls: [shop.tgz]}]}")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	home := t.TempDir()
	t.Setenv("HELM_CONFIG_HOME", home)
	if _, err := ChartIn(server.URL, "shop", "").Find(t.Context()); err == nil {
		t.Error("an unknown authority is trusted")
	}

	authority, known := filepath.Join(home, "ca.pem"), repo.NewFile()
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	known.Add(&repo.Entry{Name: "team", URL: server.URL, CAFile: authority})
	must(t, known.WriteFile(filepath.Join(home, "repositories.yaml"), 0o600))
	if found, err := ChartIn("@team", "shop", "").Find(t.Context()); err != nil || found.Version != "1.0.0" {
		t.Errorf("got %+v, %v", found, err)
	}
}
