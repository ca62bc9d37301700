package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An AddonKind defines a custom resource whose objects are Addons, with their spec as values.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type AddonKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec AddonKindSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status AddonKindStatus `json:"status,omitzero"`
}

// An AddonKindList is a list of AddonKinds.
//
// +kubebuilder:object:root=true
type AddonKindList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []AddonKind `json:"items"`
}

// An AddonKindSpec is a CRD, and what its objects install.
//
// +kubebuilder:validation:XValidation:rule="self.group == oldSelf.group && self.kind == oldSelf.kind && self.version == oldSelf.version && self.plural == oldSelf.plural",message="the group, kind, version and plural cannot change"
type AddonKindSpec struct {
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:XValidation:rule="self.contains('.') && self != 'berth.dev'",message="must be a domain of your own"
	Group string `json:"group"`
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]*$`
	// +kubebuilder:validation:XValidation:rule="!(self.lowerAscii() in ['addon', 'addons'])",message="is taken"
	Kind string `json:"kind"`
	// +kubebuilder:default="v1alpha1"
	// +kubebuilder:validation:MaxLength=63
	Version string `json:"version,omitempty"`
	// Plural is by default made from the kind.
	// +kubebuilder:default=""
	// +kubebuilder:validation:MaxLength=63
	Plural string `json:"plural,omitempty"`

	// Schema is the structural OpenAPI schema of an object's spec. The fields channel, version and suspend are
	// those of the Addon, and all others are values. Defaults apply also below a block that is left out.
	// +kubebuilder:validation:Type=object
	Schema apiextensionsv1.JSON `json:"schema"`

	// ValueMappings move fields of an object's spec to the keys that a chart has for them. Other fields keep their names.
	// +kubebuilder:validation:MaxItems=200
	// +listType=map
	// +listMapKey=to
	ValueMappings []ValueMapping `json:"valueMappings,omitempty"`

	// Addon is what each object stands for. Its account and its values are in the namespace of the object.
	Addon AddonSpec `json:"addon"`
	// SourceNamespace has the ConfigMap or the Secret of the source, if that is not the namespace of each object.
	// They too are read as the object's account.
	SourceNamespace string `json:"sourceNamespace,omitempty"`
}

// A ValueMapping gives a field of an object's spec, if that is set, to a chart as one value.
type ValueMapping struct {
	// From is the field below spec, with dots between its keys.
	// +kubebuilder:validation:MaxLength=250
	// +kubebuilder:validation:Pattern=`^[^.]+(\.[^.]+)*$`
	From string `json:"from"`
	// To is the key of the value, as "helm --set" takes it: ingress.hosts[0].host.
	// +kubebuilder:validation:MaxLength=250
	// +kubebuilder:validation:Pattern=`^([\w/-]|\\\.)+(\[\d\d?\])?(\.([\w/-]|\\\.)+(\[\d\d?\])?)*$`
	To string `json:"to"`
}

// An AddonKindStatus says whether the kind is served.
type AddonKindStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
