package gitops

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/berth-dev/berth/internal/config"
	"github.com/berth-dev/berth/internal/source/bounds"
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
}

// CheckoutOf finds the checkout that a path lies in.
func CheckoutOf(ctx context.Context, path string, sources []config.Source) Checkout {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	var above []string
	for at := filepath.Clean(path); len(above) == 0 || bounds.Identity(at) != bounds.Identity(above[len(above)-1]); at = filepath.Join(at, "..") {
		above = append(above, at)
	}
	holding := func(name string) int {
		return slices.IndexFunc(above, func(folder string) bool { return bounds.Exists(filepath.Join(folder, name)) })
	}
	if i := holding(".git"); i >= 0 {
		return Checkout{Root: above[i], HasMore: i > 0, Remotes: fetch.RemotesOf(ctx, above[i]), Sources: sources}
	}
	i := holding(sourceignore.IgnoreFile)
	if i < 0 {
		i = slices.IndexFunc(above[:len(above)-1], func(folder string) bool { return filepath.Base(bounds.Identity(folder)) == "clusters" }) + 1
	}
	return Checkout{Root: above[i], IsGuess: true, HasMore: i > 0, Sources: sources}
}

// folderOf returns where a source is on disk. Its name is NAMESPACE/NAME, or empty.
func (c Checkout) folderOf(url, name string) (folder string, isAtHand bool) {
	isSame := func(other string) bool { return url != "" && normalURL(other) == normalURL(url) }
	for _, known := range c.Sources {
		if isSame(known.URL) || name != "" && known.Name == name {
			return known.Path, true
		}
	}
	return c.Root, name == ownSource+"/"+ownSource || slices.ContainsFunc(c.Remotes, isSame)
}

var urlParts = regexp.MustCompile(`^(?:\w+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/]*@)?([^/:]+):)/*(.*?)(?:\.git)?/*$`)

// normalURL is the same for the SSH and the HTTP address of one repository.
func normalURL(url string) string {
	return strings.ToLower(urlParts.ReplaceAllString(strings.TrimSpace(url), "$1$2/$3"))
}
