package message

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
	PluginMissing          Kind = "PluginMissing"  // Name

	// Parts:

	VerificationFailed     Kind = "VerificationFailed" // Detail
	QuietTrouble           Kind = "QuietTrouble"
	LeaseAcquired          Kind = "LeaseAcquired"
	PlainRequestToTLS      Kind = "PlainRequestToTLS"
	CertificateExpired     Kind = "CertificateExpired"
	CertificateOfOtherName Kind = "CertificateOfOtherName"
	CertificateWithoutSAN  Kind = "CertificateWithoutSAN"
	ServiceLinkAsPort      Kind = "ServiceLinkAsPort"  // Host, Port
	ServiceLink            Kind = "ServiceLink"        // Host, Port
	UnexpandedVariable     Kind = "UnexpandedVariable" // Name
	Stopped                Kind = "Stopped"
	Address                Kind = "Address"   // Host, Port
	NamedPath              Kind = "NamedPath" // Path, Count: a line
	Tolerated              Kind = "Tolerated"
	NamedPlugin            Kind = "NamedPlugin" // Name
	FileInWords            Kind = "FileInWords" // Name: what it is for, Resource: "file" or "dir"
	Downloading            Kind = "Downloading" // Host
	NamedLine              Kind = "NamedLine"   // Count
	ReloadFailed           Kind = "ReloadFailed"
	Reloaded               Kind = "Reloaded"
	ChangeOfOwner          Kind = "ChangeOfOwner"
	Creation               Kind = "Creation"
	NotFoundAnswer         Kind = "NotFoundAnswer" // Path
	NilPointer             Kind = "NilPointer"
	TerminalError          Kind = "TerminalError"
	AnswersRequest         Kind = "AnswersRequest"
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
	WordsOfABug                 Kind = "WordsOfABug"
	WordsOfRemoval              Kind = "WordsOfRemoval"
	WordsOfVersions             Kind = "WordsOfVersions"
	WordsOfExpiry               Kind = "WordsOfExpiry" // Name: what has expired
	WordsOfCredentials          Kind = "WordsOfCredentials"
	WordsOfARefusedRight        Kind = "WordsOfARefusedRight"
	WordsOfARequiredSetting     Kind = "WordsOfARequiredSetting"
	WordsOfACertificate         Kind = "WordsOfACertificate"
	WordsOfAnUnreachableServer  Kind = "WordsOfAnUnreachableServer"
	WordsOfSomethingUnknown     Kind = "WordsOfSomethingUnknown"
	WordsOfAnInvalidValue       Kind = "WordsOfAnInvalidValue"
	WordsOfSomethingAbsent      Kind = "WordsOfSomethingAbsent"
	WordsOfAConflict            Kind = "WordsOfAConflict"
	WordsOfAnIssuer             Kind = "WordsOfAnIssuer"
	WordsOfAWrongURL            Kind = "WordsOfAWrongURL"
	WordsOfAnUnusableFile       Kind = "WordsOfAnUnusableFile"
	WordsOfAServiceLink         Kind = "WordsOfAServiceLink"
	WordsOfAStrainedAPIServer   Kind = "WordsOfAStrainedAPIServer"
	WordsOfASilentAggregatedAPI Kind = "WordsOfASilentAggregatedAPI"
	WordsOfAValueOfOtherShape   Kind = "WordsOfAValueOfOtherShape"
	WordsOfAMissingScheme       Kind = "WordsOfAMissingScheme"
	WordsOfAMalformedAddress    Kind = "WordsOfAMalformedAddress"
	WordsOfAnUnescapedPassword  Kind = "WordsOfAnUnescapedPassword"
	WordsOfAStrayNewline        Kind = "WordsOfAStrayNewline"
	WordsOfAWebPage             Kind = "WordsOfAWebPage"
	WordsOfAnUnknownGate        Kind = "WordsOfAnUnknownGate"
)

// The kinds that have no details, and say all about a fault.
const (
	HeapTooLarge              Kind = "HeapTooLarge"
	SharedMemoryShort         Kind = "SharedMemoryShort"
	IPTablesModeDiffers       Kind = "IPTablesModeDiffers"
	LimitNotRaised            Kind = "LimitNotRaised"
	SysctlRefused             Kind = "SysctlRefused"
	NoPodCIDR                 Kind = "NoPodCIDR"
	NodeResolvConfMissing     Kind = "NodeResolvConfMissing"
	FileSystemUnknown         Kind = "FileSystemUnknown"
	ModeTooOpen               Kind = "ModeTooOpen"
	NotInCluster              Kind = "NotInCluster"
	TokenRefused              Kind = "TokenRefused"
	KeyDoesNotDecrypt         Kind = "KeyDoesNotDecrypt"
	HostUnset                 Kind = "HostUnset"
	NoRegion                  Kind = "NoRegion"
	RightInDatabase           Kind = "RightInDatabase"
	AccessModeUnsupported     Kind = "AccessModeUnsupported"
	CriticalPriorityRefused   Kind = "CriticalPriorityRefused"
	NotResizable              Kind = "NotResizable"
	NoPodNetwork              Kind = "NoPodNetwork"
	BPFNotPermitted           Kind = "BPFNotPermitted"
	BPFProgramRefused         Kind = "BPFProgramRefused"
	RuntimeAPIDiffers         Kind = "RuntimeAPIDiffers"
	BridgeMisaddressed        Kind = "BridgeMisaddressed"
	NetworkPluginNotInstalled Kind = "NetworkPluginNotInstalled"
	SandboxImageNotPulled     Kind = "SandboxImageNotPulled"
	TokenRequestsOff          Kind = "TokenRequestsOff"
	NameUnset                 Kind = "NameUnset"
	SelfLinkGone              Kind = "SelfLinkGone"
	AggregationOff            Kind = "AggregationOff"
	OwnerFinalizersForbidden  Kind = "OwnerFinalizersForbidden"
	WindowsLineEnds           Kind = "WindowsLineEnds"
	LoginMethodUnsupported    Kind = "LoginMethodUnsupported"
)
