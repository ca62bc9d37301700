package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// longestLog is in lines, of which the last are kept.
const longestLog = 20_000

// addLogs gives each log to its container, where the text tells which that is.
func (a *assembly) addLogs(pieces []piece) {
	for _, p := range pieces {
		lines, at := p.log.lines, p.at
		if excess := len(lines) - longestLog; excess > 0 {
			lines, at.Line = lines[excess:], at.Line+excess
		}
		log := cluster.Log{Text: strings.Join(lines, "\n"), At: at}
		if pod := a.podFor(p, log); pod != nil {
			run := cluster.Run{Pod: pod.Key(), Container: containerFor(pod, p.log.container), IsPrevious: p.log.isPrevious}
			if _, isTaken := a.logs[run]; !isTaken || p.log.of.Name != "" {
				a.logs[run] = log
				continue
			}
		}
		a.LoneLogs = append(a.LoneLogs, log)
	}
}

func (a *assembly) podFor(p piece, log cluster.Log) *manifest.Object {
	key := a.place(p.log.of)
	if key.GroupKind == kube.Pod && key.Name != "" {
		return a.objectFor(key, p.at)
	}
	if key.Name == "" {
		// A block without a command may be anything.
		if parsed := logs.Parse(log.Text); len(parsed.Listeners()) == 0 && len(parsed.Clues()) == 0 {
			return nil
		}
		if pod := a.onlyTroubled(kube.Key(kube.Pod, key.Namespace, "")); pod != nil || a.onlyWorkload().Kind == "" {
			return pod
		}
		key = a.onlyWorkload()
	}
	if i := slices.IndexFunc(a.Objects, func(pod *manifest.Object) bool {
		return pod.GroupKind() == kube.Pod && stem(pod.GetName()) == key.Name
	}); i >= 0 {
		return a.Objects[i]
	}
	// The log is of some pod of a workload.
	pod := a.objectFor(kube.Key(kube.Pod, key.Namespace, key.Name+"-*"), p.at)
	setOwner(pod, a.objectFor(key, p.at).Key())
	a.shareSpec(pod, true)
	return pod
}

// containerFor returns the name under which a pod knows the container of a log. Without a name, that is the one in trouble.
func containerFor(pod *manifest.Object, name string) string {
	known := slices.Concat(pod.Texts("spec.containers.*.name"), pod.Texts("spec.initContainers.*.name"))
	for _, field := range slices.Concat(pod.Expand("status.initContainerStatuses.*"), pod.Expand("status.containerStatuses.*")) {
		ready, _ := field.Child("ready").In(pod.Object)
		own := pod.Text(field.Child("name"))
		if own == "" || name == "" && ready != true {
			return own
		}
		known = append(known, own)
	}
	if len(known) > 0 {
		return cmp.Or(name, known[0])
	}
	set(pod, []any{map[string]any{"name": name}}, "spec", "containers")
	return name
}
