package logs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The names that logging libraries give to the parts of an entry.
var (
	levelKeys   = []string{"level", "severity", "lvl", "log.level", "levelname", "@level", "L", "s"}
	messageKeys = []string{"msg", "message", "@message", "M", "event"}
	errorKeys   = []string{"error", "err", "Error", "error.message", "err.message", "exception", "attr.error"}
	timeKeys    = []string{"time", "ts", "timestamp", "@timestamp", "T"}
)

// take fills an entry from the fields of a structured line.
func (e *Entry) take(fields map[string]string) {
	pop := func(keys []string) string {
		for _, key := range keys {
			if value := fields[key]; value != "" && value != "<nil>" && value != "null" {
				delete(fields, key)
				return value
			}
		}
		return ""
	}
	if level, isNamed := levelNamed(pop(levelKeys)); isNamed {
		e.Level = level
	}
	e.Message, e.Error = cmp.Or(e.Message, pop(messageKeys)), pop(errorKeys)
	if written := pop(timeKeys); e.Time.IsZero() {
		e.Time, _ = time.Parse(time.RFC3339Nano, written) // any other form leaves it unknown
	}
	if e.Level == Plain && e.Error != "" {
		e.Level = Error
	}
	e.Fields = fields
}

func readJSON(entry *Entry, line string) bool {
	fields, isObject := jsonFields(line)
	if !isObject {
		fields = fieldsOfCutJSON(line)
	}
	if len(fields) == 0 {
		return false
	}
	entry.take(fields)
	return entry.Text() != ""
}

var jsonPair = regexp.MustCompile(`"([\w.@]+)": ?("(?:[^"\\]|\\.)*"?)`)

// fieldsOfCutJSON returns the strings of an entry whose end was lost.
func fieldsOfCutJSON(line string) map[string]string {
	if !strings.HasPrefix(strings.TrimSpace(line), `{"`) {
		return nil
	}
	fields := map[string]string{}
	for _, pair := range jsonPair.FindAllStringSubmatch(line, -1) {
		fields[pair[1]], _ = cutValue(pair[2])
	}
	return fields
}

func jsonFields(text string) (map[string]string, bool) {
	var object map[string]any
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || json.Unmarshal([]byte(text), &object) != nil {
		return nil, false
	}
	fields := make(map[string]string, len(object))
	flatten(fields, "", object)
	return fields, true
}

func flatten(fields map[string]string, prefix string, object map[string]any) {
	for key, value := range object {
		switch value := value.(type) {
		case map[string]any:
			flatten(fields, prefix+key+".", value)
		case string:
			fields[prefix+key] = value
		default:
			fields[prefix+key] = fmt.Sprint(value)
		}
	}
}

var klogHeader = regexp.MustCompile(`^\s*([IWEF])\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ [^ \]]+\] `)

func readKlog(entry *Entry, line string) bool {
	match := klogHeader.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	rest := line[len(match[0]):]
	// Older releases of controller-runtime put the logger's name first, and name the message's key.
	if at := strings.Index(rest, `"msg"=`); at >= 0 {
		rest = rest[at:]
	} else if name, message, isNamed := strings.Cut(rest, `: "`); isNamed && !strings.Contains(name, " ") {
		rest = `"` + message
	}
	message, pairs := cutValue(rest)
	switch {
	case strings.HasPrefix(pairs, "="):
		entry.take(readPairs(rest))
	case strings.HasPrefix(rest, `"`):
		entry.Message = message
		entry.take(readPairs(pairs))
	default:
		entry.Message = rest
	}
	entry.Level, _ = levelNamed(match[1])
	return true
}

// zapLine has a time, a level, and then columns of which the last may be JSON. A copy from a terminal has spaces for its tabs.
var (
	zapLine   = regexp.MustCompile(`^\s*(\d[\d.e+:TZ-]+(?:\t| {2,})| *)([A-Za-z]{4,7})(?:\t| {2,})(.*)`)
	zapColumn = regexp.MustCompile(`\t| {2,}`)
)

func readZap(entry *Entry, line string) bool {
	match := zapLine.FindStringSubmatch(line[:min(len(line), 80)])
	if match == nil {
		return false
	}
	level, isNamed := levelNamed(match[2])
	if !isNamed {
		return false
	}
	rest := line[min(len(line), 80)-len(match[3]):]
	fields := map[string]string{}
	if at := strings.Index(rest, `{"`); at > 0 {
		if read, isObject := jsonFields(rest[at:]); isObject {
			fields, rest = read, rest[:at]
		}
	}
	columns := zapColumn.Split(strings.TrimSpace(rest), -1)
	for len(columns) > 1 && !strings.Contains(columns[0], " ") {
		columns = columns[1:] // the logger's name, and the caller
	}
	fields["time"], entry.Message = strings.TrimSpace(match[1]), strings.Join(columns, " ")
	entry.take(fields)
	entry.Level = level
	return true
}

var logfmtKeys = []string{"msg=", "level=", "err=", "rror="}

func readLogfmt(entry *Entry, line string) bool {
	if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); !strings.Contains(first, "=") || !containsAny(line, logfmtKeys) {
		return false
	}
	entry.take(readPairs(line))
	return entry.Text() != ""
}

// readPairs reads key=value pairs, in which either side may be quoted and a value may be JSON.
func readPairs(text string) map[string]string {
	fields := map[string]string{}
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var key string
		if end := strings.IndexAny(text, "= "); text[0] == '"' || end < 0 {
			key, text = cutValue(text)
		} else {
			key, text = text[:end], text[end:]
		}
		rest, hasValue := strings.CutPrefix(text, "=")
		if !hasValue {
			continue
		}
		var object map[string]any
		if decoder := json.NewDecoder(strings.NewReader(rest)); strings.HasPrefix(rest, `{"`) && decoder.Decode(&object) == nil {
			flatten(fields, key+".", object)
			text = rest[decoder.InputOffset():]
		} else {
			fields[key], text = cutValue(rest)
		}
	}
	return fields
}

// cutValue takes a quoted string or a word off the start of a text.
func cutValue(text string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return value, text[len(quoted):]
	}
	if cutShort, isQuoted := strings.CutPrefix(text, `"`); isQuoted {
		return strings.ReplaceAll(cutShort, `\"`, `"`), ""
	}
	end := strings.IndexByte(text+" ", ' ')
	return text[:end], text[end:]
}
