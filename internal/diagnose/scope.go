package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// The kinds that can be unhealthy, beside routes and custom resources.
var (
	localKinds  = slices.Concat(kube.WorkloadKinds, []schema.GroupKind{kube.Pod, kube.Service, kube.PersistentVolumeClaim, kube.HorizontalPodAutoscaler})
	callerKinds = []schema.GroupKind{kube.APIService, kube.MutatingWebhooks, kube.ValidatingWebhooks}
)

// A Question says where a diagnosis starts.
type Question struct {
	// Namespace is empty for the whole cluster.
	Namespace string
	// Targets are objects or, without a name, all of a kind. Without any, all that can be unhealthy is meant.
	Targets  []manifest.Key
	Selector labels.Selector
	// Release is the name of a release of Helm or Berth, and Record its last revision if that is known.
	Release string
	Record  *cluster.Revision
}

// ErrUnseen means that the objects that were asked about cannot be read.
var ErrUnseen = errors.New("cannot be seen")

// Answer finds the objects of a question, and diagnoses them.
func Answer(ctx context.Context, question Question, options Options) (finding.Result, error) {
	targets := question.Targets
	if len(targets) == 1 && targets[0].GroupKind == kube.Namespace && targets[0].Name != "" {
		question.Namespace, question.Targets = targets[0].Name, nil
	}
	options.IsSuspected = slices.ContainsFunc(question.Targets, func(target manifest.Key) bool { return target.Name != "" })
	options.SkipsReadyPods = question.Namespace == "" && question.Selector.Empty() && !options.IsSuspected
	d := New(options, question.Namespace)

	namespace := kube.Key(kube.Namespace, "", question.Namespace)
	isClusterScoped := slices.ContainsFunc(question.Targets, func(target manifest.Key) bool { return target.Namespace == "" })
	if namespace.Name != "" && !isClusterScoped && d.presenceOf(namespace) == cluster.Absent {
		return finding.Result{}, d.notFound(namespace)
	}
	if question.Release != "" {
		return d.diagnoseRelease(ctx, question.Namespace, question.Release, question.Record)
	}
	objects, err := d.objectsOf(question)
	if err != nil {
		return finding.Result{}, err
	}
	return d.Diagnose(ctx, objects), nil
}

func (d *Diagnoser) objectsOf(question Question) ([]*manifest.Object, error) {
	if len(question.Targets) == 0 {
		objects := d.everything(question.Namespace, question.Selector)
		if len(objects) == 0 && !d.knowsAll(kube.Pod, question.Namespace) {
			return nil, fmt.Errorf("the pods %w", ErrUnseen)
		}
		return objects, nil
	}
	var objects []*manifest.Object
	for _, target := range question.Targets {
		if target.Name == "" {
			all := d.listing(target.GroupKind, target.Namespace)
			if !all.isComplete && len(all.objects) == 0 {
				return nil, fmt.Errorf("the kind %s %w", target.Kind, ErrUnseen)
			}
			objects = append(objects, matching(question.Selector, all.objects)...)
			continue
		}
		switch object, presence := d.Observed.Get(target); {
		case presence == cluster.Absent:
			return nil, d.notFound(target)
		case object == nil:
			return nil, fmt.Errorf("%s %w", target, ErrUnseen)
		default:
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func matching(selector labels.Selector, objects []*manifest.Object) []*manifest.Object {
	return where(objects, func(object *manifest.Object) bool {
		return selector.Empty() || selector.Matches(labels.Set(object.GetLabels()))
	})
}

func (d *Diagnoser) notFound(key manifest.Key) error {
	if likely := d.lookalike(key); likely != "" {
		return fmt.Errorf("there is no %s: did you mean %s?", key, likely)
	}
	return fmt.Errorf("there is no %s", key)
}

// everything returns what can be unhealthy in a namespace, or in the cluster if that is empty, and has some labels.
// It leaves out what another of these objects owns, and so speaks for.
func (d *Diagnoser) everything(namespace string, selector labels.Selector) []*manifest.Object {
	kinds := slices.Concat(localKinds, []schema.GroupKind{kube.Ingress}, d.customKinds(true), callerKinds)
	if namespace == "" {
		kinds = slices.Concat([]schema.GroupKind{kube.Namespace, kube.Node}, kinds, d.customKinds(false))
	}
	objects := slices.Concat(each(kinds, func(kind schema.GroupKind) []*manifest.Object {
		switch {
		case kind == kube.Namespace:
			return where(d.list(kind, ""), isBeingDeleted)
		case slices.Contains(callerKinds, kind):
			return where(d.list(kind, ""), func(caller *manifest.Object) bool { return callsInto(caller, namespace) })
		}
		return d.list(kind, namespace)
	})...)
	if namespace != "" {
		if home := d.get(kube.Key(kube.Namespace, "", namespace)); home != nil && isBeingDeleted(home) {
			objects = append(objects, home)
		}
	}
	return d.roots(matching(selector, objects))
}

func callsInto(caller *manifest.Object, namespace string) bool {
	return slices.ContainsFunc(kube.BackendServices(caller), func(service manifest.Key) bool { return namespace == "" || service.Namespace == namespace })
}

// roots returns the objects for which no workload among them speaks.
func (d *Diagnoser) roots(objects []*manifest.Object) []*manifest.Object {
	set := cluster.NewSet(objects)
	return where(objects, func(object *manifest.Object) bool {
		owner, isOwned := d.ownerOf(object)
		isPart := kube.IsWorkload(owner.GroupKind) && object.GroupKind() != kube.PersistentVolumeClaim
		// Some projects keep a record for each pod, which has no life of its own.
		isRecord := owner.GroupKind == kube.Pod
		return !isOwned || set.Get(owner) == nil || !isPart && !isRecord
	})
}

// customKinds returns those that have a namespace, or those that have none.
func (d *Diagnoser) customKinds(areNamespaced bool) []schema.GroupKind {
	return d.kinds.Get(areNamespaced, func() []schema.GroupKind {
		var kinds []schema.GroupKind
		for _, crd := range d.list(kube.CRD, "") {
			kind, isNamespaced := manifest.KindDefinedBy(crd), crd.Text(manifest.Field("spec", "scope")) == "Namespaced"
			// Measurements are served like objects, and are none.
			if isNamespaced == areNamespaced && !strings.HasSuffix(kind.Group, "metrics.k8s.io") {
				kinds = append(kinds, kind)
			}
		}
		return kinds
	})
}

func (d *Diagnoser) allCustomKinds() []schema.GroupKind {
	return slices.Concat(d.customKinds(true), d.customKinds(false))
}
