package checks

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// An invocation is a command that the runtime executes, with no shell to fall back on.
type invocation struct {
	command []string
	// keys lead from the container to the command.
	keys []string
}

func invocationsOf(container kube.Container) []invocation {
	all := []invocation{{container.Command, []string{"command"}}}
	add := func(action *corev1.ExecAction, keys ...string) {
		if action != nil {
			all = append(all, invocation{action.Command, append(keys, "exec", "command")})
		}
	}
	for _, probe := range container.Probes() {
		add(probe.Exec, string(probe.Type))
	}
	if hooks := container.Lifecycle; hooks != nil && hooks.PostStart != nil {
		add(hooks.PostStart.Exec, "lifecycle", "postStart")
	}
	if hooks := container.Lifecycle; hooks != nil && hooks.PreStop != nil {
		add(hooks.PreStop.Exec, "lifecycle", "preStop")
	}
	return slices.DeleteFunc(all, func(i invocation) bool { return len(i.command) == 0 })
}

func checkScripts(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			if len(container.VolumeMounts) == 0 {
				continue
			}
			for _, run := range invocationsOf(container) {
				checkScript(p, w, container, run)
			}
		}
	}
}

func checkScript(p *pass, w *simulate.Workload, container kube.Container, run invocation) {
	program := run.command[0]
	if !path.IsAbs(program) && strings.Contains(program, "/") && container.WorkingDir != "" {
		program = path.Join(container.WorkingDir, program)
	}
	script, isKnown := p.fileAt(container, program)
	if !isKnown {
		return
	}
	problem, fix := shebangFault(script.Text)
	if problem == "" {
		return
	}
	site := w.ContainerSite(container, container.Field.Child(run.keys...).Index(0))
	found := rule.ScriptLacksInterpreter.On(site, "%s cannot run %s: %s", site, program, problem).
		WithRelated(script.locate(manifest.Span{Line: 1, Column: 1, Width: 1}).Location, "the script is the key %s", script).
		For(finding.Target{Object: script.object.Key(), Name: script.key}).
		WithFix("%s", fix)
	if run.keys[0] != "command" {
		found = found.As(finding.Warning)
	}
	p.report(w.Weigh(found))
}

// shebangFault returns no problem for a script that the kernel can run, for a binary, and for an empty file.
func shebangFault(script string) (problem, fix string) {
	first, _, _ := strings.Cut(script, "\n")
	switch {
	case strings.TrimSpace(script) == "" || strings.Contains(script, "\x00") || !utf8.ValidString(script):
		return "", ""
	case strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r") && !strings.ContainsAny(strings.TrimSpace(first[2:]), " \t"),
		strings.HasPrefix(first, "#!/usr/bin/env ") && strings.HasSuffix(first, "\r") && len(strings.Fields(first)) == 2:
		return "its #! line ends in a carriage return", "save the script with Unix line ends"
	case strings.HasPrefix(first, "#!"):
		return "", ""
	case strings.HasPrefix(strings.TrimLeft(script, "\ufeff \t\r\n"), "#!"):
		return "white space or a byte order mark stands before its #! line", "make #! the first two bytes of the script"
	case strings.HasPrefix(first, "${") || strings.HasPrefix(first, "<") || strings.HasPrefix(first, "ENC["):
		return "", "" // something fills it in
	}
	return "the script does not start with a #! line", "start it with a line such as #!/bin/sh, or give it to a shell in the command"
}

// fileAt returns the key of a ConfigMap or a Secret that a container has at a path.
func (p *pass) fileAt(container kube.Container, file string) (_ embedded, isKnown bool) {
	mount, isMounted := container.MountOf(file)
	if !isMounted || mount.SubPathExpr != "" {
		return embedded{}, false
	}
	name := strings.TrimPrefix(path.Join("/", mount.SubPath, strings.TrimPrefix(path.Clean(file), path.Clean(mount.MountPath))), "/")
	// Of the sources of a projected volume, the last one with a path counts.
	for _, volume := range slices.Backward(keyVolumesOf(container.Pod.Namespace, mount)) {
		key := name
		if i := slices.IndexFunc(volume.Items, func(item corev1.KeyToPath) bool { return path.Clean(item.Path) == name }); i >= 0 {
			key = volume.Items[i].Key
		} else if len(volume.Items) > 0 {
			continue
		}
		object := p.settled(volume.Source)
		if object == nil {
			break
		}
		if entry, has := object.Entries()[key]; has {
			// The text of a Secret on a cluster, or of what a report shows, may have been masked or cut.
			isAsWritten := !object.IsPartial() && (object.GroupKind() == kube.ConfigMap || p.Own(volume.Source) != nil)
			return embedded{object, entry, key}, isAsWritten && object.Object["sops"] == nil
		}
	}
	return embedded{}, false
}

func keyVolumesOf(namespace string, mount kube.Mount) []kube.KeyVolume {
	if mount.Source.Name != "" {
		return []kube.KeyVolume{mount.KeyVolume}
	}
	if mount.Volume.Projected == nil {
		return nil
	}
	var volumes []kube.KeyVolume
	for _, from := range mount.Volume.Projected.Sources {
		if v := from.ConfigMap; v != nil {
			volumes = append(volumes, kube.KeyVolume{Source: kube.Key(kube.ConfigMap, namespace, v.Name), Items: v.Items})
		} else if v := from.Secret; v != nil {
			volumes = append(volumes, kube.KeyVolume{Source: kube.Key(kube.Secret, namespace, v.Name), Items: v.Items})
		}
	}
	return volumes
}
