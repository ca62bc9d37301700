package content

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/coredns/caddy/caddyfile"
	"github.com/pelletier/go-toml/v2"
	yamlv2 "go.yaml.in/yaml/v2"
	yamlnode "go.yaml.in/yaml/v4"

	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/plain"
)

// A Format is a syntax of files, named as in a sentence.
type Format string

// The formats that Berth parses.
const (
	YAML     Format = "YAML"
	JSON     Format = "JSON"
	TOML     Format = "TOML"
	Corefile Format = "Corefile syntax"
)

var formats = map[string]Format{".yaml": YAML, ".yml": YAML, ".json": JSON, ".toml": TOML}

// FormatOf returns the format that the name of a file tells, or "".
func FormatOf(name string) Format {
	if path.Base(name) == "Corefile" {
		return Corefile
	}
	return formats[strings.ToLower(path.Ext(name))]
}

var exampleName = regexp.MustCompile(`(?i)(?:^|[/._-])(?:examples?|samples?|templates?|tmpl|tpl|j2|dist)(?:$|[/._-])`)

// IsExample reports whether a name says that no program reads the file as it is.
func IsExample(name string) bool { return exampleName.MatchString(name) }

// ParseFile returns the syntax error of a file, whose name may start with that of its ConfigMap, as a folder.
// It returns nil for a format that it does not know, and where it cannot be sure.
func ParseFile(name, text string) *SyntaxError {
	format := FormatOf(name)
	// Most files are sound, and the largest are JSON.
	if format == "" || (format == JSON || format == YAML) && json.Valid([]byte(text)) {
		return nil
	}
	text = manifest.NewFile("", []byte(text)).Text
	var broken *SyntaxError
	switch format {
	case YAML:
		broken = parseYAML(text)
	case JSON:
		broken = parseJSON(name, text)
	case TOML:
		broken = parseTOML(text)
	case Corefile:
		broken = parseCorefile(text)
	}
	if broken == nil || IsExample(name) || isOpaque(text) || mayBeFilledIn(text, broken.Span.Line) {
		return nil
	}
	return broken
}

// isOpaque is true of binary data, and of one word: ciphertext, base64, or a reference to the content.
func isOpaque(text string) bool {
	text = strings.TrimSpace(text)
	return strings.ContainsAny(text, "\x00"+string(utf8.RuneError)) || !strings.ContainsAny(text, " \n{\"")
}

// unread has the YAML parser build no values.
type unread struct{}

func (unread) UnmarshalYAML(func(any) error) error { return nil }

// parseYAML reports what both parsers refuse: the one that most programs link, and the one that tells where.
func parseYAML(text string) *SyntaxError {
	var err error
	for decoder := yamlv2.NewDecoder(strings.NewReader(text)); err == nil; {
		err = decoder.Decode(&unread{})
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	err = nil
	for decoder := yamlnode.NewDecoder(strings.NewReader(text)); err == nil; {
		err = decoder.Decode(&yamlnode.Node{})
	}
	refusal, isRefused := errors.AsType[*yamlnode.LoadError](err)
	if !isRefused {
		return nil
	}
	at, opened := refusal.Mark, refusal.ContextMark
	if mayBeFilledIn(text, opened.Line, at.Line-1) {
		return nil
	}
	// The parser notices these only further on.
	if opened.Line != 0 && (strings.Contains(refusal.Message, "expected ':'") || strings.Contains(refusal.Message, "end of stream")) {
		at = opened
	}
	offset := offsetOf(text, at.Line, at.Column)
	before, after := lineAround(text, offset, offset)
	if alertTemplate.MatchString(before + after) {
		return &SyntaxError{restOfLine(text, offset), "YAML reads {{ as the start of a map", "quote the value"}
	}
	problem, fix := plain.Hint(&manifest.SyntaxError{Problem: refusal.Message, At: manifest.Location{Text: before + after}})
	return &SyntaxError{restOfLine(text, offset), problem, fix}
}

var (
	jsonComment = regexp.MustCompile(`(?m)(?:^|[\s,{\[])(?://|/\*)|^\s*#`)
	// lenientJSON names the files of .NET, editors and mcrouter, which allow a comma at the end of a list.
	lenientJSON = regexp.MustCompile(`(?i)(?:settings|[jt]sconfig|devcontainer)[^/]*$|mcrouter`)
)

// parseJSON takes a series of values too, as in JSON Lines.
func parseJSON(name, text string) *SyntaxError {
	var err error
	decoder := json.NewDecoder(strings.NewReader(text))
	for err == nil {
		err = decoder.Decode(&json.RawMessage{})
	}
	if errors.Is(err, io.EOF) || jsonComment.MatchString(text) {
		return nil
	}
	// Only a whole value gets an offset that counts from its start.
	start := int(decoder.InputOffset())
	refusal, isRefused := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), &json.RawMessage{}))
	if !isRefused || errors.Is(err, io.ErrUnexpectedEOF) {
		return &SyntaxError{restOfLine(text, len(text)), "it ends too early", "close each bracket and quote"}
	}
	offset := start + int(refusal.Offset) - 1
	before := strings.TrimRight(text[:offset], " \t\n")
	if !strings.HasSuffix(before, ",") || text[offset] != '}' && text[offset] != ']' {
		return &SyntaxError{restOfLine(text, offset), refusal.Error(), "look for a missing comma or quote; in a template, print values with toJson"}
	}
	if lenientJSON.MatchString(name) {
		return nil
	}
	return &SyntaxError{restOfLine(text, len(before)-1), "a comma follows the last item", "remove the comma"}
}

func parseTOML(text string) *SyntaxError {
	refusal, isRefused := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(text), &map[string]any{}))
	if !isRefused {
		return nil
	}
	line, column := refusal.Position()
	problem := strings.TrimPrefix(refusal.Error(), "toml: ")
	return &SyntaxError{restOfLine(text, offsetOf(text, line, column)), problem, "put text in quotes, and set each key and table once"}
}

var (
	// withoutLookups keeps the parser from reading this machine's files and variables.
	withoutLookups = strings.NewReplacer("import", "Import", "{$", "_$", "{%", "_%")
	corefileError  = regexp.MustCompile(`(?s)^:(\d+) - [^:]+: (.*)`)
)

func parseCorefile(text string) *SyntaxError {
	_, err := caddyfile.Parse("", strings.NewReader(withoutLookups.Replace(strings.ReplaceAll(text, "\r", ""))), nil)
	if err == nil {
		return nil
	}
	broken := &SyntaxError{Problem: err.Error(), Fix: "give each { its }, with a space before the { and the } on a line of its own"}
	if match := corefileError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // it is digits
		broken.Span, broken.Problem = restOfLine(text, offsetOf(text, line, 1)), match[2]
	}
	return broken
}
