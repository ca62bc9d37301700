package message

// The messages of Helm.
const (
	NotOwnedByRelease       Kind = "NotOwnedByRelease" // ObjectKind, Name, Value: the release that owns it
	LocalFileNotFound       Kind = "LocalFileNotFound" // Path
	SetUnparsable           Kind = "SetUnparsable"     // Detail
	OtherHelmSyntax         Kind = "OtherHelmSyntax"
	ReleaseNameInvalid      Kind = "ReleaseNameInvalid"
	ExecPluginOutdated      Kind = "ExecPluginOutdated" // Version
	ReleasePending          Kind = "ReleasePending"
	ReleaseNameInUse        Kind = "ReleaseNameInUse"
	ReleaseNeverDeployed    Kind = "ReleaseNeverDeployed" // Name
	ClusterUnreachable      Kind = "ClusterUnreachable"   // Detail
	HelmFlagUnknown         Kind = "HelmFlagUnknown"      // Name
	HelmArgumentsMiscounted Kind = "HelmArgumentsMiscounted"
	TillerMissing           Kind = "TillerMissing"
	TillerLacksRights       Kind = "TillerLacksRights"
	TillerOfOtherVersion    Kind = "TillerOfOtherVersion" // Version: the client's, Used
	ObjectUnnamed           Kind = "ObjectUnnamed"
	ObjectNotOwned          Kind = "ObjectNotOwned"

	// Parts:

	HookJobFailed     Kind = "HookJobFailed" // Name
	InHook            Kind = "InHook"
	ReleaseUnreadable Kind = "ReleaseUnreadable"
	InstallerGaveUp   Kind = "InstallerGaveUp"
	ToolFailed        Kind = "ToolFailed"
	TillersAccount    Kind = "TillersAccount" // Name
)

// The messages of Helm about the templates of a chart.
const (
	TemplateNilPointer  Kind = "TemplateNilPointer"  // Path, Field
	ChartRefusesValues  Kind = "ChartRefusesValues"  // Path, Detail
	TemplateUnparsable  Kind = "TemplateUnparsable"  // Path, Detail
	TemplateFailed      Kind = "TemplateFailed"      // Path, Field, Detail
	TemplateValueUnset  Kind = "TemplateValueUnset"  // Path, Field
	RenderedInvalidYAML Kind = "RenderedInvalidYAML" // Path, Detail
	ValuesBreakSchema   Kind = "ValuesBreakSchema"   // Detail
	HelmTooOld          Kind = "HelmTooOld"          // Name: a function, or Field: an expression
	DefineMissing       Kind = "DefineMissing"       // Name
	RenderedKeyTwice    Kind = "RenderedKeyTwice"    // Key

	// Parts:

	ScopeLost           Kind = "ScopeLost"
	LookupEmpty         Kind = "LookupEmpty"
	TypesIncomparable   Kind = "TypesIncomparable"
	NotASemanticVersion Kind = "NotASemanticVersion"
	NumberForString     Kind = "NumberForString"
	ValueNotInSchema    Kind = "ValueNotInSchema"
	SchemaNotLoaded     Kind = "SchemaNotLoaded"
	DetailsFollow       Kind = "DetailsFollow"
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
	ChartArchiveMissing    Kind = "ChartArchiveMissing"  // Path: the URL, Code
	RepositoryRetired      Kind = "RepositoryRetired"    // Path: the URL, Value: the new one
	RepositoryNameTaken    Kind = "RepositoryNameTaken"  // Name
	SubchartBroken         Kind = "SubchartBroken"       // Name, Value: its parent, Detail
	ChartFileMissing       Kind = "ChartFileMissing"
	ChartLockStale         Kind = "ChartLockStale"
	LibraryChart           Kind = "LibraryChart"
	ChartTooLarge          Kind = "ChartTooLarge"
	OCIUnsupported         Kind = "OCIUnsupported"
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
	NoKustomization           Kind = "NoKustomization"      // Path
	PatchPathMissing          Kind = "PatchPathMissing"     // Field
	GeneratorBaseMissing      Kind = "GeneratorBaseMissing" // Name
	RemoteBaseNotFetched      Kind = "RemoteBaseNotFetched"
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
	ClientTooOld         Kind = "ClientTooOld"
	NoServerSideApply    Kind = "NoServerSideApply"
	NoKubeconfig         Kind = "NoKubeconfig"
	InvalidYAML          Kind = "InvalidYAML" // Path, Detail
	GeneratedNameApplied Kind = "GeneratedNameApplied"
	NoManifestsInFolder  Kind = "NoManifestsInFolder" // Path

	// Parts:

	ListFollows            Kind = "ListFollows"
	TemplateAsYAML         Kind = "TemplateAsYAML"
	ServerNotReached       Kind = "ServerNotReached" // Detail
	HostOfManifests        Kind = "HostOfManifests"  // Host
	CredentialPluginFailed Kind = "CredentialPluginFailed"
	KubeconfigUnreadable   Kind = "KubeconfigUnreadable"
)
