package redact

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A normalized text has its escapes decoded, and lacks the characters that quoting, folding and indenting add or change.
// A secret then reads the same in JSON, YAML, Go, HTML and a URL, however often it was quoted.
type normalized struct {
	text string
	// origins has, for each byte of text, the bytes of the original that it stands for.
	origins []origin
}

type origin struct{ start, end int32 }

func isDropped(c byte) bool { return c <= ' ' || c == '"' || c == '\'' || c == '\\' || c == '+' }

// isNormal reports whether normalize would leave a text as it is.
func isNormal(text string) bool {
	for i := range len(text) {
		if isDropped(text[i]) || text[i] == '%' || text[i] == '&' {
			return false
		}
	}
	return true
}

func normalize(text string) normalized {
	kept := make([]byte, 0, len(text))
	origins := make([]origin, 0, len(text))
	for i := 0; i < len(text); {
		decoded, length := unescape(text[i:])
		for j := range len(decoded) {
			if !isDropped(decoded[j]) {
				kept = append(kept, decoded[j])
				origins = append(origins, origin{int32(i), int32(i + length)})
			}
		}
		i += length
	}
	return normalized{string(kept), origins}
}

// original returns the span of the original text that a span of this one stands for.
func (n normalized) original(s span) span {
	return span{int(n.origins[s.start].start), int(n.origins[s.end-1].end)}
}

var (
	backslashEscape = regexp.MustCompile(`^\\{1,8}(?:u([dD][89abAB]\w\w)\\+u(\w{4})|([abfnrtv]|x\w\w|u\w{4}|U\w{8}))`)
	htmlEntity      = regexp.MustCompile(`^&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x\w\w);`)
)

// unescape decodes the escape or else the byte at the start of a text, and returns how many bytes that takes.
func unescape(text string) (decoded string, length int) {
	switch text[0] {
	case '\\':
		return unescapeBackslash(text)
	case '%':
		code, err := strconv.ParseUint(text[1:min(len(text), 3)], 16, 8)
		if err == nil && len(text) >= 3 {
			return string([]byte{byte(code)}), 3
		}
	case '&':
		entity := htmlEntity.FindString(text)
		if entity != "" {
			return html.UnescapeString(entity), len(entity)
		}
	}
	return text[:1], 1
}

func unescapeBackslash(text string) (decoded string, length int) {
	if strings.HasPrefix(text, `\"`) {
		return "", 2
	}
	match := backslashEscape.FindStringSubmatch(text)
	if match == nil {
		return "", 1
	}
	if match[1] != "" {
		high, _ := strconv.ParseUint(match[1], 16, 16) // what is no number decodes to U+FFFD
		low, _ := strconv.ParseUint(match[2], 16, 16)
		return string(utf8.AppendRune(nil, utf16.DecodeRune(rune(high), rune(low)))), len(match[0])
	}
	decoded, err := strconv.Unquote(`"\` + match[3] + `"`)
	if err != nil {
		return "", 1
	}
	return decoded, len(match[0])
}
