package known

import (
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// argoCDKinds has types of Berth's own, since Argo CD publishes its API only with the whole program.
// They describe what decides a render. Of the rest, they have only the name.
func argoCDKinds() map[schema.GroupKind]versions {
	const group, version = "argoproj.io", "v1alpha1"
	return map[schema.GroupKind]versions{
		{Group: group, Kind: "Application"}:    {version: reflect.TypeFor[application]()},
		{Group: group, Kind: "ApplicationSet"}: {version: reflect.TypeFor[applicationSet]()},
		{Group: group, Kind: "AppProject"}:     {version: reflect.TypeFor[appProject]()},
	}
}

// undescribed takes any value.
type undescribed = json.RawMessage

type application struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            applicationSpec   `json:"spec"`
	Operation       undescribed       `json:"operation"`
}

type applicationSpec struct {
	Project              string        `json:"project"`
	Source               source        `json:"source"`
	Sources              []source      `json:"sources"`
	SourceHydrator       undescribed   `json:"sourceHydrator"`
	Destination          destination   `json:"destination"`
	SyncPolicy           syncPolicy    `json:"syncPolicy"`
	IgnoreDifferences    []undescribed `json:"ignoreDifferences"`
	Info                 []undescribed `json:"info"`
	RevisionHistoryLimit int64         `json:"revisionHistoryLimit"`
}

type destination struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

type syncPolicy struct {
	Automated                automatedSync     `json:"automated"`
	SyncOptions              []string          `json:"syncOptions"`
	ManagedNamespaceMetadata namespaceMetadata `json:"managedNamespaceMetadata"`
	Retry                    undescribed       `json:"retry"`
}

type automatedSync struct {
	Enabled    bool `json:"enabled"`
	Prune      bool `json:"prune"`
	SelfHeal   bool `json:"selfHeal"`
	AllowEmpty bool `json:"allowEmpty"`
}

type namespaceMetadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type source struct {
	RepoURL        string          `json:"repoURL"`
	TargetRevision string          `json:"targetRevision"`
	TagPrefix      string          `json:"tagPrefix"`
	Path           string          `json:"path"`
	Chart          string          `json:"chart"`
	Ref            string          `json:"ref"`
	Name           string          `json:"name"`
	Helm           helmSource      `json:"helm"`
	Kustomize      kustomizeSource `json:"kustomize"`
	Directory      directorySource `json:"directory"`
	Plugin         undescribed     `json:"plugin"`
}

type helmSource struct {
	ReleaseName             string                 `json:"releaseName"`
	Namespace               string                 `json:"namespace"`
	ValueFiles              []string               `json:"valueFiles"`
	IgnoreMissingValueFiles bool                   `json:"ignoreMissingValueFiles"`
	Values                  string                 `json:"values"`
	ValuesObject            map[string]undescribed `json:"valuesObject"`
	Parameters              []helmParameter        `json:"parameters"`
	FileParameters          []helmFileParameter    `json:"fileParameters"`
	KubeVersion             string                 `json:"kubeVersion"`
	APIVersions             []string               `json:"apiVersions"`
	SkipCRDs                bool                   `json:"skipCrds"`
	SkipTests               bool                   `json:"skipTests"`
	SkipSchemaValidation    bool                   `json:"skipSchemaValidation"`
	PassCredentials         bool                   `json:"passCredentials"`
	Version                 string                 `json:"version"`
}

type helmParameter struct {
	Name        string `json:"name"`
	Value       string `json:"value"`
	ForceString bool   `json:"forceString"`
}

type helmFileParameter struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

type kustomizeSource struct {
	Namespace                 string            `json:"namespace"`
	NamePrefix                string            `json:"namePrefix"`
	NameSuffix                string            `json:"nameSuffix"`
	Images                    []string          `json:"images"`
	Replicas                  []undescribed     `json:"replicas"`
	Patches                   []undescribed     `json:"patches"`
	Components                []string          `json:"components"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents"`
	CommonLabels              map[string]string `json:"commonLabels"`
	ForceCommonLabels         bool              `json:"forceCommonLabels"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates"`
	CommonAnnotations         map[string]string `json:"commonAnnotations"`
	ForceCommonAnnotations    bool              `json:"forceCommonAnnotations"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst"`
	KubeVersion               string            `json:"kubeVersion"`
	APIVersions               []string          `json:"apiVersions"`
	Version                   string            `json:"version"`
}

