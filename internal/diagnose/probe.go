package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// A probe is one of a container, and how it last failed. It has only a type where the container's spec is not known.
type probe struct {
	kube.Probe
	failure event
	// kills means that it has had the container restarted.
	kills bool
}

func (p probe) String() string { return string(p.Type) }

func (e examiner) probeOf(c container, probeType kube.ProbeType) probe {
	p := probe{Probe: kube.Probe{Type: probeType}}
	for _, written := range c.Probes() {
		if written.Type == probeType {
			p.Probe = written
		}
	}
	p.failure, _ = e.eventsOf(c).withReason("Unhealthy").about(probeType, message.ProbeFailed).last()
	return p
}

// about takes a kind of message whose reason names a probe.
func (all events) about(probeType kube.ProbeType, kind message.Kind) events {
	return where(all, func(ev event) bool {
		said, _ := message.Find(ev.Text, kind)
		return strings.EqualFold(said.Reason+"Probe", string(probeType))
	})
}

func (p probe) says(kind message.Kind) bool { return message.Says(p.failure.Text, kind) }

// commandPort is the port of its own pod at which a probe's command is refused, or 0.
func (p probe) commandPort() int32 {
	if said, _ := message.Find(p.failure.Text, message.ConnectionRefused); p.Exec != nil && kube.IsLoopback(said.Host) {
		return said.Port
	}
	return 0
}

// portIn is 0 for a command that names no port, and for a name that the container does not declare.
func (p probe) portIn(c kube.Container) int32 {
	if p.Exec != nil {
		return p.commandPort()
	}
	if said, isNamed := message.Find(p.failure.Text, message.ProbedAddress); isNamed {
		return said.Port
	}
	port, _ := p.Port()
	return kube.PortNumber(port, c.Ports)
}

// isRefused is also true of a probe to a port whose failure is not known.
func (p probe) isRefused() bool {
	return p.commandPort() != 0 || p.Exec == nil && (p.failure.Text == "" || p.says(message.ProbeRefused))
}

// stoppedCodes are those with which programs exit when the kubelet stops them.
var stoppedCodes = []int32{0, 2, 137, 143, cluster.UnknownExitCode}

// fitsKill reports whether a run was ended by a signal just when the probe, and then the grace period, would have run out.
func (p probe) fitsKill(ended *corev1.ContainerStateTerminated) bool {
	late := ended.FinishedAt.Sub(ended.StartedAt.Time) - p.Deadline()
	period := time.Duration(p.PeriodSeconds) * time.Second
	if ended.ExitCode == 137 {
		late -= corev1.DefaultTerminationGracePeriodSeconds * time.Second
	}
	return period > 0 && (ended.ExitCode == 137 || ended.ExitCode == 143) && !ended.StartedAt.IsZero() && late.Abs() <= period
}

// killingProbe returns the probe for which the kubelet has ended a run.
func (e examiner) killingProbe(c container, ended *corev1.ContainerStateTerminated) (probe, bool) {
	started := ended.StartedAt.Time
	for _, probeType := range []kube.ProbeType{kube.Startup, kube.Liveness} {
		p := e.probeOf(c, probeType)
		kill, isKillSeen := e.eventsOf(c).withReason("Killing").about(probeType, message.KilledByProbe).last()
		killedThisRun := isKillSeen && !started.IsZero() && !kill.time.Before(started)
		// The kubelet holds back events that repeat, so an earlier kill counts for a run that has ended in the same way.
		wasStopped := slices.Contains(stoppedCodes, ended.ExitCode) && (started.IsZero() || ended.FinishedAt.Sub(started) >= p.Deadline()/2)
		hasFailedBefore := isKillSeen || probeType == kube.Liveness && p.failure.Text != ""
		if killedThisRun || wasStopped && hasFailedBefore || e.IsExcerpt && len(e.eventsOf(c)) == 0 && p.fitsKill(ended) {
			p.kills = true
			return p, true
		}
	}
	return probe{}, false
}

// notReady explains a container that runs and does not pass its probes.
func (e examiner) notReady(c container) graph.Result {
	p := e.probeOf(c, kube.Readiness)
	hasProbe := c.ReadinessProbe != nil || !c.isSpecKnown()
	if startup := e.probeOf(c, kube.Startup); !ptr.Deref(c.status.Started, true) {
		if c.StartupProbe != nil || !c.isSpecKnown() && startup.failure.Text != "" {
			p, hasProbe = startup, true
		}
	}
	if p.failure.Text == "" && (!hasProbe || !e.isOver(p.Deadline(), c.startedAt())) {
		return e.wait(c.source, c.startedAt(), "the first probe of its container %q", c.Name)
	}
	return e.probeFails(c, p, e.log(c.program))
}

