package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults that show before a pod has a node.
var (
	ClaimNeverBinds = declare(finding.Rule{
		Name:     "claim-never-binds",
		Severity: finding.Error,
		Stage:    finding.Schedule,
		Summary:  "Nothing will give a PersistentVolumeClaim a volume",
		Doc: `Its StorageClass is missing, or it names none and the cluster has no default, or the class cannot give its
access mode; and no PersistentVolume fits it. Berth needs the classes, from --cluster or --against.`,
		Grace:       mediumGrace,
		CuredBy:     storage,
		ValueTopics: []string{"storageclass"},
	})

	NoNodeFits = declare(finding.Rule{
		Name:     "no-node-fits",
		Severity: finding.Error,
		Stage:    finding.Schedule,
		Summary:  "No node can take a pod",
		Doc: `Each node is ruled out by a selector, affinity, taint, request or host port. Berth needs the nodes, from
--cluster or --against. It is a warning where an autoscaler may add a node, or where other pods use up the room.
A DaemonSet that selects no node is sound.`,
		ValueTopics: []string{"affinity"},
		Grace:       longGrace,
		CuredBy:     nodes,
	})

	NodeNotReady = declare(finding.Rule{
		Name:     "node-not-ready",
		Severity: finding.Error,
		Stage:    finding.Schedule,
		Summary:  "A node is not ready, or is short of a resource",
		Doc: `Its kubelet has stopped reporting, or it has a condition such as DiskPressure or ReadonlyFilesystem. The pods
that fail for that are one finding. A node counts as joining for its first five minutes.`,
	})

	RolloutStuck = declare(finding.Rule{
		Name:     "rollout-stuck",
		Severity: finding.Error,
		Stage:    finding.Schedule,
		Summary:  "A rolling update can never place its new pod",
		Doc: `With maxUnavailable at 0, which 25% is for up to three replicas, the old pods stay until a new one is ready. If
they fill every node that the new pod may use, by anti-affinity, a host port or their requests, it never is.
Berth needs the nodes and the running Deployment.`,
		Grace:   longGrace,
		CuredBy: nodes,
	})
)
