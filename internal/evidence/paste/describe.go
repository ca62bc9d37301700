package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// describers tell a kind by a key that only its description has, in this order.
var describers = []struct {
	keys []string
	read func(outline, marks) *manifest.Object
}{
	{[]string{"API Version"}, describedResource},
	{[]string{"StrategyType"}, describedDeployment},
	{[]string{"Desired Number of Nodes Scheduled"}, describedDaemonSet},
	{[]string{"Volume Claims", "Update Strategy"}, describedStatefulSet},
	{[]string{"Schedule"}, nil},
	{[]string{"Parallelism"}, describedJob},
	{[]string{"Pods Status"}, describedReplicaSet},
	{[]string{"Taints"}, describedNode},
	{[]string{"Containers", "Init Containers", "State", "Last State", "QoS Class", "Node"}, describedPod},
	{[]string{"TargetPort", "Session Affinity"}, describedService},
	{[]string{"Default backend"}, describedIngress},
	{[]string{"Used By", "Mounted By", "StorageClass"}, describedClaim},
	{[]string{"Min replicas"}, describedAutoscaler},
}

// readDescription reads what kubectl describe prints of one object.
func (s *scanner) readDescription() bool {
	if !s.startsDescription(s.next) {
		return false
	}
	start := s.next
	o := s.readOutline()
	s.next = max(s.next, start+1)
	origin := marks{s.file.Name, map[string]int{"": start}}
	s.subject = manifest.Key{}
	for _, d := range describers {
		if !o.has(d.keys...) {
			continue
		}
		if d.read != nil {
			object := d.read(o, origin)
			object.Origin, object.Detail = origin, manifest.Described
			describeMetadata(object, o)
			s.addObject(start, object, asDescription)
			s.subject = object.Key()
		}
		break
	}
	for _, line := range o.find("Annotations").values() {
		s.addLastApplied(line.line)
	}
	for _, row := range o.find("Events").more {
		s.addEvent(row.line, row.value)
	}
	return true
}

func describeMetadata(object *manifest.Object, o outline) {
	head := o.before("Pod Template", "Containers", "Init Containers", "Spec")
	if len(o) > 0 && o[0].key == "Name" {
		object.SetName(o[0].value)
	}
	object.SetNamespace(head.text("Namespace"))
	object.SetLabels(head.find("Labels").pairs())
	annotations := head.find("Annotations").pairs()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	object.SetAnnotations(annotations)
	if kind, name, isOwned := strings.Cut(head.text("Controlled By", "Controllers"), "/"); isOwned {
		setOwner(object, kube.Key(schema.GroupKind{Group: KindNamed(kind).Group, Kind: kind}, "", name))
	}
	for _, finalizer := range o.find("Finalizers").values() {
		object.SetFinalizers(append(object.GetFinalizers(), strings.Fields(strings.Trim(finalizer.value, "[]"))...))
	}
	if strings.HasPrefix(head.text("Status"), "Terminating") || o.has("Deletion Timestamp") {
		markDeleted(object)
	}
}

func setOwner(object *manifest.Object, owner manifest.Key) {
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: owner.WithVersion("v1").GroupVersion().String(), Kind: owner.Kind, Name: owner.Name, Controller: new(true)}})
}

// markDeleted gives a time that is long ago, since the real one is of no use without the time of the paste.
func markDeleted(object *manifest.Object) { object.SetDeletionTimestamp(new(metav1.Unix(1, 0))) }

// numberBefore returns the number that stands before a word, as in "3 desired | 1 updated".
func numberBefore(text, word string) int32 {
	words := strings.Fields(text)
	if i := slices.IndexFunc(words, func(other string) bool { return strings.EqualFold(other, word) }); i > 0 {
		return number(words[i-1])
	}
	return 0
}

func number(text string) int32 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 32) // 0 stands for none
	return int32(n)
}

func describedTemplate(o outline, origin marks) corev1.PodTemplateSpec {
	template := o.from("Pod Template", "Conditions", "Events", "Volume Claims")
	spec, _ := describedSpec(template, origin)
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: template.find("Labels").pairs()}, Spec: spec}
}

func selectorOf(o outline) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: o.find("Selector").pairs()}
}

