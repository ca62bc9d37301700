package logs

import (
	"slices"

	"github.com/berth-dev/berth/internal/evidence/message"
)

// How far apart lines may be, and still be about one failure.
const (
	// shutdownLines is the most that a program logs after a fatal error.
	shutdownLines = 30
	// summaryLines is the most between an error and the line that sums it up.
	summaryLines = 3
)

// Cause returns the entry that says why a run has ended.
//
// That is the last error, unless it only reports the aftermath or comes with
// the help that a program prints for a wrong flag. Then the cause is further up.
func (all Clues) Cause() (Clue, bool) {
	clues := all.Where(func(c Clue) bool { return !c.Said.Is(message.AwaitsLease) })
	if len(clues) == 0 {
		return Clue{}, false
	}
	// A program that prints its usage may also say what was wrong.
	if others := clues.Where(func(c Clue) bool { return !c.Said.Is(message.UsagePrinted) }); len(others) > 0 {
		clues = others
	}
	flag := slices.IndexFunc(clues, func(c Clue) bool { return c.Said.Is(message.UnknownFlag, message.BadFlagValue) })
	if flag >= 0 && clues[flag].Level != Warning {
		return clues[flag], true
	}
	last := clues.lastWhere(func(c Clue) bool { return c.Level >= Plain && c.Level != Warning })
	if last < 0 {
		last = len(clues) - 1
	}
	fatal := clues.lastWhere(func(c Clue) bool { return c.Level == Fatal && !c.Said.Is(message.Aftermath) })
	if fatal >= 0 && clues[last].Line-clues[fatal].Line < shutdownLines {
		last = fatal
	}
	return clues[:last].behindOr(clues[last]), true
}

// behind looks for a known failure that an unspecific last entry stands for.
func (all Clues) behind(last Clue) Clue {
	known := all.lastWhere(Clue.NamesCause)
	if last.Said.Is(message.Aftermath) {
		other := all.lastWhere(func(c Clue) bool { return !c.Said.Is(message.Aftermath) })
		switch {
		case other >= 0 && (known < 0 || all[other].Level == Fatal):
			return all[:other].behindOr(all[other])
		case known >= 0:
			return all[known]
		}
	}
	if known < 0 || all[known].Level < Error {
		return last
	}
	// An error that was logged and not handled ends in a summary on the next lines, or in a nil pointer.
	isSummedUp := last.Line-all[known].Line <= summaryLines && last.Frame == "" && !last.saysMoreThan(all[known])
	if isSummedUp || known == len(all)-1 && message.Says(last.Text(), message.NilPointer) {
		return all[known]
	}
	return last
}

// behindOr returns an entry that names its cause as it is.
func (all Clues) behindOr(last Clue) Clue {
	if last.NamesCause() {
		return last
	}
	return all.behind(last)
}

// saysMoreThan reports whether an entry gives a reason of its own, of another family than an earlier one.
func (c Clue) saysMoreThan(earlier Clue) bool {
	own, hasReason := message.Classify(c.Text())
	other, _ := message.Classify(earlier.Text())
	isSameTrouble := own.Kind == other.Kind || own.Is(message.WordsOfAnUnreachableServer) && earlier.Said.IsConnectionFailure()
	return hasReason && !isSameTrouble && c.Level > earlier.Level
}

// maxRivals bounds the work that one log can cause.
const maxRivals = 8

// Rivals returns other entries that may be the cause of a failure in place of one, the newest first.
//
// A program that fails logs whatever else goes wrong on its way down, such as an exporter that cannot be reached.
// So a failed connection or an unspecific error has rivals, and a fatal entry of any other kind has none.
func (all Clues) Rivals(cause Clue) Clues {
	if !cause.Said.IsConnectionFailure() && (cause.NamesCause() || cause.Level == Fatal) {
		return nil
	}
	rivals := all.Distinct().Where(func(c Clue) bool {
		isAsGrave := c.Level >= min(cause.Level, Error) || c.Level == Plain
		return c.subject() != cause.subject() && isAsGrave && cause.Line-c.Line < shutdownLines && !c.Said.Is(message.AwaitsLease)
	})
	return rivals[:min(len(rivals), maxRivals)]
}

func (all Clues) lastWhere(holds func(Clue) bool) int {
	for i, clue := range slices.Backward(all) {
		if holds(clue) {
			return i
		}
	}
	return -1
}
