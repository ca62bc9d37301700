package known

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// operatorKinds has types of Berth's own for the kinds that teams write most of External Secrets and of OLM.
// Their modules would bring many dependencies, and OLM's a newer CEL library than that of the linked API server.
func operatorKinds() map[schema.GroupKind]versions {
	secret := reflect.TypeFor[resource[externalSecretSpec]]()
	return map[schema.GroupKind]versions{
		{Group: "external-secrets.io", Kind: "ExternalSecret"}: {"v1": secret, "v1beta1": secret},
		{Group: "operators.coreos.com", Kind: "Subscription"}:  {"v1alpha1": reflect.TypeFor[resource[subscriptionSpec]]()},
		{Group: "operators.coreos.com", Kind: "OperatorGroup"}: {"v1": reflect.TypeFor[resource[operatorGroupSpec]]()},
	}
}

type resource[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
}

type externalSecretSpec struct {
	SecretStoreRef  storeRef     `json:"secretStoreRef"`
	RefreshInterval string       `json:"refreshInterval"`
	RefreshPolicy   string       `json:"refreshPolicy"`
	Target          secretTarget `json:"target"`
	Data            []struct {
		SecretKey string      `json:"secretKey"`
		RemoteRef remoteRef   `json:"remoteRef"`
		SourceRef undescribed `json:"sourceRef"`
	} `json:"data"`
	DataFrom []struct {
		Extract   remoteRef     `json:"extract"`
		Find      undescribed   `json:"find"`
		Rewrite   []undescribed `json:"rewrite"`
		SourceRef undescribed   `json:"sourceRef"`
	} `json:"dataFrom"`
}

type storeRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

type remoteRef struct {
	Key                string `json:"key"`
	Property           string `json:"property"`
	Version            string `json:"version"`
	ConversionStrategy string `json:"conversionStrategy"`
	DecodingStrategy   string `json:"decodingStrategy"`
	MetadataPolicy     string `json:"metadataPolicy"`
	NullBytePolicy     string `json:"nullBytePolicy"`
}

type secretTarget struct {
	Name           string      `json:"name"`
	CreationPolicy string      `json:"creationPolicy"`
	DeletionPolicy string      `json:"deletionPolicy"`
	Immutable      bool        `json:"immutable"`
	Manifest       undescribed `json:"manifest"`
	Template       struct {
		Type          string            `json:"type"`
		EngineVersion string            `json:"engineVersion"`
		MergePolicy   string            `json:"mergePolicy"`
		Data          map[string]string `json:"data"`
		TemplateFrom  []undescribed     `json:"templateFrom"`
		Metadata      struct {
			Labels      map[string]string `json:"labels"`
			Annotations map[string]string `json:"annotations"`
			Finalizers  []string          `json:"finalizers"`
		} `json:"metadata"`
	} `json:"template"`
}

type subscriptionSpec struct {
	Name                string `json:"name"`
	Source              string `json:"source"`
	SourceNamespace     string `json:"sourceNamespace"`
	Channel             string `json:"channel"`
	StartingCSV         string `json:"startingCSV"`
	InstallPlanApproval string `json:"installPlanApproval"`
	Config              struct {
		Selector     metav1.LabelSelector        `json:"selector"`
		Annotations  map[string]string           `json:"annotations"`
		NodeSelector map[string]string           `json:"nodeSelector"`
		Tolerations  []corev1.Toleration         `json:"tolerations"`
		Affinity     corev1.Affinity             `json:"affinity"`
		Resources    corev1.ResourceRequirements `json:"resources"`
		Env          []corev1.EnvVar             `json:"env"`
		EnvFrom      []corev1.EnvFromSource      `json:"envFrom"`
		Volumes      []corev1.Volume             `json:"volumes"`
		VolumeMounts []corev1.VolumeMount        `json:"volumeMounts"`
	} `json:"config"`
}

type operatorGroupSpec struct {
	TargetNamespaces   []string             `json:"targetNamespaces"`
	Selector           metav1.LabelSelector `json:"selector"`
	ServiceAccountName string               `json:"serviceAccountName"`
	StaticProvidedAPIs bool                 `json:"staticProvidedAPIs"`
	UpgradeStrategy    string               `json:"upgradeStrategy"`
}
