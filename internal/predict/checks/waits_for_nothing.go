package checks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// WaitsForNothing reports a wait that cannot end.
var WaitsForNothing = newRule("waits-for-nothing", finding.Warning, finding.Start,
	"An init container or a Job waits for something that never comes",
	`Its command speaks of waiting, and names a Job, workload or Service that does not exist, or one that Helm creates only afterwards.
This is inferred from the words of the command.`)

var (
	speaksOfWaiting = regexp.MustCompile(`(?i)wait|\buntil\b|\bwhile\b|rollout status`)
	awaitedObject   = regexp.MustCompile(`(?:^|\s)(?:--)?(job|deployment|deploy|statefulset|sts|daemonset|service|svc)(?:s|\.\w+|-name|-wr)?([/= ])([a-z0-9][a-z0-9-]*)(?:$|[\s;"'])`)
	awaitedHost     = regexp.MustCompile(`\b(?:nslookup|getent hosts|nc(?: -\w+(?: \d+)?)+|pg_isready -h|redis-cli -h) ([a-z][a-z0-9-]*)(?:$|[\s;])`)
	namesNamespace  = regexp.MustCompile(`\s(-n|--namespace|-A)\b`)
	awaitedKinds    = map[string]schema.GroupKind{
		"job": kube.Job, "deployment": kube.Deployment, "deploy": kube.Deployment, "statefulset": kube.StatefulSet,
		"sts": kube.StatefulSet, "daemonset": kube.DaemonSet, "service": kube.Service, "svc": kube.Service,
	}
)

func checkWaits(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			if container.RunsAlongside() && !w.Completes() {
				continue
			}
			for _, r := range awaitedBy(p, w, container) {
				checkWait(p, w, container, r)
			}
		}
	}
}

func awaitedBy(p *pass, w *simulate.Workload, container simulate.Container) []reference {
	if len(container.Command)+len(container.Args) == 0 {
		return nil
	}
	line := p.environmentOf(w, container).expand(strings.Join(slices.Concat(container.Command, container.Args), " "))
	if !speaksOfWaiting.MatchString(container.Name+" "+container.Image+" "+line) || namesNamespace.MatchString(line) && !strings.Contains(line, w.GetNamespace()) {
		return nil
	}
	var awaited []reference
	add := func(kind schema.GroupKind, name string) {
		words := wordsOf(container)
		key := kube.Key(kind, w.GetNamespace(), name)
		at := slices.IndexFunc(words, func(word word) bool { return strings.Contains(word.text, name) })
		if at >= 0 && name != "localhost" && name != "kubernetes" && !slices.ContainsFunc(awaited, func(r reference) bool { return r.to == key }) {
			awaited = append(awaited, reference{w.Object, words[at].field, key})
		}
	}
	for _, match := range awaitedObject.FindAllStringSubmatch(line, -1) {
		// In a script, "job NAME" may be prose.
		if match[2] != " " || slices.Contains(container.Args, match[3]) {
			add(awaitedKinds[match[1]], match[3])
		}
	}
	for _, match := range awaitedHost.FindAllStringSubmatch(line, -1) {
		add(kube.Service, match[1])
	}
	return awaited
}

func checkWait(p *pass, w *simulate.Workload, container simulate.Container, r reference) {
	object, missing := p.resolve(r)
	if missing != nil {
		p.reportAbsence(missing, p.finding(WaitsForNothing, missing, fmt.Sprintf("will wait for ever in its container %q", container.Name)))
		return
	}
	_, before := p.Before.Get(r.to)
	if object != nil && p.RunsHooks && before != cluster.Present && (p.comesAfter(p.Own(r.to), w) || w.Phase == manifest.PhaseMain && object.Phase == manifest.PhasePostHook) {
		p.report(WaitsForNothing.At(w.Object, r.field, "the container %q of %s waits for %s, which Helm creates only after it has waited for these pods", container.Name, w, object).
			WithRelated(simulate.Where(object), "that comes later, because one of the two is a hook").
			WithFix("have it created first: change the hook's event, or make it an ordinary object"))
	}
}
