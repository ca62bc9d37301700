package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

const (
	// firstSignalCode is where the codes start that a program has not chosen itself.
	firstSignalCode    = 128
	illegalInstruction = 132
)

// exitCodes have what shells and the kernel mean by a code.
var exitCodes = map[int32]string{
	126:                "its command cannot be executed",
	127:                "a command is not found",
	illegalInstruction: "it uses an instruction that the node's processor lacks",
	134:                "it has aborted",
	137:                "it was killed",
	139:                "a segmentation fault",
	143:                "it was told to stop",
}

// crash explains a run that has ended, and should not have.
func (e examiner) crash(c container, ended *corev1.ContainerStateTerminated, isPrevious bool) graph.Result {
	result := e.endOfRun(c, ended, isPrevious)
	symptom := "fails"
	if c.status.RestartCount > 0 {
		symptom = "keeps crashing"
	}
	return result.Saying("%s", withDetail(symptom, ": it ", result.Summary))
}

func (e examiner) endOfRun(c container, ended *corev1.ContainerStateTerminated, isPrevious bool) graph.Result {
	switch ended.Reason {
	case "OOMKilled":
		return e.outOfMemory(c.program)
	case "StartError", "ContainerCannotRun":
		return e.notStarted(c.program, statusQuote(c.source, manifest.Field("status"), ended.Message))
	}
	if hook, hasFailed := e.eventsOf(c).withReason("FailedPostStartHook").last(); hasFailed && !hook.time.Before(ended.StartedAt.Time) {
		return hook.blame(rule.ContainerNotStarted.On(c.site("lifecycle", "postStart"), "%s is killed because its postStart hook fails", c).
			WithFix("run the hook's command by hand in that image, and fix it"))
	}
	log := e.logOfEndedRun(c, ended, isPrevious)
	if p, isKilled := e.killingProbe(c, ended); isKilled {
		return e.probeFails(c, p, log)
	}
	cause, hasCause := log.clues.Cause()
	if !hasCause && ended.ExitCode > 0 && ended.ExitCode < firstSignalCode {
		cause, hasCause = log.lastWords()
	}
	switch {
	case ended.ExitCode == 0 && cause.Level < logs.Error && !cause.Said.Is(message.SettingMissing, message.UsagePrinted):
		return exitsAtOnce(c, log)
	case !hasCause && ended.ExitCode == illegalInstruction:
		return nodeLacks(c.program, message.Message{Kind: message.InstructionUnsupported})
	case !hasCause:
		return e.numberInExponentForm(c.program).Or(func() graph.Result { return e.unexplainedCrash(c, ended, log) })
	}
	if garbled := e.numberInExponentForm(c.program); !garbled.IsSilent() && e.isReconfigured(c.program) {
		return garbled.WithOwn(log.quoteClue(cause).support)
	}
	return e.explainCause(c.program, cause, log).
		Or(func() graph.Result { return e.numberInExponentForm(c.program) }).
		Or(func() graph.Result { return e.explainLeadUp(c.program, cause, log) }).
		Or(func() graph.Result { return e.unexplainedCrash(c, ended, log) })
}

// explainLeadUp looks for a setting in a last error that has no known wording, and then for a reason in the line before it.
// Programs log that at any level, and end with a line that only says what they could not do.
func (e examiner) explainLeadUp(p program, cause logs.Clue, log runLog) graph.Result {
	result := e.quotedSetting(p, cause.Said).WithOwn(log.quoteClue(cause).support)
	if !result.IsSilent() || message.Innermost(cause.Text()) != cause.Text() {
		return result // that line has a reason of its own
	}
	before := where(log.Log, func(entry logs.Entry) bool { return leadsUpTo(entry, cause.Entry) })
	if len(before) == 0 || !logs.SpeaksOfTrouble(before[len(before)-1].Text()) {
		return result
	}
	clue := before[len(before)-1].Clue()
	if !clue.Said.Is(message.Unrecognized, message.AddressNotLocal, message.PortInUse, message.PrivilegedPort) || message.Says(clue.Text(), message.Tolerated) {
		return result
	}
	return e.explainClue(p, clue, log)
}

// logOfEndedRun falls back on the other run, since the container may be restarted between two looks, and then on the status.
func (e examiner) logOfEndedRun(c container, ended *corev1.ContainerStateTerminated, isPrevious bool) runLog {
	log := e.logOfRun(c.program, isPrevious)
	if !log.isKnown || len(log.clues) == 0 && c.status.State.Running == nil {
		if other := e.logOfRun(c.program, !isPrevious); len(other.clues) > 0 || len(log.Log) == 0 && other.isKnown {
			log = other
		}
	}
	if len(log.Log) == 0 && ended.Message != "" {
		return e.readLog(c.namespace(), cluster.Log{Text: ended.Message})
	}
	return log
}

