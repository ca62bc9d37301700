package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/gitops"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// An inquiry is one step on the way from a symptom.
type inquiry struct {
	*Doctor
	ctx context.Context // it lasts for one call of Diagnose
	// path has the objects that led here.
	path []manifest.Key
	// isAsked means that the user has named the first of them, and so suspects it.
	isAsked bool
}

// deepest is far above any real chain, and bounds the work in a tangle of them.
const deepest = 16

// examine returns the verdict on an object, with the object at the head of each chain.
func (q inquiry) examine(object *manifest.Object) verdict {
	if q.cameFrom(object.Key()) || len(q.path) == deepest {
		return unknown()
	}
	q.path = append(slices.Clip(q.path), object.Key())
	if object.GetDeletionTimestamp() != nil {
		return q.deletion(object).of(object)
	}
	return q.byKind(object).of(object)
}

// follow is examine for an object whose own message the caller does not take over.
func (q inquiry) follow(object *manifest.Object) verdict {
	v := q.examine(object)
	v.message = ""
	return v
}

func (q inquiry) cameFrom(key manifest.Key) bool { return slices.Contains(q.path, key) }

func (q inquiry) byKind(object *manifest.Object) verdict {
	switch kind := object.GroupKind(); kind {
	case kube.Pod:
		return q.pod(object)
	case kube.Deployment:
		return q.deployment(object)
	case kube.ReplicaSet, kube.Replicator, kube.StatefulSet, kube.DaemonSet:
		return q.replicated(object)
	case kube.Job:
		return q.job(object)
	case kube.CronJob:
		return q.cronJob(object)
	case kube.Service:
		return q.service(object)
	case kube.Claim:
		return q.claim(object)
	case kube.Node:
		return q.node(object)
	case kube.Autoscaler:
		return q.autoscaler(object)
	case kube.APIService:
		return q.apiService(object)
	case kube.CRD:
		return q.definition(object)
	case kube.MutatingWebhooks, kube.ValidatingWebhooks:
		return q.webhooks(object)
	case kube.Kustomization, kube.FluxRelease, gitops.HelmChart:
		return q.flux(object)
	case kube.Application:
		return q.application(object)
	case kube.Namespace:
		return healthy("is active")
	default:
		if slices.Contains(routeKinds, kind) {
			return q.route(object)
		}
		if q.isBuiltIn(object) {
			return healthy("exists").and(because(q.predict([]*manifest.Object{object}, checks.MissingRole, checks.MissingTarget)...))
		}
		if isAddon(object) {
			return q.addon(object)
		}
		return q.custom(object)
	}
}

func (d *Doctor) isBuiltIn(object *manifest.Object) bool {
	resource, isKnown := d.Server.Resource(object.GroupKind())
	return isKnown && resource.Definition == nil
}

func (d *Doctor) environment() simulate.Environment {
	return simulate.Environment{Cluster: d.Observed, Server: d.Server, Read: &d.stored, Caller: d.Caller}
}

func (d *Doctor) simulated(objects ...*manifest.Object) *simulate.Cluster {
	return simulate.Observe(objects, d.environment())
}

// predict asks rules of "berth check" about some objects of the cluster.
func (d *Doctor) predict(objects []*manifest.Object, wanted ...*finding.Rule) []finding.Finding {
	return checks.RunSome(d.simulated(slices.DeleteFunc(slices.Clone(objects), isSketch)...), wanted...)
}

// isSketch reports whether too little of an object is known to infer anything from what it lacks.
func isSketch(object *manifest.Object) bool { return object.Detail == manifest.Sketched }

// confirmed blames the first prediction that has come true. It is silent if there is none.
func confirmed(predictions []finding.Finding, isSeen func(finding.Finding) bool) verdict {
	for _, found := range predictions {
		if isSeen == nil || isSeen(found) {
			found.Message = strings.Replace(found.Message, " probably ", " ", 1)
			return because(found.As(finding.Error))
		}
	}
	return verdict{}
}

// How long things may take.
const (
	// moment is enough for a controller to notice a change.
	moment = 30 * time.Second
	// patience is a Deployment's default deadline, and how long the kubelet remembers a crash.
	patience = 10 * time.Minute
)

// isOver reports whether a span has passed since a time. An unknown time is long ago.
func (d *Doctor) isOver(span time.Duration, since time.Time) bool {
	now := d.Observed.Now()
	return since.IsZero() || now.IsZero() || now.Sub(since) > span
}

// isWithin reports whether a time is recent. An unknown time is.
func (d *Doctor) isWithin(span time.Duration, at time.Time) bool {
	return at.IsZero() || d.Observed.Now().IsZero() || !d.isOver(span, at)
}

func (d *Doctor) ago(at time.Time) string { return duration.HumanDuration(d.Observed.Now().Sub(at)) }

// wait is the verdict on an object that waits for something, for no reason that Berth can find.
func (q inquiry) wait(object *manifest.Object, since time.Time, format string, args ...any) verdict {
	what := fmt.Sprintf(format, args...)
	if !q.isOver(patience, since) {
		return starting("%s waits for %s", object, what)
	}
	return q.cannotTell(object, "%s still waits for %s", object, what)
}

// cannotTell shows the best evidence, and the command that would tell more.
func (q inquiry) cannotTell(object *manifest.Object, format string, args ...any) verdict {
	found := CauseUnknown.At(object, nil, "%s, and Berth cannot tell why", fmt.Sprintf(format, args...)).WithFix("see what %s shows", kubectl("describe", object))
	if last, isSeen := q.events(object).warnings().last(); isSeen {
		found = last.backs(found)
	}
	return becauseOf(fmt.Sprint(CauseUnknown.Name, q.workloadOf(object)), found)
}

// kubectl writes a command on an object, in backquotes.
func kubectl(verb string, object *manifest.Object, flags ...string) string {
	kind := strings.ToLower(object.GetKind())
	if group := object.GroupKind().Group; strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
		kind += "." + group
	}
	words := []string{kind + "/" + object.GetName()}
	if object.GetName() == "" {
		words[0] = kind + "/NAME"
	}
	if namespace := object.GetNamespace(); namespace != "" {
		words = append(words, "-n", namespace)
	}
	words = append(words, flags...)
	for i, word := range words {
		words[i] = shellescape.Quote(word)
	}
	return "`kubectl " + verb + " " + strings.Join(words, " ") + "`"
}