type directorySource struct {
	Recurse                bool        `json:"recurse"`
	Include                string      `json:"include"`
	Exclude                string      `json:"exclude"`
	DisableExtensionFilter bool        `json:"disableExtensionFilter"`
	Jsonnet                undescribed `json:"jsonnet"`
}

type applicationSet struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta  `json:"metadata"`
	Spec            applicationSetSpec `json:"spec"`
}

type applicationSetSpec struct {
	Generators                   []generator          `json:"generators"`
	Template                     template             `json:"template"`
	TemplatePatch                string               `json:"templatePatch"`
	GoTemplate                   bool                 `json:"goTemplate"`
	GoTemplateOptions            []string             `json:"goTemplateOptions"`
	ApplyNestedSelectors         bool                 `json:"applyNestedSelectors"`
	SyncPolicy                   applicationSetPolicy `json:"syncPolicy"`
	Strategy                     undescribed          `json:"strategy"`
	PreservedFields              undescribed          `json:"preservedFields"`
	IgnoreApplicationDifferences []undescribed        `json:"ignoreApplicationDifferences"`
}

type applicationSetPolicy struct {
	ApplicationsSync            string `json:"applicationsSync"`
	PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion"`
}

type template struct {
	Metadata templateMetadata `json:"metadata"`
	Spec     applicationSpec  `json:"spec"`
}

type templateMetadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	Finalizers  []string          `json:"finalizers"`
}

type generator struct {
	List                    *listGenerator       `json:"list"`
	Git                     *gitGenerator        `json:"git"`
	Clusters                *clusterGenerator    `json:"clusters"`
	Matrix                  *matrixGenerator     `json:"matrix"`
	Merge                   *mergeGenerator      `json:"merge"`
	Selector                metav1.LabelSelector `json:"selector"`
	ClusterDecisionResource undescribed          `json:"clusterDecisionResource"`
	PullRequest             undescribed          `json:"pullRequest"`
	SCMProvider             undescribed          `json:"scmProvider"`
	Plugin                  undescribed          `json:"plugin"`
}

type listGenerator struct {
	Elements     []undescribed `json:"elements"`
	ElementsYAML string        `json:"elementsYaml"`
	Template     template      `json:"template"`
}

type gitGenerator struct {
	RepoURL             string            `json:"repoURL"`
	Revision            string            `json:"revision"`
	Directories         []gitPattern      `json:"directories"`
	Files               []gitPattern      `json:"files"`
	PathParamPrefix     string            `json:"pathParamPrefix"`
	Values              map[string]string `json:"values"`
	RequeueAfterSeconds int64             `json:"requeueAfterSeconds"`
	Template            template          `json:"template"`
}

type gitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

type clusterGenerator struct {
	Selector metav1.LabelSelector `json:"selector"`
	Values   map[string]string    `json:"values"`
	FlatList bool                 `json:"flatList"`
	Template template             `json:"template"`
}

type matrixGenerator struct {
	Generators []generator `json:"generators"`
	Template   template    `json:"template"`
}

type mergeGenerator struct {
	Generators []generator `json:"generators"`
	MergeKeys  []string    `json:"mergeKeys"`
	Template   template    `json:"template"`
}

type appProject struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            appProjectSpec    `json:"spec"`
}

type appProjectSpec struct {
	Description                     string             `json:"description"`
	SourceRepos                     []string           `json:"sourceRepos"`
	SourceNamespaces                []string           `json:"sourceNamespaces"`
	Destinations                    []destination      `json:"destinations"`
	ClusterResourceWhitelist        []clusterResource  `json:"clusterResourceWhitelist"`
	ClusterResourceBlacklist        []clusterResource  `json:"clusterResourceBlacklist"`
	NamespaceResourceWhitelist      []metav1.GroupKind `json:"namespaceResourceWhitelist"`
	NamespaceResourceBlacklist      []metav1.GroupKind `json:"namespaceResourceBlacklist"`
	PermitOnlyProjectScopedClusters bool               `json:"permitOnlyProjectScopedClusters"`
	DestinationServiceAccounts      []undescribed      `json:"destinationServiceAccounts"`
	Roles                           []undescribed      `json:"roles"`
	SyncWindows                     []undescribed      `json:"syncWindows"`
	SignatureKeys                   []undescribed      `json:"signatureKeys"`
	SourceIntegrity                 undescribed        `json:"sourceIntegrity"`
	OrphanedResources               undescribed        `json:"orphanedResources"`
}

type clusterResource struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}
