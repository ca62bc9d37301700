package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/berth-dev/berth/internal/manifest"
)

const (
	// deepestPart bounds files within files.
	deepestPart = 4
	// shortestPart is the length below which only a password's name makes a part of a file a secret.
	shortestPart = 6
)

// addParts adds what a program may print once it has taken a value apart.
func (s *Secrets) addParts(value string, r rank) {
	if s.depth == deepestPart {
		return
	}
	s.depth++
	defer func() { s.depth-- }()

	decoded, err := base64.StdEncoding.DecodeString(value)
	switch {
	case err == nil && isText(string(decoded)):
		s.AddValue("", string(decoded))
	case strings.ContainsRune(value, 0):
	case strings.HasPrefix(value, "-----BEGIN "):
		s.addLines(value, opaque)
	case s.addDocuments(value) && r != password && (strings.Contains(value, "\n") || json.Valid([]byte(value))):
		// YAML changes how some scalars are written, such as 0123.
		s.addSettings(value)
	default:
		s.addSettings(value)
		s.addLines(value, r)
	}
}

func isText(text string) bool {
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isUnprintable)
}

var iniSection = regexp.MustCompile(`(?m)^\[[\w .:-]+\]\s*\n\s*\S`)

// addDocuments adds the scalars of YAML or JSON, and reports whether the text is that.
func (s *Secrets) addDocuments(text string) bool {
	// A YAML parser takes the first section of an ini file for a list, and ignores the rest.
	if !strings.ContainsAny(text, ":[") || iniSection.MatchString(text) {
		return false
	}
	isStructured := true
	for _, document := range manifest.NewFile("", []byte(text)).Documents() {
		content, err := document.Decode()
		switch content.Value.(type) {
		case map[string]any, []any:
			s.AddParts("", content.Value)
		default:
			isStructured = isStructured && err == nil && content.Value == nil
		}
	}
	return isStructured
}

// addSettings adds the values of an ini, env, properties or XML file, a URL or a connection string.
func (s *Secrets) addSettings(text string) {
	for setting := range settingsIn(text, anyKey) {
		s.addPart(setting.key, setting.valueIn(text))
	}
	s.addCredentials(text)
}

// addPart adds one value of a file, unless it is as likely to stand in any other text.
func (s *Secrets) addPart(key, value string) {
	value = strings.TrimSpace(value)
	unquoted := strings.Trim(value, `"'`)
	switch {
	case holdsPassword(key, value):
		s.AddValue(key, value)
	case len(unquoted) < shortestPart, isShortWord(unquoted), shortPhrase.MatchString(unquoted), describes(key, unquoted):
	case strings.Contains(value, "://") && !strings.ContainsAny(value, " \n"):
		s.addURL(value)
	default:
		s.AddValue(key, value)
	}
}

// addURL adds the parts of a URL that may be tokens. Its host is needed to explain a failed connection.
func (s *Secrets) addURL(text string) {
	s.addCredentials(text)
	parsed, err := url.Parse(text)
	if err != nil {
		s.addRandomWords(text, opaque)
		return
	}
	s.addRandomWords(parsed.Path+"?"+parsed.RawQuery+"#"+parsed.Fragment, opaque)
}

// markup matches a line that has no value, or one that addSettings has read.
var markup = regexp.MustCompile(`^(?:-----(?:BEGIN|END) |\[[\w ".:-]+\]$|<[^>]*>|[\w.-]+:$` +
	`|(?:export |- )?["']?[A-Za-z_][\w.-]*["']?(?: *= *[^=\s]|: ))`)

// addLines adds each line, since a log has a prefix between them and an excerpt has only one.
func (s *Secrets) addLines(text string, r rank) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		isMarkup := markup.MatchString(line)
		switch {
		case strings.HasPrefix(line, "-----"), isMarkup && r != password:
			continue
		case strings.Contains(line, "://") && !strings.Contains(line, " "):
			s.addURL(line)
			continue
		case line != text && len(line) >= shortestPart && !isShortWord(line):
			s.values = append(s.values, secret{text: line, rank: r, isFragment: true})
		}
		if !pemLine.MatchString(line) {
			s.addRandomWords(line, r)
			s.addLastField(line)
		}
	}
}

var pemLine = regexp.MustCompile(`^[A-Za-z\d+/]{64,76}$`)

// addLastField adds the password of "user:password", which is how basic authentication and .pgpass write it.
func (s *Secrets) addLastField(line string) {
	i := strings.LastIndexByte(line, ':')
	if i > 0 && !strings.Contains(line, " ") {
		s.addPart("", line[i+1:])
	}
}

// random matches a word that has both letters and digits, or capitals in a row among small letters.
var random = regexp.MustCompile(`\pL\d+\pL|\pL\d{3}|\d{3}\pL|\d{8}|\p{Lu}{2}.*\p{Ll}|\p{Ll}.*\p{Lu}{2}`)

// addRandomWords adds what is left of a secret that a parser has split at a quote, a colon or a comma.
func (s *Secrets) addRandomWords(text string, r rank) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		if len(word) >= shortestPart && random.MatchString(word) {
			s.values = append(s.values, secret{text: word, rank: r, isFragment: true})
		}
	}
}
