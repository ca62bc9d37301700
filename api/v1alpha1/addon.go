package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An Addon is an install that the operator keeps, as the release of that name in that namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 53 && !self.metadata.name.contains('.')",message="the name is that of a release: up to 53 characters, and no dot"
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Addon struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec AddonSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status AddonStatus `json:"status,omitzero"`
}

// An AddonList is a list of Addons.
//
// +kubebuilder:object:root=true
type AddonList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Addon `json:"items"`
}

// An AddonSpec says what to install. All that it names is in its own namespace.
//
// +kubebuilder:validation:XValidation:rule="!has(self.channel) || !has(self.version)",message="follow a channel or pin a version, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.channel) || has(self.source.__package__)",message="only a source with a package has channels"
// +kubebuilder:validation:XValidation:rule="!has(self.version) || has(self.source.__package__) || !has(self.source.configMap)",message="a ConfigMap without a package has no versions"
type AddonSpec struct {
	Source Source `json:"source"`
	// Channel is the one to follow, for a source with a package. Without a version, it is "stable".
	// +kubebuilder:validation:MinLength=1
	Channel string `json:"channel,omitempty"`
	// Version pins that of a package. For a chart or an artifact, it may also be a range, and is the newest by default.
	// +kubebuilder:validation:MinLength=1
	Version string `json:"version,omitempty"`

	// ValuesFrom are merged in order, and Values last.
	// +kubebuilder:validation:MaxItems=32
	ValuesFrom []ValuesReference `json:"valuesFrom,omitempty"`
	// +kubebuilder:validation:Type=object
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
	// Patches change what the source renders to, as those of a kustomization do.
	Patches []Patch `json:"patches,omitempty"`

	// DependsOn names the Addons that must be ready before this one is installed or upgraded.
	// +kubebuilder:validation:MaxItems=32
	DependsOn []Reference `json:"dependsOn,omitempty"`
	// Suspend leaves the release as it is, also when the Addon is deleted.
	Suspend bool `json:"suspend,omitempty"`
	// Interval is the time between two looks at the source, the values and the objects.
	// +kubebuilder:default="1m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a time of at least 1s, such as 10m"
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Timeout bounds each hook, the rollout, and a rollback after it.
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a time of at least 1s, such as 10m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// ServiceAccountName is the account as which all is read, checked and applied.
	// +kubebuilder:default="default"
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// TakeOwnership takes over objects that exist and belong to someone else. They survive the Addon.
	// +kubebuilder:default=false
	TakeOwnership bool `json:"takeOwnership,omitempty"`
	// AllowSuspectInput goes on although the files or the values look incomplete, and prunes what they lack.
	AllowSuspectInput bool `json:"allowSuspectInput,omitempty"`
	// SkipCRDs leaves out a chart's crds/.
	SkipCRDs bool `json:"skipCRDs,omitempty"`
}

// A Source is where the files of an Addon come from.
//
// +kubebuilder:validation:XValidation:rule="[has(self.oci), has(self.chart), has(self.configMap)].filter(x, x).size() <= 1",message="name only one of oci, chart and configMap"
// +kubebuilder:validation:XValidation:rule="has(self.__package__) || has(self.oci) || has(self.chart) || has(self.configMap)",message="name a package, or one of oci, chart and configMap"
// +kubebuilder:validation:XValidation:rule="!has(self.__package__) || !has(self.chart)",message="a chart has no packages"
type Source struct {
	// Package means that the files are a folder of channels. Alone, it names a package of the built-in ones.
	// +kubebuilder:validation:MinLength=1
	Package string       `json:"package,omitempty"`
	OCI     *OCISource   `json:"oci,omitempty"`
	Chart   *ChartSource `json:"chart,omitempty"`
	// ConfigMap has a file in each key. In a key, "__" stands for "/".
	ConfigMap *Reference `json:"configMap,omitempty"`
}

// An OCISource is a chart in a registry, or an artifact whose first layer is a gzipped tar archive.
type OCISource struct {
	// URL may end in a tag or a digest.
	// +kubebuilder:validation:Pattern=`^oci://.+`
	URL string `json:"url"`
	// PlainHTTP talks to the registry without TLS.
	PlainHTTP bool `json:"plainHTTP,omitempty"`
	// SecretRef has the keys username and password, or .dockerconfigjson.
	SecretRef *Reference `json:"secretRef,omitempty"`
}

// A ChartSource is a chart in a Helm repository.
type ChartSource struct {
	// +kubebuilder:validation:Pattern=`^https?://[^@]+$`
	Repository string `json:"repository"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// SecretRef has the keys username and password.
	SecretRef *Reference `json:"secretRef,omitempty"`
}

// A Reference names an object in the same namespace.
type Reference struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// A ValuesReference names a file of values.
type ValuesReference struct {
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// +kubebuilder:default="values.yaml"
	Key string `json:"key,omitempty"`
	// Optional passes over an object or a key that does not exist.
	Optional bool `json:"optional,omitempty"`
}

// A Patch is a strategic merge patch or a JSON patch, in YAML.
type Patch struct {
	// +kubebuilder:validation:MinLength=1
	Patch string `json:"patch"`
	// Target is needed for a JSON patch.
	Target *Selector `json:"target,omitempty"`
}

// A Selector picks the objects of a patch, as in a kustomization.
type Selector struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}
