package message

// A Kind is what a message reports. The comment of each names the details that it has.
// A part means something only within another message, so Find looks for it and Parse does not.
type Kind string

// The kinds that name no cause.
const (
	// Unrecognized is the kind of a text that no wording matches.
	Unrecognized Kind = ""
	// Harmless looks like a failure, and is none.
	Harmless Kind = "Harmless"
	// Aftermath is what a program says once something else has gone wrong.
	Aftermath Kind = "Aftermath"
)

// The messages of the API server.
const (
	WebhookDenied         Kind = "WebhookDenied"        // Name, Detail
	WebhookCallFailed     Kind = "WebhookCallFailed"    // Name, Path: the URL, Detail
	PolicyDenied          Kind = "PolicyDenied"         // Name, Value: the binding, Detail
	Forbidden             Kind = "Forbidden"            // User, Verb, Resource, Group, Namespace
	ForbiddenCutShort     Kind = "ForbiddenCutShort"    // User, Verb, Resource
	Escalation            Kind = "Escalation"           // User
	PodSecurityViolated   Kind = "PodSecurityViolated"  // Value: the level, Detail
	NoSecurityPolicyFits  Kind = "NoSecurityPolicyFits" // Detail
	QuotaExceeded         Kind = "QuotaExceeded"        // Name, Value: the request, Used, Limit
	QuotaNeedsResources   Kind = "QuotaNeedsResources"  // Name, Detail
	QuotaNotReady         Kind = "QuotaNotReady"        // Name
	LimitRangeViolated    Kind = "LimitRangeViolated"   // Detail
	NamespaceTerminating  Kind = "NamespaceTerminating" // Namespace
	NotAnObject           Kind = "NotAnObject"          // Value: the type given
	Invalid               Kind = "Invalid"              // ObjectKind, Name, Detail; see InvalidObjects
	UnknownField          Kind = "UnknownField"         // ObjectKind, Path: the parent, Field
	KindNotServed         Kind = "KindNotServed"        // ObjectKind, Group, Version, Resource
	NotFound              Kind = "NotFound"             // Resource, Namespace, Name
	WrongType             Kind = "WrongType"            // ObjectKind, Field, Value: the type given, Detail: the type wanted
	FieldRequired         Kind = "FieldRequired"        // Path: the parent, Field
	WatchNeverSynced      Kind = "WatchNeverSynced"     // ObjectKind, Version
	RequestRefused        Kind = "RequestRefused"       // Verb, Resource or ObjectKind
	Unauthenticated       Kind = "Unauthenticated"
	KubernetesUnsupported Kind = "KubernetesUnsupported" // Version, Limit: the lowest that is supported
	AlreadyExists         Kind = "AlreadyExists"         // Resource, Name
	InvalidBase64         Kind = "InvalidBase64"
	ApplyConflict         Kind = "ApplyConflict"     // User: the field manager, Field
	ConversionFailed      Kind = "ConversionFailed"  // ObjectKind, Detail
	DuplicateListItem     Kind = "DuplicateListItem" // Key, Value
	NamespaceMismatch     Kind = "NamespaceMismatch" // Namespace: the object's, Value: the command's
	URLNotRead            Kind = "URLNotRead"        // Path, Detail
	RequestTooLarge       Kind = "RequestTooLarge"
	DiscoveryFailed       Kind = "DiscoveryFailed" // Group, Version
	KindNotInScheme       Kind = "KindNotInScheme" // ObjectKind, Version

	// Parts:

	PatchUnreadable     Kind = "PatchUnreadable"
	LimitPerContainer   Kind = "LimitPerContainer"
	ObjectForbidden     Kind = "ObjectForbidden" // Resource, Name, Detail
	RoleNotFound        Kind = "RoleNotFound"    // Resource, Name
	ServiceAddress      Kind = "ServiceAddress"  // Name, Namespace, Port
	APIRequest          Kind = "APIRequest"
	DryRunUnsupported   Kind = "DryRunUnsupported"
	SomethingAbsent     Kind = "SomethingAbsent"
	ResourceNotServed   Kind = "ResourceNotServed"
	FieldImmutable      Kind = "FieldImmutable"
	AlreadyAllocated    Kind = "AlreadyAllocated"
	TypeMissingInSchema Kind = "TypeMissingInSchema"
	GroupProtected      Kind = "GroupProtected"
	NoProbeHandler      Kind = "NoProbeHandler"
	RequestAboveLimit   Kind = "RequestAboveLimit"  // Value, Resource, Limit
	NamedFile           Kind = "NamedFile"          // Path
	NamedObjectMissing  Kind = "NamedObjectMissing" // ObjectKind, Name
	NameTooLong         Kind = "NameTooLong"
	QuotedContent       Kind = "QuotedContent" // Detail
)

