package diagnose

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

var (
	missingSource = regexp.MustCompile(`(secret|configmap)s? "([^"]+)" not found`)
	missingKey    = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) [^/]+/(\S+)|references non-existent (?:secret|config) key: (\S+)`)
)

// waiting explains a container that has not been started.
func (q inquiry) waiting(c container) verdict {
	var reason, message string
	if waiting := c.status.State.Waiting; waiting != nil {
		reason, message = waiting.Reason, waiting.Message
	}
	seen := statusEvidence(c.object, manifest.Field("status"), message)
	if failed, isSeen := q.eventsOf(c).because("Failed", "FailedStart", "InspectFailed").where(func(e event) bool { return strings.Count(e.Text, " ") > 1 }).last(); isSeen && message == "" {
		seen = failed.evidence
	}
	switch reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return q.image(c, reason, seen).saying("cannot get its image")
	case "CreateContainerConfigError":
		return q.misconfigured(c, strings.TrimPrefix(seen.Text, "Error: ")).seenIn(seen)
	case "CreateContainerError", "RunContainerError", "PostStartHookError", "PreCreateHookError", "PreStartHookError":
		seen.Text = q.mask(c.Namespace, seen.Text)
		return q.notStarted(c, seen.Text).seenIn(seen)
	}
	return q.beforeContainers(c.pod).or(func() verdict {
		if pull, isSeen := q.eventsOf(c).because("Pulling", "Pulled").last(); isSeen && pull.reason == "Pulling" {
			return q.wait(c.object, pull.time, "the image %s to be pulled", c.spec.Image)
		}
		return q.wait(c.object, cmp.Or(conditionOf(c.object, corev1.PodInitialized).since, created(c.object)), "its containers to be created")
	})
}

// eventsOf returns the events of a pod that are about a container, or may be.
func (q inquiry) eventsOf(c container) events {
	return q.events(c.object).where(func(e event) bool { return e.container == "" || c.spec.Name == "" || e.container == c.spec.Name })
}

// misconfigured explains what the kubelet finds when it puts a container's settings together.
func (q inquiry) misconfigured(c container, message string) verdict {
	workload := []*manifest.Object{c.owner}
	switch {
	case missingSource.MatchString(message), missingKey.MatchString(message):
		return q.missingSource(c.pod, message)
	case strings.Contains(message, "breaks non-root policy"):
		return confirmed(q.predict(workload, checks.RootUnderNonRoot), c.isMeant).or(func() verdict {
			return because(c.at(checks.RootUnderNonRoot, keys("securityContext", "runAsUser"), "%s may not start: it has runAsUser: 0 under runAsNonRoot", c).
				WithFix("give it another user, or set runAsNonRoot: false on this container"))
		})
	case strings.Contains(message, "has runAsNonRoot and image"):
		problem := "its image runs as root"
		if strings.Contains(message, "non-numeric") {
			problem = "its image gives its user by name, which the kubelet cannot check"
		}
		return because(c.at(checks.RootUnderNonRoot, keys("securityContext"), "%s may not start: it has runAsNonRoot and no runAsUser, and %s", c, problem).
			WithFix("set runAsUser to the number of a user that the image can run as, such as 65532"))
	case strings.Contains(message, "cache: timed out"):
		return q.wait(c.object, created(c.object), "its node to read a Secret or ConfigMap")
	case message == "":
		return confirmed(q.predict(workload, checks.MissingPodSource, checks.MissingKey, checks.RootUnderNonRoot), nil).or(func() verdict {
			return q.cannotTell(c.object, "the kubelet cannot put together the settings of %s", c)
		})
	}
	return because(c.at(ContainerNotStarted, nil, "%s cannot be created: %s", c, finding.Brief(message)).WithFix("change what the message names"))
}

// missingSource explains the kubelet's word on an absent ConfigMap, Secret or key.
func (q inquiry) missingSource(p pod, message string) verdict {
	if match := missingSource.FindStringSubmatch(message); match != nil {
		kind := kube.Secret
		if match[1] == "configmap" {
			kind = kube.ConfigMap
		}
		key := kube.Key(kind, p.Namespace, match[2])
		return q.absent(need{checks.MissingPodSource, p.owner, sourceField(p.owner, key), key, "cannot start"})
	}
	match := missingKey.FindStringSubmatch(message)
	key := match[1] + match[4]
	return confirmed(q.predict([]*manifest.Object{p.owner}, checks.MissingKey), func(found finding.Finding) bool { return strings.Contains(found.Message, `"`+key+`"`) }).or(func() verdict {
		holder := "a Secret or ConfigMap that it mounts"
		if match[2] != "" {
			holder = match[2] + " " + p.Namespace + "/" + match[3]
			source := q.get(kube.Secret, p.Namespace, match[3])
			if match[2] == kube.ConfigMap.Kind {
				source = q.get(kube.ConfigMap, p.Namespace, match[3])
			}
			if source != nil && source.Text(manifest.Field("data", key)) != "" {
				return starting("%s has got the key %q since it was missed, and the next try is due", source, key)
			}
		}
		field := p.owner.Find(p.specField(), func(text string) bool { return text == key })
		return because(checks.MissingKey.At(p.owner, field, "%s cannot start: %s has no key %q", p.owner, holder, key).WithFix("name a key that it has, or add %q to it", key))
	})
}

// notStarted explains what the runtime says when it cannot run a container's command.
func (q inquiry) notStarted(c container, message string) verdict {
	clue := logs.Read(message)
	isCommand := strings.Contains(message, "exec: ") || clue.Fault == logs.NoSuchCommand || clue.Fault == logs.WrongArchitecture
	switch {
	case isCommand && (clue.Fault == logs.NoPermission || clue.Fault == logs.IsFolder):
		return because(c.at(CommandNotRunnable, keys("command"), "%s cannot start: its command may not be executed: %s", c, logs.Innermost(strings.TrimSuffix(message, ": unknown"))).
			WithFix("name an executable file; a script from a ConfigMap needs defaultMode: 0755"))
	case isCommand:
		if clue.Fault != logs.WrongArchitecture {
			clue.Fault = logs.NoSuchCommand
		}
		return q.explain(c, clue, runLog{})
	case strings.Contains(message, "no command specified"):
		return because(c.at(CommandNotRunnable, nil, "%s cannot start: neither it nor its image has a command", c).WithFix("give it a command"))
	case strings.Contains(message, "OOM-killed"), strings.Contains(message, "memory limit too low"):
		return q.outOfMemory(c)
	case strings.Contains(message, "not a directory"):
		return because(c.at(VolumeNotMounted, keys("volumeMounts"), "%s cannot start: a folder is mounted onto a file, or a file onto a folder", c).
			WithFix("mount a single file with a subPath that is a key of its ConfigMap or Secret, at the file's full path"))
	case strings.Contains(message, "mount") && clue.Fault == logs.ReadOnly:
		return because(c.at(VolumeNotMounted, keys("volumeMounts"), "%s cannot start: one volume is mounted inside of another that is read-only", c).
			WithFix("mount the two side by side, or join them in a projected volume"))
	}
	return because(c.at(ContainerNotStarted, nil, "%s cannot start: %s", c, finding.Brief(message)).WithFix("change what the message names"))
}
