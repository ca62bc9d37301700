package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

var (
	tableHeading = regexp.MustCompile(`^(?:NAMESPACE\s+)?NAME(?:\s+[A-Z][A-Z()/_-]*)+$`)
	// A heading of two words has one space, unless all spaces were lost.
	column = regexp.MustCompile(`ACCESS MODES|NODE SELECTOR|NOMINATED NODE|READINESS GATES|\w+ STATUS\b(?:  |$)|\S+`)
	podRow = regexp.MustCompile(`^(?:([a-z0-9-]+)\s+)?(?:pod/|po/)?([a-z0-9][a-z0-9.-]*)\s+(\d+)/(\d+)\s+([A-Z][\w:/]+)(?:\s+(\d+)(?: \([^)]*\))?(?:\s+\S+(?:\s+([\d.]+|<none>)\s+(\S+))?)?|$)`)
)

// tableKinds tell a kind by columns that only its table has, in this order.
var tableKinds = []struct {
	columns []string
	kind    schema.GroupKind
}{
	{[]string{"RESTARTS"}, kube.Pod},
	{[]string{"NODE SELECTOR"}, kube.DaemonSet},
	{[]string{"UP-TO-DATE"}, kube.Deployment},
	{[]string{"DESIRED", "CURRENT", "READY"}, kube.ReplicaSet},
	{[]string{"COMPLETIONS"}, kube.Job},
	{[]string{"CLUSTER-IP"}, kube.Service},
	{[]string{"VOLUME", "STATUS"}, kube.PersistentVolumeClaim},
	{[]string{"ROLES", "STATUS"}, kube.Node},
	{[]string{"SERVICE", "AVAILABLE"}, kube.APIService},
}

// readTable reads what kubectl get prints of one kind.
func (s *scanner) readTable() bool {
	heading := s.lines[s.next]
	if !tableHeading.MatchString(s.peek(s.next)) {
		return false
	}
	spans := column.FindAllStringIndex(heading, -1)
	var kind schema.GroupKind
	if asked := s.command.kinds(); len(asked) == 1 {
		kind = asked[0]
	}
	for _, known := range slices.Backward(tableKinds) {
		if !slices.ContainsFunc(known.columns, func(name string) bool { return !strings.Contains(heading, name) }) {
			kind = known.kind
		}
	}
	isComplete := true
	first := len(s.pieces)
	for s.next++; !s.endsBlock(s.next) && s.peek(s.next) != "" && !tableHeading.MatchString(s.peek(s.next)); {
		if s.readRow() {
			continue
		}
		if ellipsis.MatchString(s.peek(s.next)) {
			isComplete = false
		} else if !s.addRow(kind, cellsOf(s.lines[s.next], heading, spans)) {
			break
		}
		s.next++
	}
	if !isComplete {
		s.pieces = append(s.pieces[:first], slices.DeleteFunc(s.pieces[first:], func(p piece) bool { return p.listed.Kind != "" })...)
	}
	return true
}

// cellsOf goes by the offsets of the heading where a row keeps to them, and else by its words.
func cellsOf(row, heading string, spans [][]int) map[string]string {
	isAligned := !slices.ContainsFunc(spans[1:], func(span []int) bool { return span[0] <= len(row) && row[span[0]-1] != ' ' && row[span[0]-1] != '\t' })
	cells, words := map[string]string{}, strings.Fields(row)
	for i, span := range spans {
		name := strings.TrimSpace(heading[span[0]:span[1]])
		switch isLast := i == len(spans)-1; {
		case isAligned && isLast:
			cells[name] = strings.TrimSpace(row[min(span[0], len(row)):])
		case isAligned:
			cells[name] = strings.TrimSpace(row[min(span[0], len(row)):min(spans[i+1][0], len(row))])
		case i < len(words) && isLast:
			cells[name] = strings.Join(words[i:], " ")
		case i < len(words):
			cells[name] = words[i]
		}
	}
	return cells
}

func (s *scanner) addRow(kind schema.GroupKind, cells map[string]string) bool {
	name := cells["NAME"]
	if prefix, rest, hasKind := strings.Cut(name, "/"); hasKind {
		kind, name = KindNamed(prefix), rest
	}
	if !objectName.MatchString(name) {
		return false
	}
	if kind.Kind == "" || kind == kube.Pod {
		return true
	}
	object := manifest.Sketch(kube.Key(kind, cells["NAMESPACE"], name))
	object.Origin = marks{s.file.Name, map[string]int{"": s.next}}
	fillFromRow(object, cells)
	s.addObject(s.next, object, asRow)
	return true
}

var servicePort = regexp.MustCompile(`(\d+)(?::\d+)?/(\w+)`)

