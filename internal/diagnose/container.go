package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// container returns a result whose summary is about the pod.
func (e examiner) container(c container) graph.Result {
	state, last := c.status.State, c.status.LastTerminationState.Terminated
	switch {
	case state.Terminated != nil && state.Terminated.ExitCode == 0 && c.runsOnce():
		return graph.Healthy("")
	case state.Terminated != nil:
		return e.crash(c, state.Terminated, false)
	case state.Waiting != nil && state.Waiting.Reason == "CrashLoopBackOff":
		return e.crash(c, cmp.Or(last, &corev1.ContainerStateTerminated{ExitCode: cluster.UnknownExitCode}), true)
	case state.Running == nil && c.Pod.Status.Phase == "":
		return e.loneLog(c.program, e.anyLog(c.program))
	case state.Running == nil:
		return e.waiting(c).OrSaying("cannot start")
	}
	if crash := e.recentCrash(c); crash.HasCause() {
		return crash
	}
	switch {
	case c.IsInit && c.runsOnce():
		return e.initializing(c)
	case !c.status.Ready:
		return e.notReady(c).OrSaying("is not ready")
	}
	return graph.Healthy("").And(e.troubleWhileReady(c))
}

// recentCrash explains the last run of a container that runs again, if this run may end in the same way.
func (e examiner) recentCrash(c container) graph.Result {
	if !e.mayCrashAgain(c) {
		return graph.Result{}
	}
	crash := e.crash(c, c.status.LastTerminationState.Terminated, true)
	cause, _ := crash.Best()
	seemsRecovered := c.status.Ready && (c.ReadinessProbe != nil || c.status.RestartCount == 1)
	if seemsRecovered && cause.Confidence == finding.SymptomOnly {
		return crash.Doubted("it has been restarted, and is ready for now")
	}
	return crash
}

// mayCrashAgain reports whether a run has yet to outlast the short one before it.
func (e examiner) mayCrashAgain(c container) bool {
	last := c.status.LastTerminationState.Terminated
	if last == nil || last.Reason == "Unknown" || last.Reason == "ContainerStatusUnknown" {
		return false // those come from a restart of the node
	}
	lasted := last.FinishedAt.Sub(last.StartedAt.Time)
	switch {
	case last.StartedAt.IsZero() || c.startedAt().IsZero():
		return !c.status.Ready
	case lasted >= progressDeadline:
		return false
	case e.Observed.Now().IsZero() && c.status.Ready:
		return c.status.RestartCount > 2 // how long it has run by now is not known
	}
	return e.isWithin(progressDeadline, last.FinishedAt.Time) && e.isWithin(lasted*5/4+3*time.Second, c.startedAt())
}

// initializing explains an init container that has not exited.
func (e examiner) initializing(c container) graph.Result {
	if sidecar := e.lostSidecar(c); !sidecar.IsSilent() {
		return sidecar.Saying("waits for its sidecar %q to exit", c.Name)
	}
	result := e.presentTrouble(c).Or(func() graph.Result { return e.predictedWait(c) }).Or(func() graph.Result { return e.awaited(c.program) })
	// Two programs that start together may miss each other for a while.
	if result.IsFine() || result.OnlyCycles() && !e.isOver(provisionTime, c.startedAt()) {
		result = e.wait(c.source, c.startedAt(), "its init container %q", c.Name).WithOwn(e.log(c.program).tail().support)
	}
	return result.OrSaying("waits in its init container %q", c.Name)
}

func (e examiner) predictedWait(c container) graph.Result {
	if !e.isOver(settleTime/2, c.startedAt()) {
		return graph.Result{}
	}
	return e.predictFor(finding.InitContainerWaits, c.program).confirm().Or(func() graph.Result { return e.awaitedFile(c) })
}

// awaitedFile finds a command that names a file in a mounted ConfigMap or Secret, which has no such key.
func (e examiner) awaitedFile(c container) graph.Result {
	for _, named := range message.FindAll(strings.Join(slices.Concat(c.Command, c.Args), " "), message.NamedPath) {
		mount, _ := c.MountOf(named.Path)
		if mount.Source.Name == "" || !mount.IsFromAPI() || mount.SubPath != "" || len(mount.Items) > 0 || path.Dir(named.Path) != path.Clean(mount.MountPath) {
			continue
		}
		if source := e.get(mount.Source); source != nil && !slices.Contains(kube.KeysOf(source), path.Base(named.Path)) {
			return e.fileFault(c.program, message.Message{Kind: message.FileNotFound, Path: named.Path}).Doubted("it may wait for something else")
		}
	}
	return graph.Result{}
}

// lostSidecar finds a native sidecar of the template that is an ordinary init container in the pod.
func (e examiner) lostSidecar(c container) graph.Result {
	policy := c.site("restartPolicy")
	if c.Field == nil || c.workload == c.source || c.workload.Text(policy.Field) != string(corev1.ContainerRestartPolicyAlways) {
		return graph.Result{}
	}
	return e.readmitPod(c.workload, c.source).confirmedBy(finding.SidecarWaits).confirm().Or(func() graph.Result {
		// The kubelet goes on as soon as a sidecar without probes has started.
		isHeldUp := c.Pod.Status.Phase == corev1.PodPending && kube.ConditionOf(c.source, corev1.PodInitialized).IsFalse()
		if !isHeldUp || c.ReadinessProbe != nil || c.StartupProbe != nil || !e.isOver(settleTime, c.startedAt()) {
			return graph.Result{}
		}
		request := rule.Request{Site: policy, Outcome: rule.WaitsForSidecar}
		return blame(request.Mutated(rule.SomeWebhook, fmt.Sprintf("has removed restartPolicy: Always from the container %q", c.Name)).
			WithRemark("a cluster that is older than 1.29 drops that field too"))
	})
}
