package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/manifest"
)

var (
	action = regexp.MustCompile(`\{\{.*?\}\}`)
	// token matches a name, a key or an API version, and word a part of one.
	token = regexp.MustCompile(`[\pL\pN_./-]+`)
	word  = regexp.MustCompile(`[\pL\pN]+|[^\pL\pN]`)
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
	written, meant = differingWords(written, meant)
	if found := mentions(word, after, written); len(found) == 1 {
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

// differingWords leaves out the words with which two names both start or end.
func differingWords(a, b string) (string, string) {
	x, y := word.FindAllString(a, -1), word.FindAllString(b, -1)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return strings.Join(x, ""), strings.Join(y, "")
}

var (
	// printedValue matches a line whose whole value is one action, and captures its pipeline.
	printedValue = regexp.MustCompile(`^(?:[^#]*:|\s*-)\s+"?\{\{\s*([^-\s{}][^{}]*?)\s*-?\}\}"?\s*(?:#.*)?$`)
	// printsYAML matches a pipeline that keeps the type of a value, or that holds more than one.
	printsYAML   = regexp.MustCompile(`\b(?:to(?:Yaml|Json|RawJson|PrettyJson)|n?indent)\b`)
	plainScalar  = regexp.MustCompile(`^([\w.+-]+)(?:\s*[,\]}]|\s+#|\s*$)`)
	quotedScalar = regexp.MustCompile(`^(?:"[\w.+-]+"|'[\w.+-]+')`)
)

// whereTyped returns the line that decides on the type of a value. A template that prints a value drops the quotes that the values have.
func whereTyped(at manifest.Location, related []manifest.Related) manifest.Location {
	i := slices.IndexFunc(related, func(r manifest.Related) bool {
		return printedValue.MatchString(r.Location.Text) && !printsYAML.MatchString(r.Location.Text)
	})
	if i < 0 || printedValue.MatchString(at.Text) {
		return at
	}
	return related[i].Location
}

func (t *Text) quote(at manifest.Location) []splice {
	line := t.lines[at.Line-1]
	if match := printedValue.FindStringSubmatchIndex(line); match != nil && !printsYAML.MatchString(line) {
		end := t.starts[at.Line-1] + match[3]
		return []splice{{end, end, " | quote"}}
	}
	before, after, offset := t.around(at.Line, at.Column)
	match := plainScalar.FindStringSubmatch(after)
	if match == nil || strings.Contains(before, "{{") {
		return nil
	}
	end := offset + len(match[1])
	return []splice{{offset, offset, `"`}, {end, end, `"`}}
}

func (t *Text) unquote(at manifest.Location) []splice {
	before, after, offset := t.around(at.Line, at.Column)
	match := quotedScalar.FindString(after)
	// Without its quotes, YAML reads 0123 as octal.
	if match == "" || strings.Contains(before, "{{") || match[1] == '0' && len(match) > len(`"0"`) {
		return nil
	}
	end := offset + len(match)
	return []splice{{offset, offset + 1, ""}, {end - 1, end, ""}}
}
