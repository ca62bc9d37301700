package logs

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Fault is a kind of failure that programs report in words of their own.
type Fault int

// The faults. Each comment names the details that its clues may have.
const (
	// Unrecognized is an error that no pattern knows.
	Unrecognized Fault = iota
	// Aftermath is what a program says once something else has gone wrong.
	Aftermath
	// Harmless looks like trouble, and is none.
	Harmless

	Forbidden          // User, Verb, Resource, Group, Namespace
	ForbiddenSomething // a status of 403, and no more
	Escalation         // User
	NoSuchAPI          // Resource or Kind, Group
	NoSuchObject       // Resource, Name
	NoToken
	WebhookFails // Name
	AwaitsLease  // Namespace, Name

	Refused     // Host, Port
	TimedOut    // Host, Port
	NoSuchHost  // Host
	DNSDown     // Host
	Untrusted   // the peer's certificate
	LoginFailed // User
	ForwardLoop

	ReadOnly     // Path
	NoPermission // Path
	NoSuchFile   // Path
	IsFolder     // Path
	DiskFull     // Path
	NotPermitted
	TooManyFiles
	OutOfMemory

	WrongArchitecture // Path
	NoSuchCommand     // Path
	NoSuchLibrary     // Name
	UnknownFlag       // Name
	BadFlagValue      // Name
	MissingSetting    // Name
	BadConfig         // Name, Path
	PortInUse         // Port
	PrivilegedPort    // Port
)

// A Clue is an entry, and what it is known to mean.
type Clue struct {
	Entry
	Fault Fault

	// The details that the entry gives. Any may be empty.
	User, Verb, Resource, Group, Kind, Namespace, Name, Host, Port, Path string
}

// Read looks for a known fault in a text that is no log, such as the message of an event.
func Read(text string) Clue { return Entry{Level: Error, Message: text}.Clue() }

// Clue looks the entry up in the table of patterns.
func (e Entry) Clue() Clue {
	clue, text := Clue{Entry: e}, e.Text()
	lower := strings.ToLower(text)
	for _, row := range compiled() {
		if !ContainsAny(lower, row.hints) {
			continue
		}
		if match := row.expression().FindStringSubmatch(text); match != nil {
			clue.Fault = row.fault
			for i, name := range row.expression().SubexpNames() {
				if name != "" && match[i] != "" {
					*clue.detail(name) = match[i]
				}
			}
			break
		}
	}
	return clue
}

func (c *Clue) detail(name string) *string {
	return map[string]*string{
		"user": &c.User, "verb": &c.Verb, "resource": &c.Resource, "group": &c.Group, "kind": &c.Kind,
		"namespace": &c.Namespace, "name": &c.Name, "host": &c.Host, "port": &c.Port, "path": &c.Path,
	}[name]
}

// IsKnown reports whether the clue names a cause that Berth knows.
func (c Clue) IsKnown() bool { return c.Fault > Harmless }

type compiledPattern struct {
	fault      Fault
	hints      []string
	expression func() *regexp.Regexp
}

// compiled puts off each expression until a line has its hint.
var compiled = sync.OnceValue(func() []compiledPattern {
	var rows []compiledPattern
	for _, row := range slices.Concat(patterns...) {
		rows = append(rows, compiledPattern{row.fault, strings.Split(row.hints, "|"), sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(shorthands.Replace(row.expression))
		})})
	}
	return rows
})
