package fetch

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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
	withSubmodules, err := strconv.ParseBool(options.Get("submodules"))
	revision := cmp.Or(options.Get("ref"), options.Get("version"))
	return Git{URL: location, Revision: revision, WithSubmodules: withSubmodules || err != nil}, within
}

// IsHTTP reports whether an address is that of a web server.
func IsHTTP(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// Manifests are a file of them at an HTTP address. Any other content is an error.
type Manifests struct{ File }

func (m Manifests) key() string { return "manifests at " + m.String() }

// Find implements Remote.
func (m Manifests) Find(ctx context.Context) (Download, error) {
	data, err := Login{}.get(ctx, string(m.File), nil)
	if err == nil && !hasKind.Match(data) {
		err = errors.New("it holds no manifest")
	}
	return fileOf(data), err
}

// hasKind tells YAML or JSON with an object from the web page of a repository, which may quote one.
var hasKind = regexp.MustCompile(`\A\s*(?:[^<\s](?s:.*?))??\bkind"?\s*:`)
