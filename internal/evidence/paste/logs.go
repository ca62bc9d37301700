package paste

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// longestLog is in lines, of which the last are kept.
const longestLog = 20_000

// addLogs gives each log to its container, where the text tells which that is.
func (a *assembly) addLogs(pieces []piece) {
	if len(pieces) == 0 {
		return
	}
	sources := a.logSources()
	for _, p := range pieces {
		lines, at := p.log.lines, p.at
		if excess := len(lines) - longestLog; excess > 0 {
			lines, at.Line = lines[excess:], at.Line+excess
		}
		log := cluster.Log{Text: strings.Join(lines, "\n"), At: at}
		if source := sources.of(p, log); source != nil {
			run := cluster.Run{Source: source.Key(), Container: containerFor(source, p.log.container), IsPrevious: p.log.isPrevious}
			if _, isTaken := a.logs[run]; !isTaken || p.log.of.Name != "" {
				a.logs[run] = log
				continue
			}
		}
		a.LoneLogs = append(a.LoneLogs, log)
	}
}

// logSources finds the pod of a log or, where that is not shown, its workload.
type logSources struct {
	*assembly
	// byStem has a pod for the name of each workload.
	byStem       map[string]*manifest.Object
	onlyWorkload manifest.Key
	onlyTroubled *memo.Map[string, *manifest.Object]
}

func (a *assembly) logSources() logSources {
	sources := logSources{a, map[string]*manifest.Object{}, a.onlyWorkload(), &memo.Map[string, *manifest.Object]{}}
	for _, object := range slices.Backward(a.Objects) {
		if object.GroupKind() == kube.Pod {
			sources.byStem[stem(object.GetName())] = object
		}
	}
	return sources
}

func (s logSources) of(p piece, log cluster.Log) *manifest.Object {
	key := s.place(p.log.of)
	if key.Name == "" {
		// A block without a command may be anything.
		if parsed := logs.Parse(log.Text); len(parsed.Listeners()) == 0 && len(parsed.Clues()) == 0 {
			return nil
		}
		pod := s.onlyTroubled.Get(key.Namespace, func() *manifest.Object {
			return s.assembly.onlyTroubled(kube.Key(kube.Pod, key.Namespace, ""))
		})
		if pod != nil || s.onlyWorkload.Kind == "" {
			return pod
		}
		key = s.onlyWorkload
	}
	switch pod := s.byStem[key.Name]; {
	case key.GroupKind != kube.Pod && pod != nil:
		return pod
	case key.GroupKind != kube.Pod && !kube.IsWorkload(key.GroupKind):
		return nil
	}
	return s.objectFor(key, p.at)
}

// containerFor returns the name under which a pod or a workload knows the container of a log. Without a name, that is the one in trouble.
func containerFor(pod *manifest.Object, name string) string {
	if pod.GroupKind() != kube.Pod {
		return templateContainerFor(pod, name)
	}
	known := slices.Concat(pod.Texts("spec.containers.*.name"), pod.Texts("spec.initContainers.*.name"))
	for _, field := range slices.Concat(pod.Expand("status.initContainerStatuses.*"), pod.Expand("status.containerStatuses.*")) {
		ready, _ := field.Child("ready").In(pod.Object)
		own := pod.Text(field.Child("name"))
		if own == "" || name == "" && ready != true {
			return own
		}
		known = append(known, own)
	}
	if len(known) > 0 && (name == "" || slices.Contains(known, name) || pod.Detail != manifest.Sketched) {
		return cmp.Or(name, known[0])
	}
	written, _ := manifest.Field("spec", "containers").In(pod.Object)
	containers, _ := written.([]any)
	set(pod, append(containers, map[string]any{"name": name}), "spec", "containers")
	return name
}

// templateContainerFor is empty for a container that the template does not show.
func templateContainerFor(workload *manifest.Object, name string) string {
	for _, list := range []string{"containers", "initContainers"} {
		for item := range workload.Items(kube.PodField(workload, list)) {
			if own := workload.Text(item.Child("name")); name == "" || own == name {
				return own
			}
		}
	}
	return ""
}

// maxQuotes bounds the sentences that are looked for in the logs.
const maxQuotes = 20

// dropQuotesOfLogs leaves out the errors that a sentence only repeats from a log, which tells more.
func (a *assembly) dropQuotesOfLogs() {
	all, sentences := slices.AppendSeq(slices.Clone(a.LoneLogs), maps.Values(a.logs)), 0
	a.ToolErrors = slices.DeleteFunc(a.ToolErrors, func(quote cluster.Log) bool {
		if !isProse(quote.Text) || sentences == maxQuotes {
			return false
		}
		sentences++
		last := strings.TrimRight(quote.Text[strings.LastIndex(quote.Text, ": ")+1:], `". `)
		kind := message.Parse(quote.Text).Kind
		return slices.ContainsFunc(all, func(log cluster.Log) bool { return strings.Contains(log.Text, last) && message.Says(log.Text, kind) })
	})
}
