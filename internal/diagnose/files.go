package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// A mount is a volume as one container sees it.
type mount struct {
	corev1.VolumeMount
	volume corev1.Volume
	// source is the ConfigMap or Secret of the volume, if it has one.
	source manifest.Key
}

func (m mount) String() string {
	if m.source.Name != "" {
		return fmt.Sprintf("the %s %q", m.source.Kind, m.source.Name)
	}
	return fmt.Sprintf("the volume %q", m.Name)
}

func (c container) mounts() []mount {
	var mounts []mount
	for _, written := range c.spec.VolumeMounts {
		m := mount{VolumeMount: written}
		if i := slices.IndexFunc(c.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == written.Name }); i >= 0 {
			m.volume = c.Spec.Volumes[i]
		}
		if m.volume.ConfigMap != nil {
			m.source = kube.Key(kube.ConfigMap, c.Namespace, m.volume.ConfigMap.Name)
		} else if m.volume.Secret != nil {
			m.source = kube.Key(kube.Secret, c.Namespace, m.volume.Secret.SecretName)
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// mountOf returns the innermost mount that holds a path.
func (c container) mountOf(file string) (innermost mount, isMounted bool) {
	for _, m := range c.mounts() {
		if path.IsAbs(file) && checks.IsAtOrBelow(file, m.MountPath) && len(m.MountPath) > len(innermost.MountPath) {
			innermost, isMounted = m, true
		}
	}
	return innermost, isMounted
}

func (c container) user() string {
	user := ptr.Deref(c.Spec.SecurityContext, corev1.PodSecurityContext{}).RunAsUser
	if user = cmp.Or(ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{}).RunAsUser, user); user == nil {
		return "the user of its image"
	}
	return fmt.Sprint("the user ", *user)
}

func (q inquiry) fileFault(c container, clue logs.Clue) verdict {
	if clue.Path == "" {
		return verdict{} // the line itself says more
	}
	m, isMounted := c.mountOf(clue.Path)
	found := c.at(FileNotAccessible, keys("volumeMounts"), "")
	say := func(fix, format string, args ...any) verdict {
		found.Message = c.String() + " " + fmt.Sprintf(format, args...)
		return because(found.WithFix("%s", fix))
	}
	switch {
	case clue.Fault == logs.ReadOnly:
		return readOnly(c, clue.Path)
	case clue.Fault == logs.DiskFull && isMounted:
		return say("enlarge it, or free some of it", "cannot write %s: %s is full", clue.Path, m)
	case clue.Fault == logs.DiskFull:
		return say("free the node's disk, or mount a volume there", "cannot write %s: the disk is full", clue.Path)
	case clue.Fault == logs.NoSuchFile, clue.Fault == logs.IsFolder:
		return q.absentFile(c, clue, say)
	case m.source.Name != "", m.volume.Projected != nil:
		return confirmed(q.predict([]*manifest.Object{c.owner}, checks.UnreadableFileMode), nil).or(func() verdict {
			return say("set fsGroup on the pod, or a defaultMode that lets others read", "runs as %s, and may not use %s, which comes from %s", c.user(), clue.Path, m)
		})
	case m.volume.HostPath != nil:
		return say("change the owner of that folder on the node, or run as its owner; fsGroup does not apply to a hostPath", "runs as %s, and may not use %s, which is the node's %s", c.user(), clue.Path, m.volume.HostPath.Path)
	case isMounted:
		return say("set fsGroup on the pod; where the storage ignores that, as NFS does, change the owner there", "runs as %s, and may not use %s on %s", c.user(), clue.Path, m)
	}
	return say("run as the user that owns that path in the image, or mount a volume there, with an fsGroup", "runs as %s, and may not use %s", c.user(), clue.Path)
}

func readOnly(c container, file string) verdict {
	m, isMounted := c.mountOf(file)
	isRootReadOnly := ptr.Deref(ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{}).ReadOnlyRootFilesystem, false)
	found := c.at(ReadOnlyPath, keys("volumeMounts"), "%s cannot write %s: ", c, file)
	switch {
	case m.source.Name != "", m.volume.Projected != nil:
		found.Message += fmt.Sprintf("that comes from %s, and such a volume is always read-only", m)
		found = found.WithFix("copy the files into an emptyDir in an init container, or have the program write elsewhere")
	case isMounted && m.ReadOnly:
		found.Message += m.String() + " is mounted with readOnly"
		found = found.WithFix("remove readOnly from that mount")
	case isMounted:
		found.Message += m.String() + " has become read-only, or is so on the node"
		found = found.WithFix("see the node's kernel log for errors of that disk")
	case isRootReadOnly:
		found = c.at(ReadOnlyPath, keys("securityContext", "readOnlyRootFilesystem"), "%s cannot write %s: it has readOnlyRootFilesystem, and no volume there", c, file).
			WithFix("mount an emptyDir at the folder that it writes to")
	default:
		found.Message += "that is read-only, as under readOnlyRootFilesystem"
		found = found.WithFix("mount an emptyDir at the folder that it writes to")
	}
	return because(found)
}

