package generated

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Counterpart returns what another state of a text has in the place of a generated part. The rest of the
// text may differ too. The siblings are the other generated parts of the text, and may include the part.
func Counterpart(part, text, other string, siblings []string) (string, bool) {
	before, after, isIn := strings.Cut(text, part)
	switch {
	case !isIn, part == "", other == "":
		return "", false
	case part == text:
		return other, true
	}
	siblings = slices.DeleteFunc(slices.Clone(siblings), func(sibling string) bool { return sibling == part || sibling == "" })
	for _, pattern := range patternsAround(before, part, after, siblings) {
		expression, err := regexp.Compile(pattern)
		if err != nil {
			continue // the text is not UTF-8, or its line is too long
		}
		// Where a pattern fits several places, such as the password of each section, the position decides.
		here, there := expression.FindAllStringSubmatch(text, -1), expression.FindAllStringSubmatch(other, -1)
		i := slices.IndexFunc(here, func(match []string) bool { return match[1] == part })
		if i >= 0 && len(here) == len(there) {
			return there[i][1], true
		}
	}
	return "", false
}

var (
	// lastWord is the end of a text from its last word on, such as `password: "`.
	lastWord = regexp.MustCompile(`[\w.-]+[^\w\n]*\z`)
	// settingValue is a value up to the next white space or delimiter.
	settingValue = `[^\s"',;<@&]+`
)

// patternsAround returns expressions whose group matches the part, the one with the most context first.
func patternsAround(before, part, after string, siblings []string) []string {
	if strings.HasPrefix(part, "-----BEGIN ") {
		return []string{`(?s)(-----BEGIN .+?-----END [A-Z0-9 ]+-----)`}
	}
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, "\n")
	literal := func(text string) string {
		text = regexp.QuoteMeta(text)
		for _, sibling := range siblings {
			text = strings.ReplaceAll(text, regexp.QuoteMeta(sibling), `.+?`)
		}
		return text
	}
	sameLength := fmt.Sprintf(`(\S{%d})`, utf8.RuneCountInString(part))
	if strings.TrimSpace(before+after) == "" {
		return []string{`(?m)^` + before + sameLength + after + `$`, `\A\s*(\S+)\s*\z`}
	}
	patterns := []string{`(?m)^` + literal(before) + `(.+?)` + literal(after) + `$`}
	if label := lastWord.FindString(before); label != "" {
		// The rest of the line has changed, such as the host in a URL.
		patterns = append(patterns, `\b`+literal(label)+`(`+settingValue+`)`)
	}
	if before != "" && after != "" {
		// So has the word before it, such as the user in a URL.
		patterns = append(patterns, regexp.QuoteMeta(before[len(before)-1:])+sameLength+regexp.QuoteMeta(after[:1]))
	}
	return patterns
}
