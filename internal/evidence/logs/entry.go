// Package logs reads the log of a container: its entries, and the one that is the cause of a failure.
package logs

import (
	"strings"
	"time"
)

// A Level is how grave the program itself finds an entry.
type Level int

// The levels, the mildest first. Plain is that of a line that states none and reports no trouble.
const (
	Debug Level = iota
	Info
	Plain
	Warning
	Error
	Fatal
)

// An Entry is one record of a log. A stack trace is one entry.
type Entry struct {
	// Line is where it starts, counted from 0.
	Line int
	// Time is zero if the log does not tell it.
	Time  time.Time
	Level Level
	// Message and Error are the program's words, without time, level and source.
	Message, Error string
	// Fields are the other keys of a structured entry. Nested keys are joined by dots.
	Fields map[string]string
	// Frame is where a panic or an exception was raised.
	Frame string

	// hasHead means that its line starts with a time or a level, and so does not go on with the one before.
	hasHead bool
}

// Text returns all that the entry says.
func (e Entry) Text() string {
	if e.Error == "" || e.Message == "" {
		return e.Message + e.Error
	}
	return strings.TrimSuffix(e.Message, ":") + ": " + e.Error
}

// particularKeys are the fields that say what an entry is about.
var particularKeys = []string{"file", "filename", "path", "key", "field", "flag", "option", "value", "addr", "address", "host", "port", "url"}

// Particulars returns the fields that say which file, setting or address an entry is about, as KEY=VALUE.
func (e Entry) Particulars() string {
	var pairs []string
	for _, key := range particularKeys {
		if value := e.Fields[key]; value != "" && !strings.Contains(e.Text(), value) {
			pairs = append(pairs, key+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

// A Log is the entries of one run of a container, the oldest first.
type Log []Entry

func levelNamed(name string) (Level, bool) {
	switch strings.ToLower(name) {
	case "trace", "debug", "dbg", "trc", "fine", "d", "10", "20":
		return Debug, true
	case "info", "inf", "information", "notice", "note", "log", "i", "30":
		return Info, true
	case "warn", "warning", "wrn", "w", "40":
		return Warning, true
	case "error", "err", "eror", "erro", "severe", "e", "50":
		return Error, true
	case "fatal", "fata", "ftl", "panic", "dpanic", "crit", "critical", "emerg", "alert", "f", "60":
		return Fatal, true
	}
	return Plain, false
}
