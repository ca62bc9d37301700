package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// inferStatus gives an object the state that its events imply, where none is shown.
func inferStatus(object *manifest.Object, events []*event) {
	warnings := slices.DeleteFunc(slices.Clone(events), func(e *event) bool { return !e.isTrouble() })
	if len(warnings) == 0 {
		return
	}
	switch last := warnings[len(warnings)-1]; object.GroupKind() {
	case kube.Job:
		if last.reason == batchv1.JobReasonBackoffLimitExceeded || last.reason == batchv1.JobReasonDeadlineExceeded {
			unstructured.RemoveNestedField(object.Object, "status", "conditions")
			addCondition(object, metav1.Condition{Type: string(batchv1.JobFailed), Status: metav1.ConditionTrue, Reason: last.reason, Message: last.message})
		}
	case kube.Pod:
		hasStates := len(slices.Concat(object.Expand("status.containerStatuses.*"), object.Expand("status.initContainerStatuses.*"))) > 0
		if phase := object.Text(manifest.Field("status", "phase")); phase == "" || phase != string(corev1.PodFailed) && !hasStates && !isHealthy(object) && object.IsPartial() {
			object.Object["status"] = cluster.NewObject(kube.Pod, &corev1.Pod{Status: statusShownAs(wordFor(warnings), false, 1)}).Object["status"]
		}
	case kube.Node:
		// A node has warnings about many things, and is ready all the same.
	case kube.PersistentVolumeClaim:
		set(object, cmp.Or(object.Text(manifest.Field("status", "phase")), string(corev1.ClaimPending)), "status", "phase")
	case kube.Service:
		if strings.Contains(last.reason, "LoadBalancer") && !hasStatus(object) {
			set(object, string(corev1.ServiceTypeLoadBalancer), "spec", "type")
			set(object, map[string]any{}, "status", "loadBalancer")
		}
	default:
		if !hasStatus(object) && last.reason == "FailedCreate" {
			set(object, int64(0), "status", "replicas")
		} else if !hasStatus(object) {
			addCondition(object, metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Failed", Message: last.message})
		}
	}
}

// statusWords have what "kubectl get" shows for a pod with a warning, the furthest step first. A row without a kind takes any message.
var statusWords = []struct {
	reason string
	says   message.Kind
	word   string
}{
	{"Failed", message.StartFailed, "RunContainerError"},
	{"FailedStart", "", "RunContainerError"},
	{"BackOff", message.RestartBackOff, "CrashLoopBackOff"},
	{"Unhealthy", message.LivenessFailed, "CrashLoopBackOff"},
	{"Killing", message.KilledByProbe, "CrashLoopBackOff"},
	{"Unhealthy", "", "Running"},
	{"InspectFailed", "", "InvalidImageName"},
	{"ErrImageNeverPull", "", "ErrImageNeverPull"},
	{"Failed", message.PullFailed, "ErrImagePull"},
	{"BackOff", message.PullBackOff, "ImagePullBackOff"},
	{"Failed", "", "CreateContainerConfigError"},
	{"Evicted", "", "Evicted"},
	{"FailedMount", "", "ContainerCreating"},
	{"FailedAttachVolume", "", "ContainerCreating"},
	{"FailedCreatePodSandBox", "", "ContainerCreating"},
	{"FailedScheduling", "", "Pending"},
}

func wordFor(warnings []*event) string {
	for _, row := range statusWords {
		fits := func(e *event) bool {
			return e.reason == row.reason && (row.says == "" || message.Says(e.message, row.says))
		}
		if slices.ContainsFunc(warnings, fits) {
			return row.word
		}
	}
	return "ContainerCreating"
}

// Controllers make names from an alphabet without vowels.
var (
	generated = regexp.MustCompile(`(?:-[bcdfghjklmnpqrstvwxz0-9]{6,10})?-(?:[bcdfghjklmnpqrstvwxz0-9]{5}|\d+)$`)
	hashed    = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz0-9]{6,10}$`)
)

// stem returns the name of the workload that a pod is named after.
func stem(name string) string { return generated.ReplaceAllString(name, "") }

// link gives pods and ReplicaSets their owners, and passes a pod's spec between them.
func (a *assembly) link() {
	for _, kind := range []schema.GroupKind{kube.Pod, kube.ReplicaSet} {
		for _, object := range slices.Clone(a.Objects) {
			if object.GroupKind() == kind {
				a.findOwner(object)
			}
		}
	}
	// Up first, so that a description of one pod serves its siblings.
	for _, isDown := range []bool{false, true} {
		for _, pod := range a.Objects {
			if pod.GroupKind() == kube.Pod {
				a.shareSpec(pod, isDown)
			}
		}
	}
	servicesUseNames := slices.ContainsFunc(a.Objects, func(object *manifest.Object) bool { return len(object.Texts("spec.ports.*.targetPort")) > 0 })
	for _, object := range a.Objects {
		if object.Detail == manifest.Described && hidesPortNames(object, servicesUseNames) {
			object.Detail = manifest.Sketched
		}
	}
}

func (a *assembly) ownerOf(object *manifest.Object) *manifest.Object {
	for _, owner := range object.GetOwnerReferences() {
		return a.byKey[kube.Key(KindNamed(owner.Kind), object.GetNamespace(), owner.Name)]
	}
	return nil
}

func (a *assembly) findOwner(object *manifest.Object) {
	name, namespace := object.GetName(), object.GetNamespace()
	parent := name[:max(0, strings.LastIndex(name, "-"))]
	owner := kube.Key(kube.Deployment, namespace, parent)
	switch references := object.GetOwnerReferences(); {
	case len(references) > 0:
		if owner = kube.Key(KindNamed(references[0].Kind), namespace, references[0].Name); !slices.Contains(controllerKinds, owner.GroupKind) {
			return
		}
	case name == "":
		if owner = a.onlyWorkload(); owner.Kind == "" {
			return
		}
	case object.Detail == manifest.Whole, object.GroupKind() == kube.ReplicaSet && !hashed.MatchString(name):
		return
	case object.GroupKind() == kube.Pod:
		i := slices.IndexFunc(controllerKinds, func(kind schema.GroupKind) bool {
			return a.byKey[kube.Key(kind, namespace, parent)] != nil && kind != kube.Deployment
		})
		if owner.GroupKind = kube.ReplicaSet; i >= 0 {
			owner.GroupKind = controllerKinds[i]
		} else if !generated.MatchString(name) || !hashed.MatchString(parent) {
			return
		}
	}
	if setOwner(object, owner); a.byKey[owner] == nil {
		a.keep(manifest.Sketch(owner)).Origin = object.Origin
	}
}

var controllerKinds = []schema.GroupKind{kube.ReplicaSet, kube.StatefulSet, kube.DaemonSet, kube.Job, kube.Deployment}

func (a *assembly) onlyWorkload() manifest.Key {
	workloads := slices.DeleteFunc(slices.Clone(a.Objects), func(object *manifest.Object) bool {
		return object.GroupKind() == kube.ReplicaSet || !slices.Contains(controllerKinds, object.GroupKind()) || len(object.Texts("spec.template.spec.containers.*.name")) == 0
	})
	if len(workloads) != 1 {
		return manifest.Key{}
	}
	return workloads[0].Key()
}

// shareSpec fills in the template of a pod's owners from the pod, or the pod from the nearest template.
func (a *assembly) shareSpec(pod *manifest.Object, isDown bool) {
	template := manifest.Field("spec", "template")
	for owner, hops := a.ownerOf(pod), 0; owner != nil && hops < 2; owner, hops = a.ownerOf(owner), hops+1 {
		spec, _ := template.Child("spec").In(owner.Object)
		podHasSpec, ownerHasSpec := len(slices.Collect(pod.Items(manifest.Field("spec", "containers")))) > 0, spec != nil
		switch fields, isMap := spec.(map[string]any); {
		case !isDown && podHasSpec && !ownerHasSpec:
			set(owner, pod.Object["spec"], "spec", "template", "spec")
			_ = unstructured.SetNestedStringMap(owner.Object, pod.GetLabels(), "spec", "template", "metadata", "labels") // as set does
			owner.Detail, owner.Origin = max(pod.Detail, manifest.Described), splitOrigin{nested{template, pod.Origin}, owner.Origin}
		case isDown && !podHasSpec && isMap:
			node := pod.Text(manifest.Field("spec", "nodeName"))
			set(pod, fields, "spec")
			set(pod, node, "spec", "nodeName")
			podLabels, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "template", "metadata", "labels")
			pod.SetLabels(podLabels)
		}
	}
	if isDown {
		nameContainers(pod)
	}
}

// nameContainers gives the one status that a row implies to the container that it must be of.
func nameContainers(pod *manifest.Object) {
	for list, statuses := range map[string]string{"containers": "containerStatuses", "initContainers": "initContainerStatuses"} {
		status, _ := manifest.Field("status", statuses).Index(0).In(pod.Object)
		if fields, isMap := status.(map[string]any); isMap && fields["name"] == "" && len(pod.Texts("spec."+list+".*.name")) == 1 {
			fields["name"] = pod.Texts("spec." + list + ".*.name")[0]
		}
	}
}

// hidesPortNames reports whether a name may be that of a port, since older releases of kubectl describe leave those out.
func hidesPortNames(object *manifest.Object, servicesUseNames bool) bool {
	if object.GroupKind() != kube.Pod && !slices.Contains(controllerKinds, object.GroupKind()) {
		return false
	}
	var hasNames, hasPorts, usesNames bool
	for field, value := range object.Leaves(manifest.Field("spec")) {
		_, isText := value.(string)
		isPort := field.Parent().LastKey() == "ports"
		hasPorts, hasNames, usesNames = hasPorts || isPort, hasNames || isPort && field.LastKey() == "name", usesNames || field.LastKey() == "port" && isText
	}
	return hasPorts && !hasNames && (usesNames || servicesUseNames)
}

var generatedInText = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz0-9]{5,10}\b|\b\d+\.\d+\.\d+\.\d+\b|[a-z0-9-]+/`)

// WithoutGeneratedNames leaves out of a name what differs between two clusters with one fault: hashes, addresses and namespaces.
func WithoutGeneratedNames(name string) string {
	return generatedInText.ReplaceAllString(name, "")
}
