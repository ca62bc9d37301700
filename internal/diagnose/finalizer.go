package diagnose

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// removers have who takes away the finalizers that come with Kubernetes.
var removers = map[string]string{
	"kubernetes.io/pv-protection":                 "Kubernetes, once no claim is bound to it",
	"service.kubernetes.io/load-balancer-cleanup": "the cloud's controller, once it has deleted the load balancer",
	batchv1.JobTrackingFinalizer:                  "the Job controller",
	metav1.FinalizerOrphanDependents:              "the garbage collector",
}

// deletion explains an object that has been deleted and is still there.
func (e examiner) deletion(object *manifest.Object) graph.Result {
	var result graph.Result
	switch {
	case object.GroupKind() == kube.Namespace:
		result = e.contentOf(object)
	case object.GroupKind() == kube.Pod && len(object.GetFinalizers()) == 0:
		result = e.unreadyNode(e.podOf(object))
	}
	for i, name := range object.GetFinalizers() {
		result = result.And(e.awaitsFinalizer(finalizer{object, name, i}))
	}
	if result.IsFine() {
		result = e.wait(object, object.GetDeletionTimestamp().Time, "its deletion to finish")
	}
	return result.Saying("is being deleted, and does not go")
}

// A finalizer is one of an object that is being deleted.
type finalizer struct {
	object   *manifest.Object
	name     string
	position int
}

// removal writes the command that takes it away.
func (f finalizer) removal() string {
	pointer := fmt.Sprint("/metadata/finalizers/", f.position)
	patch := fmt.Sprintf(`[{"op":"test","path":%q,"value":%q},{"op":"remove","path":%[1]q}]`, pointer, f.name)
	return kubectl("patch", f.object.Key(), "--type=json", "-p", patch)
}

// stuck blames a finalizer once it has had some time.
func (e examiner) stuck(f finalizer, grace time.Duration, reason, fix string) graph.Result {
	if grace > 0 && !e.isOver(grace, f.object.GetDeletionTimestamp().Time) {
		return graph.Starting("%s waits for the finalizer %s", f.object, f.name)
	}
	field := manifest.Field("metadata", "finalizers").Index(f.position)
	warning, _ := e.events(f.object).warnings().last()
	return warning.blame(rule.StuckOnFinalizer.At(f.object, field, "%s waits for the finalizer %s: %s", f.object, f.name, reason).WithFix("%s", fix))
}

func (e examiner) awaitsFinalizer(f finalizer) graph.Result {
	if remover, isBuiltIn := removers[f.name]; isBuiltIn {
		return e.stuck(f, 2*settleTime, "it is removed by "+remover, "see why that has not happened; "+f.removal()+" skips it")
	}
	switch f.name {
	case "kubernetes.io/pvc-protection":
		users := e.usersOf(f.object)
		if result := e.whatRemains(users); len(users) == 0 || !result.IsSilent() {
			return result
		}
		names := finding.List(slices.Collect(manifest.Names(users)))
		if !slices.ContainsFunc(users, func(pod *manifest.Object) bool { return !kube.HasPodEnded(pod) }) {
			return e.stuck(f, settleTime, "the pods "+names+" have ended, and hold it for as long as they exist", "delete those pods, or their Job")
		}
		return e.stuck(f, 2*settleTime, "it is still used by the pods "+names, "delete those pods, or scale their workload down")
	case metav1.FinalizerDeleteDependents:
		return e.whatRemains(e.partsOf(f.object, true))
	case apiextensionsv1.CustomResourceCleanupFinalizer:
		return e.whatRemains(e.list(manifest.KindDefinedBy(f.object), ""))
	default:
		return e.awaitsOperator(f)
	}
}

func (e examiner) awaitsOperator(f finalizer) graph.Result {
	operators := e.operatorsOf(f.object, f.name)
	for _, operator := range operators {
		result := e.reconciliation(f.object, operator, true).Or(func() graph.Result { return e.follow(graph.OperatedBy, operator) })
		if result.IsFailing() {
			return result.WithRemark("%s is to remove the finalizer %s of %s", operator, f.name, f.object)
		}
		if wanted, _ := kube.Replicas(operator); wanted == 0 {
			return e.stuck(f, 0, operator.String()+" is to remove it, and runs no pods", "scale it up")
		}
	}
	if len(operators) > 0 {
		return e.stuck(f, progressDeadline, operators[0].String()+" is to remove it, and logs no error about it",
			fmt.Sprintf("see %s; %s skips its clean-up", kubectl("logs", operators[0].Key()), f.removal()))
	}
	grace := 2 * settleTime
	if e.knowsAll(kube.Deployment, "") {
		grace = settleTime / 2
	}
	return e.stuck(f, grace, "an operator is to remove it, and Berth finds none that serves "+f.object.GroupKind().String(),
		"install that operator again so that it cleans up, or skip the clean-up with "+f.removal())
}

// whatRemains examines a few of the objects that are being deleted too. It is silent if there are none.
func (e examiner) whatRemains(objects []*manifest.Object) graph.Result {
	objects = where(objects, isBeingDeleted)
	return e.followAll(graph.Owns, objects[:min(len(objects), maxPods)])
}

// contentOf follows the conditions of a namespace to what keeps it from being emptied.
func (e examiner) contentOf(namespace *manifest.Object) graph.Result {
	result := e.staleAPIs(namespace)
	remaining := kube.ConditionOf(namespace, corev1.NamespaceContentRemaining)
	for _, said := range message.FindAll(remaining.Message, message.ResourcesRemain) {
		for _, kind := range slices.Concat(e.customKinds(true), namedKinds, []schema.GroupKind{kube.Pod, kube.Ingress}) {
			if served, _ := e.Server.Resource(kind); served.Group == said.Group && served.Resource == said.Resource {
				result = result.And(e.whatRemains(e.list(kind, namespace.GetName())))
			}
		}
	}
	finalizers := kube.ConditionOf(namespace, corev1.NamespaceFinalizersRemaining)
	if !result.IsFine() || !finalizers.IsTrue() || !e.isOver(2*settleTime, finalizers.Since) {
		return result
	}
	found := rule.StuckOnFinalizer.At(namespace, nil, "%s cannot be emptied: %s. %s",
		namespace, finding.Brief(remaining.Message), finding.Brief(finalizers.Message))
	return conditionQuote(namespace, finalizers).blame(found.WithFix("have their operator running until they are gone, or remove those finalizers from them"))
}

// staleAPIs examines the APIs that the namespace controller cannot list the resources of.
func (e examiner) staleAPIs(namespace *manifest.Object) (result graph.Result) {
	failure := kube.ConditionOf(namespace, corev1.NamespaceDeletionDiscoveryFailure)
	if !failure.IsTrue() {
		return result
	}
	for _, api := range message.FindAll(failure.Message, message.StaleAPI) {
		key := kube.Key(kube.APIService, "", api.Version+"."+api.Group)
		if service := e.get(key); service != nil {
			result = result.And(e.follow(graph.OperatedBy, service))
			continue
		}
		found := rule.APIUnavailable.At(namespace, nil, "%s cannot be emptied while the API %s/%s does not answer", namespace, api.Group, api.Version).
			WithFix("repair its server or, if that was removed, run %s", kubectl("delete", key)).
			For(finding.Target{Object: key})
		result = result.And(conditionQuote(namespace, failure).blame(found))
	}
	return result
}
