package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/bounds"
)

// ignoreRules are the patterns of the .gitignore files above a point of a walk, the outermost first.
type ignoreRules []gitignore.Pattern

// ignoreRulesAbove returns the rules of the parents of an absolute folder, up to the root of its repository.
func ignoreRulesAbove(folder string) ignoreRules {
	top, _ := bounds.Repository(folder)
	var parents []string
	for at := folder; at != top; at = filepath.Dir(at) {
		parents = append(parents, filepath.Dir(at))
	}
	var rules ignoreRules
	for _, parent := range slices.Backward(parents) {
		rules = rules.with(parent)
	}
	if rules.match(folder, true) {
		return nil // the user asks for an ignored folder by name, such as one of rendered files
	}
	return rules
}

// with returns the rules that hold inside an absolute folder.
func (r ignoreRules) with(folder string) ignoreRules {
	path := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return r
	}
	// Like git, Berth goes on without a file that it cannot read.
	data, _ := disk.Read(path)
	r = slices.Clip(r)
	for line := range strings.SplitSeq(manifest.NewFile(path, data).Text, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			r = append(r, gitignore.ParsePattern(line, segments(folder)))
		}
	}
	return r
}

func (r ignoreRules) match(path string, isFolder bool) bool {
	return len(r) > 0 && gitignore.NewMatcher(r).Match(segments(path), isFolder)
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == filepath.Separator })
}
