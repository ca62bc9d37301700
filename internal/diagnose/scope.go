package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// The kinds that can be unhealthy, beside routes and custom resources.
var (
	localKinds  = slices.Concat(podOwnerKinds, []schema.GroupKind{kube.Pod, kube.Service, kube.Claim, kube.Autoscaler})
	callerKinds = []schema.GroupKind{kube.APIService, kube.MutatingWebhooks, kube.ValidatingWebhooks}
)

// A Question says where a diagnosis starts.
type Question struct {
	// Namespace is empty for the whole cluster.
	Namespace string
	// Targets are objects or, without a name, all of a kind. Without any, all that can be unhealthy is meant.
	Targets  []manifest.Key
	Selector labels.Selector
	// Release is the name of a Helm release, and Record its last revision if that is known.
	Release string
	Record  *cluster.HelmRelease
}

// ErrUnseen means that the objects that were asked about cannot be read.
var ErrUnseen = errors.New("cannot be seen")

// Answer finds the objects of a question, and diagnoses them.
func Answer(ctx context.Context, question Question, options Options) (finding.Result, error) {
	namespace := kube.Key(kube.Namespace, "", question.Namespace)
	if len(question.Targets) == 1 && question.Targets[0].GroupKind == kube.Namespace && question.Targets[0].Name != "" {
		namespace, question.Namespace, question.Targets = question.Targets[0], question.Targets[0].Name, nil
	}
	d := New(options, question.Namespace)
	if _, presence := d.Observed.Get(namespace); presence == cluster.Absent && namespace.Name != "" && !slices.ContainsFunc(question.Targets, isOutsideNamespaces) {
		return finding.Result{}, d.notFound(namespace)
	}
	if question.Release != "" {
		return d.diagnoseRelease(ctx, question.Namespace, question.Release, question.Record)
	}
	d.SkipsReadyPods = question.Namespace == "" && question.Selector.Empty()
	subjects, err := d.subjectsOf(question)
	if err != nil {
		return finding.Result{}, err
	}
	return d.Diagnose(ctx, subjects), nil
}

func isOutsideNamespaces(key manifest.Key) bool { return key.Namespace == "" }

func (d *Doctor) subjectsOf(question Question) ([]*manifest.Object, error) {
	if len(question.Targets) == 0 {
		subjects := d.everything(question.Namespace, question.Selector)
		if _, arePodsKnown := d.Observed.List(kube.Pod, question.Namespace); len(subjects) == 0 && !arePodsKnown {
			return nil, fmt.Errorf("the pods %w", ErrUnseen)
		}
		return subjects, nil
	}
	var subjects []*manifest.Object
	for _, key := range question.Targets {
		if key.Name == "" {
			objects, isComplete := d.Observed.List(key.GroupKind, key.Namespace)
			if !isComplete && len(objects) == 0 {
				return nil, fmt.Errorf("the kind %s %w", key.Kind, ErrUnseen)
			}
			subjects = append(subjects, slices.DeleteFunc(objects, func(object *manifest.Object) bool { return !question.Selector.Matches(labels.Set(object.GetLabels())) })...)
			continue
		}
		switch object, presence := d.Observed.Get(key); {
		case presence == cluster.Absent:
			return nil, d.notFound(key)
		case object == nil:
			return nil, fmt.Errorf("%s %w", key, ErrUnseen)
		default:
			subjects = append(subjects, object)
		}
	}
	return subjects, nil
}

func (d *Doctor) notFound(key manifest.Key) error {
	if likely, isNear := suggest.Closest(key.Name, manifest.Names(d.list(key.GroupKind, key.Namespace))); isNear {
		return fmt.Errorf("there is no %s: did you mean %s?", key, likely)
	}
	return fmt.Errorf("there is no %s", key)
}

// everything returns what can be unhealthy in a namespace, or in the cluster if that is empty, and has some labels.
// It leaves out what another of these objects owns, and so speaks for.
func (d *Doctor) everything(namespace string, selector labels.Selector) []*manifest.Object {
	kinds := slices.Concat(localKinds, []schema.GroupKind{kube.Ingress}, d.customKinds(true), callerKinds)
	if namespace == "" {
		kinds = slices.Concat([]schema.GroupKind{kube.Namespace, kube.Node}, kinds, d.customKinds(false))
	}
	objects := slices.Concat(each(kinds, func(kind schema.GroupKind) []*manifest.Object {
		if !slices.Contains(callerKinds, kind) {
			return d.list(kind, namespace)
		}
		return slices.DeleteFunc(d.list(kind, ""), func(caller *manifest.Object) bool {
			return !slices.ContainsFunc(checks.Backends(caller), func(service manifest.Key) bool { return namespace == "" || service.Namespace == namespace })
		})
	})...)
	if home := d.get(kube.Namespace, "", namespace); home != nil && home.GetDeletionTimestamp() != nil {
		objects = append(objects, home)
	}
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		isIdle := object.GroupKind() == kube.Namespace && object.GetDeletionTimestamp() == nil
		return isIdle || !selector.Empty() && !selector.Matches(labels.Set(object.GetLabels()))
	})
	return d.roots(objects)
}

// roots returns the objects for which no workload among them speaks.
func (d *Doctor) roots(objects []*manifest.Object) []*manifest.Object {
	set := cluster.NewSet(objects)
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		owner, isOwned := d.ownerOf(object)
		if !isOwned || set.Get(owner) == nil {
			return false
		}
		// Some projects keep a record for each pod, which has no life of its own.
		return slices.Contains(podOwnerKinds, owner.GroupKind) && object.GroupKind() != kube.Claim || owner.GroupKind == kube.Pod
	})
}

// customKinds returns those that have a namespace, or those that have none.
func (d *Doctor) customKinds(areNamespaced bool) []schema.GroupKind {
	return slices.Clone(d.kinds.Get(areNamespaced, func() []schema.GroupKind {
		var kinds []schema.GroupKind
		for _, crd := range d.list(kube.CRD, "") {
			kind := manifest.KindDefinedBy(crd)
			// Measurements are served like objects, and are none.
			if (crd.Text(manifest.Field("spec", "scope")) == "Namespaced") == areNamespaced && !strings.HasSuffix(kind.Group, "metrics.k8s.io") {
				kinds = append(kinds, kind)
			}
		}
		return kinds
	}))
}
