package lifetime

import (
	"reflect"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestField(t *testing.T) {
	type PodSpec struct{}
	for _, test := range []struct {
		why   string
		owner any
		key   string
		want  Span
	}{
		{"always there", corev1.PodSpec{}, "containers", Span{}},
		{"never there", corev1.PodSpec{}, "containres", Span{}},
		{"added", batchv1.CronJobSpec{}, "timeZone", Span{24, 0}},
		{"added behind a gate", corev1.Container{}, "restartPolicy", Span{28, 0}},
		{"removed", metav1.ObjectMeta{}, "clusterName", Span{0, 25}},
		{"added and removed", corev1.ServiceSpec{}, "topologyKeys", Span{17, 22}},
		{"inline", corev1.Probe{}, "grpc", Span{23, 0}},
		{"inline", corev1.Volume{}, "image", Span{31, 0}},
		{"as old as its type", corev1.GRPCAction{}, "port", Span{}},
		{"older than the name of its type", corev1.LifecycleHandler{}, "exec", Span{}},
		{"came with a new type", corev1.TypedObjectReference{}, "namespace", Span{26, 0}},
		{"went with an old type", corev1.VolumeResourceRequirements{}, "claims", Span{26, 29}},
		{"outside k8s.io/api", apiextensionsv1.JSONSchemaProps{}, "x-kubernetes-validations", Span{23, 0}},
		{"not Kubernetes' type", PodSpec{}, "hostUsers", Span{}},
		{"no struct", "", "hostUsers", Span{}},
	} {
		if got := Field(reflect.TypeOf(test.owner), test.key); got != test.want {
			t.Errorf("%s: Field(%T, %q) = %v, want %v", test.why, test.owner, test.key, got, test.want)
		}
	}
}

func TestFieldsAreSorted(t *testing.T) {
	if !slices.IsSortedFunc(fields, compareFields) {
		t.Error("Field searches a table that is not sorted")
	}
}

func BenchmarkField(b *testing.B) {
	podSpec := reflect.TypeFor[corev1.PodSpec]()
	for b.Loop() {
		Field(podSpec, "hostUsers")
	}
}
