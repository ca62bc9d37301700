package diagnose

import (
	"cmp"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
)

// maxTroubles bounds how many different failures of one log are followed.
const maxTroubles = 8

// presentTrouble explains the likeliest of the known faults that a running container still logs. It is silent if there is none.
func (e examiner) presentTrouble(c container) graph.Result {
	log := e.log(c.program)
	var results []graph.Result
	for _, clue := range e.recurring(log, 1) {
		if result := e.explainClue(c.program, clue, log); !result.IsSilent() {
			results = append(results, result)
		}
	}
	return graph.Likeliest(results)
}

// recurring returns the newest clue of each failure that a log reports so many times, and that has not stopped.
func (e examiner) recurring(log runLog, times int) logs.Clues {
	var recurring logs.Clues
	for _, clue := range log.clues.Distinct() {
		if len(recurring) == maxTroubles {
			break
		}
		repeats := log.clues.Repeats(clue)
		goesOn := repeats.StillRecur(e.Observed.Now()) || times == 1 && log.endsWith(clue)
		if goesOn && (len(repeats) >= times || e.IsExcerpt) && !clue.Said.Is(message.AwaitsLease) {
			recurring = append(recurring, clue)
		}
	}
	return recurring
}

// troubleWhileReady finds a program that passes its probes and cannot do its work.
// Healthy programs log all kinds of errors, so only those count that go on and that the cluster can confirm.
func (e examiner) troubleWhileReady(c container) graph.Result {
	if e.SkipsReadyPods || c.isInjected {
		return graph.Result{}
	}
	log := e.log(c.program)
	if refused := e.refusedReload(c.program, log); refused.HasCause() {
		return refused.Saying("is ready, and cannot start again")
	}
	recurring := e.recurring(log, 2)
	if refused := e.refusedRequests(c, recurring, log); refused.HasCause() {
		return refused.Saying("is ready, and cannot do its work")
	}
	if failed := e.reconcileErrors(c.program, log); failed.HasCause() {
		if !e.IsExcerpt {
			failed = failed.Doubted("the pod itself is ready")
		}
		return failed.Saying("is ready, and fails at some of its work")
	}
	if e.IsExcerpt {
		return e.loneLog(c.program, log).Doubted("the pod itself is ready")
	}
	if misrouted := e.misrouted(c.program, log); misrouted.HasCause() {
		return misrouted.Doubted("the pod itself is ready").Saying("is ready, and keeps answering 404")
	}
	return e.failedCalls(c, recurring, log).Or(func() graph.Result {
		if skipped := e.skippedSetting(c, log); skipped.HasCause() {
			return skipped.Doubted("the pod itself is ready").Saying("is ready, and has left out some of its work")
		}
		return graph.Result{}
	})
}

// skippedSetting finds a setting, or a file that one names, which a program has refused at its start and has gone on without.
func (e examiner) skippedSetting(c container, log runLog) graph.Result {
	atStart := log.clues.Where(func(clue logs.Clue) bool {
		return clue.Level >= logs.Error && !clue.Time.IsZero() && clue.Time.Sub(c.startedAt()) < settleTime
	})
	for _, clue := range atStart[:min(len(atStart), maxTroubles)] {
		var result graph.Result
		switch said := clue.Said; {
		case said.Is(message.ReadOnlyFilesystem, message.PermissionDenied) && said.Path != "" && c.settingWith(said.Path) != nil:
			result = e.explainClue(c.program, clue, log)
		case said.Is(message.Unrecognized) && message.Says(said.Text, message.WordsOfAnInvalidValue):
			result = e.quotedSetting(c.program, said).WithOwn(log.quoteClue(clue).support)
		}
		if !result.IsSilent() {
			return result
		}
	}
	return graph.Result{}
}

func (e examiner) refusedRequests(c container, recurring logs.Clues, log runLog) graph.Result {
	for _, clue := range recurring {
		if !clue.Said.Is(message.Forbidden, message.KindNotServed) {
			continue
		}
		result := e.explainClue(c.program, clue, log)
		if clue.Said.Is(message.KindNotServed) || clue.Said.Resource == "events" {
			result = result.Doubted("the pod is ready, and may do without that")
		}
		if result.HasCause() {
			return result
		}
	}
	return graph.Result{}
}

// failedCalls follows each call that keeps failing to the server, the setting or the cloud identity that is at fault.
func (e examiner) failedCalls(c container, recurring logs.Clues, log runLog) graph.Result {
	var results []graph.Result
	for _, clue := range recurring {
		said := clue.Said
		isTurnedAway := said.Speaker == message.Clouds || said.Is(message.KubeletUntrusted, message.KubeletNotResolved, message.KubeletUnreachable) ||
			(said.Speaker == message.Databases || said.Is(message.LoginFailed)) && !c.isDatabase()
		if !isTurnedAway && !said.IsConnectionFailure() {
			continue
		}
		result := e.explainClue(c.program, clue, log)
		_, isSetting := e.addressInput(c.program, said)
		isWrongName := said.Is(message.HostNotFound) && (isSetting || said.Host == "")
		if result.IsConfirmed() || result.IsFailing() && (isTurnedAway || isWrongName) {
			results = append(results, result.Saying("is ready, and %s", cmp.Or(result.Summary, "keeps failing in its calls")))
		}
	}
	return graph.All(results).Doubted("the pod itself is ready")
}
