package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show before a container runs.
var (
	CommandNotRunnable = declare(finding.Rule{
		Name:      "command-not-runnable",
		Severity:  finding.Error,
		Stage:     finding.Start,
		Summary:   "The command of a container is missing, or cannot be executed",
		Doc:       `The image lacks the program, its interpreter or a library, or is built for another architecture.`,
		MayBeSkew: true,
		Grace:     twoCrashes,
	})

	ContainerNotStarted = declare(finding.Rule{
		Name:     "container-not-started",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "The runtime refuses a container, or its postStart hook fails",
		Doc:      `Berth quotes the runtime where it knows no more about the reason.`,
	})

	ExpectedOnCluster = declare(finding.Rule{
		Name:     "expected-on-cluster",
		Severity: finding.Note,
		Stage:    finding.Start,
		Summary:  "The install expects to find some objects on the cluster",
		Doc: `It refers to them and does not create them, and Berth cannot see whether they exist. One note lists them all.
--against, --cluster and the provided list of .berth.yaml settle the question. With --base, a reference that the change
leaves dangling is a warning of the rule for that kind of reference.`,
	})

	ImageNotPulled = declare(finding.Rule{
		Name:     "image-not-pulled",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A node cannot pull an image",
		Doc: `Berth tells from the registry's answer whether it is the name, the tag, the credentials, the architecture or the
way there. A time-out or a rate limit gets a minute.`,
		Grace: shortGrace,
	})

	InvalidImage = declare(finding.Rule{
		Name:     "invalid-image",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "An image reference is not well formed",
		Doc: `The API server takes any text, and the pod then stays in InvalidImageName. Most often a value was empty, which
leaves a stray slash or colon. A public registry before another, as in docker.io/quay.io/..., is a warning.
Berth does not ask a registry whether the image exists.`,
		ConfirmedBy: symptoms{finding.InvalidImageName},
		Grace:       noGrace,
	})

	MissingKey = declare(finding.Rule{
		Name:     "missing-key",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A pod reads a key that its ConfigMap or Secret does not have",
		Doc: `The container is not created, or the volume not mounted. A subPath that names no key mounts an empty folder in
place of the file, which is a warning. Berth is silent where a workload of the install may fill the key in.`,
		ConfirmedBy: symptoms{finding.ContainerConfigError},
		Grace:       shortGrace,
	})

	MissingPodSource = declare(finding.Rule{
		Name:     "missing-pod-source",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A pod needs a ConfigMap, Secret or claim that does not exist",
		Doc: `The pod stays in ContainerCreating, CreateContainerConfigError or Pending. Berth is silent about an optional
one, one that a Certificate, ExternalSecret or the like provides, and one that a Job or operator of the install
may create. A missing pull secret is a warning. So is a Secret that people may add by hand, unless --fresh or
--cluster shows that it is absent. A claim is needed even if no container mounts it.`,
		ConfirmedBy: symptoms{finding.ContainerConfigError},
		MaskedBy:    rbacFaults,
		Grace:       mediumGrace,
	})

	MountHidesCommand = declare(finding.Rule{
		Name:     "mount-hides-command",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A volume is mounted over the container's command",
		Doc: `A mount replaces the whole folder, so the program of the image is gone. Or the volume has the program, and its
mode lets nobody run it. A mount over /bin or the like is a warning where the command is not a full path. A
volume that another container fills is sound.`,
		ConfirmedBy: symptoms{finding.CommandNotFound},
		Grace:       noGrace,
	})

	NodeRejectsPod = declare(finding.Rule{
		Name:     "node-rejects-pod",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A kubelet has turned a pod away, or has evicted it",
		Doc:      `It is reported only while the workload lacks pods. One that has been replaced is past.`,
	})

	RootUnderNonRoot = declare(finding.Rule{
		Name:     "root-under-non-root",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A container has runAsNonRoot and runs as user 0",
		Doc: `The kubelet refuses to create it. Each of the two settings may come from the container or from the pod. The user
of an image is not known before the install.`,
		ConfirmedBy: symptoms{finding.ContainerConfigError},
		Grace:       noGrace,
	})

	SandboxFails = declare(finding.Rule{
		Name:     "sandbox-fails",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A node cannot set up the network or the sandbox of a pod",
		Doc: `The fault is in the node's network plugin or runtime, so all pods of one node are one finding. A pod waits for a
minute first.`,
	})

	VolumeNotMounted = declare(finding.Rule{
		Name:     "volume-not-mounted",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A volume cannot be attached or mounted",
		Doc:      `A hostPath that is not on the node is an error at once. A driver or a disk gets two minutes.`,
		Grace:    longGrace,
	})

	WaitsForNothing = declare(finding.Rule{
		Name:     "waits-for-nothing",
		Severity: finding.Warning,
		Stage:    finding.Start,
		Summary:  "An init container or a Job waits for something that never comes",
		Doc: `Its command speaks of waiting, and names a Job, workload or Service that does not exist, or one that Helm
creates only afterwards. This is inferred from the words of the command.`,
		ConfirmedBy: symptoms{finding.InitContainerWaits},
		Grace:       mediumGrace,
	})
)