func describedDeployment(o outline, origin marks) *manifest.Object {
	counts := o.text("Replicas")
	d := &appsv1.Deployment{
		Spec:   appsv1.DeploymentSpec{Replicas: new(numberBefore(counts, "desired")), Selector: selectorOf(o), Template: describedTemplate(o, origin)},
		Status: appsv1.DeploymentStatus{Replicas: numberBefore(counts, "total"), UpdatedReplicas: numberBefore(counts, "updated"), ReadyReplicas: numberBefore(counts, "available")},
	}
	d.Spec.Strategy.Type = appsv1.DeploymentStrategyType(o.text("StrategyType"))
	if words := strings.Fields(o.text("RollingUpdateStrategy")); len(words) > 3 {
		d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.Parse(words[0])), MaxSurge: new(intstr.Parse(words[3]))}
	}
	origin.set(manifest.Field("spec", "strategy"), o.find("StrategyType"))
	return withConditions(cluster.NewObject(kube.Deployment, d), o, origin)
}

// running counts the pods that run, which is the most that can be ready. The pods themselves tell more.
func running(o outline) int32 { return numberBefore(o.text("Pods Status"), "running") }

func describedReplicaSet(o outline, origin marks) *manifest.Object {
	return withConditions(cluster.NewObject(kube.ReplicaSet, &appsv1.ReplicaSet{
		Spec:   appsv1.ReplicaSetSpec{Replicas: new(numberBefore(o.text("Replicas"), "desired")), Selector: selectorOf(o), Template: describedTemplate(o, origin)},
		Status: appsv1.ReplicaSetStatus{Replicas: numberBefore(o.text("Replicas"), "current"), ReadyReplicas: running(o)},
	}), o, origin)
}

func describedStatefulSet(o outline, origin marks) *manifest.Object {
	return cluster.NewObject(kube.StatefulSet, &appsv1.StatefulSet{
		Spec:   appsv1.StatefulSetSpec{Replicas: new(numberBefore(o.text("Replicas"), "desired")), Selector: selectorOf(o), Template: describedTemplate(o, origin)},
		Status: appsv1.StatefulSetStatus{Replicas: numberBefore(o.text("Replicas"), "total"), ReadyReplicas: running(o)},
	})
}

func describedDaemonSet(o outline, origin marks) *manifest.Object {
	return cluster.NewObject(kube.DaemonSet, &appsv1.DaemonSet{
		Spec:   appsv1.DaemonSetSpec{Selector: selectorOf(o), Template: describedTemplate(o, origin)},
		Status: appsv1.DaemonSetStatus{DesiredNumberScheduled: number(o.text("Desired Number of Nodes Scheduled")), NumberReady: number(o.text("Number of Nodes Scheduled with Available Pods"))},
	})
}

func describedJob(o outline, origin marks) *manifest.Object {
	job := &batchv1.Job{Spec: batchv1.JobSpec{Template: describedTemplate(o, origin), Suspend: new(o.text("Suspend") == "true")}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	if seconds := number(strings.TrimSuffix(o.text("Active Deadline Seconds"), "s")); seconds > 0 {
		job.Spec.ActiveDeadlineSeconds = new(int64(seconds))
	}
	if job.Status.Failed = numberBefore(o.text("Pods Statuses"), "failed"); o.has("Completed At") {
		job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	}
	return cluster.NewObject(kube.Job, job)
}

func describedService(o outline, origin marks) *manifest.Object {
	service := &corev1.Service{Spec: corev1.ServiceSpec{Selector: o.find("Selector").pairs(), Type: corev1.ServiceType(o.text("Type")), ClusterIP: o.text("IP")}}
	origin.set(manifest.Field("spec", "selector"), o.find("Selector"))
	for _, e := range o {
		words := strings.Fields(e.value)
		if len(words) == 0 {
			continue
		}
		port, protocol, _ := strings.Cut(words[len(words)-1], "/")
		if ports := service.Spec.Ports; e.key == "TargetPort" && len(ports) > 0 {
			ports[len(ports)-1].TargetPort = intstr.Parse(port)
			origin.set(manifest.Field("spec", "ports").Index(len(ports)-1), e)
		} else if e.key == "Port" {
			service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: strings.TrimPrefix(strings.Join(words[:len(words)-1], ""), "<unset>"), Port: number(port), Protocol: corev1.Protocol(protocol)})
		}
	}
	if address := o.text("LoadBalancer Ingress"); address != "" {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: address}}
	}
	return cluster.NewObject(kube.Service, service)
}

var ingressPath = regexp.MustCompile(`^(/\S*)?\s*([a-z][a-z0-9-]*):([\w-]+) \(`)

