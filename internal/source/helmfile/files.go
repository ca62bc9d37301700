package helmfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/plain"
)

func pathIn(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

// glob also finds a path that only looks like a pattern.
func glob(pattern string) []string {
	if disk.Exists(pattern) {
		return []string{pattern}
	}
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	return paths
}

func (r *reader) open(path string) (*manifest.File, error) {
	if !r.Bounds.Holds(path) {
		return nil, fmt.Errorf("read %s: %w", path, bounds.ErrOutside)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	data, err := disk.Read(path)
	return manifest.NewFile(path, data), err
}

// mayAppear reports whether a path that is missing here may exist where helmfile runs.
func (r *reader) mayAppear(path string) bool {
	if !r.Bounds.Holds(path) || r.IsIgnored != nil && r.IsIgnored(path) {
		return true
	}
	for !disk.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	// A submodule that is not checked out is an empty folder.
	children, err := os.ReadDir(path)
	return err == nil && len(children) == 0
}

// remote is what helmfile downloads: "https://...", "git::..." and the like.
var remote = regexp.MustCompile(`^\w+::|^[\w+]+://`)

// wanted is some files that a helmfile names.
type wanted struct {
	what, pattern string
	at            node
	isOptional    bool
	// isAfterHook means that a hook runs first, and may write the file.
	isAfterHook bool
}

// isLenient reports whether a missingFileHandler goes on without the file.
func isLenient(handler node) bool { return handler.text() != "" && handler.text() != "Error" }

// find returns the files that are at hand. It reports those that are surely missing, and adds the others to a doubt.
func (s *state) find(w wanted, d *doubt) []string {
	pattern := pathIn(s.folder, w.pattern)
	switch {
	case hasStandIn(w.pattern) || secretReference.MatchString(w.pattern):
		d.add(onBranch)
		return nil
	case remote.MatchString(w.pattern), strings.Contains(w.pattern, "{{"), !s.Bounds.Holds(pattern):
		d.add(onFile)
		return nil
	}
	paths := glob(pattern)
	for _, path := range paths {
		s.uses[path] = true
	}
	switch {
	case len(paths) > 0:
	case w.isAfterHook || s.mayAppear(pattern):
		d.add(onFile)
	case !w.isOptional:
		s.fail(s.missing(w), d)
	}
	return paths
}

func (s *state) missing(w wanted) fault {
	found := rule.InvalidHelmfile.New("the %s %s does not exist", w.what, w.pattern).
		InFile(s.at(w.at)).
		WithFix("correct the path, which starts at %s", s.folder)
	if likely, isNear := suggest.File(pathIn(s.folder, w.pattern)); isNear {
		found = found.WithFix("did you mean %s?", filepath.Join(filepath.Dir(w.pattern), likely))
	}
	return fault{Finding: found}
}

// readValues returns a file of values, rendered if it is a template, and its documents. The file is nil if it cannot be had.
func (s *state) readValues(path string, within scope, d *doubt) (*manifest.File, []node) {
	file, err := s.open(path)
	if err != nil {
		d.add(onFile)
		return nil, nil
	}
	if _, isEncrypted := plain.StandsIn(file.Text); isEncrypted {
		d.add(onBranch)
		return nil, nil
	}
	if strings.HasSuffix(path, templateExtension) {
		rendered, own, failure := s.render(file, within)
		if d.add(own); failure != nil {
			s.fail(*failure, d)
			return nil, nil
		}
		file = rendered
	}
	tops, broken := s.parse(file)
	if broken != nil {
		if hasStandIn(file.Text) {
			d.add(onBranch)
		}
		s.fail(fault{Finding: *broken}, d)
		return nil, nil
	}
	return file, tops
}