// probeFails compares what a probe asks for with what the program says that it serves.
func (e examiner) probeFails(c container, p probe, log runLog) graph.Result {
	// Until then, a program may still open its port, or deploy its paths.
	hasHadTime := p.kills || e.isOver(max(p.Deadline(), settleTime), c.startedAt())
	isLate := e.isOver(settleTime, c.startedAt()) && e.isReconfigured(c.program)
	result := e.brokenProbe(c.program, p, log)
	if result.IsSilent() && hasHadTime {
		result = e.misdirectedProbe(c.program, p, log)
	} else if result.IsSilent() && isLate {
		result = e.misdirectedProbe(c.program, p, log).Doubted(mayBeSlow)
	}
	result = result.Or(func() graph.Result { return e.notServing(c, p, log) }).
		Or(func() graph.Result { return e.probedPortHasMoved(c, p, log) })
	switch {
	case !result.IsSilent():
	case p.kills:
		result = e.killedByProbe(c, p, log)
	case p.failure.Text == "" && !c.isSpecKnown():
		result = e.cannotTell(c.source, "%s is not ready", c.source).WithOwn(log.tail().support)
	case hasHadTime && e.isOver(progressDeadline/2, c.startedAt()):
		result = e.predictedRefusal(c, p).Or(func() graph.Result { return e.unexplainedProbe(c, p, log) })
	case hasHadTime && isLate:
		result = e.unexplainedProbe(c, p, log).Doubted(mayBeSlow)
	default:
		result = graph.Starting("%s has yet to pass its %s", c, p)
	}
	if p.kills {
		result = result.OrSaying("is killed by its %s", p)
	}
	return result.WithOwn(p.failure.support)
}

const mayBeSlow = "it may only be slow to start"

// predictedRefusal is silent unless a rule of check says why a probe finds nothing on its port.
func (e examiner) predictedRefusal(c container, p probe) graph.Result {
	if !p.says(message.ProbeRefused) {
		return graph.Result{}
	}
	return e.predictFor(finding.ProbeRefused, c.program).confirm()
}

// notServing looks in the log for what keeps a program from serving.
func (e examiner) notServing(c container, p probe, log runLog) graph.Result {
	var trouble graph.Result
	if !p.kills {
		trouble = e.presentTrouble(c)
	} else if cause, hasCause := log.clues.Cause(); hasCause {
		trouble = e.explainCause(c.program, cause, log)
	}
	trouble = trouble.Or(func() graph.Result { return e.stuckDownload(c, log) })
	// A program that waits to lead has opened its port.
	if !trouble.IsSilent() || p.says(message.ProbeRefused) && p.Exec == nil || !e.isOver(settleTime/2, c.startedAt()) {
		return trouble
	}
	for _, entry := range slices.Backward(log.Log) {
		switch said, _ := message.Find(entry.Text(), message.LeaseAcquired, message.AwaitsLease); {
		case said.Is(message.LeaseAcquired):
			return graph.Result{}
		case said.Is(message.AwaitsLease):
			return e.awaitsLease(c, said).WithOwn(log.quote(entry).support)
		}
	}
	return graph.Result{}
}

// stuckDownload finds a program whose log has ended with the start of a download.
func (e examiner) stuckDownload(c container, log runLog) graph.Result {
	if len(log.Log) == 0 {
		return graph.Result{}
	}
	last := log.Log[len(log.Log)-1]
	said, isDownload := message.Find(last.Text(), message.Downloading)
	if !isDownload || !e.isOver(provisionTime, last.Time) {
		return graph.Result{}
	}
	return log.quote(last).blame(rule.ProbableCause.On(c.site(), "%s hangs in a download from %s, which its pod probably cannot reach", c, said.Host).
		WithFix("give it a proxy or a mirror, or an image that has the file"))
}

func (e examiner) killedByProbe(c container, p probe, log runLog) graph.Result {
	port := p.portIn(c.Container)
	if !p.isRefused() || len(log.listeners().on(port)) > 0 || e.hasStartedInTimeBefore(c.program) {
		return e.unexplainedProbe(c, p, log)
	}
	killer, fix := p.String(), "add a startupProbe that allows for the whole start, or raise initialDelaySeconds"
	if p.PeriodSeconds > 0 {
		killer = fmt.Sprintf("%s within %.0f s", p, p.Deadline().Seconds())
	}
	if p.Type == kube.Startup {
		fix = "raise the failureThreshold of the startupProbe"
	}
	listens := "it is up"
	if port != 0 {
		listens = fmt.Sprint("it listens on the port ", port)
	}
	slow := rule.ProbeKillsSlowStart.On(c.site(p.String()), "%s is killed by its %s, before %s", c, killer, listens).
		WithFix("%s; if it should be up by then, check the port", fix)
	return e.predictFor(finding.ProbeRefused, c.program).confirmOr(log.tail().support(slow))
}

// unexplainedProbe reports what is sure: how the probe fails, and the line of the log that stands out.
func (e examiner) unexplainedProbe(c container, p probe, log runLog) graph.Result {
	said, _ := message.Find(p.failure.Text, message.ProbeFailed)
	how, fix := finding.Brief(said.Detail), e.orSee("see why the program does not answer it", c.logCommand()+" shows its log")
	switch port := p.portIn(c.Container); {
	case p.says(message.NoAnswerInTime):
		how, fix = "no answer comes within its timeoutSeconds", "raise timeoutSeconds, or give the container more CPU"
		if p.TimeoutSeconds > 0 {
			how += fmt.Sprint(" of ", p.TimeoutSeconds)
		}
	case p.isRefused() && port != 0 && how != "":
		how = fmt.Sprint("nothing listens on the port ", port)
	}
	failure, seen := withDetail(p.String(), ": ", how), log.tail()
	if cause, hasCause := log.clues.Cause(); hasCause {
		failure, seen = failure+"; its log says: "+finding.Brief(cause.Text()), log.quoteClue(cause)
	}
	found := rule.ProbeFails.On(c.site(p.String()), "%s fails its %s", c, failure).WithFix("%s", fix)
	if !p.kills {
		found = found.Transient() // the program may only be slow to start
	}
	return seen.blame(found)
}
