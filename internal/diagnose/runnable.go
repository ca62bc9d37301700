package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// notStarted explains what the runtime says when it cannot run a container's command.
func (e examiner) notStarted(p program, seen quote) graph.Result {
	seen.Text = e.mask(p.namespace(), seen.Text)
	said, _ := message.Find(seen.Text,
		message.WrongArchitecture, message.CommandNotExecutable, message.CommandNotFound, message.InterpreterNotFound,
		message.CapabilityRefused, message.NoGPUDriver, message.FileCapabilityDropped, message.WorkingDirectoryDenied,
		message.MountNotShared, message.HostPathReadOnly,
		message.NoCommand, message.KilledAtStart, message.MountNotADirectory, message.MountInReadOnly)
	return e.startFailure(p, said).WithOwn(seen.support)
}

func (e examiner) startFailure(p program, said message.Message) graph.Result {
	mounts := p.site("volumeMounts")
	switch said.Kind {
	case message.Unrecognized:
		return blame(rule.ContainerNotStarted.On(p.site(), "%s cannot start: %s", p, finding.Brief(said.Text)).
			WithFix("%s", remedyFor(said.Text, "change what the message names")))
	case message.CapabilityRefused, message.NoGPUDriver, message.FileCapabilityDropped, message.WorkingDirectoryDenied,
		message.MountNotShared, message.HostPathReadOnly:
		return nodeLacks(p, said)
	case message.NoCommand:
		return blame(rule.CommandNotRunnable.On(p.site(), "%s cannot start: neither it nor its image has a command", p).WithFix("give it a command"))
	case message.KilledAtStart:
		return e.outOfMemory(p)
	case message.MountNotADirectory:
		if inner, outer, isNested := p.mountInFilledVolume(); isNested {
			return blame(rule.VolumeNotMounted.On(mounts, "%s cannot start: %s is mounted inside of %s, where %s is", p, inner.MountPath, outer.MountPath, outer).
				WithFix("mount the two side by side, or join them in a projected volume"))
		}
		return blame(rule.VolumeNotMounted.On(mounts, "%s cannot start: a folder is mounted onto a file, or a file onto a folder", p).
			WithFix("mount a single file with a subPath that is a key of its ConfigMap or Secret, at the file's full path"))
	case message.MountInReadOnly:
		return blame(rule.VolumeNotMounted.On(mounts, "%s cannot start: one volume is mounted inside of another that is read-only", p).
			WithFix("mount the two side by side, or join them in a projected volume"))
	default:
		return e.notRunnable(p, said)
	}
}

// mountInFilledVolume returns a single file that is mounted inside of a volume which the kubelet fills.
func (p program) mountInFilledVolume() (inner, outer kube.Mount, isFound bool) {
	for _, inner := range p.Mounts() {
		for _, outer := range p.Mounts() {
			if inner.SubPath != "" && outer.SubPath == "" && outer.IsFromAPI() && path.Dir(inner.MountPath) == path.Clean(outer.MountPath) {
				return inner, outer, true
			}
		}
	}
	return inner, outer, false
}

// notRunnable explains a command that the runtime, the kernel or a shell cannot run.
func (e examiner) notRunnable(p program, said message.Message) graph.Result {
	cannotRun := func(field, what, reason string) finding.Finding {
		return rule.CommandNotRunnable.On(p.site(field), "%s cannot run %s: %s", p, cmp.Or(what, "its command"), reason)
	}
	switch said.Kind {
	case message.WrongArchitecture:
		reason := fmt.Sprintf("it is built for another architecture than %s, or is a script without a #! line", e.architectureOf(p))
		return e.predictFor(finding.ExecFormatError, p).errors().confirmOr(cannotRun("image", said.Path, reason).
			WithFix("use a build of the image for that architecture, or keep the pod off such nodes with a nodeSelector on kubernetes.io/arch"))
	case message.LibraryNotFound:
		return blame(cannotRun("image", "its program", "its image lacks "+said.Name).
			WithFix("use an image that has it, and see that no volume is mounted over it"))
	case message.CommandNotExecutable:
		return blame(cannotRun("command", said.Path, "that may not be executed: "+said.Detail).
			WithFix("name an executable file; a script from a ConfigMap needs defaultMode: 0755"))
	case message.InterpreterNotFound:
		const reason = "the interpreter or the loader that the file names is not in its image, or the file is for another architecture"
		return e.predictFor(finding.CommandNotFound, p).confirmOr(cannotRun("command", said.Path, reason).
			WithFix("check a script's #! line, also for Windows line ends; " +
				"a program may be linked against a C library that the image lacks, or be built for another processor"))
	default:
	}
	if p.source == nil && slices.Contains(workstationTools, said.Path) {
		return blame(rule.InstallerFails.New("%s is not installed where the install is run", said.Path).WithFix("install it, or add its folder to PATH"))
	}
	found := cannotRun("command", said.Path, "its image does not have that").WithFix("%s", commandFix(said.Path))
	if mount, isMounted := p.MountOf(said.Path); isMounted {
		found = rule.CommandHidden(p.site("volumeMounts"), mount.String(), mount.MountPath, said.Path)
	}
	return e.predictFor(finding.CommandNotFound, p).confirmOr(found)
}

// workstationTools are missed by a script of someone's, and hardly by a pod.
var workstationTools = []string{"helm", "kustomize", "flux", "argocd", "controller-gen", "go", "make"}

func commandFix(command string) string {
	switch {
	case strings.HasPrefix(command, "-"):
		return "that is a flag: move it from command to args, or put the program before it"
	case strings.Contains(command, " "):
		return "write the program and each argument as an item of its own"
	}
	return "correct the command, or use an image that has it"
}

func (e examiner) architectureOf(p program) string {
	var architecture string
	if node := e.nodeNamed(p.Pod.Spec.NodeName); node != nil {
		architecture = node.GetLabels()[corev1.LabelArchStable]
	}
	return cmp.Or(architecture, "that of its node")
}
