package webhook

import (
	"maps"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Request is the creation of an object, as admission sees it.
type Request struct {
	Object   *manifest.Object
	Resource schema.GroupVersionResource
	// Namespace has the labels that selectors see. It is nil for an object outside of namespaces.
	Namespace *corev1.Namespace
	// NamespaceIsKnown is false if the namespace may have more labels.
	NamespaceIsKnown bool
}

// NewRequest looks up the namespace of an object.
func NewRequest(view cluster.View, object *manifest.Object, resource string) Request {
	request := Request{Object: object, Resource: object.GroupVersionKind().GroupVersion().WithResource(resource), NamespaceIsKnown: true}
	name, namespace := object.GetNamespace(), object
	switch {
	case object.GroupKind() == kube.Namespace:
		name = object.GetName()
	case name == "":
		return request
	default:
		namespace, _ = view.Get(kube.Key(kube.Namespace, "", name))
	}
	request.Namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}}}
	if request.NamespaceIsKnown = namespace != nil; namespace != nil {
		maps.Copy(request.Namespace.Labels, namespace.GetLabels())
		request.Namespace.Annotations = namespace.GetAnnotations()
	}
	return request
}

// Attributes returns the request in upstream's form.
func (r Request) Attributes() admission.Attributes {
	return admission.NewAttributesRecord(&r.Object.Unstructured, nil, r.Object.GroupVersionKind(), r.Object.GetNamespace(), r.Object.GetName(),
		r.Resource, "", admission.Create, &metav1.CreateOptions{}, false, &user.DefaultInfo{})
}

// Matches reports whether a rule takes in the request.
func (r Request) Matches(rule admissionv1.RuleWithOperations) bool {
	return (&rules.Matcher{Rule: rule, Attr: r.Attributes()}).Matches()
}

// Selected reports whether two selectors take in the request. One that is nil takes in all.
func (r Request) Selected(byNamespace, byObject *metav1.LabelSelector) bool {
	return selects(byObject, r.Object.GetLabels()) && (r.Namespace == nil || selects(byNamespace, r.Namespace.Labels))
}

// IsCertain reports whether enough is known of the namespace to trust what a selector says of it.
func (r Request) IsCertain(byNamespace *metav1.LabelSelector) bool {
	if r.NamespaceIsKnown || byNamespace == nil {
		return true
	}
	for _, requirement := range byNamespace.MatchExpressions {
		if requirement.Key != corev1.LabelMetadataName {
			return false
		}
	}
	return true
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	return selector == nil || kube.Selects(selector, set)
}
