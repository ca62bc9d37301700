package gitops

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/source/fetch"
)

// A Checkout is the repository that is being checked.
type Checkout struct {
	// Root is spelt like the path that the user gave.
	Root string
	// IsGuess means that there is no repository, so that Root may be wrong.
	IsGuess bool
	// HasMore means that only a part of it is being checked.
	HasMore bool
	Remotes []string
	// Sources are what .berth.yaml says is on disk.
	Sources []config.Source
	// inferred are the sources whose paths the checkout has.
	inferred []config.Source
}

// CheckoutOf finds the checkout that a path lies in.
func CheckoutOf(ctx context.Context, path string, sources []config.Source) Checkout {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	var above []string
	for at := filepath.Clean(path); len(above) == 0 || disk.Identity(at) != disk.Identity(above[len(above)-1]); at = filepath.Join(at, "..") {
		above = append(above, at)
	}
	holding := func(name string) int {
		return slices.IndexFunc(above, func(folder string) bool { return disk.Exists(filepath.Join(folder, name)) })
	}
	if i := holding(".git"); i >= 0 {
		return Checkout{Root: above[i], HasMore: i > 0, Remotes: fetch.RemotesOf(ctx, above[i]), Sources: sources}
	}
	i := holding(sourceignore.IgnoreFile)
	if i < 0 {
		i = slices.IndexFunc(above[:len(above)-1], func(folder string) bool { return filepath.Base(disk.Identity(folder)) == "clusters" }) + 1
	}
	return Checkout{Root: above[i], IsGuess: true, HasMore: i > 0, Sources: sources}
}

// folderOf returns where a source is on disk. Its name is NAMESPACE/NAME, or empty.
func (c Checkout) folderOf(url, name string) (folder string, isAtHand bool) {
	for _, known := range slices.Concat(c.Sources, c.inferred) {
		if names(known, url, name) {
			return known.Path, true
		}
	}
	return c.Root, name == ownSource+"/"+ownSource || c.isRemote(url)
}

// isInferred reports whether only the paths that are asked of a source show that it is on disk.
func (c Checkout) isInferred(url, name string) bool {
	return slices.ContainsFunc(c.inferred, func(known config.Source) bool { return names(known, url, name) })
}

func names(known config.Source, url, name string) bool {
	return url != "" && normalURL(known.URL) == normalURL(url) || name != "" && known.Name == name
}

// isRemote also takes the same owner and name on another host, which is a mirror or an alias of SSH.
func (c Checkout) isRemote(url string) bool {
	_, path, _ := strings.Cut(normalURL(url), "/")
	return url != "" && !strings.HasPrefix(url, "oci://") && slices.ContainsFunc(c.Remotes, func(remote string) bool {
		_, remotePath, _ := strings.Cut(normalURL(remote), "/")
		return normalURL(remote) == normalURL(url) || remotePath == path && strings.Contains(path, "/")
	})
}

var (
	urlParts = regexp.MustCompile(`^(?:[\w+]+://)?(?:[^/]*@)?([^/:]+)(?::\d+/|[:/])/*(.*?)(?:\.git)?/*$`)
	// hostingWords are what Azure DevOps and Bitbucket Server put into the path for one protocol and not for the other.
	hostingWords = regexp.MustCompile(`^(?:v3|scm)/|_git/`)
)

// normalURL is the same for the SSH and the HTTP address of one repository.
func normalURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	parts := urlParts.FindStringSubmatch(url)
	if parts == nil {
		return url
	}
	return parts[1] + "/" + hostingWords.ReplaceAllString(parts[2], "")
}

// relative returns a path as the repository's objects write it.
func (c Checkout) relative(path string) string {
	relative, _ := filepath.Rel(disk.Identity(c.Root), disk.Identity(path)) // both are absolute
	return filepath.ToSlash(relative)
}
