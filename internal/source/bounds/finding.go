package bounds

import (
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// Unread reports what is not checked because it needs a path out of bounds.
// That is a warning where the user's own installer would read the path.
func (b Bounds) Unread(what, path string) finding.Finding {
	found := rule.NotChecked.New("%s was not checked: it needs %s, which leads outside the given paths and their repository", what, path).
		As(finding.Warning).WithFix("move the file inside or, if you trust this install, name its folder as one more path")
	if b.IsSource {
		found = rule.SourceUnavailable.New("%s needs %s, which leads outside its source", what, path).WithFix("put the file into the source")
	}
	return found.InFile(manifest.Location{File: path})
}
