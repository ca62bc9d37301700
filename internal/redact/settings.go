package redact

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// A setting is a key and its value in a text of any format, which may be broken or a mix of several.
type setting struct {
	key string
	// span is the value without its quotes.
	span
}

// valueIn returns the value with the escapes of its double quotes decoded.
func (s setting) valueIn(text string) string {
	value := text[s.start:s.end]
	unquoted, err := strconv.Unquote(`"` + value + `"`)
	if err != nil || text[s.start-1] != '"' {
		return value
	}
	return unquoted
}

// settingsIn yields each "key=value", "key: value" and "<key>value<" of a text, if the key is wanted.
// Of a pair such as {name: A, value: b}, the value has the name as its key. So has each line of a YAML block.
func settingsIn(text string, wants func(key string) bool) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		var name string
		offset := 0
		for line := range strings.Lines(text) {
			for _, next := range settingsInLine(strings.TrimRight(line, "\r\n"), wants) {
				next.start += offset
				next.end += offset
				value := text[next.start:next.end]
				switch {
				case next.key == "name", next.key == "key":
					name = value
				case next.key == "value" && name != "":
					next.key = name
					name = ""
				}
				found := []setting{next}
				if blockHeader.MatchString(value) && passwordKey.MatchString(next.key) {
					found = blockLines(text, offset+len(line), indentOf(line), next.key)
				}
				for _, each := range found {
					if !yield(each) {
						return
					}
				}
			}
			offset += len(line)
		}
	}
}

func anyKey(string) bool { return true }

// mayNamePassword is true also of the keys of a pair, whose name may be that of a password.
func mayNamePassword(key string) bool {
	return key == "name" || key == "value" || hasPasswordEnding(key)
}

var blockHeader = regexp.MustCompile(`^[|>][-+\d]*$`)

// indentOf counts the dash of a list and the sign of a diff as indentation.
func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-+")) }

// blockLines returns the lines from an offset on that are indented further than their key.
func blockLines(text string, offset, keyIndent int, key string) []setting {
	var lines []setting
	for line := range strings.Lines(text[offset:]) {
		indent := indentOf(line)
		length := len(strings.TrimRight(line, " \r\n"))
		if length > 0 && indent <= keyIndent {
			break
		}
		if length > indent {
			lines = append(lines, setting{key, span{offset + indent, offset + length}})
		}
		offset += len(line)
	}
	return lines
}

func settingsInLine(line string, wants func(key string) bool) []setting {
	var found []setting
	for i := 1; i < len(line); i++ {
		if line[i] != '=' && line[i] != ':' && line[i] != '>' {
			continue
		}
		next, isSetting := settingAt(line, i, wants)
		if isSetting && next.start < next.end {
			found = append(found, next)
		}
	}
	return found
}

// lineStart matches what may stand before a key that has its line to itself: indentation, a time, a comment sign.
var lineStart = regexp.MustCompile(`^(?:[\s\d:.TZ#+-]*|\s*export +)["']?$`)

// longestLineStart spares most keys that expression.
const longestLineStart = 80

