package diagnose

import (
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// removers have who takes away the finalizers that come with Kubernetes.
var removers = map[string]string{
	"kubernetes.io/pv-protection":                 "Kubernetes, once no claim is bound to it",
	"service.kubernetes.io/load-balancer-cleanup": "the cloud's controller, once it has deleted the load balancer",
	"batch.kubernetes.io/job-tracking":            "the Job controller",
	metav1.FinalizerOrphanDependents:              "the garbage collector",
}

// deletion explains an object that has been deleted and is still there.
func (q inquiry) deletion(object *manifest.Object) verdict {
	var v verdict
	switch {
	case object.GroupKind() == kube.Namespace:
		v = q.contentOf(object)
	case object.GroupKind() == kube.Pod && len(object.GetFinalizers()) == 0:
		v = q.nodeOf(q.podOf(object))
	}
	for i, finalizer := range object.GetFinalizers() {
		v = v.and(q.finalizer(object, finalizer, manifest.Field("metadata", "finalizers").Index(i)))
	}
	if v.isSound() {
		v = q.wait(object, object.GetDeletionTimestamp().Time, "its deletion to finish")
	}
	return v.saying("is being deleted, and does not go")
}

func (q inquiry) finalizer(object *manifest.Object, name string, field manifest.Path) verdict {
	isLate := q.isOver(2*moment, object.GetDeletionTimestamp().Time)
	stuck := func(fix, format string, args ...any) verdict {
		if !isLate {
			return starting("%s waits for the finalizer %s", object, name)
		}
		found := StuckOnFinalizer.At(object, field, "%s waits for the finalizer %s: "+format, append([]any{object, name}, args...)...).WithFix("%s", fix)
		if last, isSeen := q.events(object).warnings().last(); isSeen {
			found = last.backs(found)
		}
		return because(found)
	}
	byHand := kubectl("patch", object, "--type=json", "-p", `[{"op":"test","path":"`+pointerTo(field)+`","value":"`+name+`"},{"op":"remove","path":"`+pointerTo(field)+`"}]`)
	switch remover, isBuiltIn := removers[name]; {
	case isBuiltIn:
		return stuck("see why that has not happened; "+byHand+" skips it", "it is removed by %s", remover)
	case name == "kubernetes.io/pvc-protection":
		if users := q.usersOf(object); len(users) > 0 {
			return q.whatRemains(users).or(func() verdict {
				return stuck("delete those pods, or scale their workload down", "it is still used by the pods %s", finding.List(slices.Collect(manifest.Names(users))))
			})
		}
		return verdict{}
	case name == metav1.FinalizerDeleteDependents:
		return q.whatRemains(q.partsOf(object, true))
	case name == "customresourcecleanup.apiextensions.k8s.io":
		return q.whatRemains(q.list(manifest.KindDefinedBy(object), ""))
	}
	operators := q.operatorsOf(object, name)
	for _, operator := range operators {
		v := q.reconciliation(object, operator, true).or(func() verdict { return q.follow(operator) })
		if v.isFailing() {
			return v.amend(func(found finding.Finding) finding.Finding {
				return found.WithRemark("%s is to remove the finalizer %s of %s", operator, name, object)
			})
		}
		if wanted, _ := replicasOf(operator); wanted == 0 {
			isLate = true
			return stuck("scale it up", "%s is to remove it, and runs no pods", operator)
		}
	}
	if len(operators) > 0 {
		isLate = q.isOver(patience, object.GetDeletionTimestamp().Time)
		return stuck("see "+kubectl("logs", operators[0])+"; "+byHand+" skips its clean-up", "%s is to remove it, and logs no error about it", operators[0])
	}
	if _, areAllKnown := q.Observed.List(kube.Deployment, ""); areAllKnown {
		isLate = q.isOver(moment/2, object.GetDeletionTimestamp().Time)
	}
	return stuck("install that operator again so that it cleans up, or skip the clean-up with "+byHand, "an operator is to remove it, and Berth finds none that serves %s", object.GroupKind())
}

func pointerTo(field manifest.Path) string {
	return fmt.Sprint("/metadata/finalizers/", field[len(field)-1].Index)
}

// whatRemains examines a few of the objects that are being deleted too. It is silent if none is stuck.
func (q inquiry) whatRemains(objects []*manifest.Object) verdict {
	objects = slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return object.GetDeletionTimestamp() == nil })
	return all(each(objects[:min(len(objects), mostPods)], q.follow))
}

var (
	remainingResource = regexp.MustCompile(`([a-z0-9]+)\.([a-z0-9.-]*) has \d+ resource instances`)
	staleAPI          = regexp.MustCompile(`([a-z0-9.-]+)/(v\w+): `)
)

// contentOf follows the conditions of a namespace to what keeps it from being emptied.
func (q inquiry) contentOf(namespace *manifest.Object) verdict {
	var v verdict
	if failure := conditionOf(namespace, corev1.NamespaceDeletionDiscoveryFailure); failure.isTrue() {
		for _, match := range staleAPI.FindAllStringSubmatch(failure.message, -1) {
			key := kube.Key(kube.APIService, "", match[2]+"."+match[1])
			if service, _ := q.Observed.Get(key); service != nil {
				v = v.and(q.follow(service))
			} else {
				v = v.and(because(failure.seen.backs(APIUnavailable.At(namespace, nil, "%s cannot be emptied while the API %s/%s does not answer", namespace, match[1], match[2]).
					WithFix("repair its server or, if that was removed, run %s", kubectl("delete", manifest.Sketch(key))))))
			}
		}
	}
	remaining := conditionOf(namespace, corev1.NamespaceContentRemaining)
	for _, match := range remainingResource.FindAllStringSubmatch(remaining.message, -1) {
		for _, kind := range slices.Concat(q.customKinds(true), namedKinds, []schema.GroupKind{kube.Pod, kube.Ingress}) {
			if resource, _ := q.Server.Resource(kind); resource.GroupResource == (schema.GroupResource{Group: match[2], Resource: match[1]}) {
				v = v.and(q.whatRemains(q.list(kind, namespace.GetName())))
			}
		}
	}
	if finalizers := conditionOf(namespace, corev1.NamespaceFinalizersRemaining); v.isSound() && finalizers.isTrue() && q.isOver(2*moment, finalizers.since) {
		return because(finalizers.seen.backs(StuckOnFinalizer.At(namespace, nil, "%s cannot be emptied: %s. %s", namespace, finding.Brief(remaining.message), finding.Brief(finalizers.message)).
			WithFix("have their operator running until they are gone, or remove those finalizers from them")))
	}
	return v
}
