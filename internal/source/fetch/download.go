package fetch

import (
	"context"
	"net/http"
	"time"

	"k8s.io/client-go/transport"
)

const longestRequest = 2 * time.Minute

var web = &http.Client{Timeout: longestRequest}

// A Login is who asks a server. The zero value is nobody.
type Login struct {
	Username, Password string
	// DockerConfig is for a registry, in place of the two.
	DockerConfig []byte
	// isUser stands for what Helm and Docker have stored for a registry.
	isUser bool
	// certificates are those that "helm repo add" has stored for a repository.
	certificates transport.TLSConfig
}

// A Download is one version of some files, which have yet to be fetched.
type Download struct {
	// Digest changes with the content, if the server tells.
	Version, Digest string
	// Save puts the files into a folder, and returns the path to install from.
	Save func(ctx context.Context, folder string) (path string, err error)
}
