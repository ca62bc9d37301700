package edit

import (
	"regexp"
	"strings"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/manifest"
)

var (
	action = regexp.MustCompile(`\{\{.*?\}\}`)
	// token matches a name, a key or an API version.
	token = regexp.MustCompile(`[\pL\pN_./-]+`)
)

// replace changes the first mention of a word from a location on. In a name that a template puts together, it changes the part that is written out.
func (t *Text) replace(at manifest.Location, written, meant string) []splice {
	before, after, offset := t.around(at.Line, at.Column)
	if strings.Contains(meant, "\n") {
		if strings.Trim(before, " -") != "" || !strings.HasPrefix(after, written+":") {
			return nil
		}
		return []splice{{offset, offset + len(written), strings.ReplaceAll(meant, "\n", t.lineEnd+strings.Repeat(" ", len(before)))}}
	}
	blanked := action.ReplaceAllStringFunc(before+after, func(text string) string { return strings.Repeat("{", len(text)) })
	after, _, _ = strings.Cut(blanked[len(before):], " #")
	if found := mentions(token, after, written); len(found) > 0 {
		return []splice{{offset + found[0], offset + found[0] + len(written), meant}}
	}
	written, meant = suggest.DifferingWords(written, meant)
	if found := mentions(suggest.Word, after, written); len(found) == 1 {
		return []splice{{offset + found[0], offset + found[0] + len(written), meant}}
	}
	return nil
}

func mentions(unit *regexp.Regexp, text, wanted string) (offsets []int) {
	for _, match := range unit.FindAllStringIndex(text, -1) {
		if text[match[0]:match[1]] == wanted {
			offsets = append(offsets, match[0])
		}
	}
	return offsets
}
