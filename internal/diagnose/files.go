package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// fileFault explains why a program cannot read or write a path.
func (e examiner) fileFault(p program, said message.Message) graph.Result {
	if said.Path == "" {
		return e.nodeDiskFault(p, said) // otherwise the line itself says more
	}
	switch said.Kind {
	case message.ReadOnlyFilesystem:
		return e.readOnly(p, said)
	case message.DiskFull:
		return e.diskFull(p, said)
	case message.FileNotFound, message.IsDirectory:
		return e.absentFile(p, said)
	default:
		return chownRefused(p, said).Or(func() graph.Result { return e.forbiddenFile(p, said.Path) })
	}
}

// inaccessible takes the rest of a sentence that starts with the program.
func inaccessible(p program, format string, args ...any) finding.Finding {
	return rule.FileNotAccessible.On(p.site("volumeMounts"), "%s %s", p, fmt.Sprintf(format, args...))
}

// nodeDiskFault is silent unless the node of a program has the condition that goes with its error.
func (e examiner) nodeDiskFault(p program, said message.Message) graph.Result {
	var result graph.Result
	if said.Is(message.ReadOnlyFilesystem) {
		result = e.nodeWith(p.Pod.Spec.NodeName, readOnlyFilesystem)
	} else if said.Is(message.DiskFull) {
		result = e.nodeWith(p.Pod.Spec.NodeName, corev1.NodeDiskPressure)
	}
	if result.IsSilent() {
		return result
	}
	return result.Saying("cannot write %s", cmp.Or(said.Path, "a file"))
}

func (e examiner) diskFull(p program, said message.Message) graph.Result {
	mount, isMounted := p.MountOf(said.Path)
	if !isMounted || mount.Volume.EmptyDir != nil || mount.Volume.HostPath != nil {
		if node := e.nodeDiskFault(p, said); !node.IsSilent() {
			return node
		}
	}
	if isMounted {
		return blame(inaccessible(p, "cannot write %s: %s is full", said.Path, mount).WithFix("enlarge it, or free some of it"))
	}
	return blame(inaccessible(p, "cannot write %s: the disk is full", said.Path).WithFix("free the node's disk, or mount a volume there"))
}

func (e examiner) readOnly(p program, said message.Message) graph.Result {
	const mountEmptyDir = "mount an emptyDir at the folder that it writes to"
	because := func(at finding.Site, reason, fix string) finding.Finding {
		return rule.ReadOnlyPath.On(at, "%s cannot write %s: %s", p, said.Path, reason).WithFix("%s", fix)
	}
	mounts := p.site("volumeMounts")
	mount, isMounted := p.MountOf(said.Path)
	switch {
	case mount.IsFromAPI():
		return blame(because(mounts, fmt.Sprintf("that comes from %s, and such a volume is always read-only", mount),
			"copy the files into an emptyDir in an init container, or have the program write elsewhere"))
	case isMounted && mount.ReadOnly:
		return blame(because(mounts, mount.String()+" is mounted with readOnly", "remove readOnly from that mount"))
	case !isMounted && (kube.IsAtOrBelow(said.Path, "/proc") || kube.IsAtOrBelow(said.Path, "/sys")):
		return blame(because(p.site("securityContext"), "the runtime mounts that read-only in a container that is not privileged",
			"set it in the pod's securityContext.sysctls or on the node, or run this container privileged"))
	case !isMounted && p.HasReadOnlyRoot():
		return blame(because(p.site("securityContext", "readOnlyRootFilesystem"), "it has readOnlyRootFilesystem, and no volume there", mountEmptyDir))
	}
	return e.nodeDiskFault(p, said).Or(func() graph.Result {
		const seeKernelLog = "see the node's kernel log for errors of that disk"
		switch node := p.Pod.Spec.NodeName; {
		case isMounted:
			return blame(because(mounts, mount.String()+" has become read-only, or is so on the node", seeKernelLog))
		case p.isSpecKnown() && node != "":
			reason := fmt.Sprintf("nothing in its spec makes that read-only, so the disk of the node %s has probably become so", node)
			return blame(because(p.site(), reason, seeKernelLog).For(finding.Target{Object: kube.Key(kube.Node, "", node)}))
		}
		return blame(because(mounts, "that is read-only, as under readOnlyRootFilesystem", mountEmptyDir))
	})
}

// chownRefused explains a program that may not change the owner or the mode of a path.
func chownRefused(p program, said message.Message) graph.Result {
	mount, _ := p.MountOf(said.Path)
	if !said.Is(message.NotPermitted) || !message.Says(said.Text, message.ChangeOfOwner) || mount.IsFromAPI() {
		return graph.Result{}
	}
	if user := p.Identity().User; user != nil && *user != 0 {
		return blame(rule.FileNotAccessible.On(p.site("securityContext", "runAsUser"),
			"%s runs as the user %d, and may not change the owner or mode of %s, which belongs to another", p, *user, said.Path).
			WithFix("run as the user that owns the stored data, or change its owner once as root"))
	}
	return blame(inaccessible(p, "may not change the owner or mode of %s: storage such as NFS or EFS refuses that even to root", said.Path).
		WithFix("turn off the step that does, and run as the user that the storage gives the files; on other storage, add the capability CHOWN"))
}