func (e examiner) outOfMemory(p program) graph.Result {
	const fix = "raise its memory limit, or have the program use less"
	if limit, isLimited := p.Resources.Limits[corev1.ResourceMemory]; isLimited {
		at := p.site("resources", "limits", "memory")
		found := rule.OutOfMemory.On(at, "%s is killed for using more memory than its limit of %s", p, &limit).WithFix("%s", fix)
		if limit.Value() < 1<<20 {
			found = found.WithFix("give the limit a unit such as Mi: a bare number counts bytes, and m thousandths of a byte")
		}
		return blame(found)
	}
	if !p.isSpecKnown() {
		return blame(rule.OutOfMemory.On(p.site(), "%s is killed for using too much memory", p).WithFix("%s", fix))
	}
	return e.nodeWith(p.Pod.Spec.NodeName, corev1.NodeMemoryPressure).Or(func() graph.Result {
		return blame(rule.OutOfMemory.On(p.site("resources"), "%s is killed because its node runs out of memory; it has no limit of its own", p).
			WithFix("have it request the memory that it uses, so that it gets a node with room"))
	})
}

func exitsAtOnce(c container, log runLog) graph.Result {
	if c.status.RestartCount == 0 {
		return graph.Starting("%s has exited without an error, and is to be restarted", c)
	}
	found := rule.OneShotRestarts.On(c.site("command"), "%s exits with the code 0, and restartPolicy: Always starts it again and again", c).
		WithFix("if its work is done then, make it a Job or an init container; otherwise give it a command that stays in the foreground")
	return log.tail().blame(found)
}

// unexplainedCrash reports what is sure: how the run has ended, and the line of its log that stands out.
func (e examiner) unexplainedCrash(c container, ended *corev1.ContainerStateTerminated, log runLog) graph.Result {
	found := e.crashFinding(c, describeExit(ended.ExitCode), log)
	for _, hint := range e.hints(c.workload) {
		if hint.Container == "" || hint.Container == c.Name {
			found = found.WithRelated(hint.Location, "this may be why: %s", hint.Text())
		}
	}
	return blame(withImageSkew(c.program)(found))
}

func describeExit(code int32) string {
	if code == cluster.UnknownExitCode {
		return "crashes"
	}
	if meaning, isKnown := exitCodes[code]; isKnown {
		return fmt.Sprintf("exits with the code %d (%s)", code, meaning)
	}
	return fmt.Sprintf("exits with the code %d", code)
}

func (e examiner) crashFinding(c container, exit string, log runLog) finding.Finding {
	var flags []string
	if c.Name != "" {
		flags = append(flags, "-c", c.Name)
	}
	if c.status.RestartCount > 0 {
		flags = append(flags, "--previous")
	}
	command := c.logCommand(flags...)
	crashes := func(rest string) finding.Finding { return rule.ContainerCrashes.On(c.site(), "%s %s%s", c, exit, rest) }

	cause, hasCause := log.clues.Cause()
	switch likely, isGuessed := guessFrom(cause.Text()); {
	case cause.Said.Is(message.StatusForbidden):
		return log.quoteClue(cause).support(crashes(": "+summaryOf(cause))).
			WithFix("if that is the API server, RBAC denies its ServiceAccount the request: %s shows what its roles grant", canI(c.account(), "--list"))
	case !isGuessed && log.endsInStop():
		return log.tail().support(crashes(", after it was told to stop")).
			WithFix("a liveness or startup probe has probably ended it before it was up: give that more time, or see what it asks")
	case isGuessed:
		return e.withContext(log.quoteClue(cause).support(crashes(", probably because "+likely.cause+": "+summaryOf(cause))), log).
			WithFix("%s", likely.fix)
	case hasCause:
		return e.withContext(log.quoteClue(cause).support(crashes(": "+summaryOf(cause))), log).
			WithFix("%s", e.orSee("fix what that line names", command+" shows what led to it"))
	case len(log.Log) > 0:
		return log.tail().support(crashes(", and no line of its log is marked as an error")).WithFix("%s", e.orSee("raise the program's log level", "see "+command))
	case log.isKnown:
		return crashes(", and logs nothing").WithFix("check its command and arguments, and whether it logs to a file")
	case e.IsExcerpt:
		// Whoever reports it knows that it crashes.
		return rule.CauseUnknown.On(c.site(), "%s %s, and its log is not shown", c, exit).WithFix("show what %s prints", command)
	}
	return crashes(", and its log cannot be seen").WithFix("%s", e.orSee("ask as a user who may read logs", "see what "+command+" shows"))
}

// withContext adds the end of a log to the evidence, where the user may find its pod gone.
func (e examiner) withContext(found finding.Finding, log runLog) finding.Finding {
	if e.PodsMayGo && len(log.Log) > 1 {
		return log.lastLines(contextLines).support(found)
	}
	return found
}
