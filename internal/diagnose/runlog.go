package diagnose

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// A runLog is the log of one run, with the values of Secrets hidden before anything reads it.
type runLog struct {
	logs.Log
	// clues are those of the whole log.
	clues   []logs.Clue
	isKnown bool
	at      manifest.Location
}

func (q inquiry) log(c container, isPrevious bool) runLog {
	run := cluster.Run{Pod: c.object.Key(), Container: c.spec.Name, IsPrevious: isPrevious}
	return q.logs.Get(run, func() runLog {
		text, isKnown := q.Observed.Log(run)
		return q.readLog(c.Namespace, text, isKnown)
	})
}

func (q inquiry) readLog(namespace string, text cluster.Log, isKnown bool) runLog {
	parsed := logs.Parse(q.mask(namespace, text.Text))
	return runLog{Log: parsed, clues: parsed.Clues(), isKnown: isKnown, at: text.At}
}

// quote returns an entry as evidence.
func (l runLog) quote(entry logs.Entry) evidence {
	seen := evidence{Evidence: finding.Evidence{Source: finding.FromLog, Text: entry.Text()}}
	if entry.Frame != "" {
		seen.Text += "\nat " + entry.Frame
	}
	if l.at.File != "" {
		seen.at = manifest.Location{File: l.at.File, Line: l.at.Line + entry.Line}
	}
	return seen
}

// lastLines is how much of a log is shown where no line stands out.
const lastLines = 3

func (l runLog) lastWords() evidence {
	if len(l.Log) == 0 {
		return evidence{}
	}
	var lines []string
	for _, entry := range l.Log[max(0, len(l.Log)-lastLines):] {
		lines = append(lines, entry.Text())
	}
	seen := l.quote(l.Log[len(l.Log)-1])
	seen.Text = strings.Join(lines, "\n")
	return seen
}

// repeats returns the clues that say the same as one.
func (l runLog) repeats(clue logs.Clue) []logs.Clue {
	var same []logs.Clue
	for _, other := range l.clues {
		if other.Fault == clue.Fault && other.Resource == clue.Resource && other.Name == clue.Name && other.Host == clue.Host && other.Path == clue.Path {
			same = append(same, other)
		}
	}
	return same
}

var requestLine = regexp.MustCompile(`\b(?:GET|404|kube-probe)\b`)

// lastProgress returns when the program last wrote of something other than a request, or zero.
func (l runLog) lastProgress() time.Time {
	for _, entry := range slices.Backward(l.Log) {
		if !requestLine.MatchString(entry.Text()) && !slices.ContainsFunc(slices.Collect(maps.Values(entry.Fields)), requestLine.MatchString) {
			return entry.Time
		}
	}
	return time.Time{}
}
