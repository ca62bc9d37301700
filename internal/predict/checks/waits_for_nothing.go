package checks

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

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

func awaitedBy(p *pass, w *simulate.Workload, container kube.Container) []kube.Reference {
	if len(container.Command)+len(container.Args) == 0 {
		return nil
	}
	line := p.environmentOf(w, container).expand(strings.Join(slices.Concat(container.Command, container.Args), " "))
	if !speaksOfWaiting.MatchString(container.Name+" "+container.Image+" "+line) || namesNamespace.MatchString(line) && !strings.Contains(line, w.GetNamespace()) {
		return nil
	}
	var awaited []kube.Reference
	add := func(kind schema.GroupKind, name string) {
		words := wordsOf(container)
		key := kube.Key(kind, w.GetNamespace(), name)
		at := slices.IndexFunc(words, func(word word) bool { return strings.Contains(word.text, name) })
		if at >= 0 && name != "localhost" && name != "kubernetes" && !slices.ContainsFunc(awaited, func(r kube.Reference) bool { return r.To == key }) {
			awaited = append(awaited, referenceAt(w.Object, words[at].field, key))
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

func checkWait(p *pass, w *simulate.Workload, container kube.Container, r kube.Reference) {
	object, missing := p.resolve(r)
	if missing != nil {
		p.reportAbsence(missing, p.finding(missing, rule.WaitsIn(container.Name)))
		return
	}
	_, before := p.Before.Get(r.To)
	if object != nil && p.RunsHooks && before != cluster.Present && (p.comesAfter(p.Own(r.To), w) || w.Phase == manifest.PhaseMain && object.Phase == manifest.PhasePostHook) {
		p.report(rule.WaitsForNothing.At(w.Object, r.Field, "the container %q of %s waits for %s, which Helm creates only after it has waited for these pods", container.Name, w, object).
			WithRelated(simulate.Where(object), "that comes later, because one of the two is a hook").
			WithFix("have it created first: change the hook's event, or make it an ordinary object"))
	}
}
