package diagnose

import (
	"context"
	"slices"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
)

// An examiner works on one node of the graph. A result's summary is about the object of that node.
type examiner struct {
	*Diagnoser
	ctx   context.Context // it lasts for one diagnosis
	visit *graph.Visit
}

// examiner returns one that can make nodes, and is at work on none.
func (d *Diagnoser) examiner(ctx context.Context) examiner { return examiner{Diagnoser: d, ctx: ctx} }

func (e examiner) newNode(id graph.ID, examine func(examiner) graph.Result) graph.Node {
	return graph.Node{ID: id, Examine: func(visit *graph.Visit) graph.Result {
		return examine(examiner{e.Diagnoser, e.ctx, visit})
	}}
}

// aspectOf returns the node for a question about an object. The object stands at the head of each chain.
func (e examiner) aspectOf(object *manifest.Object, aspect string, examine func(examiner) graph.Result) graph.Node {
	return e.newNode(graph.ID{Object: object.Key(), Aspect: aspect}, func(e examiner) graph.Result {
		return examine(e).Of(object.Ref())
	})
}

// nodeOf returns the node for an object as a whole.
func (e examiner) nodeOf(object *manifest.Object) graph.Node {
	return e.aspectOf(object, "", func(e examiner) graph.Result { return e.examine(object) })
}

// follow returns how an object fares, with an edge to it.
func (e examiner) follow(relation graph.Relation, object *manifest.Object) graph.Result {
	return e.visit.Follow(graph.Dependency{Node: e.nodeOf(object), Relation: relation})
}

// followEach is follow for objects that are examined side by side.
func (e examiner) followEach(relation graph.Relation, objects []*manifest.Object) []graph.Result {
	dependencies := make([]graph.Dependency, len(objects))
	for i, object := range objects {
		dependencies[i] = graph.Dependency{Node: e.nodeOf(object), Relation: relation}
	}
	return e.visit.FollowAll(dependencies)
}

func (e examiner) followAll(relation graph.Relation, objects []*manifest.Object) graph.Result {
	return graph.All(e.followEach(relation, objects))
}

// examine hands an object to the examiner of its kind.
func (e examiner) examine(object *manifest.Object) graph.Result {
	if object.GetDeletionTimestamp() != nil {
		return e.deletion(object)
	}
	switch object.GroupKind() {
	case kube.Pod:
		return e.pod(object)
	case kube.Deployment:
		return e.deployment(object)
	case kube.ReplicaSet, kube.ReplicationController, kube.StatefulSet, kube.DaemonSet:
		return e.replicated(object)
	case kube.Job:
		return e.job(object)
	case kube.CronJob:
		return e.cronJob(object)
	case kube.Service:
		return e.service(object)
	case kube.PersistentVolumeClaim:
		return e.claim(object)
	case kube.Node:
		return e.node(object)
	case kube.HorizontalPodAutoscaler:
		return e.autoscaler(object)
	case kube.APIService:
		return e.apiService(object)
	case kube.CRD:
		return e.definition(object)
	case kube.MutatingWebhooks, kube.ValidatingWebhooks:
		return e.webhooks(object)
	case kube.Kustomization, kube.FluxRelease, gitops.HelmChart:
		return e.flux(object)
	case kube.Application:
		return e.application(object)
	case kube.Namespace:
		return graph.Healthy("is active")
	default:
		return e.otherKind(object)
	}
}

func (e examiner) otherKind(object *manifest.Object) graph.Result {
	switch {
	case slices.Contains(kube.RouteKinds, object.GroupKind()):
		return e.route(object)
	case e.isBuiltIn(object):
		return graph.Healthy("exists").And(e.predict(finding.NoStatus, object).asPredicted())
	case isAddon(object):
		return e.addon(object)
	}
	return e.custom(object)
}
