package diagnose

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// refusedReload finds a program that serves with its old configuration, since it has refused the new one.
func (e examiner) refusedReload(p program, log runLog) graph.Result {
	last, hasReloaded := log.lastReload()
	if !hasReloaded || !last.hasFailed {
		return graph.Result{}
	}
	// The first error of the burst names the file at fault, and the later ones wrap it.
	reasons := log.clues.Where(func(clue logs.Clue) bool { return leadsUpTo(clue.Entry, last.Entry) })
	for _, reason := range append(reasons, last.Clue()) {
		family, _ := message.Classify(reason.Text())
		isAboutConfiguration := reason.Said.Is(message.BadConfiguration, message.BadSetting) || reason.Said.Is(message.Unrecognized) &&
			family.Is(ofSettings...)
		if isAboutConfiguration {
			seen := log.quoteClue(reason)
			seen.since = last.Time
			return seen.blame(e.notReloaded(p, reason.Said))
		}
	}
	return graph.Result{}
}

func (e examiner) notReloaded(p program, said message.Message) finding.Finding {
	found := rule.ConfigurationNotReloaded.On(p.site(), "%s refuses its new configuration, and runs on with the old one until its next restart: %s",
		p, finding.Brief(said.Text)).
		WithFix("correct the configuration before the pod is restarted, since it cannot start with this one")
	file, isNamed := e.fileNamedBy(p, said)
	if !isNamed {
		file, isNamed = where(e.inputsOf(p), func(in input) bool { return in.isFile }).with(said.Name)
	}
	if !isNamed {
		return found.Doubted("the error names no file that the pod mounts, so it may be about something else that is reloaded")
	}
	found = file.blamedBy(found).For(finding.Target{Object: file.source(), Name: file.name}).WithOtherFix("it is %s", file.holder)
	if said.Name != "" && !hasWord(file.text, said.Name) {
		return found.Doubted("the file no longer has %q, so it may have been corrected since", said.Name)
	}
	return withLineOf(found, file, said.Name, said)
}

// A reload is the entry in which a program says how loading its configuration has ended.
type reload struct {
	logs.Entry
	hasFailed bool
}

func (l runLog) lastReload() (reload, bool) {
	for _, entry := range slices.Backward(l.Log) {
		said, isReload := message.Find(entry.Text(), message.ReloadFailed, message.Reloaded)
		// Any client can put those words into an access log.
		if isReload && !message.Says(entry.Text(), message.AnswersRequest) {
			return reload{entry, said.Is(message.ReloadFailed) && entry.Level > logs.Info}, true
		}
	}
	return reload{}, false
}

// HasLoadedSince reports whether each pod of a workload that Berth looks at was made after a time, or says that it has reloaded since.
func (d *Diagnoser) HasLoadedSince(ctx context.Context, workload *manifest.Object, since time.Time) bool {
	e := d.examiner(ctx)
	hasLoaded := map[*manifest.Object]bool{}
	for _, p := range e.programsOf(workload) {
		// A time stamp has whole seconds.
		isOld := !isBeingDeleted(p.source) && created(p.source).Before(since.Add(-time.Second))
		last, hasReloaded := e.log(p).lastReload()
		hasLoaded[p.source] = hasLoaded[p.source] || !isOld || hasReloaded && !last.hasFailed && last.Time.After(since)
	}
	return !slices.Contains(slices.Collect(maps.Values(hasLoaded)), false)
}
