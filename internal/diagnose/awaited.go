package diagnose

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// awaited follows the Jobs and Services that the settings of a waiting program name. It is silent if none holds it up.
func (e examiner) awaited(p program) graph.Result {
	if p.source == nil {
		return graph.Result{}
	}
	inCommand := e.namedIn(p, slices.Concat(p.Command, p.Args))
	var values []string
	for _, variable := range p.Env {
		values = append(values, variable.Value)
	}
	var dependencies []graph.Dependency
	for _, object := range inCommand {
		dependencies = append(dependencies, e.dependencyOf(p, object, graph.WaitsFor))
	}
	// A chart may give the same variables to all containers, so they say less than a command.
	relation := graph.WaitsFor
	if len(inCommand) > 0 {
		relation = graph.MayNeed
	}
	for _, object := range e.namedIn(p, values) {
		if !slices.Contains(inCommand, object) {
			dependencies = append(dependencies, e.dependencyOf(p, object, relation))
		}
	}
	result := graph.All(e.visit.FollowAll(dependencies))
	if !result.HasCause() && result.State != finding.Starting {
		return graph.Result{}
	}
	return result
}

var byFirstWord = index{"first word", func(_ *Diagnoser, object *manifest.Object) []string {
	word, _, _ := strings.Cut(object.GetName(), ".")
	return []string{word}
}}

// namedIn returns the Jobs and Services whose names stand in some settings, but for the program's own.
func (e examiner) namedIn(p program, settings []string) []*manifest.Object {
	text := strings.Join(settings, " ")
	words := slices.Compact(slices.Sorted(slices.Values(wordsOf(text))))
	var named []*manifest.Object
	for _, kind := range []schema.GroupKind{kube.Job, kube.Service} {
		for _, word := range words {
			named = append(named, e.find(byFirstWord, kind, p.namespace(), word)...)
		}
	}
	return where(named, func(object *manifest.Object) bool {
		isOwn := object.Key() == p.workload.Key() || e.selects(object, p.Pod.Labels)
		return !isOwn && hasWord(text, object.GetName())
	})
}

func (e examiner) dependencyOf(p program, object *manifest.Object, relation graph.Relation) graph.Dependency {
	node := e.nodeOf(object)
	if object.GroupKind() == kube.Service {
		node = e.calledService(object, anyPort)
	}
	return graph.Dependency{Node: node, Relation: relation, Site: p.settingSite(object.GetName())}
}
