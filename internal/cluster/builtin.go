package cluster

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	schedulingdefaults "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// builtIn returns a set that has what every API server creates of a kind.
func builtIn(kind schema.GroupKind) Set {
	if kind.Group == rbacv1.GroupName {
		return builtInRBAC()
	}
	return builtInBasics()
}

var builtInBasics = sync.OnceValue(func() Set {
	var objects []*manifest.Object
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease} {
		objects = append(objects, NewObject(kube.Namespace, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	for _, class := range schedulingdefaults.SystemPriorityClasses() {
		objects = append(objects, NewObject(kube.PriorityClass, &schedulingv1.PriorityClass{ObjectMeta: class.ObjectMeta, Value: class.Value}))
	}
	return NewSet(append(objects, NewObject(kube.Service, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "kubernetes"},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "https", Port: 443}}},
	})))
})

var builtInRBAC = sync.OnceValue(func() Set {
	var objects []*manifest.Object
	for _, role := range slices.Concat(bootstrappolicy.ClusterRoles(), bootstrappolicy.ControllerRoles()) {
		objects = append(objects, NewObject(kube.ClusterRole, &role))
	}
	for _, binding := range slices.Concat(bootstrappolicy.ClusterRoleBindings(), bootstrappolicy.ControllerRoleBindings()) {
		objects = append(objects, NewObject(kube.ClusterRoleBinding, &binding))
	}
	for _, namespace := range []string{metav1.NamespaceSystem, metav1.NamespacePublic} {
		for _, role := range bootstrappolicy.NamespaceRoles()[namespace] {
			objects = append(objects, NewObject(kube.Role, &role))
		}
		for _, binding := range bootstrappolicy.NamespaceRoleBindings()[namespace] {
			objects = append(objects, NewObject(kube.RoleBinding, &binding))
		}
	}
	return NewSet(objects)
})

// NewObject returns an object of a built-in kind, at version v1, that came from no file.
func NewObject(kind schema.GroupKind, typed runtime.Object) *manifest.Object {
	object := &manifest.Object{}
	// Every built-in type converts. Upstream's converter would take a tenth of a chart's check to learn the type of a pod.
	data, _ := json.Marshal(typed)
	_ = json.Unmarshal(data, &object.Object)
	object.SetGroupVersionKind(kind.WithVersion("v1"))
	return object
}

// InEveryNamespace reports whether controllers put an object into each namespace.
func InEveryNamespace(key manifest.Key) bool {
	return key.GroupKind == kube.ServiceAccount && key.Name == "default" || key.GroupKind == kube.ConfigMap && key.Name == "kube-root-ca.crt"
}
