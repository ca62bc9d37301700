package message

// The messages of Helm.
const (
	NotOwnedByRelease    Kind = "NotOwnedByRelease" // ObjectKind, Name, Value: the release that owns it
	LocalFileNotFound    Kind = "LocalFileNotFound" // Path
	SetUnparsable        Kind = "SetUnparsable"     // Detail
	OtherHelmSyntax      Kind = "OtherHelmSyntax"
	ReleaseNameInvalid   Kind = "ReleaseNameInvalid"
	ExecPluginOutdated   Kind = "ExecPluginOutdated" // Version
	ReleasePending       Kind = "ReleasePending"
	ReleaseNameInUse     Kind = "ReleaseNameInUse"
	ReleaseNeverDeployed Kind = "ReleaseNeverDeployed" // Name
	ClusterUnreachable   Kind = "ClusterUnreachable"   // Detail

	// Parts:

	HookJobFailed     Kind = "HookJobFailed" // Name
	InHook            Kind = "InHook"
	ReleaseUnreadable Kind = "ReleaseUnreadable"
	InstallerGaveUp   Kind = "InstallerGaveUp"
	ToolFailed        Kind = "ToolFailed"
)

// The messages of Helm about the templates of a chart.
const (
	TemplateNilPointer  Kind = "TemplateNilPointer"  // Path, Field
	ChartRefusesValues  Kind = "ChartRefusesValues"  // Path, Detail
	TemplateUnparsable  Kind = "TemplateUnparsable"  // Path, Detail
	TemplateFailed      Kind = "TemplateFailed"      // Path, Field, Detail
	RenderedInvalidYAML Kind = "RenderedInvalidYAML" // Path, Detail
	ValuesBreakSchema   Kind = "ValuesBreakSchema"   // Detail
	HelmTooOld          Kind = "HelmTooOld"          // Name: a function
	DefineMissing       Kind = "DefineMissing"       // Name
	RenderedKeyTwice    Kind = "RenderedKeyTwice"    // Key
)

// The messages of Helm about a chart and its repository.
const (
	KubeVersionMismatch    Kind = "KubeVersionMismatch"    // Limit: the constraint, Version
	ChartDependencyMissing Kind = "ChartDependencyMissing" // Detail
	ChartNotDownloaded     Kind = "ChartNotDownloaded"     // Name, Version
	RepositoryNotAdded     Kind = "RepositoryNotAdded"     // Name
	RepositoryInvalid      Kind = "RepositoryInvalid"      // Path: the URL, Detail
	ChartReferenceInvalid  Kind = "ChartReferenceInvalid"
	NotAChart              Kind = "NotAChart"
	ChartMetadataInvalid   Kind = "ChartMetadataInvalid" // Field, Detail
	RegistryRefusesChart   Kind = "RegistryRefusesChart" // Reason
)

// The messages of kustomize.
const (
	PatchTargetNotFound       Kind = "PatchTargetNotFound" // Name
	DuplicateResource         Kind = "DuplicateResource"   // Name
	FileOutsideRoot           Kind = "FileOutsideRoot"     // Path
	KustomizeTooOld           Kind = "KustomizeTooOld"
	ResourcePathNotFound      Kind = "ResourcePathNotFound"      // Path
	UnknownKustomizationField Kind = "UnknownKustomizationField" // Field
	HelmNotEnabled            Kind = "HelmNotEnabled"
)

// The messages of Flux.
const (
	SourcePathNotFound   Kind = "SourcePathNotFound"   // Path
	ChartVersionNotFound Kind = "ChartVersionNotFound" // Name, Version
	CheckoutFailed       Kind = "CheckoutFailed"       // Detail

	// Parts:

	WaitedInVain Kind = "WaitedInVain"
)

// The messages of Argo CD.
const (
	NotPermittedInProject Kind = "NotPermittedInProject" // Detail, Name
)

// The messages of kubectl.
const (
	ClientTooOld      Kind = "ClientTooOld"
	NoServerSideApply Kind = "NoServerSideApply"
	NoKubeconfig      Kind = "NoKubeconfig"
	InvalidYAML       Kind = "InvalidYAML" // Path, Detail
	// Parts:
	ListFollows Kind = "ListFollows"
)
