package diagnose

import (
	"slices"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// loggedProgramsOf returns the containers of a workload whose log an excerpt shows without their pod, as "kubectl logs deploy/web" does.
func (d *Diagnoser) loggedProgramsOf(workload *manifest.Object) []program {
	if !d.IsExcerpt || !kube.IsWorkload(workload.GroupKind()) {
		return nil
	}
	containers := []kube.Container{unknownProgram("").Container}
	if w := d.simulated().WorkloadOf(workload); w != nil {
		containers = slices.AppendSeq(containers, w.Containers())
	}
	var programs []program
	for _, c := range containers {
		if p := (program{c, workload, workload, containerName(c.Name, workload, false)}); d.hasLog(p) {
			programs = append(programs, p)
		}
	}
	return programs
}

// logAspect is the node for those logs.
func (e examiner) logAspect(workload *manifest.Object) graph.Node {
	return e.newNode(graph.ID{Object: workload.Key(), Aspect: "log"}, func(e examiner) (result graph.Result) {
		for _, p := range e.loggedProgramsOf(workload) {
			result = result.And(e.loneLog(p, e.anyLog(p)))
		}
		return result
	})
}

func (e examiner) followLogOf(workload *manifest.Object) graph.Result {
	if len(e.loggedProgramsOf(workload)) == 0 {
		return graph.Result{}
	}
	return e.visit.Follow(graph.Dependency{Node: e.logAspect(workload), Relation: graph.Owns})
}

// loneLog explains a log that someone has picked to show, without the state of its pod.
func (e examiner) loneLog(p program, log runLog) graph.Result {
	cause, hasCause := log.clues.Cause()
	// A program that opens its port has got over what came before.
	if all := log.listeners(); len(all) > 0 && all[len(all)-1].Line > cause.Line && !cause.Said.Is(message.Forbidden, message.NotUnsealed) {
		hasCause = false
	}
	if !cause.NamesCause() && log.endsInStop() {
		return log.tail().blame(rule.ProbableCause.On(p.site(), "%s has not crashed: it was told to stop, probably by a probe that fails", p).
			WithFix("give it more time with a startupProbe, or correct the probe; the events of its pod name that"))
	}
	if !hasCause {
		return e.quietLog(p, log)
	}
	result := e.reconcileErrors(p, log)
	if _, isReconcile := cause.FailedReconcile(); isReconcile && result.HasCause() {
		return result
	}
	if refused := e.refusedReload(p, log); refused.HasCause() {
		return refused
	}
	explained := e.explainCause(p, cause, log)
	// Programs that run well log these too.
	isCommon := cause.Said.Is(message.ConnectionRefused, message.ConnectionTimedOut, message.FileNotFound, message.CertificateUntrusted,
		message.SysctlRefused, message.LimitNotRaised)
	// A database calls what ends one session fatal, and so does modprobe what a program can do without.
	isSurvived := (cause.Said.Speaker == message.Databases || cause.Said.Speaker == message.Host) && log.goesOnAfter(cause)
	if cause.Level == logs.Warning || cause.Level == logs.Info || isCommon && cause.Level < logs.Fatal || isSurvived {
		explained = explained.Doubted("nothing shows that the program has stopped for this")
	}
	return result.And(explained).Or(func() graph.Result { return unexplainedLog(p, cause, log) })
}

// quietLog compares a log without an error with the probes of its container.
func (e examiner) quietLog(p program, log runLog) graph.Result {
	for _, written := range p.Probes() {
		pr := probe{Probe: written}
		if result := e.brokenProbe(p, pr, log).Or(func() graph.Result { return e.misdirectedProbe(p, pr, log) }); !result.IsSilent() {
			return result.Doubted("the state of the pod is not shown")
		}
	}
	tail := log.tail()
	return toolFault(p.workload, message.Parse(tail.Text), "").WithOwn(tail.support)
}

func unexplainedLog(p program, cause logs.Clue, log runLog) graph.Result {
	if guessed, isGuessed := probableCause(p, cause); isGuessed && !cause.Said.Is(message.Aftermath) {
		return log.quoteClue(cause).blame(guessed).WithOwn(identifiedBy(cause.Said))
	}
	if cause.Level < logs.Error {
		return graph.Result{}
	}
	found := rule.ContainerCrashes.On(p.site(), "%s stops with: %s", p, summaryOf(cause)).WithFix("fix what that line names")
	if cause.Level < logs.Fatal || cause.Said.Is(message.Aftermath) {
		found = rule.CauseUnknown.On(p.site(), "%s logs an error, and Berth cannot tell what is behind it: %s", p, summaryOf(cause)).
			WithFix("see the log from its start, with %s, and what %s shows", p.logCommand("--previous"), kubectl("describe", p.sourceKey()))
	}
	return log.quoteClue(cause).blame(found).WithOwn(identifiedBy(cause.Said))
}
