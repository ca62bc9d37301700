package logs

import (
	"slices"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/evidence/message"
)

// A Clue is an entry that reports trouble, and what it is known to mean.
type Clue struct {
	Entry
	Said message.Message
}

// Clue looks up the entry's wording.
func (e Entry) Clue() Clue {
	said := message.Parse(e.Text())
	switch {
	case said.IsConnectionFailure() && said.Host == "":
		address, _ := message.Find(e.Text()+" "+e.field(addressKeys...), message.Address)
		said.Host, said.Port = address.Host, address.Port
	case said.Is(message.KindNotServed) && said.ObjectKind+said.Resource == "":
		said.ObjectKind = e.field("kind", "controller")
	case said.Is(message.FileNotFound, message.PermissionDenied, message.ReadOnlyFilesystem) && said.Path == "":
		if named := message.FindAll(e.Text(), message.NamedPath); len(named) == 1 && named[0].Count == 0 {
			said.Path = named[0].Path
		}
	case said.Is(message.BadConfiguration, message.BadSetting, message.Unrecognized) && said.Path == "":
		said.Path = e.field("file", "filename", "config", "config_file", "path")
	}
	return Clue{e, said}
}

// field returns the value of the first of some keys that the entry has.
func (e Entry) field(keys ...string) string {
	for _, key := range keys {
		if value := e.Fields[key]; value != "" {
			return value
		}
	}
	return ""
}

// NamesCause reports whether Berth knows what kind of failure the entry is about.
func (c Clue) NamesCause() bool { return c.Said.NamesCause() }

// maxClues bounds how far back a long log is searched.
const maxClues = 2000

// Clues are those of one log, the oldest first.
type Clues []Clue

// Clues returns the entries that report trouble.
func (l Log) Clues() Clues {
	var clues Clues
	for _, entry := range slices.Backward(l) {
		if entry.Level == Debug || entry.Level == Info && !message.Says(entry.Text(), message.QuietTrouble) {
			continue
		}
		clue := entry.Clue()
		if clue.NamesCause() || !clue.Said.Is(message.Harmless) && entry.Level > Warning {
			clues = append(clues, clue)
		}
		if len(clues) == maxClues {
			break
		}
	}
	slices.Reverse(clues)
	return clues
}

// Where returns the clues for which something holds.
func (all Clues) Where(holds func(Clue) bool) Clues {
	return slices.DeleteFunc(slices.Clone(all), func(clue Clue) bool { return !holds(clue) })
}

// subject is what two clues share if they report one failure, at different times or in other words.
func (c Clue) subject() message.Message {
	said := c.Said
	return message.Message{Kind: said.Kind, Resource: said.Resource, Name: said.Name, Host: said.Host, Path: said.Path}
}

// Repeats returns the clues that report the same failure as one.
func (all Clues) Repeats(clue Clue) Clues {
	subject := clue.subject()
	return all.Where(func(other Clue) bool { return other.subject() == subject })
}

// Distinct returns the last clue of each failure that names a cause, the newest first.
func (all Clues) Distinct() Clues {
	var distinct Clues
	isSeen := map[message.Message]bool{}
	for _, clue := range slices.Backward(all) {
		if clue.NamesCause() && !isSeen[clue.subject()] {
			isSeen[clue.subject()] = true
			distinct = append(distinct, clue)
		}
	}
	return distinct
}

// Origin returns the entry in which an error was first logged, before its callers wrapped it and logged it again.
// That one may have more fields.
func (all Clues) Origin(clue Clue) Clue {
	origin := clue
	for _, earlier := range slices.Backward(all) {
		if earlier.Line >= origin.Line {
			continue
		}
		if earlier.Error == "" || origin.Line-earlier.Line > 1 || !strings.Contains(origin.Error, earlier.Error) {
			break
		}
		origin = earlier
	}
	return origin
}

// Document returns the text that the program has attached as the one that it could not decode, if any.
func (e Entry) Document() string {
	return e.field("yaml", "manifest", "content", "raw")
}

// maxBackOff is above the 1,000 seconds at which controller-runtime stops doubling its pauses.
const maxBackOff = 17 * time.Minute

// StillRecur reports whether clues that repeat, perhaps with a growing pause, have not stopped by now.
// Without times, they are taken to go on.
func (all Clues) StillRecur(now time.Time) bool {
	if len(all) == 0 {
		return false
	}
	last := all[len(all)-1].Time
	if last.IsZero() || now.IsZero() {
		return true
	}
	var pause time.Duration
	for i := max(1, len(all)-5); i < len(all); i++ {
		if before := all[i-1].Time; !before.IsZero() {
			pause = max(pause, all[i].Time.Sub(before))
		}
	}
	return now.Sub(last) <= min(pause*5/2, maxBackOff)+10*time.Second
}
