package diagnose

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/apiserver"
)

const namespace = "shop"

var (
	now     = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	longAgo = metav1.NewTime(now.Add(-4 * time.Hour))
)

// An app is a Deployment with one pod, and its Service on the port 80. It is ready unless an option says otherwise.
type app struct {
	name string
	pod  *corev1.Pod
	log  string
}

func newApp(name string, options ...func(*app)) *app {
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: longAgo}}
	a := &app{name: name, pod: &corev1.Pod{
		ObjectMeta: metaOf(name + "-0"),
		Spec: corev1.PodSpec{
			NodeName: "n1", RestartPolicy: corev1.RestartPolicyAlways,
			Containers: []corev1.Container{{Name: "main", Image: "example.com/main:1"}},
		},
		Status: corev1.PodStatus{
			Phase:             corev1.PodRunning,
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: longAgo}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "main", Ready: true, State: running}},
		},
	}}
	a.pod.Labels = map[string]string{"app": name}
	a.pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: name}}
	for _, option := range options {
		option(a)
	}
	return a
}

func metaOf(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, CreationTimestamp: longAgo}
}

// logging ends its lines a moment ago.
func logging(lines ...string) func(*app) {
	return func(a *app) {
		for i, line := range lines {
			a.log += now.Add(time.Duration(i-len(lines))*time.Second).Format(time.RFC3339) + " " + line + "\n"
		}
	}
}

func ended(reason string, code int32) func(*app) {
	return func(a *app) {
		a.pod.Status.Conditions[0].Status = corev1.ConditionFalse
		a.pod.Status.ContainerStatuses[0] = corev1.ContainerStatus{
			Name: "main", RestartCount: 5,
			State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code}},
		}
	}
}

func crashing(lines ...string) func(*app) {
	return func(a *app) {
		ended("Error", 1)(a)
		logging(lines...)(a)
	}
}

var outOfMemory = ended("OOMKilled", 137)

func evicted(a *app) {
	a.pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: "The node was low on resource: ephemeral-storage."}
}

func onNode(name string) func(*app) { return func(a *app) { a.pod.Spec.NodeName = name } }

func withMain(change func(*corev1.Container)) func(*app) {
	return func(a *app) { change(&a.pod.Spec.Containers[0]) }
}

// awaiting gives it an init container that has polled a Service for some time.
func awaiting(service string, since time.Duration) func(*app) {
	return func(a *app) {
		a.pod.Spec.InitContainers = []corev1.Container{{Name: "wait", Image: "example.com/wait:1", Args: []string{"--for", service + ":80"}}}
		running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(now.Add(-since))}}
		a.pod.Status = corev1.PodStatus{Phase: corev1.PodPending, InitContainerStatuses: []corev1.ContainerStatus{{Name: "wait", State: running}}}
	}
}

func (a *app) objects() []*manifest.Object {
	selector := &metav1.LabelSelector{MatchLabels: a.pod.Labels}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: a.pod.Labels}, Spec: a.pod.Spec}
	ports := []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(80), Protocol: corev1.ProtocolTCP}}
	return []*manifest.Object{
		cluster.NewObject(kube.Deployment, &appsv1.Deployment{
			ObjectMeta: metaOf(a.name),
			Spec:       appsv1.DeploymentSpec{Selector: selector, Template: template},
			Status:     appsv1.DeploymentStatus{Replicas: 1},
		}),
		cluster.NewObject(kube.Service, &corev1.Service{ObjectMeta: metaOf(a.name), Spec: corev1.ServiceSpec{Selector: a.pod.Labels, Ports: ports}}),
		cluster.NewObject(kube.Pod, a.pod),
	}
}

// readyNode is that of the apps, with some other conditions that are true as well.
func readyNode(conditions ...corev1.NodeConditionType) *manifest.Object {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1", CreationTimestamp: longAgo}}
	for _, condition := range append(conditions, corev1.NodeReady) {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	return cluster.NewObject(kube.Node, node)
}

// A fakeCluster knows all of its objects.
type fakeCluster struct {
	set  cluster.Set
	logs map[manifest.Key]string
	// values are those of every release.
	values []cluster.Value
}

func newFakeCluster(apps []*app, others ...*manifest.Object) fakeCluster {
	c := fakeCluster{logs: map[manifest.Key]string{}}
	for _, a := range apps {
		others, c.logs[kube.Key(kube.Pod, namespace, a.pod.Name)] = append(others, a.objects()...), a.log
	}
	c.set = cluster.NewSet(others)
	return c
}

func (c fakeCluster) Get(key manifest.Key) (*manifest.Object, cluster.Presence) {
	if object := c.set.Get(key); object != nil {
		return object, cluster.Present
	}
	return cluster.Fresh().Get(key)
}

func (c fakeCluster) List(kind schema.GroupKind, namespace string) ([]*manifest.Object, bool) {
	return c.set.List(kind, namespace), true
}

func (c fakeCluster) Log(run cluster.Run) (cluster.Log, bool) {
	return cluster.Log{Text: c.logs[run.Source]}, true
}

func (fakeCluster) Now() time.Time { return now }

// diagnose examines the Deployments of the cluster.
func (c fakeCluster) diagnose(tb testing.TB) finding.Result {
	tb.Helper()
	server, err := apiserver.New(apiserver.Version{})
	if err != nil {
		tb.Fatal(err)
	}
	return New(Options{Observed: c, Releases: c, Server: server}, namespace).Diagnose(tb.Context(), c.set.List(kube.Deployment, namespace))
}
