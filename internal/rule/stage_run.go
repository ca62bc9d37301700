package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show in a program that runs.
var (
	BadArgument = declare(finding.Rule{
		Name:      "bad-argument",
		Severity:  finding.Error,
		Stage:     finding.Run,
		Summary:   "A program refuses a flag, or lacks a setting",
		Doc:       `Often the image is of another version than the chart.`,
		MayBeSkew: true,
		Grace:     twoCrashes,
	})

	BadConfiguration = declare(finding.Rule{
		Name:      "bad-configuration",
		Severity:  finding.Error,
		Stage:     finding.Run,
		Summary:   "A program refuses its configuration file",
		Doc:       `Berth follows the path in the log, or the key that it names, to the ConfigMap or Secret that holds the file.`,
		MayBeSkew: true,
		Grace:     threeCrashes,
	})

	BindingMissesAccount = declare(finding.Rule{
		Name:     "binding-misses-account",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A binding names the install's ServiceAccount in the wrong namespace, or misspells it",
		Doc: `The API server does not check subjects, so the pods run without their rights. A subject that is just absent is
sound: many installs bind accounts that other installs bring. Berth warns only if a pod of this install runs
under the account that was probably meant.`,
		ConfirmedBy: symptoms{finding.AccessDenied},
		MaskedBy:    rules{MissingServiceAccount, MissingRole},
		Grace:       shortGrace,
		CuredBy:     rbac,
	})

	CannotBindPort = declare(finding.Rule{
		Name:     "cannot-bind-port",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program cannot listen on its port",
		Doc:      `The port is taken, in the pod or with hostNetwork on the node, or it is below 1024 and the program is not root.`,
		Grace:    fourCrashes,
	})

	CannotTakeLease = declare(finding.Rule{
		Name:     "cannot-take-lease",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A program has leader election on, and may not take a Lease",
		Doc: `It starts, passes its probes, and never does its work. Berth infers the election from a flag such as
--leader-elect, and is silent if another flag chooses a lock that is no Lease.`,
		MaskedBy: append(rules{OperatorCannotWatch}, rbacFaults...),
	})

	CauseUnknown = declare(finding.Rule{
		Name:     "cause-unknown",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "Something is not ready, and Berth cannot tell why",
		Doc: `It has waited for ten minutes, or what would show the cause cannot be seen. The finding has the best evidence
and the next command to run.`,
		IsSymptom: true,
	})

	ConfigurationNotReloaded = declare(finding.Rule{
		Name:     "configuration-not-reloaded",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A ready pod has refused its new configuration",
		Doc:      `It serves with the old one, and cannot start again. The finding is past once the log says that a later reload has worked.`,
	})

	ContainerCrashes = declare(finding.Rule{
		Name:     "container-crashes",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A container exits with an error that Berth has no rule for",
		Doc: `The finding has the exit code and the line of the log that is the cause. A container that has outlasted its last
run is no longer crashing.`,
		IsSymptom: true,
		MayBeSkew: true,
		Grace:     fiveCrashes,
	})

	FileNotAccessible = declare(finding.Rule{
		Name:        "file-not-accessible",
		Severity:    finding.Error,
		Stage:       finding.Run,
		Summary:     "A program does not find a file, may not use it, or has no room for it",
		Doc:         `Berth says which volume the path lies on, and as which user the program runs.`,
		ValueTopics: []string{"fsgroup", "runasuser", "volumepermissions"},
		Grace:       fourCrashes,
	})

	JobFailed = declare(finding.Rule{
		Name:     "job-failed",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A Job has failed, and its pods do not show why",
		Doc: `With restartPolicy: OnFailure, or past a deadline, the pods are deleted with their logs. Berth lists what is
still to be seen.`,
		IsSymptom: true,
		Grace:     noGrace,
	})

	ListensOnLoopback = declare(finding.Rule{
		Name:     "listens-on-loopback",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A server is bound to 127.0.0.1, and a probe or Service calls it",
		Doc: `The kubelet and other pods come in through the pod's address. Berth is silent where another container of the pod
serves the port, as a proxy does, and where a probe names its own host.`,
		ConfirmedBy: symptoms{finding.ProbeRefused},
		Grace:       longGrace,
	})

	MissingRole = declare(finding.Rule{
		Name:     "missing-role",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A binding refers to a role that does not exist",
		Doc: `An administrator may create such a binding, and its subjects are then forbidden what they need. Often the role
is there as the other kind, or in another namespace. Berth knows the roles that every cluster has.`,
		ConfirmedBy: symptoms{finding.AccessDenied, finding.NoStatus},
		Grace:       shortGrace,
		CuredBy:     rbac,
	})

	MissingReference = declare(finding.Rule{
		Name:     "missing-reference",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A custom resource names an object that does not exist",
		Doc: `The API server accepts the resource, and its controller cannot act on it. Berth follows the references of
cert-manager, External Secrets, Flux, KEDA, the Prometheus operator, the VerticalPodAutoscaler, Gateway API policies and
a few more. Where the cluster may have the object, it reports only a near name, the same name under a kind that is easily
mixed up, or with --base a reference that the change leaves dangling.`,
	})

	MissingTarget = declare(finding.Rule{
		Name:     "missing-target",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "An autoscaler or disruption budget has no target that it can act on",
		Doc: `The workload that a HorizontalPodAutoscaler names does not exist, is of another kind, or cannot be scaled.
Utilization also needs a request on each container. A PodDisruptionBudget that selects no pod is a warning.`,
		ConfirmedBy: symptoms{finding.NoStatus},
	})

	NodeLacksFeature = declare(finding.Rule{
		Name:     "node-lacks-feature",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program needs something of its node that is not there",
		Doc:      `That is an instruction of the processor, a setting or a module of the kernel, a program, a runtime or a sound disk.`,
		Grace:    fourCrashes,
		CuredBy:  nodes,
	})

	NoOperator = declare(finding.Rule{
		Name:     "no-operator",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "Nothing seems to serve a custom resource",
		Doc: `It has no status, although its CRD has that subresource, and no workload shows signs of being its operator, or
that one is scaled to 0. An operator outside of the cluster cannot be seen.`,
	})

	NotInitialized = declare(finding.Rule{
		Name:     "not-initialized",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A server waits to be initialized or unsealed, or for its peers",
		Doc:      `It is a warning, since both are steps of a sound first start too.`,
	})

	OneShotRestarts = declare(finding.Rule{
		Name:     "one-shot-restarts",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program exits without an error, and is started again and again",
		Doc: `The pods of a Deployment, StatefulSet or DaemonSet are restarted whatever their exit code, which shows as
CrashLoopBackOff.`,
		Grace: fourCrashes,
	})

	OperatorCannotWatch = declare(finding.Rule{
		Name:     "operator-cannot-watch",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "An operator may not list and watch a CRD that it ships with",
		Doc: `Its cache never syncs, so it crashes or does nothing. Berth warns if no pod of the install may list and watch
the kind, and one of them has other rights to it, names it in its arguments, or watches all other kinds of its
group. A kind that is there for another program can be silenced.`,
		MaskedBy: rbacFaults,
	})

	OutOfMemory = declare(finding.Rule{
		Name:     "out-of-memory",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A container is killed for its use of memory, or runs out of heap",
		Doc:      `A kill after a run of over ten minutes is past once the container is ready again.`,
		Grace:    threeCrashes,
	})

	PortSettingDisagrees = declare(finding.Rule{
		Name:     "port-setting-disagrees",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A port flag is 0, or differs from the port of the probes or the Service",
		Doc: `Berth infers what a flag or variable is for from its name: the health port, the main port, or the port of the
same name. It warns only if nothing uses the port that is set, and nothing in the pod's settings has the port
that is called.`,
		ConfirmedBy: symptoms{finding.ProbeRefused},
		MaskedBy:    rules{PortUsedTwice},
		Grace:       shortGrace,
	})

	PortUsedTwice = declare(finding.Rule{
		Name:     "port-used-twice",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "Two containers of a pod declare the same port",
		Doc: `They share one network, so the second to start cannot listen and crashes. It is a warning, since a declared port
need not be used.`,
		ConfirmedBy: symptoms{finding.PortInUse},
	})

	ProbableCause = declare(finding.Rule{
		Name:     "probable-cause",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "An error has words that suggest its cause",
		Doc: `Berth does not know the wording, and goes by its family: a setting that is required, something unknown to this build,
a right that is refused, and the like. Where the container is seen to crash, the guess is part of container-crashes.`,
	})

	ProbeFails = declare(finding.Rule{
		Name:      "probe-fails",
		Severity:  finding.Error,
		Stage:     finding.Run,
		Summary:   "A probe has the wrong scheme, path or command, or keeps failing",
		Doc:       `Where nothing shows that a readiness probe is wrong, its container counts as starting for five minutes.`,
		IsSymptom: true,
		Grace:     longGrace,
	})

	ProbeKillsSlowStart = declare(finding.Rule{
		Name:     "probe-kills-slow-start",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A probe kills a program before it has started",
		Doc:      `The probe finds nothing on its port, and the log names no other port and no error.`,
		Grace:    fourCrashes,
	})

	ProbeMissesPort = declare(finding.Rule{
		Name:     "probe-misses-port",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A probe goes to a port that its container does not declare",
		Doc: `The kubelet looks up a port's name only in the container that is probed. A number need not be declared, so it is
a warning, and only where it stands nowhere in the pod's settings and another probe or a declared port suggests
a different one.`,
		ConfirmedBy: symptoms{finding.ProbeRefused},
		MaskedBy:    rules{PortUsedTwice, PortSettingDisagrees},
		Grace:       longGrace,
	})

	ReadOnlyPath = declare(finding.Rule{
		Name:     "read-only-path",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program writes where the file system is read-only",
		Doc:      `That is the image under readOnlyRootFilesystem, a ConfigMap or Secret, or a mount with readOnly.`,
		Grace:    twoCrashes,
	})

	ReconcileFails = declare(finding.Rule{
		Name:     "reconcile-fails",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "An operator logs an error about a custom resource",
		Doc: `Each of the joined errors is a finding, with its innermost message and the field that it names. Errors that have
stopped are past.`,
	})

	RequestForbidden = declare(finding.Rule{
		Name:     "request-forbidden",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "RBAC refuses a request of a program",
		Doc: `The finding has the account, the rule that it lacks and the role to put that in. A refusal is past once the
account has the right. In the log of a ready pod it counts only while it recurs.`,
		Grace:       mediumGrace,
		CuredBy:     rbac,
		ValueTopics: []string{"rbac", "serviceaccount", "clusterrole"},
	})

	ResourceNotReady = declare(finding.Rule{
		Name:     "resource-not-ready",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "The status of a resource reports a failure",
		Doc: `Berth quotes it where neither what the resource owns, nor what it refers to, nor its operator shows a deeper
cause.`,
		IsSymptom: true,
	})

	RuleGrantsNothing = declare(finding.Rule{
		Name:     "rule-grants-nothing",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "An RBAC rule has a resource in the wrong group, or in the singular",
		Doc: `The API server takes any words, and the rule then matches no request. Berth warns only about a resource that it
knows under another group or name, and that the role does not grant there. Rules for APIs that it does not know
are sound.`,
		ConfirmedBy: symptoms{finding.AccessDenied},
		Grace:       shortGrace,
		CuredBy:     rbac,
	})

	ServiceLinkOverrides = declare(finding.Rule{
		Name:     "service-link-overrides",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A Service makes the kubelet set a variable that the program reads as its port",
		Doc: `For a Service named web, each pod of the namespace gets WEB_PORT=tcp://10.0.0.9:80. Berth warns if the
container's command reads that variable and nothing sets it, or if the image is of a program that is known to
stumble on it.`,
		ConfirmedBy: symptoms{finding.ServiceLinkInLog},
		Grace:       twoCrashes,
	})

	SettingNamesForbiddenObject = declare(finding.Rule{
		Name:     "setting-names-forbidden-object",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A flag or variable names an object that the pod's account may not read",
		Doc: `A program that is given namespace/name of an object, or the name of a ConfigMap that it does not mount, fetches
it from the API server. Berth warns if the account may neither get nor list it.`,
		MaskedBy: rbacFaults,
	})

	SettingNamesMissingObject = declare(finding.Rule{
		Name:     "setting-names-missing-object",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A setting names a Secret, ConfigMap, Service or namespace that does not exist",
		Doc: `This is inferred from the name of a flag or variable and the form of its value, as in
--tls-secret=$(POD_NAMESPACE)/cert, and from the addresses in commands and ConfigMaps. An address that does not end in
.svc counts only if it is nearly that of a Service of the install. Berth is silent where the program may create the
object, and about any value that may itself be a secret.`,
		Grace: mediumGrace,
	})

	SidecarBlocksJob = declare(finding.Rule{
		Name:     "sidecar-blocks-job",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A webhook adds a container to the pods of a Job",
		Doc: `A Job is complete only when all ordinary containers have exited, and an injected proxy never does. It needs
--cluster. A sidecar that is injected as an init container is sound.`,
		ConfirmedBy: symptoms{finding.PodDoesNotEnd},
		Grace:       noGrace,
		CuredBy:     admission,
	})

	UndefinedVariable = declare(finding.Rule{
		Name:     "undefined-variable",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A command, argument or variable uses a $(VAR) that nothing defines",
		Doc: `The kubelet leaves such a reference as text. In env, only the variables above it count. Berth looks at names in
upper case, so that a shell's $(command) is left alone, and is silent where envFrom brings names that it cannot
see.`,
		ConfirmedBy: symptoms{finding.VariableInLog},
		Grace:       twoCrashes,
	})

	UnreadableFileMode = declare(finding.Rule{
		Name:     "unreadable-file-mode",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A container that is not root mounts files that only root may read",
		Doc: `The files of a Secret or ConfigMap belong to root. With a mode such as 0400, another user reads them only if the
pod has an fsGroup. It is a warning, since some distributions fill one in.`,
		ConfirmedBy: symptoms{finding.FileUnreadable},
		Grace:       twoCrashes,
	})

	UnusableData = declare(finding.Rule{
		Name:     "unusable-data",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program cannot work with the data on its volume or in its database",
		Doc:      `The data is of an older or a newer version, of another cluster, locked or damaged, or a migration has not run to its end.`,
		Grace:    fourCrashes,
	})

	VersionSkew = declare(finding.Rule{
		Name:      "version-skew",
		Severity:  finding.Error,
		Stage:     finding.Run,
		Summary:   "An image does not go with its command, its template, a library or the cluster",
		Doc:       `The finding says which two things disagree, and which of them to change.`,
		MayBeSkew: true,
		Grace:     threeCrashes,
	})

	WrongSecurityContext = declare(finding.Rule{
		Name:     "wrong-security-context",
		Severity: finding.Error,
		Stage:    finding.Run,
		Summary:  "A program refuses its user, or lacks a capability",
		Doc:      `The image is made for another user or other capabilities than the securityContext gives it.`,
		Grace:    threeCrashes,
	})

	DatabaseMajorUpgrade = declare(finding.Rule{
		Name:     "database-major-upgrade",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A new version of a chart runs another major version of a database on the existing volume",
		Doc: `PostgreSQL does not start on the files of another major version. Others convert them, with no way back, or only
from the version before. The rule is silent where the values choose the image's tag, and without a claim.`,
	})

	PasswordRegenerated = declare(finding.Rule{
		Name:     "password-regenerated",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "An upgrade replaces a password with a new random one",
		Doc: `What was set up or encrypted with the old one keeps it. Berth renders the upgrade with the old objects as the
answers to lookup, so a chart that keeps its passwords passes. Under Argo CD, lookup finds nothing.`,
	})
)

// rbacFaults keep an account from the rights that are meant for it.
var rbacFaults = rules{MissingServiceAccount, MissingRole, BindingMissesAccount, RuleGrantsNothing}
