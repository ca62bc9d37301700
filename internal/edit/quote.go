package edit

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/manifest"
)

var (
	// printedValue matches a line whose whole value is one action, and captures its pipeline.
	printedValue = regexp.MustCompile(`^(?:[^#]*:|\s*-)\s+"?\{\{\s*([^-\s{}][^{}]*?)\s*-?\}\}"?\s*(?:#.*)?$`)
	// printsYAML matches a pipeline that keeps the type of a value, or that holds more than one.
	printsYAML     = regexp.MustCompile(`\b(?:to(?:Yaml|Json|RawJson|PrettyJson)|n?indent)\b`)
	plainScalar    = regexp.MustCompile(`^([\w.+-]+)(?:\s*[,\]}]|\s+#|\s*$)`)
	quotedScalar   = regexp.MustCompile(`^(?:"[\w.+-]+"|'[\w.+-]+')`)
	numberOrSwitch = regexp.MustCompile(`(?i)^(?:[^{]*:|\s*-)\s+([-+.\d][\w.+-]*|y|n|yes|no|on|off|true|false)\s*(?:#.*)?$`)
	// printsAsTyped does not match 1.10, yes or 10485760, of which a template makes 1.1, true and 1.048576e+07.
	printsAsTyped = regexp.MustCompile(`^(?:true|false|-?(?:0|[1-9]\d{0,5})(?:\.\d{0,3}[1-9])?)$`)
)

// whereTyped returns the lines that decide on the type of a value. A template that prints a value drops the quotes that the values have,
// and the value needs them all the same if it would not be printed as it is typed.
func whereTyped(at manifest.Location, related []manifest.Related) []manifest.Location {
	all := []manifest.Location{at}
	for _, r := range related {
		all = append(all, r.Location)
	}
	i := slices.IndexFunc(all, func(at manifest.Location) bool {
		return printedValue.MatchString(at.Text) && !printsYAML.MatchString(at.Text)
	})
	if i < 0 {
		return all[:1]
	}
	lines := []manifest.Location{all[i]}
	for _, value := range all {
		match := numberOrSwitch.FindStringSubmatchIndex(value.Text)
		if match != nil && !printsAsTyped.MatchString(value.Text[match[2]:match[3]]) {
			value.Column = utf8.RuneCountInString(value.Text[:match[2]]) + 1
			lines = append(lines, value)
		}
	}
	return lines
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
