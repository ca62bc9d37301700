package rule

import (
	"strings"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
)

// ImageInvalid words an image reference that the kubelet cannot parse.
func ImageInvalid(at finding.Site, image string) finding.Finding {
	return InvalidImage.On(at, "%s %s: %q is not a valid image reference", at, CannotStart, image).WithFix("%s", imageFix(image))
}

func imageFix(image string) string {
	switch repository, _, _ := strings.Cut(image, ":"); {
	case strings.Contains(image, "://"):
		return "leave out the scheme"
	case strings.HasPrefix(image, "/"), strings.Contains(image, "//"):
		return "set the registry, which is empty, or leave out its slash"
	case strings.HasSuffix(image, ":"), strings.HasSuffix(image, "@"), strings.Contains(image, "<nil>"):
		return "set the tag or digest, which is empty"
	case strings.Contains(image, "e+"), strings.Contains(image, "%!"):
		return "quote the tag where it is set, so that it stays text"
	case repository != strings.ToLower(repository):
		return "write the repository in lower case"
	}
	return "write it as registry/repository:tag, with letters, digits, '.', '_' and '-' in the tag"
}

// RunsAsRoot words a container that runAsNonRoot keeps from starting, for one of the kubelet's three reasons.
func RunsAsRoot(at finding.Site, reason message.Kind) finding.Finding {
	if reason == message.RunsAsUserZero {
		return RootUnderNonRoot.On(at, "%s %s: it has runAsUser: 0 under runAsNonRoot", at, CannotStart).
			WithFix("run it as another user, or set runAsNonRoot: false on this container")
	}
	problem := "its image runs as root"
	if reason == message.ImageUserNotNumeric {
		problem = "its image gives its user by name, which the kubelet cannot check"
	}
	return RootUnderNonRoot.On(at, "%s %s: it has runAsNonRoot and no runAsUser, and %s", at, CannotStart, problem).
		WithFix("set runAsUser to the number of a user that the image can run as, such as 65532")
}

// CommandHidden words a command that lies below a mount which does not have it.
func CommandHidden(at finding.Site, volume, mountPath, command string) finding.Finding {
	return MountHidesCommand.On(at, "%s %s: the mount of %s at %s hides its command %s", at, CannotStart, volume, mountPath, command).
		WithFix("mount it in another folder, or mount single files with subPath")
}

// ServiceLinkRead words a variable that the kubelet sets for a Service. Both names are empty if the Service is not known.
func ServiceLinkRead(at finding.Site, variable, service string) finding.Finding {
	if service == "" {
		return ServiceLinkOverrides.On(at, "%s fails on a tcp:// address, which the kubelet puts into NAME_PORT for each Service of the namespace", at).
			WithFix("set enableServiceLinks: false on the pod, or give the Service another name")
	}
	return ServiceLinkOverrides.On(at, "%s reads %s, which the kubelet sets to a tcp:// address because of the Service %q", at, variable, service).
		WithFix("set enableServiceLinks: false on the pod, or set %s yourself", variable)
}

// SidecarKeepsRunning words containers that keep the pod of a Job from ending. The injector is empty if the template has them.
func SidecarKeepsRunning(at finding.Site, sidecars []string, injector string) finding.Finding {
	names := finding.QuotedList(sidecars)
	if injector == "" {
		return SidecarBlocksJob.On(at, "%s is not complete: the other containers are done, and %s keeps running", at.Owner(), names).
			WithFix("if that is a sidecar, move it to initContainers with restartPolicy: Always")
	}
	return SidecarBlocksJob.On(at, "%s cannot complete: %s injects the container %s, and the pod ends only if that exits too", at.Owner(), injector, names).
		WithFix("turn injection off for these pods, or have it injected as a native sidecar")
}
