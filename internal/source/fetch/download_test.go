package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/berth-dev/berth/internal/base/limit"
)

func TestFindsAVersionWithTheGivenLoginAlone(t *testing.T) {
	repositoryURL, registryHost := publish(t)
	ada := Login{Username: "ada", Password: "sesame"}
	docker := Login{DockerConfig: fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, registryHost, base64.StdEncoding.EncodeToString([]byte("ada:sesame")))}
	artifact := func(version string, login Login) (Download, error) {
		return Artifact{URL: "oci://" + registryHost + "/charts/shop", Version: version, PlainHTTP: true, Login: login}.Find(t.Context())
	}
	for name, find := range map[string]func(string, Login) (Download, error){
		"registry": artifact,
		"repository": func(version string, login Login) (Download, error) {
			return ListedChart{Repository: repositoryURL, Name: "shop", Version: version, Login: login}.Find(t.Context())
		},
	} {
		for wanted, want := range map[string]string{"": "2.0.0", "1.x": "1.2.0", "1.0.0": "1.0.0"} {
			found, err := find(wanted, ada)
			must(t, err)
			path, err := found.Save(t.Context(), t.TempDir())
			must(t, err)
			if chart, err := loader.Load(path); err != nil || chart.Metadata.Version != want || found.Version != want || found.Digest == "" {
				t.Errorf("%s, %q: got %+v, %v", name, wanted, found, err)
			}
		}
		if _, err := find("3.x", ada); err == nil {
			t.Errorf("%s has a version 3", name)
		}
		// Helm is logged in, which must not count.
		if _, err := find("", Login{}); err == nil {
			t.Errorf("%s answers without a login", name)
		}
	}
	if _, err := artifact("", docker); err != nil {
		t.Error(err)
	}
}

func archiveOf(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var data bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	archive := tar.NewWriter(zipper)
	for _, header := range headers {
		must(t, archive.WriteHeader(&header))
		_, err := archive.Write(make([]byte, header.Size))
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipper.Close()))
	return data.Bytes()
}

func TestUnpacksOnlyPlainFilesWithinTheFolder(t *testing.T) {
	folder := t.TempDir()
	must(t, unpack(archiveOf(t, tar.Header{Name: "./base/a.yaml", Size: 3}), folder))
	if data, err := os.ReadFile(filepath.Join(folder, "base", "a.yaml")); len(data) != 3 {
		t.Error(err)
	}
	for want, header := range map[string]tar.Header{
		`"../a" is not a plain file`: {Name: "../a"},
		`"link" is not a plain file`: {Name: "link", Typeflag: tar.TypeSymlink, Linkname: "a"},
		"--limit archive=":           {Name: "a", Size: int64(limit.Archive.Max()) + 1},
	} {
		if err := unpack(archiveOf(t, header), t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
