package paste

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// afterContainers are the keys that follow a list of containers.
var afterContainers = []string{"Containers", "Ephemeral Containers", "Readiness Gates", "Conditions", "Volumes", "QoS Class", "Events"}

func describedPod(o outline, origin marks) *manifest.Object {
	head := o.before("Init Containers", "Containers", "State", "Last State")
	pod := &corev1.Pod{}
	pod.Spec, pod.Status = describedSpec(o, origin)
	if !o.has("Containers", "Init Containers") && o.has("State", "Last State") {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{describedStatus("", o)}
	}
	pod.Spec.NodeName, _, _ = strings.Cut(head.text("Node"), "/")
	pod.Status.Phase, pod.Status.PodIP = corev1.PodPhase(head.text("Status")), head.text("IP")
	pod.Status.Reason, pod.Status.Message = head.text("Reason"), head.text("Message")
	if len(pod.Status.ContainerStatuses) > 0 && !slices.Contains([]corev1.PodPhase{corev1.PodPending, corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase) {
		pod.Status.Phase = corev1.PodRunning
	}
	origin.set(manifest.Field("status"), o.find("Last State", "State", "Status"))
	return withConditions(cluster.NewObject(kube.Pod, pod), o, origin)
}

func describedSpec(o outline, origin marks) (spec corev1.PodSpec, status corev1.PodStatus) {
	read := func(key, list string) (containers []corev1.Container, statuses []corev1.ContainerStatus) {
		for i, item := range o.from(key, afterContainers...).items() {
			containers = append(containers, describedContainer(item, origin, manifest.Field("spec", list).Index(i)))
			if item.has("State") {
				statuses = append(statuses, describedStatus(item[0].key, item))
			}
		}
		return containers, statuses
	}
	spec.InitContainers, status.InitContainerStatuses = read("Init Containers", "initContainers")
	spec.Containers, status.ContainerStatuses = read("Containers", "containers")
	spec.ServiceAccountName, spec.PriorityClassName, spec.NodeSelector = o.text("Service Account"), o.text("Priority Class Name"), o.find("Node-Selectors").pairs()
	for key, field := range map[string]string{"Service Account": "serviceAccountName", "Priority Class Name": "priorityClassName", "Node-Selectors": "nodeSelector", "Tolerations": "tolerations"} {
		origin.set(manifest.Field("spec", field), o.find(key))
	}
	for i, item := range o.from("Volumes", "QoS Class", "Node-Selectors", "Events").items() {
		spec.Volumes = append(spec.Volumes, describedVolume(item))
		origin.set(manifest.Field("spec", "volumes").Index(i), item.find("SecretName", "Name", "ClaimName", "Path", "Type"))
	}
	return spec, status
}

var (
	portItem    = regexp.MustCompile(`(\d+)/(\w+)(?: \(([\w-]+)\))?`)
	mountItem   = regexp.MustCompile(`^(\S+) from (\S+) \((r[ow])(?:,path="(.*)")?\)`)
	keyVariable = regexp.MustCompile(`^<set to the key '([^']*)' (in secret|of config map) '([^']*)'>\s*(?:Optional: (true))?`)
	podVariable = regexp.MustCompile(`\(v1:([^)]+)\)$`)
	probeLine   = regexp.MustCompile(`^(?:http-get (https?)://([^:]*):([\w-]+)(\S*)|tcp-socket [^:]*:([\w-]+)|grpc <pod>:(\d+).*?|exec \[(.*)\]) +delay=(\d+)s timeout=(\d+)s period=(\d+)s (?:#success|successThreshold)=\d+ (?:#failure|failureThreshold)=(\d+)`)
)

func describedContainer(o outline, origin marks, field manifest.Path) corev1.Container {
	c := corev1.Container{Name: o[0].key, Image: o.text("Image")}
	origin.set(field, o[0])
	for key, name := range map[string]string{"Image": "image", "Mounts": "volumeMounts", "Liveness": "livenessProbe", "Readiness": "readinessProbe", "Startup": "startupProbe", "Limits": "resources"} {
		origin.set(field.Child(name), o.find(key))
	}
	words := func(key, name string) (words []string) {
		for i, word := range o.find(key).values() {
			words = append(words, word.value)
			origin.set(field.Child(name).Index(i), word)
		}
		return words
	}
	c.Command, c.Args = words("Command", "command"), words("Args", "args")
	for _, match := range portItem.FindAllStringSubmatch(o.text("Port", "Ports"), -1) {
		c.Ports = append(c.Ports, corev1.ContainerPort{ContainerPort: number(match[1]), Protocol: corev1.Protocol(match[2]), Name: match[3]})
	}
	for _, line := range o.find("Mounts").values() {
		if match := mountItem.FindStringSubmatch(line.value); match != nil {
			c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{MountPath: match[1], Name: match[2], ReadOnly: match[3] == "ro", SubPath: match[4]})
		}
	}
	for _, line := range o.find("Environment").values() {
		if name, value, isVariable := strings.Cut(line.value, ":"); isVariable && !strings.Contains(name, " ") {
			origin.set(field.Child("env").Index(len(c.Env)), line)
			c.Env = append(c.Env, describedVariable(name, strings.TrimSpace(value)))
		}
	}
	c.Resources.Limits, c.Resources.Requests = quantities(o.find("Limits")), quantities(o.find("Requests"))
	c.LivenessProbe, c.ReadinessProbe, c.StartupProbe = describedProbe(o.text("Liveness")), describedProbe(o.text("Readiness")), describedProbe(o.text("Startup"))
	return c
}