// settingAt reads the setting around a separator.
func settingAt(line string, separator int, wants func(key string) bool) (setting, bool) {
	keyEnd := len(strings.TrimRight(line[:separator], ` "'\`))
	keyStart := widen(line[:keyEnd], span{keyEnd, keyEnd}, isInKey).start
	key := line[keyStart:keyEnd]
	before := line[:keyStart]
	if key == "" || !wants(key) || strings.HasSuffix(before, "=") && !hasPasswordEnding(key) {
		return setting{}, false
	}
	rest := line[separator+1:]
	if line[separator] == '>' {
		length := strings.Index(rest[:min(len(rest), longestValue)], "</")
		isElement := strings.HasSuffix(before, "<") && length > 0 && rest[0] != '<'
		return setting{key, span{separator + 1, separator + 1 + length}}, isElement
	}
	if line[separator] == '=' {
		rest = strings.TrimPrefix(rest, ">")
	}
	value := strings.TrimLeft(rest, " \t")
	start := len(line) - len(value)
	isSpaced := len(value) < len(rest)
	isQuotedKey := strings.ContainsAny(line[keyEnd:separator], `"'`)
	isColon := line[separator] == ':'
	hasLine := keyStart < longestLineStart && lineStart.MatchString(before)
	switch {
	case value == "", isColon && !isSpaced && !isQuotedKey:
		return setting{}, false
	case isColon && !isQuotedKey && strings.HasSuffix(before, "/"): // the end of a path, before an error
		return setting{}, false
	case !isColon && isSpaced && keyEnd == separator && !hasLine: // an empty value, before the next word
		return setting{}, false
	case isQuotedKey && isColon && !strings.HasSuffix(before, `"`) && !strings.HasSuffix(before, "'"):
		return setting{}, false
	}
	if quoted, isQuoted := quotedValue(line, start); isQuoted {
		return setting{key, quoted}, true
	}
	inFlow := isColon && strings.ContainsAny(lastCharacter(before), "{,")
	if isColon && !inFlow && isProse(value, before, hasLine) {
		return setting{}, false
	}
	return setting{key, span{start, start + bareLength(value, hasLine && (isColon || isSpaced), inFlow)}}, true
}

func isInKey(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '.' || c == '-' }

func lastCharacter(text string) string {
	text = strings.TrimRight(text, ` "'\`)
	return text[max(0, len(text)-1):]
}

// longestValue bounds the search for the end of a value.
const longestValue = 16 << 10

// quotedValue returns what stands in the quotes at an offset. Those may be escaped, as in JSON within JSON.
func quotedValue(line string, offset int) (span, bool) {
	escapes := len(line[offset:]) - len(strings.TrimLeft(line[offset:], `\`))
	start := offset + escapes + 1
	if start > len(line) || line[start-1] != '"' && line[start-1] != '\'' {
		return span{}, false
	}
	quote := line[offset:start]
	end := start
	for end < min(len(line), start+longestValue) {
		switch rest := line[end:]; {
		case quote == "'" && strings.HasPrefix(rest, "''"):
			end += 2
		case strings.HasPrefix(rest, quote):
			return span{start, end}, true
		case rest[0] == '\\' && quote != "'":
			end += 2
		default:
			end++
		}
	}
	return span{start, min(end, len(line))}, true
}

var (
	// proseWord matches the first word of an error that follows a colon.
	proseWord = regexp.MustCompile(`^(?:[A-Za-z][a-z]*(?:['-][a-z]+)?[,.;]?|[A-Z]{2,6}|\w+:|\d{3}|[(\[]\w+\W*)(?:\s|$)`)
	indented  = regexp.MustCompile(`^[-+]?\s[\s-]*$`)
)

// isProse tells "cannot read the token: permission denied" from a setting.
func isProse(value, before string, hasLine bool) bool {
	if !hasLine {
		return proseWord.MatchString(value[:min(len(value), longestLineStart)])
	}
	value, _, _ = strings.Cut(value, " #")
	return !indented.MatchString(before) && strings.Contains(strings.TrimSpace(value), " ") && proseWord.MatchString(value)
}

// bareLength returns the length of a value without quotes.
func bareLength(text string, takesLine, inFlow bool) int {
	text = text[:min(len(text), longestValue)]
	if takesLine {
		text, _, _ = strings.Cut(text, " #")
		return len(strings.TrimRight(text, " \t,"))
	}
	if text[0] == '[' || text[0] == '{' {
		return 0 // a list or a map, whose settings come next
	}
	ends := " \t\"'"
	if inFlow {
		ends = ",}]"
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		text = text[:end]
	}
	if next := nextSetting.FindStringIndex(text); next != nil {
		text = text[:next[0]]
	}
	return len(strings.TrimRight(text, " ,;\\`"))
}

// nextSetting matches the next parameter of a query or a connection string, and an escaped line break.
var nextSetting = regexp.MustCompile(`[&;,][\w.-]+=|\\n`)
