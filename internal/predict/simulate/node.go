package simulate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// mostNodesWithPods bounds the clusters of which Berth fetches every pod, to learn what the nodes have left.
const mostNodesWithPods = 100

// A node has the pods on it that the install does not replace.
type node struct {
	*corev1.Node
	pods []*corev1.Pod
}

// nodes returns none unless all are known.
func (s *Cluster) nodes() []*node {
	objects, isComplete := s.Before.List(kube.Node, "")
	if !isComplete {
		return nil
	}
	var nodes []*node
	byName := map[string]*node{}
	for _, object := range objects {
		if stored := Stored[*corev1.Node](s, object); stored != nil {
			byName[stored.Name] = &node{Node: stored}
			nodes = append(nodes, byName[stored.Name])
		}
	}
	if len(nodes) == 0 || len(nodes) > mostNodesWithPods {
		return nodes
	}
	pods, _ := s.Before.List(kube.Pod, "")
	for _, object := range pods {
		pod := Stored[*corev1.Pod](s, object)
		if pod != nil && byName[pod.Spec.NodeName] != nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed && !s.replaces(pod) {
			byName[pod.Spec.NodeName].pods = append(byName[pod.Spec.NodeName].pods, pod)
		}
	}
	return nodes
}

// replaces goes by names, which each controller passes on to its pods with a suffix.
func (s *Cluster) replaces(pod *corev1.Pod) bool {
	for name := pod.Name; pod.DeletionTimestamp == nil; {
		if slices.ContainsFunc(podMakers, func(kind schema.GroupKind) bool { return s.Own(kube.Key(kind, pod.Namespace, name)) != nil }) {
			return true
		}
		end := strings.LastIndex(name, "-")
		if end < 0 {
			return false
		}
		name = name[:end]
	}
	return true
}

// The signs of a cluster that adds nodes when pods wait.
var (
	autoscalerMarks = []string{"karpenter.sh/", "cluster-autoscaler.kubernetes.io/", "eks.amazonaws.com/compute-type", "cloud.google.com/gke-nodepool", "spotinst.io/"}
	autoscalerKeys  = []manifest.Key{
		kube.Key(kube.ConfigMap, "kube-system", "cluster-autoscaler-status"),
		kube.Key(kube.CRD, "", "nodepools.karpenter.sh"),
		kube.Key(kube.CRD, "", "machineautoscalers.autoscaling.openshift.io"),
	}
)

// MayAddNodes reports whether a cluster has an autoscaler for its nodes.
func MayAddNodes(view cluster.View) bool {
	nodes, _ := view.List(kube.Node, "")
	for _, n := range nodes {
		for _, key := range slices.Concat(slices.Collect(maps.Keys(n.GetLabels())), slices.Collect(maps.Keys(n.GetAnnotations()))) {
			if slices.ContainsFunc(autoscalerMarks, func(mark string) bool { return strings.HasPrefix(key, mark) }) {
				return true
			}
		}
	}
	return slices.ContainsFunc(autoscalerKeys, func(key manifest.Key) bool { _, presence := view.Get(key); return presence == cluster.Present })
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
}

// shortage returns a resource of which there is less than is wanted. A node that states nothing has enough.
func shortage(wanted, available corev1.ResourceList) corev1.ResourceName {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if quantity := wanted[name]; len(available) > 0 && quantity.Cmp(available[name]) > 0 {
			return name
		}
	}
	return ""
}

// sharedHostPort returns the field and the number of a host port that another pod takes too.
func sharedHostPort(w *Workload, other *corev1.Pod) (manifest.Path, string) {
	isAny := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	for container := range w.Containers() {
		for i, port := range container.Ports {
			for _, theirs := range other.Spec.Containers {
				if port.HostPort != 0 && container.RunsAlongside() && slices.ContainsFunc(theirs.Ports, func(taken corev1.ContainerPort) bool {
					return taken.HostPort == port.HostPort && taken.Protocol == port.Protocol && (isAny(taken.HostIP) || isAny(port.HostIP) || taken.HostIP == port.HostIP)
				}) {
					return container.Field.Child("ports").Index(i).Child("hostPort"), strconv.Itoa(int(port.HostPort))
				}
			}
		}
	}
	return nil, ""
}