func describedVariable(name, value string) corev1.EnvVar {
	variable := corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{}}
	switch key, field := keyVariable.FindStringSubmatch(value), podVariable.FindStringSubmatch(value); {
	case key != nil && key[2] == "in secret":
		variable.ValueFrom.SecretKeyRef = &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: key[3]}, Key: key[1], Optional: new(key[4] != "")}
	case key != nil:
		variable.ValueFrom.ConfigMapKeyRef = &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: key[3]}, Key: key[1], Optional: new(key[4] != "")}
	case field != nil:
		variable.ValueFrom.FieldRef = &corev1.ObjectFieldSelector{FieldPath: field[1]}
	default:
		variable.Value, variable.ValueFrom = value, nil
	}
	return variable
}

func quantities(e entry) corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, line := range e.more {
		name, value, _ := strings.Cut(line.value, ":")
		// An exponent of millions would take the parser minutes.
		if value = strings.TrimSpace(value); !strings.ContainsAny(value, "eE") && len(value) < 20 {
			if quantity, err := resource.ParseQuantity(value); err == nil {
				list[corev1.ResourceName(name)] = quantity
			}
		}
	}
	return list
}

func describedProbe(text string) *corev1.Probe {
	match := probeLine.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	probe := &corev1.Probe{InitialDelaySeconds: number(match[8]), TimeoutSeconds: number(match[9]), PeriodSeconds: number(match[10]), FailureThreshold: number(match[11])}
	switch {
	case match[1] != "":
		probe.HTTPGet = &corev1.HTTPGetAction{Scheme: corev1.URIScheme(strings.ToUpper(match[1])), Host: match[2], Port: intstr.Parse(match[3]), Path: match[4]}
	case match[5] != "":
		probe.TCPSocket = &corev1.TCPSocketAction{Port: intstr.Parse(match[5])}
	case match[6] != "":
		probe.GRPC = &corev1.GRPCAction{Port: number(match[6])}
	default:
		probe.Exec = &corev1.ExecAction{Command: strings.Fields(match[7])}
	}
	return probe
}

func describedVolume(o outline) corev1.Volume {
	volume, isOptional := corev1.Volume{Name: o[0].key}, new(o.text("Optional") == "true")
	switch kind, _, _ := strings.Cut(o.text("Type"), " "); kind {
	case "Secret":
		volume.Secret = &corev1.SecretVolumeSource{SecretName: o.text("SecretName"), Optional: isOptional}
	case "ConfigMap":
		volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: o.text("Name")}, Optional: isOptional}
	case "PersistentVolumeClaim":
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: o.text("ClaimName")}
	case "HostPath":
		volume.HostPath = &corev1.HostPathVolumeSource{Path: o.text("Path")}
	case "Projected":
		volume.Projected = &corev1.ProjectedVolumeSource{}
	default:
		volume.EmptyDir = &corev1.EmptyDirVolumeSource{}
	}
	return volume
}

func describedStatus(name string, o outline) corev1.ContainerStatus {
	state := func(key string) (state corev1.ContainerState) {
		part := o.from(key, "Last State", "Ready")
		at := func(key string) metav1.Time {
			parsed, _ := time.Parse(time.RFC1123Z, part.text(key)) // any other form leaves it unknown
			return metav1.NewTime(parsed)
		}
		var message []string
		for _, line := range part.find("Message").values() {
			message = append(message, line.value)
		}
		switch o.text(key) {
		case "Waiting":
			state.Waiting = &corev1.ContainerStateWaiting{Reason: part.text("Reason"), Message: strings.Join(message, "\n")}
		case "Running":
			state.Running = &corev1.ContainerStateRunning{StartedAt: at("Started")}
		case "Terminated":
			state.Terminated = &corev1.ContainerStateTerminated{Reason: part.text("Reason"), Message: strings.Join(message, "\n"), ExitCode: number(part.text("Exit Code")), StartedAt: at("Started"), FinishedAt: at("Finished")}
		}
		return state
	}
	status := corev1.ContainerStatus{Name: name, State: state("State"), LastTerminationState: state("Last State"), Ready: o.text("Ready") == "True", RestartCount: number(o.text("Restart Count"))}
	if !o.has("State") {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
	}
	return status
}
