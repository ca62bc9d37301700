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
	DiscoveryFailed       Kind = "DiscoveryFailed"  // Group, Version
	KindNotInScheme       Kind = "KindNotInScheme"  // ObjectKind, Version
	VersionNotServed      Kind = "VersionNotServed" // Version: with its group, and ObjectKind or Path
	ValueUnquoted         Kind = "ValueUnquoted"    // Field, Name: the variable or the key, Value
	NullInMap             Kind = "NullInMap"        // Field
	MergeKeyMissing       Kind = "MergeKeyMissing"  // Key
	ListUndecodable       Kind = "ListUndecodable"  // ObjectKind
	QuantityInvalid       Kind = "QuantityInvalid"
	DefinitionTerminating Kind = "DefinitionTerminating"
	StatefulSetImmutable  Kind = "StatefulSetImmutable"
	NamespaceManaged      Kind = "NamespaceManaged"

	// Parts:

	PatchUnreadable      Kind = "PatchUnreadable"
	LimitPerContainer    Kind = "LimitPerContainer"
	ObjectForbidden      Kind = "ObjectForbidden" // Resource, Name, Detail
	RoleNotFound         Kind = "RoleNotFound"    // Resource, Name
	ServiceAddress       Kind = "ServiceAddress"  // Name, Namespace, Port
	APIRequest           Kind = "APIRequest"
	DryRunUnsupported    Kind = "DryRunUnsupported"
	SomethingAbsent      Kind = "SomethingAbsent"
	ResourceNotServed    Kind = "ResourceNotServed"
	FieldImmutable       Kind = "FieldImmutable"
	AlreadyAllocated     Kind = "AlreadyAllocated"
	TypeMissingInSchema  Kind = "TypeMissingInSchema"
	GroupProtected       Kind = "GroupProtected"
	NoProbeHandler       Kind = "NoProbeHandler"
	RequestAboveLimit    Kind = "RequestAboveLimit"  // Value, Resource, Limit
	NamedFile            Kind = "NamedFile"          // Path
	NamedObjectMissing   Kind = "NamedObjectMissing" // ObjectKind, Name
	NameTooLong          Kind = "NameTooLong"
	QuotedContent        Kind = "QuotedContent" // Detail
	RuleFunctionUnknown  Kind = "RuleFunctionUnknown"
	FieldsExclusive      Kind = "FieldsExclusive"
	ClaimShrinks         Kind = "ClaimShrinks"
	PrivilegedDisallowed Kind = "PrivilegedDisallowed"
	OutsideNodePortRange Kind = "OutsideNodePortRange"
	HookUndecodable      Kind = "HookUndecodable"
	FieldOfKustomization Kind = "FieldOfKustomization"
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
	LocalPathMissing     Kind = "LocalPathMissing"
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
	ImageFormatRetired     Kind = "ImageFormatRetired"
	ImageNameAmbiguous     Kind = "ImageNameAmbiguous"
)
