package diagnose

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// container returns a verdict whose message is about the pod.
func (q inquiry) container(c container) verdict {
	state, last := c.status.State, c.status.LastTerminationState.Terminated
	switch {
	case state.Terminated != nil && state.Terminated.ExitCode == 0 && c.runsOnce():
		return healthy("")
	case state.Terminated != nil:
		return q.crash(c, state.Terminated, false)
	case state.Waiting != nil && state.Waiting.Reason == "CrashLoopBackOff":
		return q.crash(c, cmp.Or(last, &corev1.ContainerStateTerminated{ExitCode: cluster.UnknownExitCode}), true)
	case state.Running == nil && c.Status.Phase == "":
		return q.loneLog(c, q.log(c, !q.log(c, false).isKnown))
	case state.Running == nil:
		v := q.waiting(c)
		return v.saying("%s", cmp.Or(v.message, "cannot start"))
	}
	if q.mayCrashAgain(c) {
		v := q.crash(c, last, true)
		if c.status.Ready && (c.spec.ReadinessProbe != nil || c.status.RestartCount == 1) && len(v.causes) > 0 && slices.Contains(vague, v.causes[0].Rule) {
			v = v.doubted("it has been restarted, and is ready for now")
		}
		if len(v.causes) > 0 {
			return v
		}
	}
	switch {
	case c.isInit && c.runsOnce():
		return q.initializing(c)
	case !c.status.Ready:
		v := q.notReady(c)
		return v.saying("%s", cmp.Or(v.message, "is not ready"))
	}
	return healthy("").and(q.troubleWhileReady(c))
}

func (c container) startedAt() time.Time {
	if c.status.State.Running == nil {
		return time.Time{}
	}
	return c.status.State.Running.StartedAt.Time
}

// mayCrashAgain reports whether a run has yet to outlast the short one before it.
func (q inquiry) mayCrashAgain(c container) bool {
	last := c.status.LastTerminationState.Terminated
	if last == nil || last.Reason == "Unknown" || last.Reason == "ContainerStatusUnknown" {
		return false // those come from a restart of the node
	}
	lasted := last.FinishedAt.Sub(last.StartedAt.Time)
	if last.StartedAt.IsZero() || c.startedAt().IsZero() {
		return !c.status.Ready
	}
	if q.Observed.Now().IsZero() && c.status.Ready {
		return lasted < patience && c.status.RestartCount > 2 // how long it has run by now is not known
	}
	return lasted < patience && q.isWithin(patience, last.FinishedAt.Time) && q.isWithin(lasted*5/4+3*time.Second, c.startedAt())
}

// initializing explains an init container that has not exited.
func (q inquiry) initializing(c container) verdict {
	if c.field != nil && c.owner.Text(c.field.Child("restartPolicy")) == string(corev1.ContainerRestartPolicyAlways) && c.owner != c.object {
		if v := confirmed(q.admit(c.owner, seenPod(c.pod)).findings, isOf(simulate.WebhookDropsField)); !v.isSilent() {
			return v.saying("waits for its sidecar %q to exit", c.spec.Name)
		}
		// The kubelet goes on as soon as a sidecar has started.
		if c.spec.ReadinessProbe == nil && c.spec.StartupProbe == nil && c.Status.Phase == corev1.PodPending && conditionOf(c.object, corev1.PodInitialized).isFalse() && q.isOver(moment, c.startedAt()) {
			return because(c.at(simulate.WebhookDropsField, keys("restartPolicy"), "%s has restartPolicy: Always, and its pod waits for it to exit: a mutating webhook has removed that field, or the cluster is older than 1.29", c).
				WithFix("upgrade that webhook; `kubectl get mutatingwebhookconfigurations` lists the candidates")).saying("waits for its sidecar %q to exit", c.spec.Name)
		}
	}
	v := q.presentTrouble(c).or(func() verdict { return q.awaited(c) })
	if v.isSound() {
		v = q.wait(c.object, c.startedAt(), "its init container %q", c.spec.Name).seenIn(q.log(c, false).lastWords())
	}
	return v.saying("%s", cmp.Or(v.message, "waits in its init container \""+c.spec.Name+"\""))
}

// awaited follows the Jobs and Services that the command of a waiting container names.
func (q inquiry) awaited(c container) verdict {
	if q.isOver(moment/2, c.startedAt()) {
		if v := confirmed(q.predict([]*manifest.Object{c.owner}, checks.WaitsForNothing), c.isMeant); !v.isSilent() {
			return v
		}
	}
	var v verdict
	for _, object := range slices.Concat(q.list(kube.Job, c.Namespace), q.list(kube.Service, c.Namespace)) {
		if c.names(object.GetName()) && !slices.Contains(q.podsBehind(object), c.object) {
			if object.GroupKind() == kube.Service {
				v = v.and(q.reach(object, 0))
			} else {
				v = v.and(q.follow(object))
			}
		}
	}
	if v.isSound() {
		return verdict{}
	}
	return v
}

// names reports whether a word stands in the command, the arguments or the variables.
func (c container) names(word string) bool {
	texts := slices.Concat(c.spec.Command, c.spec.Args)
	for _, variable := range c.spec.Env {
		texts = append(texts, variable.Value)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return hasWord(text, word) })
}
