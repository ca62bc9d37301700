package gitops

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

// A capture is a name in braces. In a pathPattern it stands for the name of one folder, and elsewhere for what it has matched.
var capture = regexp.MustCompile(`\{([A-Za-z_]\w*)\}`)

// captures has the folder that each name of a pathPattern has matched.
type captures map[string]string

func (c captures) fill(text string) string {
	return capture.ReplaceAllStringFunc(text, func(written string) string {
		if value, isSet := c[strings.Trim(written, "{}")]; isSet {
			return value
		}
		return written
	})
}

// matchCaptures returns nil for a text that does not fit the pattern.
func matchCaptures(pattern, text string) captures {
	fixed := capture.Split(pattern, -1)
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	expression, err := regexp.Compile("^" + strings.Join(fixed, "([^/]+)") + "$")
	if err != nil || !expression.MatchString(text) {
		return nil
	}
	found, values := captures{}, expression.FindStringSubmatch(text)[1:]
	for i, name := range capture.FindAllStringSubmatch(pattern, -1) {
		found[name[1]] = values[i]
	}
	return found
}

// capturesFor looks for the folder from which an entry of an ArtifactGenerator makes the artifact of a name. It returns nil if there is none.
func capturesFor(name string, generator *manifest.Object, item manifest.Path, sources map[string]tree) (captures, error) {
	alias, pattern, hasPattern := strings.Cut(generator.Text(spec("pathPattern")), "/")
	if !hasPattern {
		return captures{}, nil
	}
	t, isKnown := sources[alias]
	if !isKnown {
		return nil, nil
	}
	var found captures
	err := t.walk(t.root, func(file string, isFolder bool) error {
		folder, err := filepath.Rel(t.root, file)
		if folder = filepath.ToSlash(folder); err != nil || !isFolder {
			return err
		}
		if strings.Count(folder, "/") < strings.Count(pattern, "/") {
			return nil
		}
		if c := matchCaptures(pattern, folder); c != nil && strings.ToLower(c.fill(generator.Text(item.Child("name")))) == name {
			found = c
			return fs.SkipAll
		}
		return fs.SkipDir
	})
	return found, err
}
