package logs

import (
	"slices"
	"strings"
	"time"
)

// mostClues bounds how far back a long log is searched.
const mostClues = 2000

// Clues returns the entries that report trouble, the oldest first.
func (l Log) Clues() []Clue {
	var clues []Clue
	for _, entry := range slices.Backward(l) {
		// Client libraries report a refusal or a wait at the level of information.
		if entry.Level == Debug || entry.Level == Info && !ContainsAny(entry.Text(), quietTrouble) {
			continue
		}
		clue := entry.Clue()
		if clue.IsKnown() || clue.Fault != Harmless && entry.Level > Warning {
			clues = append(clues, clue)
		}
		if len(clues) == mostClues {
			break
		}
	}
	slices.Reverse(clues)
	return clues
}

var quietTrouble = []string{"forbidden", "leader lease", "refused", "no such host", "i/o timeout"}

// Cause returns the entry that says why a run has ended.
//
// That is the last error, unless it only reports the aftermath or comes with
// the help that a program prints for a wrong flag. Then the cause is further up.
func (l Log) Cause() (Clue, bool) {
	clues := slices.DeleteFunc(l.Clues(), func(c Clue) bool { return c.Fault == AwaitsLease })
	if len(clues) == 0 {
		return Clue{}, false
	}
	if i := slices.IndexFunc(clues, func(c Clue) bool { return c.Fault == UnknownFlag || c.Fault == BadFlagValue }); i >= 0 && clues[i].Level != Warning {
		return clues[i], true
	}
	last := lastWhere(clues, func(c Clue) bool { return c.Level >= Plain && c.Level != Warning })
	if last < 0 {
		last = len(clues) - 1
	}
	if fatal := lastWhere(clues, func(c Clue) bool { return c.Level == Fatal && c.Fault != Aftermath }); fatal >= 0 && clues[last].Line-clues[fatal].Line < closeLines {
		last = fatal // what follows is from the shutdown
	}
	if clues[last].IsKnown() {
		return clues[last], true
	}
	return l.behind(clues[last], clues[:last]), true
}

// closeLines is how far apart the lines of one failure may be.
const closeLines = 30

// behind looks for a known fault that an unspecific last word stands for.
func (Log) behind(last Clue, earlier []Clue) Clue {
	known := lastWhere(earlier, Clue.IsKnown)
	if last.Fault == Aftermath {
		if other := lastWhere(earlier, func(c Clue) bool { return c.Fault != Aftermath }); known < 0 && other >= 0 {
			return earlier[other]
		} else if known >= 0 {
			return earlier[known]
		}
	}
	// An error that was logged and not handled ends in a nil pointer, or in a summary on the next lines.
	if known >= 0 && earlier[known].Level >= Error && (last.Line-earlier[known].Line <= 3 && last.Frame == "" || known == len(earlier)-1 && strings.Contains(last.Text(), "nil pointer")) {
		return earlier[known]
	}
	return last
}

func lastWhere(clues []Clue, holds func(Clue) bool) int {
	for i, clue := range slices.Backward(clues) {
		if holds(clue) {
			return i
		}
	}
	return -1
}

// StillRecurs reports whether entries that repeat, perhaps with a growing pause, have not stopped by now.
// Without times, they are taken to go on.
func StillRecurs(repeats []Clue, now time.Time) bool {
	if len(repeats) == 0 {
		return false
	}
	last := repeats[len(repeats)-1].Time
	if last.IsZero() || now.IsZero() {
		return true
	}
	var pause time.Duration
	for i := max(1, len(repeats)-5); i < len(repeats); i++ {
		if before := repeats[i-1].Time; !before.IsZero() {
			pause = max(pause, repeats[i].Time.Sub(before))
		}
	}
	return now.Sub(last) <= min(pause*5/2, longestBackOff)+10*time.Second
}

// longestBackOff is above the 1,000 seconds at which controller-runtime stops doubling its pauses.
const longestBackOff = 17 * time.Minute