func describedIngress(o outline, origin marks) *manifest.Object {
	ingress := &networkingv1.Ingress{}
	for _, row := range o.find("Rules").more {
		match, rules := ingressPath.FindStringSubmatch(row.value), ingress.Spec.Rules
		if match == nil && !strings.ContainsAny(row.value, " \t") {
			ingress.Spec.Rules = append(ingress.Spec.Rules, networkingv1.IngressRule{Host: strings.TrimSuffix(row.value, "*"), IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{}}})
		} else if match != nil && len(rules) > 0 {
			http, port := rules[len(rules)-1].HTTP, intstr.Parse(match[3])
			origin.set(manifest.Field("spec", "rules").Index(len(rules)-1).Child("http", "paths").Index(len(http.Paths)), row)
			backend := &networkingv1.IngressServiceBackend{Name: match[2], Port: networkingv1.ServiceBackendPort{Name: port.StrVal, Number: port.IntVal}}
			http.Paths = append(http.Paths, networkingv1.HTTPIngressPath{Path: match[1], Backend: networkingv1.IngressBackend{Service: backend}})
		}
	}
	return cluster.NewObject(kube.Ingress, ingress)
}

func describedClaim(o outline, origin marks) *manifest.Object {
	claim := &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.PersistentVolumeClaimPhase(o.text("Status"))}}
	if class := o.text("StorageClass"); class != "" {
		claim.Spec.StorageClassName = &class
	}
	origin.set(manifest.Field("spec", "storageClassName"), o.find("StorageClass"))
	return cluster.NewObject(kube.PersistentVolumeClaim, claim)
}

func describedAutoscaler(o outline, origin marks) *manifest.Object {
	kind, name, _ := strings.Cut(o.text("Reference"), "/")
	target := autoscalingv2.CrossVersionObjectReference{APIVersion: KindNamed(kind).WithVersion("v1").GroupVersion().String(), Kind: kind, Name: name}
	origin.set(manifest.Field("spec", "scaleTargetRef"), o.find("Reference"))
	return withConditions(cluster.NewObject(kube.HorizontalPodAutoscaler, &autoscalingv2.HorizontalPodAutoscaler{Spec: autoscalingv2.HorizontalPodAutoscalerSpec{ScaleTargetRef: target}}), o, origin)
}

func describedNode(o outline, origin marks) *manifest.Object {
	return withConditions(cluster.NewObject(kube.Node, &corev1.Node{}), o, origin)
}

// conditionRow may have the two times of a node's condition.
var conditionRow = regexp.MustCompile(`^([A-Za-z][\w./-]*)\s+(True|False|Unknown)(?:\s+\w{3}, .{20,30}? [+-]\d{4}){0,2}\s*(\S*)\s*(.*)`)

func withConditions(object *manifest.Object, o outline, origin marks) *manifest.Object {
	for _, row := range o.find("Conditions").more {
		if match := conditionRow.FindStringSubmatch(row.value); match != nil {
			origin.set(addCondition(object, metav1.Condition{Type: match[1], Status: metav1.ConditionStatus(match[2]), Reason: match[3], Message: match[4]}), row)
		}
	}
	return object
}

// addCondition returns where it has put the condition.
func addCondition(object *manifest.Object, c metav1.Condition) manifest.Path {
	written, _ := manifest.Field("status", "conditions").In(object.Object)
	conditions, _ := written.([]any)
	set(object, append(conditions, map[string]any{"type": c.Type, "status": string(c.Status), "reason": c.Reason, "message": c.Message}), "status", "conditions")
	return manifest.Field("status", "conditions").Index(len(conditions))
}

// set leaves an object as it is where a field on the way is no map.
func set(object *manifest.Object, value any, keys ...string) {
	_ = unstructured.SetNestedField(object.Object, value, keys...)
}

// describedResource reads the status of a kind that kubectl knows no better than by its fields.
func describedResource(o outline, origin marks) *manifest.Object {
	object := &manifest.Object{}
	object.SetAPIVersion(o.text("API Version"))
	object.SetKind(o.text("Kind"))
	status := outline(nil)
	if i := slices.IndexFunc(o, func(e entry) bool { return e.key == "Status" && e.value == "" && e.indent == o[0].indent }); i >= 0 {
		status = o[i+1:].before("Events")
	}
	var next metav1.Condition
	var message entry
	// The keys of a condition are in the order of the alphabet, so its type comes last.
	for _, e := range status {
		switch e.key {
		case "Message":
			message = e
			for _, part := range e.values() {
				next.Message = strings.TrimSpace(next.Message + " " + part.value)
			}
		case "Reason":
			next.Reason = e.value
		case "Status":
			next.Status = metav1.ConditionStatus(e.value)
		case "Type":
			next.Type = e.value
			origin.set(addCondition(object, next), message)
			next = metav1.Condition{}
		}
	}
	if phase := status.text("Phase", "State"); phase != "" {
		set(object, phase, "status", "phase")
		set(object, cmp.Or(next.Message, next.Reason), "status", "message")
	}
	return object
}
