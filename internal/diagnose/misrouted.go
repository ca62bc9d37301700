package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// leastMisses is how many answers of 404 below one path show that clients expect it there.
const leastMisses = 3

// misrouted finds a server that keeps answering 404 below a path which has the name of another Service.
func (e examiner) misrouted(p program, log runLog) graph.Result {
	misses := map[string]logs.Clues{}
	for _, entry := range log.Log {
		if said, isMiss := message.Find(entry.Text(), message.NotFoundAnswer); isMiss {
			step, _, _ := strings.Cut(strings.TrimPrefix(said.Path, "/"), "/")
			step, _, _ = strings.Cut(step, "?")
			misses[step] = append(misses[step], logs.Clue{Entry: entry})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(misses)) {
		if len(misses[name]) < leastMisses || !misses[name].StillRecur(e.Observed.Now()) {
			continue
		}
		meant := where(e.find(byFirstWord, kube.Service, p.namespace(), name), func(service *manifest.Object) bool {
			return !e.selects(service, p.Pod.Labels)
		})
		if len(meant) == 0 {
			continue
		}
		if at, isFound := e.routeOf(p, "/"+name, name); isFound {
			found := rule.MissingBackend.On(at, "%s sends the requests for /%s to a server that answers 404, and not to %s", at, name, meant[0]).
				WithFix("route that path to %s", meant[0]).
				For(finding.Target{Object: meant[0].Key(), Name: "/" + name})
			return log.quote(misses[name][len(misses[name])-1].Entry).blame(found)
		}
	}
	return graph.Result{}
}

// routeOf returns the path of an Ingress, or the file of a proxy, that routes a prefix and does not name a Service for it.
func (e examiner) routeOf(p program, prefix, service string) (finding.Site, bool) {
	for _, ingress := range e.list(kube.Ingress, p.namespace()) {
		for _, item := range ingress.Expand("spec.rules.*.http.paths.*") {
			backend := item.Child("backend", "service", "name")
			if kube.IsAtOrBelow(ingress.Text(item.Child("path")), prefix) && ingress.Text(backend) != service {
				return finding.Site{Object: ingress, Field: backend}, true
			}
		}
	}
	for _, in := range e.inputsOf(p) {
		if in.isFile && hasWord(in.text, prefix) && !hasHost(in.text, service) {
			return in.at, true
		}
	}
	return finding.Site{}, false
}
