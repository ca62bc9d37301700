package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rendered"
)

func TestTheCommentOfALargeChangeFits(t *testing.T) {
	var diff rendered.Diff
	var checked finding.Result
	for i := range 400 {
		name := fmt.Sprintf("web-%d", i)
		lines := slices.Repeat([]string{"+ " + strings.Repeat("`", i%40)}, 400-i)
		diff.Changes = append(diff.Changes, rendered.Change{
			Object: manifest.Ref{Kind: "Deployment", Name: name}, Action: rendered.Actions[i%len(rendered.Actions)],
			Places: []rendered.Place{{Cluster: "eu", Install: "<&> " + name}}, Fields: []rendered.Field{{Path: name, Lines: lines[:min(len(lines), 250)]}},
			Images: []rendered.ImageChange{{After: name}}, Restarts: []string{"image"},
		})
		found := finding.Finding{Rule: "invalid-value", Severity: finding.Error, Message: name + " is refused"}
		checked.Findings, diff.Findings = append(checked.Findings, found), append(diff.Findings, found)
	}
	page := markdownDiff(diff, checked)
	if len(page) > longestPage+500 {
		t.Errorf("the comment has %d bytes", len(page))
	}
	for _, want := range []string{"web-0 is refused", "**Will restart**", "@@ Deployment web-0: added @@", "There is no room in a comment for"} {
		if !strings.Contains(page, want) {
			t.Errorf("the comment lacks %q", want)
		}
	}
	if opened, closed := strings.Count(page, "<details"), strings.Count(page, "</details>"); opened != closed {
		t.Errorf("%d sections are opened, and %d closed", opened, closed)
	}
}
