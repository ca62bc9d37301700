package cli

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	ociregistry "github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"
)

// serve starts a chart repository, a registry and a git server at $HOST, for the login ada:sesame.
// What is in served/public needs no login.
// While there is a file "breaks", each download ends half way. HOST in the given files is filled in.
func serve(script *testscript.TestScript, _ bool, files []string) {
	git, err := exec.LookPath("git")
	script.Check(err)
	routes := http.NewServeMux()
	routes.Handle("/v2/", ociregistry.New(ociregistry.Logger(log.New(io.Discard, "", 0))))
	routes.Handle("/charts/", http.FileServer(http.Dir(script.MkAbs("served"))))
	routes.Handle("/public/", http.FileServer(http.Dir(script.MkAbs("served"))))
	routes.Handle("/git/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + script.MkAbs("served")}})
	breaks := script.MkAbs("breaks")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isPublic := strings.HasPrefix(r.URL.Path, "/public/")
		if user, password, _ := r.BasicAuth(); !isPublic && (user != "ada" || password != "sesame") {
			w.Header().Set("WWW-Authenticate", `Basic realm="all"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		recorded := httptest.NewRecorder()
		routes.ServeHTTP(recorded, r)
		body := recorded.Body.Bytes()
		isContent := strings.HasSuffix(r.URL.Path, ".tgz") || strings.Contains(r.URL.Path, "/blobs/") || strings.Contains(string(body), "PACK")
		if _, err := os.Stat(breaks); err == nil && isContent {
			body = body[:len(body)/2]
		}
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(body) // the client tells
	}))
	script.Defer(server.Close)
	host := strings.TrimPrefix(server.URL, "http://")
	script.Setenv("HOST", host)
	for _, file := range files {
		script.Check(os.WriteFile(script.MkAbs(file), []byte(strings.ReplaceAll(script.ReadFile(file), "HOST", host)), 0o600))
	}
}

// publish puts the chart in a folder into the repository and the registry: publish FOLDER VERSION.
func publish(script *testscript.TestScript, _ bool, args []string) {
	chart, err := loader.Load(script.MkAbs(args[0]))
	script.Check(err)
	folder := script.MkAbs("served/charts")
	chart.Metadata.Version = args[1]
	path, err := chartutil.Save(chart, folder)
	script.Check(err)
	index, err := repo.IndexDirectory(folder, "")
	script.Check(err)
	script.Check(index.WriteFile(filepath.Join(folder, "index.yaml"), 0o600))
	pusher, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptWriter(io.Discard), registry.ClientOptBasicAuth("ada", "sesame"))
	script.Check(err)
	_, err = pusher.Push([]byte(script.ReadFile(path)), script.Getenv("HOST")+"/oci/"+chart.Name()+":"+args[1])
	script.Check(err)
}