func (e examiner) forbiddenFile(p program, file string) graph.Result {
	user := "the user of its image"
	if uid := p.Identity().User; uid != nil {
		user = fmt.Sprint("the user ", *uid)
	}
	forbidden := func(where string) finding.Finding {
		return inaccessible(p, "runs as %s, and may not use %s%s", user, file, where)
	}

	switch mount, isMounted := p.MountOf(file); {
	case mount.IsFromAPI():
		return e.predict(finding.FileUnreadable, p.workload).confirmOr(forbidden(", which comes from " + mount.String()).
			WithFix("set fsGroup on the pod, or a defaultMode that lets others read"))
	case mount.Volume.HostPath != nil:
		return blame(forbidden(", which is the node's " + mount.Volume.HostPath.Path).
			WithFix("change the owner of that folder on the node, or run as its owner; fsGroup does not apply to a hostPath"))
	case isMounted:
		return blame(forbidden(" on " + mount.String()).
			WithFix("run as the user that owns the stored data, or set fsGroup on the pod; where the storage ignores that, as NFS does, change the owner there"))
	}
	return blame(forbidden("").WithFix("run as the user that owns that path in the image, or mount a volume there, with an fsGroup"))
}

func (e examiner) absentFile(p program, said message.Message) graph.Result {
	const mountsHide = "a mount also hides what the image has in that folder"
	file := said.Path
	mount, isMounted := p.MountOf(file)
	var source *manifest.Object
	var presence cluster.Presence
	if mount.Source.Name != "" {
		source, presence = e.Observed.Get(mount.Source)
	}
	switch {
	case presence == cluster.Absent:
		at := p.site().At(kube.SourceField(p.workload, mount.Source))
		return e.absent(need{rule.MissingPodSource, at, rule.Outcome("finds no file " + file), mount.Source})
	case said.Is(message.IsDirectory):
		return folderInPlaceOfFile(p, file)
	case source != nil:
		keys := kube.KeysOf(source)
		isMountedWhole := mount.SubPath == "" && len(mount.Items) == 0 && path.Dir(file) == path.Clean(mount.MountPath)
		if isMountedWhole && slices.Contains(keys, path.Base(file)) {
			return awaitsRetry("%s has the file %s now", source, path.Base(file))
		}
		has := cmp.Or(finding.List(keys), "no keys")
		return blame(inaccessible(p, "finds no file %s: %s is mounted at %s, and has %s", file, mount, mount.MountPath, has).
			WithFix("name one of those files, or add this one; " + mountsHide))
	case isMounted:
		return blame(inaccessible(p, "finds no file %s in %s, which is mounted at %s", file, mount, mount.MountPath).
			WithFix("correct the path, or put the file there; " + mountsHide))
	}
	if message.Says(said.Text, message.Creation) {
		return blame(inaccessible(p, "cannot create %s: the folder %s is not in its image", file, path.Dir(file)).
			WithFix("mount an emptyDir at %s, or have it write elsewhere", path.Dir(file)))
	}
	switch top, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/"); top {
	case "proc", "sys", "dev":
		return nodeLacks(p, message.Message{Kind: message.KernelLacksFeature, Name: file})
	case "usr", "bin", "sbin":
		return blame(inaccessible(p, "finds no file %s in its image", file).WithFix("use the image that the manifest was written for, or correct the path"))
	}
	return blame(inaccessible(p, "finds no file %s", file).WithFix("correct the path, or mount the file there"))
}

func folderInPlaceOfFile(p program, file string) graph.Result {
	mount, isMounted := p.MountOf(file)
	switch {
	case !isMounted && p.isSpecKnown():
		return graph.Result{}
	case !isMounted, mount.Volume.HostPath != nil:
		return blame(inaccessible(p, "finds a folder at %s, as a mount makes it of a hostPath or a subPath that does not exist", file).
			WithFix("put the file on the node or into the ConfigMap, or remove that mount and its setting"))
	case mount.SubPath == "":
		return blame(inaccessible(p, "finds a folder at %s: %s is mounted there as a whole", file, mount).
			WithFix("add a subPath with the key of the file, or mount the volume at the folder above"))
	}
	const emptyFolder = "the kubelet mounts an empty folder for such a subPath"
	return blame(inaccessible(p, "finds a folder at %s: %s has no %q, and %s", file, mount, mount.SubPath, emptyFolder).
		WithFix("set subPath to a key that it has"))
}
