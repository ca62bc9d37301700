package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A runLog is the log of one run, with the values of Secrets hidden before anything reads it.
type runLog struct {
	logs.Log
	clues   logs.Clues
	isKnown bool
	at      manifest.Location
}

func (p program) run(isPrevious bool) cluster.Run {
	return cluster.Run{Source: p.source.Key(), Container: p.Name, IsPrevious: isPrevious}
}

func (e examiner) log(p program) runLog { return e.logOfRun(p, false) }

func (e examiner) logOfRun(p program, isPrevious bool) runLog {
	run := p.run(isPrevious)
	return e.logs.Get(run, func() runLog {
		if text, isKnown := e.Observed.Log(run); isKnown {
			return e.readLog(p.namespace(), text)
		}
		return runLog{}
	})
}

// anyLog returns the log of the current run or, if that is not known, of the one before.
func (e examiner) anyLog(p program) runLog { return e.logOfRun(p, !e.log(p).isKnown) }

func (e examiner) readLog(namespace string, text cluster.Log) runLog {
	parsed := logs.Parse(e.mask(namespace, text.Text))
	return runLog{Log: parsed, clues: parsed.Clues(), isKnown: true, at: text.At}
}

func (l runLog) quote(entry logs.Entry) quote {
	seen := newQuote(finding.FromLog, withDetail(withDetail(entry.Text(), " ", entry.Particulars()), "\nat ", entry.Frame))
	if l.at.File != "" {
		seen.at = manifest.Location{File: l.at.File, Line: l.at.Line + entry.Line}
	}
	return seen
}

// quoteClue also tells when the log first reported that failure.
func (l runLog) quoteClue(clue logs.Clue) quote {
	seen := l.quote(clue.Entry)
	if repeats := l.clues.Repeats(clue); len(repeats) > 0 {
		seen.since = repeats[0].Time
	}
	return seen
}

// How much of a log is shown where no line stands out, and where the user cannot look at the rest.
const (
	tailLines    = 3
	contextLines = 10
)

func (l runLog) tail() quote { return l.lastLines(tailLines) }

func (l runLog) lastLines(count int) quote {
	if len(l.Log) == 0 {
		return quote{}
	}
	var lines []string
	for _, entry := range l.Log[max(0, len(l.Log)-count):] {
		lines = append(lines, entry.Text())
	}
	seen := l.quote(l.Log[len(l.Log)-1])
	seen.Text = strings.Join(lines, "\n")
	return seen
}

// lastWords returns the last line if it has no level, as one has that a program prints before it has set up its log.
func (l runLog) lastWords() (logs.Clue, bool) {
	if len(l.Log) == 0 || l.Log[len(l.Log)-1].Level != logs.Plain {
		return logs.Clue{}, false
	}
	return l.Log[len(l.Log)-1].Clue(), true
}

// leadUpLines is how far before the entry that sums up a failure its reason may stand.
const leadUpLines = 4

// leadsUpTo reports whether an entry was logged just before another.
func leadsUpTo(entry, last logs.Entry) bool {
	return entry.Line < last.Line && last.Line-entry.Line <= leadUpLines && last.Time.Sub(entry.Time) <= time.Second
}

// goesOnAfter reports whether a program has logged ordinary work since an error.
func (l runLog) goesOnAfter(clue logs.Clue) bool {
	last := l.Log[len(l.Log)-1]
	return last.Line > clue.Line && last.Level == logs.Info && !l.endsInStop() && !last.Clue().Said.Is(message.Aftermath)
}

func (l runLog) endsWith(clue logs.Clue) bool { return clue.Line == l.Log[len(l.Log)-1].Line }

// endsInStop reports whether the program says in its last lines that it has got the signal to stop.
func (l runLog) endsInStop() bool {
	last := runLog{Log: l.Log[max(0, len(l.Log)-contextLines):]}
	return last.says(message.Stopped)
}

func (l runLog) says(kind message.Kind) bool {
	return slices.ContainsFunc(l.Log, func(entry logs.Entry) bool { return message.Says(entry.Text(), kind) })
}

// lastProgress returns when the program last wrote of something other than a request, or zero.
func (l runLog) lastProgress() time.Time {
	for _, entry := range slices.Backward(l.Log) {
		texts := append(slices.Collect(maps.Values(entry.Fields)), entry.Text())
		if !message.Says(strings.Join(texts, " "), message.AnswersRequest) {
			return entry.Time
		}
	}
	return time.Time{}
}

// listeners are the addresses at which a program says that it serves.
type listeners []logs.Listener

func (l runLog) listeners() listeners { return l.Listeners() }

func (all listeners) on(port int32) listeners {
	return where(all, func(l logs.Listener) bool { return l.Port == port })
}

func (all listeners) areOnlyLoopback() bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(l logs.Listener) bool { return !kube.IsLoopback(l.Host) })
}

// loopbackSign names the first address, for rule.OnLoopback.
func (all listeners) loopbackSign() string {
	return fmt.Sprintf("its log says %s:%d", all[0].Host, all[0].Port)
}

func summaryOf(clue logs.Clue) string {
	return withDetail(finding.Brief(clue.Text()), ", at ", clue.Frame)
}
