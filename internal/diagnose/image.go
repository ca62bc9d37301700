package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// A pullFault is one way in which a pull fails.
type pullFault struct {
	kind        message.Kind
	reason, fix string
	// isTransient means that the next try may go well.
	isTransient bool
}

// pullFaults have the narrow wordings first.
var pullFaults = []pullFault{
	{
		kind:   message.NoImageForPlatform,
		reason: "it is not built for the architecture of the node",
		fix:    "use a build for that architecture, or keep the pod off such nodes with a nodeSelector on kubernetes.io/arch",
	}, {
		kind:   message.ImageFormatRetired,
		reason: "it has the old format schema 1, which the node's runtime no longer reads",
		fix:    "use a newer tag, or push the image again with a current tool",
	}, {
		kind:   message.ImageNameAmbiguous,
		reason: "its name has no registry, and the node's runtime assumes none",
		fix:    "write the name in full, as with docker.io/ before it",
	}, {
		kind: message.PullRateLimited, isTransient: true,
		reason: "the rate of pulls is over a limit",
		fix:    "pull with an account, through imagePullSecrets, or from a mirror",
	}, {
		kind:   message.RegistryUntrusted,
		reason: "the node does not trust the registry's certificate",
		fix:    "give the node's runtime the registry's CA",
	}, {
		kind:   message.RegistrySpeaksHTTP,
		reason: "the registry speaks plain HTTP",
		fix:    "serve it with TLS, or list it as insecure in the node's runtime",
	}, {
		kind:   message.RegistryNotResolved,
		reason: "the node cannot resolve the registry's name",
		fix:    "correct the registry's name; a node does not use the cluster's DNS",
	}, {
		kind: message.TokenServerUnreachable, isTransient: true,
		reason: "the registry's token server does not answer",
		fix:    "check the node's DNS, proxy and firewall for the address of the token server, or use a mirror",
	}, {
		// Registries give one answer to both, so as not to tell which private repositories there are.
		kind:   message.PullDenied,
		reason: "the repository does not exist, or it needs other credentials",
		fix:    "correct its name or, if it is private, add imagePullSecrets that are valid for that registry",
	}, {
		kind:   message.ImageNotFound,
		reason: "the registry has no such tag or name",
		fix:    "correct the tag or the name",
	}, {
		kind: message.RegistryUnreachable, isTransient: true,
		reason: "the node cannot reach the registry",
		fix:    "check the registry's name, and the node's DNS, proxy and firewall, or use a mirror",
	}, {
		kind:   message.NoSpaceForImage,
		reason: "the node's disk is full",
		fix:    "free or enlarge the node's disk",
	},
}

// image explains why a container does not get its image. The reason is that of its state.
func (e examiner) image(c container, reason string, seen quote) graph.Result {
	seen = e.pullFailure(c, seen)
	named, _ := message.Find(seen.Text, message.NamedImage)
	image := cmp.Or(c.Image, named.Name)
	var result graph.Result
	switch reason {
	case "InvalidImageName":
		result = e.predictFor(finding.InvalidImageName, c.program).confirmOr(rule.ImageInvalid(c.site("image"), image))
	case "ErrImageNeverPull":
		result = blame(notPulled(c, image, "it is not on the node, and imagePullPolicy is Never").
			WithFix("load it onto the node, or set imagePullPolicy: IfNotPresent"))
	default:
		result = e.failedPull(c, image, seen.Text)
	}
	return result.WithOwn(seen.support)
}

// pullFailure looks at the events too, since the state of a back-off may have lost the registry's answer.
func (e examiner) pullFailure(c container, state quote) quote {
	if failure, isSeen := e.eventsOf(c).withReason("Failed").saying(message.PullFailed).last(); isSeen && !hasAnswer(state.Text) {
		return failure.quote
	}
	if backOff, isSeen := e.eventsOf(c).withReason("BackOff").saying(message.PullBackOff).last(); isSeen && state.Text == "" {
		return backOff.quote
	}
	return state
}

// hasAnswer reports whether the kubelet's words wrap those of the runtime.
func hasAnswer(text string) bool { return message.Innermost(text) != strings.TrimSpace(text) }

func notPulled(c container, image, reason string) finding.Finding {
	what := "its image"
	if image != "" {
		what = fmt.Sprintf("its image %q", image)
	}
	return rule.ImageNotPulled.On(c.site("image"), "%s cannot get %s", c, withDetail(what, ": ", reason)).For(finding.Target{Name: image})
}

func (e examiner) failedPull(c container, image, text string) graph.Result {
	i := slices.IndexFunc(pullFaults, func(fault pullFault) bool { return message.Says(text, fault.kind) })
	if i < 0 {
		answer := finding.Brief(message.Innermost(text))
		if message.Says(answer, message.PullBackOff) {
			answer = ""
		}
		return blame(notPulled(c, image, answer).Transient().
			WithFix("%s", e.orSee("check its name and tag", kubectl("describe", c.source.Key())+" shows the registry's answer")))
	}
	fault := pullFaults[i]
	found := notPulled(c, image, fault.reason).WithFix("%s", fault.fix)
	switch {
	case fault.isTransient && !e.isOver(2*settleTime, created(c.source)):
		return graph.Starting("%s tries again to pull %s: %s", c.source, image, fault.reason)
	case fault.isTransient:
		return blame(found.Transient())
	case fault.kind == message.PullDenied:
		return e.missingPullSecret(c).Or(func() graph.Result { return blame(found) })
	case fault.kind == message.NoSpaceForImage:
		return e.nodeWith(c.Pod.Spec.NodeName, corev1.NodeDiskPressure).Or(func() graph.Result { return blame(found) })
	}
	return blame(found)
}

func (e examiner) missingPullSecret(c container) graph.Result {
	missed, _ := e.events(c.source).withReason("FailedToRetrieveImagePullSecret").last()
	for _, secret := range c.Pod.Spec.ImagePullSecrets {
		key := kube.Key(kube.Secret, c.namespace(), secret.Name)
		if presence := e.presenceOf(key); presence == cluster.Absent || presence == cluster.Unknown && hasWord(missed.Text, secret.Name) {
			outcome := rule.Outcome("cannot pull its private image " + c.Image)
			return e.absent(need{rule.MissingPodSource, finding.Site{Object: c.workload}, outcome, key})
		}
	}
	return graph.Result{}
}