func fillFromRow(object *manifest.Object, cells map[string]string) {
	count := func(text string) int64 { return int64(number(text)) }
	condition := func(kind string, holds bool, reason, message string) {
		status := metav1.ConditionFalse
		if holds {
			status = metav1.ConditionTrue
		}
		addCondition(object, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message})
	}
	ready, wanted, isRatio := strings.Cut(cells["READY"], "/")
	switch status := cells["STATUS"]; object.GroupKind() {
	case kube.Deployment, kube.StatefulSet, kube.ReplicaSet:
		set(object, count(cmp.Or(wanted, cells["DESIRED"])), "spec", "replicas")
		set(object, count(cmp.Or(ready, cells["AVAILABLE"])), "status", "readyReplicas")
		set(object, count(cells["CURRENT"]), "status", "replicas")
	case kube.DaemonSet:
		set(object, count(cells["DESIRED"]), "status", "desiredNumberScheduled")
		set(object, count(ready), "status", "numberReady")
	case kube.Job:
		done, all, _ := strings.Cut(cells["COMPLETIONS"], "/")
		condition(string(batchv1.JobComplete), done == all, "", "")
		condition(string(batchv1.JobFailed), status == "Failed", "", "")
	case kube.Service:
		service := &corev1.Service{Spec: corev1.ServiceSpec{Type: corev1.ServiceType(cells["TYPE"]), ClusterIP: cells["CLUSTER-IP"], Selector: entry{key: "-", value: cells["SELECTOR"]}.pairs()}}
		for _, match := range servicePort.FindAllStringSubmatch(cells["PORT(S)"], -1) {
			service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Port: number(match[1]), Protocol: corev1.Protocol(match[2])})
		}
		if address := cells["EXTERNAL-IP"]; address != "<pending>" {
			service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: address}}
		}
		filled := cluster.NewObject(kube.Service, service)
		object.Object["spec"], object.Object["status"] = filled.Object["spec"], filled.Object["status"]
	case kube.Node:
		condition(string(corev1.NodeReady), !strings.Contains(status, "NotReady"), "", "")
	case kube.APIService:
		available, reason, _ := strings.Cut(cells["AVAILABLE"], " ")
		condition("Available", available == "True", strings.Trim(reason, "()"), strings.Trim(reason, "()"))
	default:
		if !isRatio && (ready == "True" || ready == "False") {
			condition("Ready", ready == "True", cells["REASON"], cmp.Or(cells["MESSAGE"], status))
		} else if phase := cmp.Or(status, cells["PHASE"], cells["STATE"]); phase == "Terminating" {
			markDeleted(object)
		} else if phase != "" {
			set(object, phase, "status", "phase")
		}
	}
}

// readRow reads a row of a pod, which is clear without its heading.
func (s *scanner) readRow() bool {
	match := podRow.FindStringSubmatch(s.peek(s.next))
	if match == nil {
		return false
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: match[1], Name: match[2]}, Status: statusShownAs(match[5], match[3] == match[4], number(match[6]))}
	if match[8] != "<none>" {
		pod.Spec.NodeName, pod.Status.PodIP = match[8], strings.TrimPrefix(match[7], "<none>")
	}
	object := cluster.NewObject(kube.Pod, pod)
	object.Origin, object.Detail = marks{s.file.Name, map[string]int{"": s.next}}, manifest.Sketched
	if match[5] == "Terminating" {
		markDeleted(object)
	}
	s.addObject(s.next, object, asRow)
	s.next++
	return true
}

// statusShownAs returns the status of a pod with one nameless container, for which kubectl would print a word.
func statusShownAs(word string, isReady bool, restarts int32) corev1.PodStatus {
	status, c := corev1.PodStatus{Phase: corev1.PodRunning}, corev1.ContainerStatus{RestartCount: restarts}
	word, isInit := strings.CutPrefix(word, "Init:")
	switch {
	case word == "Pending":
		return corev1.PodStatus{Phase: corev1.PodPending}
	case word == "Completed" && restarts == 0:
		return corev1.PodStatus{Phase: corev1.PodSucceeded}
	case word == "Evicted", strings.HasPrefix(word, "OutOf"), word == "NodeAffinity", word == "UnexpectedAdmissionError", word == "SysctlForbidden":
		return corev1.PodStatus{Phase: corev1.PodFailed, Reason: word}
	case word == "Running", word == "NotReady", word == "Terminating":
		c.State.Running, c.Ready = &corev1.ContainerStateRunning{}, isReady
		if isReady {
			status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
	case word == "Completed":
		c.State.Terminated = &corev1.ContainerStateTerminated{Reason: word}
	case word == "Error", word == "OOMKilled", word == "StartError":
		c.State.Terminated = &corev1.ContainerStateTerminated{Reason: word, ExitCode: cluster.UnknownExitCode}
	case strings.Contains(word, "/"):
		c.State.Waiting, status.Phase = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}, corev1.PodPending
	default:
		c.State.Waiting = &corev1.ContainerStateWaiting{Reason: word}
	}
	if isInit {
		status.Phase, status.InitContainerStatuses = corev1.PodPending, []corev1.ContainerStatus{c}
	} else {
		status.ContainerStatuses = []corev1.ContainerStatus{c}
	}
	return status
}
