package diagnose

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// waiting explains a container that has not been started.
func (e examiner) waiting(c container) graph.Result {
	state := ptr.Deref(c.status.State.Waiting, corev1.ContainerStateWaiting{})
	seen := statusQuote(c.source, manifest.Field("status"), state.Message)
	if state.Message == "" {
		failures := where(e.eventsOf(c).withReason("Failed", "FailedStart", "InspectFailed"), func(ev event) bool {
			return !message.Says(ev.Text, message.BareReason)
		})
		if failure, isSeen := failures.last(); isSeen {
			seen = failure.quote
		}
	}
	switch state.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed":
		return e.image(c, state.Reason, seen).Saying("cannot get its image")
	case "CreateContainerConfigError":
		return e.misconfigured(c, message.Parse(message.Unwrap(seen.Text, message.ContainerError))).WithOwn(seen.support)
	case "CreateContainerError", "RunContainerError", "PostStartHookError", "PreCreateHookError", "PreStartHookError":
		return e.notStarted(c.program, seen)
	}
	return e.beforeContainers(e.podOf(c.source)).Or(func() graph.Result {
		if pull, _ := e.eventsOf(c).withReason("Pulling", "Pulled").last(); pull.reason == "Pulling" {
			return e.wait(c.source, pull.time, "the image %s to be pulled", c.Image)
		}
		since := cmp.Or(kube.ConditionOf(c.source, corev1.PodInitialized).Since, created(c.source))
		return e.wait(c.source, since, "its containers to be created")
	})
}

// misconfigured explains what the kubelet finds when it puts a container's settings together.
func (e examiner) misconfigured(c container, said message.Message) graph.Result {
	switch said.Kind {
	case message.NotFound, message.KeyNotFound:
		return e.missingSource(c.workload, said)
	case message.RunsAsUserZero:
		seen := rule.RunsAsRoot(c.site("securityContext", "runAsUser"), said.Kind)
		return e.predictFor(finding.ContainerConfigError, c.program).of(rule.RootUnderNonRoot).confirmOr(seen)
	case message.ImageRunsAsRoot, message.ImageUserNotNumeric:
		return blame(rule.RunsAsRoot(c.site("securityContext"), said.Kind))
	case message.KubeletCacheTimedOut:
		return e.wait(c.source, created(c.source), "its node to read a Secret or ConfigMap")
	default:
	}
	return e.predict(finding.ContainerConfigError, c.workload).errors().confirm().Or(func() graph.Result {
		if said.Text == "" {
			return e.cannotTell(c.source, "the kubelet cannot put together the settings of %s", c)
		}
		return blame(rule.ContainerNotStarted.On(c.site(), "%s cannot be created: %s", c, finding.Brief(said.Text)).
			WithFix("%s", remedyFor(said.Text, "change what the message names")))
	})
}

// missingSource explains the kubelet's word on an absent ConfigMap, Secret or key.
func (e examiner) missingSource(workload *manifest.Object, said message.Message) graph.Result {
	source := e.missedIn(said, workload.GetNamespace())
	if said.Is(message.NotFound) {
		at := finding.Site{Object: workload, Field: kube.SourceField(workload, source)}
		return e.absent(need{rule.MissingPodSource, at, rule.CannotStart, source})
	}
	predicted := where(e.predict(finding.ContainerConfigError, workload).of(rule.MissingKey), func(found finding.Finding) bool {
		return found.Target.Name == said.Key
	})
	if len(predicted) == 0 && source.Name != "" {
		if object := e.get(source); object != nil && slices.Contains(kube.KeysOf(object), said.Key) {
			return awaitsRetry("%s has the key %q now", object, said.Key)
		}
	}
	field := workload.Find(kube.PodField(workload), func(text string) bool { return text == said.Key })
	return predicted.confirmOr(rule.KeyMissing(finding.Site{Object: workload, Field: field}, source, said.Key, nil))
}
