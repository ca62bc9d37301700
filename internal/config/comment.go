package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

const directive = "berth:ignore"

var (
	// quotedOrComment finds a line's comment by passing over its quoted strings. A line may be
	// a template's, so it cannot be parsed. A quote inside a word, as in "it's", opens nothing.
	quotedOrComment = regexp.MustCompile(`(?:^|[\s\[{(,:])(?:"(?:\\.|[^"\\])*"?|'(?:''|[^'])*'?)|(?:^|\s)(#.*)`)
	// ignoreComment takes a list of rules, or else nothing but a reason after "--" or "#".
	ignoreComment = regexp.MustCompile(`#\s*` + directive + `(?:\s+(\w[\w-]*(?:\s*,\s*[\w-]+)*)|\s*$|\s+(?:--|#)(?:\s|$))`)
)

// ignoredOn returns the rules that a line's comment silences. With none, it silences all.
func ignoredOn(line string) (rules []string, found bool) {
	if !strings.Contains(line, directive) {
		return nil, false
	}
	for _, token := range quotedOrComment.FindAllStringSubmatch(line, -1) {
		if match := ignoreComment.FindStringSubmatch(token[1]); match != nil {
			return strings.Fields(strings.ReplaceAll(match[1], ",", " ")), true
		}
	}
	return nil, false
}

func silencedByComment(f finding.Finding) bool {
	return slices.ContainsFunc(locations(f), func(at manifest.Location) bool {
		rules, found := ignoredOn(at.Text)
		return found && (len(rules) == 0 || slices.Contains(rules, f.Rule))
	})
}

// withCommentTypo says why a comment that was meant for the finding did not silence it.
func withCommentTypo(f finding.Finding) finding.Finding {
	for _, at := range locations(f) {
		rules, _ := ignoredOn(at.Text)
		if written, found := suggest.Closest(f.Rule, slices.Values(rules)); found {
			return f.WithRelated(at, "%s names %q, and this rule is %q", directive, written, f.Rule)
		}
	}
	return f
}

func locations(f finding.Finding) []manifest.Location {
	all := []manifest.Location{f.Location}
	for _, related := range f.Related {
		all = append(all, related.Location)
	}
	return all
}