func (q inquiry) absentFile(c container, clue logs.Clue, say func(fix, format string, args ...any) verdict) verdict {
	m, isMounted := c.mountOf(clue.Path)
	source, presence := q.Observed.Get(m.source)
	switch {
	case m.source.Name != "" && presence == cluster.Absent:
		return q.absent(need{checks.MissingPodSource, c.owner, sourceField(c.owner, m.source), m.source, "finds no file " + clue.Path})
	case clue.Fault == logs.IsFolder && isMounted && m.SubPath == "":
		return say("add a subPath with the key of the file, or mount the volume at the folder above", "finds a folder at %s: %s is mounted there as a whole", clue.Path, m)
	case clue.Fault == logs.IsFolder && isMounted:
		return say("set subPath to a key that it has", "finds a folder at %s: %s has no %q, and the kubelet mounts an empty folder for such a subPath", clue.Path, m, m.SubPath)
	case clue.Fault == logs.IsFolder:
		return verdict{}
	case source != nil:
		data := source.Block(manifest.Field("data"))
		if _, isThere := data[path.Base(clue.Path)]; isThere && m.SubPath == "" && path.Dir(clue.Path) == path.Clean(m.MountPath) && len(itemsOf(m.volume)) == 0 {
			return starting("%s has got the file %s since it was missed, and the next try is due", source, path.Base(clue.Path))
		}
		return say("name one of those files, or add this one; a mount also hides what the image has in that folder", "finds no file %s: %s is mounted at %s, and has %s",
			clue.Path, m, m.MountPath, cmp.Or(finding.List(slices.Sorted(maps.Keys(data))), "no keys"))
	case isMounted:
		return say("correct the path, or put the file there; a mount also hides what the image has in that folder", "finds no file %s in %s, which is mounted at %s", clue.Path, m, m.MountPath)
	}
	return say("correct the path, or mount the file there", "finds no file %s", clue.Path)
}

func itemsOf(volume corev1.Volume) []corev1.KeyToPath {
	return slices.Concat(ptr.Deref(volume.ConfigMap, corev1.ConfigMapVolumeSource{}).Items, ptr.Deref(volume.Secret, corev1.SecretVolumeSource{}).Items)
}

// hiddenByMount is silent unless a command that is not found lies below a mount.
func (q inquiry) hiddenByMount(c container, command string) verdict {
	m, isMounted := c.mountOf(command)
	if !isMounted || !path.IsAbs(command) {
		return verdict{}
	}
	return because(c.at(checks.MountHidesCommand, keys("volumeMounts"), "%s cannot run %s: %s is mounted at %s, hides what the image has there, and lacks that file", c, command, m, m.MountPath).
		As(finding.Error).
		WithFix("mount it elsewhere, or mount single files with subPath"))
}

// badConfiguration leads from a file that a program refuses to the ConfigMap or Secret that holds it.
func (q inquiry) badConfiguration(c container, clue logs.Clue) verdict {
	problem, fix := finding.Brief(clue.Text()), "correct that in the file"
	switch {
	case clue.Fault == logs.ForwardLoop:
		clue.Name, problem = "forward", "queries are forwarded back to this server, in a loop"
		fix = "forward to a real upstream server; if that is /etc/resolv.conf and the node runs systemd-resolved, set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf"
	case clue.Name != "":
		problem = fmt.Sprintf("it does not know %q at that place", clue.Name)
		fix = fmt.Sprintf("move %q to its level, correct it or remove it; the image may be of another version than the file was written for", clue.Name)
	}
	source, key := q.configurationOf(c, clue)
	if source.Name == "" {
		return because(c.at(BadConfiguration, nil, "%s refuses its configuration%s: %s", c, strings.TrimRight(" "+clue.Path, " "), problem).WithFix("%s", fix))
	}
	found := c.at(BadConfiguration, keys("volumeMounts"), "")
	if object, _ := q.Observed.Get(source); object != nil {
		found = BadConfiguration.At(object, manifest.Field("data", key), "")
	}
	found.Message = fmt.Sprintf("%s refuses %s of %s: %s", c, cmp.Or(key, "a file"), source, problem)
	return becauseOf(source.String()+key, found.WithFix("%s", fix))
}

// configurationOf goes by the path in a line or, without one, by the one mounted file that has the word.
func (q inquiry) configurationOf(c container, clue logs.Clue) (source manifest.Key, key string) {
	if m, _ := c.mountOf(clue.Path); clue.Path != "" && m.source.Name != "" {
		key = cmp.Or(m.SubPath, path.Base(clue.Path))
		for _, item := range itemsOf(m.volume) {
			if path.Base(item.Path) == key {
				key = item.Key
			}
		}
		return m.source, key
	}
	for _, m := range c.mounts() {
		if object, _ := q.Observed.Get(m.source); object != nil && m.source.GroupKind == kube.ConfigMap && clue.Name != "" {
			if field := object.Find(manifest.Field("data"), func(text string) bool { return hasWord(text, clue.Name) }); field != nil {
				return m.source, field.LastKey()
			}
		}
	}
	return manifest.Key{}, ""
}