// The messages of Helm.
const (
	NotOwnedByRelease      Kind = "NotOwnedByRelease"      // ObjectKind, Name, Value: the release that owns it
	TemplateNilPointer     Kind = "TemplateNilPointer"     // Path, Field
	ChartRefusesValues     Kind = "ChartRefusesValues"     // Path, Detail
	TemplateUnparsable     Kind = "TemplateUnparsable"     // Path, Detail
	TemplateFailed         Kind = "TemplateFailed"         // Path, Field, Detail
	RenderedInvalidYAML    Kind = "RenderedInvalidYAML"    // Path, Detail
	ValuesBreakSchema      Kind = "ValuesBreakSchema"      // Detail
	KubeVersionMismatch    Kind = "KubeVersionMismatch"    // Limit: the constraint, Version
	ChartDependencyMissing Kind = "ChartDependencyMissing" // Detail
	HelmTooOld             Kind = "HelmTooOld"             // Name: a function
	ChartNotDownloaded     Kind = "ChartNotDownloaded"     // Name, Version
	RepositoryNotAdded     Kind = "RepositoryNotAdded"     // Name
	RepositoryInvalid      Kind = "RepositoryInvalid"      // Path: the URL, Detail
	LocalFileNotFound      Kind = "LocalFileNotFound"      // Path
	SetUnparsable          Kind = "SetUnparsable"          // Detail
	DefineMissing          Kind = "DefineMissing"          // Name
	RenderedKeyTwice       Kind = "RenderedKeyTwice"       // Key
	ChartReferenceInvalid  Kind = "ChartReferenceInvalid"
	OtherHelmSyntax        Kind = "OtherHelmSyntax"
	NotAChart              Kind = "NotAChart"
	ChartMetadataInvalid   Kind = "ChartMetadataInvalid" // Field, Detail
	RegistryRefusesChart   Kind = "RegistryRefusesChart" // Reason
	ReleaseNameInvalid     Kind = "ReleaseNameInvalid"
	ExecPluginOutdated     Kind = "ExecPluginOutdated" // Version
	ReleasePending         Kind = "ReleasePending"
	ReleaseNameInUse       Kind = "ReleaseNameInUse"
	ReleaseNeverDeployed   Kind = "ReleaseNeverDeployed" // Name
	ClusterUnreachable     Kind = "ClusterUnreachable"   // Detail

	// Parts:

	HookJobFailed     Kind = "HookJobFailed" // Name
	InHook            Kind = "InHook"
	ReleaseUnreadable Kind = "ReleaseUnreadable"
	InstallerGaveUp   Kind = "InstallerGaveUp"
	ToolFailed        Kind = "ToolFailed"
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

// The messages of controllers.
const (
	// Parts:

	CombinedEvents     Kind = "CombinedEvents" // Detail
	ReconcileFailed    Kind = "ReconcileFailed"
	CreateFailed       Kind = "CreateFailed"       // Detail
	GeneratedPod       Kind = "GeneratedPod"       // Name: that of its controller
	PodCreated         Kind = "PodCreated"         // Name
	AwaitsProvisioner  Kind = "AwaitsProvisioner"  // Name
	ResourcesRemain    Kind = "ResourcesRemain"    // Resource, Group
	StaleAPI           Kind = "StaleAPI"           // Group, Version
	StatefulSetRefused Kind = "StatefulSetRefused" // Name
	EventFieldPath     Kind = "EventFieldPath"     // Name: the container, Detail: the message
	StatusReady        Kind = "StatusReady"
	StatusFailed       Kind = "StatusFailed"
	StatusBusy         Kind = "StatusBusy"
	QuotedEvent        Kind = "QuotedEvent" // Reason, Detail: its message
)

// The messages of the scheduler.
const (
	NoNodes    Kind = "NoNodes"
	NoNodeFits Kind = "NoNodeFits" // Count, Detail; see FilterFailures

	// Parts:

	InsufficientResource Kind = "InsufficientResource" // Resource
	AboutVolumes         Kind = "AboutVolumes"
	TooManyPods          Kind = "TooManyPods"
	NodeCordoned         Kind = "NodeCordoned"
	TaintNotTolerated    Kind = "TaintNotTolerated" // Key, Value
	NodeAffinityNotMet   Kind = "NodeAffinityNotMet"
	AntiAffinityNotMet   Kind = "AntiAffinityNotMet"
	PodAffinityNotMet    Kind = "PodAffinityNotMet"
	TopologySpreadNotMet Kind = "TopologySpreadNotMet"
	HostPortTaken        Kind = "HostPortTaken"
	VolumeElsewhere      Kind = "VolumeElsewhere"
	ClaimUnbound         Kind = "ClaimUnbound"
	TooManyVolumes       Kind = "TooManyVolumes"
	ClaimInUse           Kind = "ClaimInUse"
	NoStorageCapacity    Kind = "NoStorageCapacity"
)

// The messages of the kubelet.
const (
	KeyNotFound          Kind = "KeyNotFound" // Key, Resource, Namespace, Name
	RunsAsUserZero       Kind = "RunsAsUserZero"
	ImageUserNotNumeric  Kind = "ImageUserNotNumeric"
	ImageRunsAsRoot      Kind = "ImageRunsAsRoot"
	KubeletCacheTimedOut Kind = "KubeletCacheTimedOut"
	WrongHostPathType    Kind = "WrongHostPathType" // Path, Detail
	CSIDriverNotFound    Kind = "CSIDriverNotFound" // Name
	MultiAttach          Kind = "MultiAttach"

	// Parts:

	BareReason           Kind = "BareReason"
	ContainerError       Kind = "ContainerError" // Detail
	LogUnavailable       Kind = "LogUnavailable"
	VolumeFailed         Kind = "VolumeFailed" // Name, Detail
	WaitTimedOut         Kind = "WaitTimedOut"
	SandboxFailed        Kind = "SandboxFailed" // Detail
	NoPodAddress         Kind = "NoPodAddress"
	NoNetworkPlugin      Kind = "NoNetworkPlugin"
	NodeLowOnResource    Kind = "NodeLowOnResource" // Resource, or Reason: the condition
	StorageLimitExceeded Kind = "StorageLimitExceeded"
	PullFailed           Kind = "PullFailed"
	PullBackOff          Kind = "PullBackOff"
	RestartBackOff       Kind = "RestartBackOff"
	NamedImage           Kind = "NamedImage"  // Name
	ProbeFailed          Kind = "ProbeFailed" // Reason: the probe, Detail
	LivenessFailed       Kind = "LivenessFailed"
	KilledByProbe        Kind = "KilledByProbe" // Reason: the probe
	ProbedAddress        Kind = "ProbedAddress" // Port
	ProbePortUnknown     Kind = "ProbePortUnknown"
	ProbeStatusCode      Kind = "ProbeStatusCode" // Code
	ServerSpeaksHTTP     Kind = "ServerSpeaksHTTP"
	ServerSpeaksTLS      Kind = "ServerSpeaksTLS"
	ServerSpeaksHTTP2    Kind = "ServerSpeaksHTTP2"
	ServerSpeaksOther    Kind = "ServerSpeaksOther"
	ProbeCutOff          Kind = "ProbeCutOff"
	ServerLacksGRPC      Kind = "ServerLacksGRPC"
	RuntimeDown          Kind = "RuntimeDown"
	NetworkPluginDown    Kind = "NetworkPluginDown" // Name
	ExportRefused        Kind = "ExportRefused"
	StorageUnreachable   Kind = "StorageUnreachable"
	ProbeRefused         Kind = "ProbeRefused"
	NoAnswerInTime       Kind = "NoAnswerInTime"
)

// The messages of runtimes and registries.
const (
	WrongArchitecture    Kind = "WrongArchitecture"    // Path
	CommandNotFound      Kind = "CommandNotFound"      // Path
	CommandNotExecutable Kind = "CommandNotExecutable" // Path, Detail
	InterpreterNotFound  Kind = "InterpreterNotFound"  // Path
	LibraryTooOld        Kind = "LibraryTooOld"        // Name: the version that is needed, Path
	RuntimeTooOld        Kind = "RuntimeTooOld"
	LibraryNotFound      Kind = "LibraryNotFound" // Name

	// Parts:

	NoCommand              Kind = "NoCommand"
	WorkingDirectoryDenied Kind = "WorkingDirectoryDenied" // Path
	KilledAtStart          Kind = "KilledAtStart"
	MountNotADirectory     Kind = "MountNotADirectory"
	MountInReadOnly        Kind = "MountInReadOnly"
	StartFailed            Kind = "StartFailed"
	NoImageForPlatform     Kind = "NoImageForPlatform"
	PullRateLimited        Kind = "PullRateLimited"
	RegistryUntrusted      Kind = "RegistryUntrusted"
	RegistrySpeaksHTTP     Kind = "RegistrySpeaksHTTP"
	RegistryNotResolved    Kind = "RegistryNotResolved"
	TokenServerUnreachable Kind = "TokenServerUnreachable"
	PullDenied             Kind = "PullDenied"
	ImageNotFound          Kind = "ImageNotFound"
	RegistryUnreachable    Kind = "RegistryUnreachable"
	NoSpaceForImage        Kind = "NoSpaceForImage"
)

// The messages of programs.
const (
	NoToken                Kind = "NoToken"
	AwaitsLease            Kind = "AwaitsLease" // Namespace, Name
	StatusForbidden        Kind = "StatusForbidden"
	UnknownFlag            Kind = "UnknownFlag"     // Name
	BadFlagValue           Kind = "BadFlagValue"    // Name
	PortInUse              Kind = "PortInUse"       // Port
	AddressNotLocal        Kind = "AddressNotLocal" // Host
	PrivilegedPort         Kind = "PrivilegedPort"  // Port
	OutOfMemory            Kind = "OutOfMemory"
	ForwardLoop            Kind = "ForwardLoop"
	HostNotFound           Kind = "HostNotFound"       // Host
	DNSFailed              Kind = "DNSFailed"          // Host, Value: the DNS server
	ConnectionRefused      Kind = "ConnectionRefused"  // Host, Port
	ConnectionTimedOut     Kind = "ConnectionTimedOut" // Host, Port
	CertificateUntrusted   Kind = "CertificateUntrusted"
	LoginFailed            Kind = "LoginFailed"        // User
	ReadOnlyFilesystem     Kind = "ReadOnlyFilesystem" // Path
	PermissionDenied       Kind = "PermissionDenied"   // Path
	IsDirectory            Kind = "IsDirectory"        // Path
	DiskFull               Kind = "DiskFull"           // Path
	FileNotFound           Kind = "FileNotFound"       // Path
	NotPermitted           Kind = "NotPermitted"       // Path
	TooManyOpenFiles       Kind = "TooManyOpenFiles"
	BadConfiguration       Kind = "BadConfiguration" // Path, Name
	BadSetting             Kind = "BadSetting"       // Name, Value
	UsagePrinted           Kind = "UsagePrinted"
	TemplateOfOtherVersion Kind = "TemplateOfOtherVersion" // Path, Name
	WrongProtocol          Kind = "WrongProtocol"
	SettingMissing         Kind = "SettingMissing" // Name

	// Parts:

	VerificationFailed Kind = "VerificationFailed" // Detail
	QuietTrouble       Kind = "QuietTrouble"
	LeaseAcquired      Kind = "LeaseAcquired"
	PlainRequestToTLS  Kind = "PlainRequestToTLS"
	CertificateExpired Kind = "CertificateExpired"
	ServiceLinkAsPort  Kind = "ServiceLinkAsPort"  // Host, Port
	ServiceLink        Kind = "ServiceLink"        // Host, Port
	UnexpandedVariable Kind = "UnexpandedVariable" // Name
	Stopped            Kind = "Stopped"
	Address            Kind = "Address"     // Host, Port
	NamedPath          Kind = "NamedPath"   // Path, Count: a line
	Downloading        Kind = "Downloading" // Host
	NamedLine          Kind = "NamedLine"   // Count
	ReloadFailed       Kind = "ReloadFailed"
	Reloaded           Kind = "Reloaded"
	ChangeOfOwner      Kind = "ChangeOfOwner"
	Creation           Kind = "Creation"
	NotFoundAnswer     Kind = "NotFoundAnswer" // Path
	NilPointer         Kind = "NilPointer"
	TerminalError      Kind = "TerminalError"
	AnswersRequest     Kind = "AnswersRequest"
)

// The messages of clouds. Name is that of the cloud.
const (
	CloudAccessDenied    Kind = "CloudAccessDenied"    // Name, User, Verb
	CloudIdentityMissing Kind = "CloudIdentityMissing" // Name
	CloudRoleNotAssumed  Kind = "CloudRoleNotAssumed"  // Name
	CloudKeyRefused      Kind = "CloudKeyRefused"      // Name
	MetadataUnreachable  Kind = "MetadataUnreachable"
)

// The messages of databases and their clients.
const (
	DataOfOtherVersion    Kind = "DataOfOtherVersion"    // Name: the program, Used: the data's version, Version, Reason: "older" or "newer"
	UpgradeStepSkipped    Kind = "UpgradeStepSkipped"    // Version
	MigrationUnfinished   Kind = "MigrationUnfinished"   // Version
	SchemaMissing         Kind = "SchemaMissing"         // Name: a table
	DatabaseMissing       Kind = "DatabaseMissing"       // Resource: "database", "role" or the like, Name
	DataDirectoryNotEmpty Kind = "DataDirectoryNotEmpty" // Path
	DataOfOtherCluster    Kind = "DataOfOtherCluster"
	DataLocked            Kind = "DataLocked"
	DataCorrupt           Kind = "DataCorrupt"
	TooManyConnections    Kind = "TooManyConnections"
	DatabaseReadOnly      Kind = "DatabaseReadOnly"
	ClientNotAllowed      Kind = "ClientNotAllowed"
	NotUnsealed           Kind = "NotUnsealed"
	AwaitsInit            Kind = "AwaitsInit"
	NoQuorum              Kind = "NoQuorum"

	// Parts:

	NoCredentialsSent Kind = "NoCredentialsSent"
)

// The messages of programs about their node.
const (
	InstructionUnsupported Kind = "InstructionUnsupported" // Name
	PageSizeUnsupported    Kind = "PageSizeUnsupported"
	SysctlTooLow           Kind = "SysctlTooLow"       // Name, Value, Limit
	NodeLacksProgram       Kind = "NodeLacksProgram"   // Name
	KernelLacksFeature     Kind = "KernelLacksFeature" // Name
	NoIPv6                 Kind = "NoIPv6"
	NoGPUDriver            Kind = "NoGPUDriver"
	RuntimeHandlerMissing  Kind = "RuntimeHandlerMissing" // Name
	RuntimeSocketMissing   Kind = "RuntimeSocketMissing"  // Path
	CapabilityRefused      Kind = "CapabilityRefused"
	CapabilityMissing      Kind = "CapabilityMissing"     // Name
	FileCapabilityDropped  Kind = "FileCapabilityDropped" // Path
	RefusesRoot            Kind = "RefusesRoot"
	UserNotInImage         Kind = "UserNotInImage" // User
	InterfaceNotFound      Kind = "InterfaceNotFound"
	KubeletUntrusted       Kind = "KubeletUntrusted"
	KubeletNotResolved     Kind = "KubeletNotResolved" // Host
	KubeletUnreachable     Kind = "KubeletUnreachable" // Host, Port
	DiskFails              Kind = "DiskFails"          // Path
	MountNotShared         Kind = "MountNotShared"     // Path
	HostPathReadOnly       Kind = "HostPathReadOnly"   // Path
	DriverSocketSilent     Kind = "DriverSocketSilent"
	SeccompTooOld          Kind = "SeccompTooOld"
	CgroupV2Unsupported    Kind = "CgroupV2Unsupported"
)

// The families of words, which Classify looks for. All are parts.
const (
	WordsOfABug                Kind = "WordsOfABug"
	WordsOfRemoval             Kind = "WordsOfRemoval"
	WordsOfVersions            Kind = "WordsOfVersions"
	WordsOfExpiry              Kind = "WordsOfExpiry" // Name: what has expired
	WordsOfCredentials         Kind = "WordsOfCredentials"
	WordsOfARefusedRight       Kind = "WordsOfARefusedRight"
	WordsOfARequiredSetting    Kind = "WordsOfARequiredSetting"
	WordsOfACertificate        Kind = "WordsOfACertificate"
	WordsOfAnUnreachableServer Kind = "WordsOfAnUnreachableServer"
	WordsOfSomethingUnknown    Kind = "WordsOfSomethingUnknown"
	WordsOfAnInvalidValue      Kind = "WordsOfAnInvalidValue"
	WordsOfSomethingAbsent     Kind = "WordsOfSomethingAbsent"
	WordsOfAConflict           Kind = "WordsOfAConflict"
	WordsOfAnIssuer            Kind = "WordsOfAnIssuer"
	WordsOfAWrongURL           Kind = "WordsOfAWrongURL"
	WordsOfAnUnusableFile      Kind = "WordsOfAnUnusableFile"
	WordsOfAServiceLink        Kind = "WordsOfAServiceLink"
)

// The kinds that have no details, and say all about a fault.
const (
	HeapTooLarge            Kind = "HeapTooLarge"
	SharedMemoryShort       Kind = "SharedMemoryShort"
	IPTablesModeDiffers     Kind = "IPTablesModeDiffers"
	LimitNotRaised          Kind = "LimitNotRaised"
	SysctlRefused           Kind = "SysctlRefused"
	NoPodCIDR               Kind = "NoPodCIDR"
	NodeResolvConfMissing   Kind = "NodeResolvConfMissing"
	FileSystemUnknown       Kind = "FileSystemUnknown"
	ModeTooOpen             Kind = "ModeTooOpen"
	NotInCluster            Kind = "NotInCluster"
	TokenRefused            Kind = "TokenRefused"
	KeyDoesNotDecrypt       Kind = "KeyDoesNotDecrypt"
	HostUnset               Kind = "HostUnset"
	NoRegion                Kind = "NoRegion"
	RightInDatabase         Kind = "RightInDatabase"
	AccessModeUnsupported   Kind = "AccessModeUnsupported"
	CriticalPriorityRefused Kind = "CriticalPriorityRefused"
	NotResizable            Kind = "NotResizable"
)
