package checks

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// MountHidesCommand reports a volume that covers the program of its container.
var MountHidesCommand = newRule("mount-hides-command", finding.Error, finding.Start,
	"A volume is mounted over the container's command",
	`A mount replaces the whole folder, so the program of the image is gone. Or the volume has the program, and its mode lets nobody
run it. A mount over /bin or the like is a warning where the command is not a full path. A volume that another container fills is sound.`)

var programFolders = []string{"/bin", "/sbin", "/usr", "/usr/bin", "/usr/local/bin", "/lib", "/usr/lib"}

func checkMountedCommands(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			command := ""
			if len(container.Command) > 0 {
				command = container.Command[0]
			}
			for i, mount := range container.VolumeMounts {
				// Of nested mounts, the innermost counts.
				isCovered := slices.ContainsFunc(container.VolumeMounts, func(other corev1.VolumeMount) bool {
					return len(other.MountPath) > len(mount.MountPath) && IsAtOrBelow(command, other.MountPath)
				})
				if mount.SubPath == "" && mount.SubPathExpr == "" && !isCovered {
					checkMount(p, w, container.Field.Child("volumeMounts").Index(i).Child("mountPath"), mount, command)
				}
			}
		}
	}
}

func checkMount(p *pass, w *simulate.Workload, field manifest.Path, mount corev1.VolumeMount, command string) {
	volume := volumeNamed(w, mount.Name)
	files, object := p.filesOf(w, volume)
	source := fmt.Sprintf("the empty volume %q", volume.Name)
	if object != nil {
		source = object.String()
	} else if volume.EmptyDir == nil || mountsOf(w, mount.Name) > 1 {
		return
	}
	isProvided := slices.ContainsFunc(files, func(file string) bool { return path.Join(mount.MountPath, file) == path.Clean(command) })
	switch v, _ := asKeyVolume(w, volume); {
	case isProvided && v.mode&0o111 == 0 && !slices.ContainsFunc(v.items, func(item corev1.KeyToPath) bool { return item.Mode != nil }):
		p.report(w.Weigh(MountHidesCommand.At(w.Object, field, "%s will not start: its command %s comes from %s with the mode %#o, which is not executable", w, command, source, v.mode).
			WithFix("set defaultMode: 0755 on the volume")))
	case isProvided:
	case path.IsAbs(command) && IsAtOrBelow(command, mount.MountPath):
		p.report(w.Weigh(MountHidesCommand.At(w.Object, field, "%s will not start: the mount of %s at %s hides its command %s", w, source, mount.MountPath, command).
			WithFix("mount it in another folder, or mount single files with subPath")))
	case !path.IsAbs(command) && slices.Contains(programFolders, path.Clean(mount.MountPath)) && !slices.Contains(files, command):
		p.report(MountHidesCommand.At(w.Object, field, "%s may not start: the mount of %s at %s hides all that the image has there", w, source, mount.MountPath).
			As(finding.Warning).
			WithFix("mount it in another folder, or mount single files with subPath"))
	}
}

func mountsOf(w *simulate.Workload, volume string) int {
	count := 0
	for container := range w.Containers() {
		if slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume }) {
			count++
		}
	}
	return count
}
