package checks

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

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
					return len(other.MountPath) > len(mount.MountPath) && kube.IsAtOrBelow(command, other.MountPath)
				})
				if mount.SubPath == "" && mount.SubPathExpr == "" && !isCovered {
					checkMount(p, w, container.Field.Child("volumeMounts").Index(i).Child("mountPath"), mount, command)
				}
			}
		}
	}
}

func checkMount(p *pass, w *simulate.Workload, field manifest.Path, mount corev1.VolumeMount, command string) {
	volume := kube.VolumeNamed(w.Pod, mount.Name)
	files, object := p.filesOf(w, volume)
	source := fmt.Sprintf("the empty volume %q", volume.Name)
	if object != nil {
		source = object.String()
	} else if volume.EmptyDir == nil || mountsOf(w, mount.Name) > 1 {
		return
	}
	isProvided := slices.ContainsFunc(files, func(file string) bool { return path.Join(mount.MountPath, file) == path.Clean(command) })
	switch v, _ := kube.KeyVolumeOf(w.GetNamespace(), volume); {
	case isProvided && v.Mode&0o111 == 0 && !slices.ContainsFunc(v.Items, func(item corev1.KeyToPath) bool { return item.Mode != nil }):
		p.report(w.Weigh(rule.MountHidesCommand.At(w.Object, field, "%s cannot start: its command %s comes from %s with the mode %#o, which is not executable", w, command, source, v.Mode).
			WithFix("set defaultMode: 0755 on the volume")))
	case isProvided:
	case path.IsAbs(command) && kube.IsAtOrBelow(command, mount.MountPath):
		p.report(w.Weigh(rule.CommandHidden(w.Site(field), source, mount.MountPath, command)))
	case !path.IsAbs(command) && slices.Contains(programFolders, path.Clean(mount.MountPath)) && !slices.Contains(files, command):
		p.report(rule.MountHidesCommand.At(w.Object, field, "%s may not start: the mount of %s at %s hides all that the image has there", w, source, mount.MountPath).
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
