package diagnose

import (
	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// A knownFault is one of which a message says all. The problem starts with a verb.
type knownFault struct {
	rule         *finding.Rule
	problem, fix string
}

var knownFaults = map[message.Kind]knownFault{
	message.HeapTooLarge: {
		rule.BadArgument,
		"is given a heap that does not fit its other settings or its memory",
		"keep -Xms at most -Xmx, and that well below the memory limit",
	},
	message.SharedMemoryShort: {
		rule.NodeLacksFeature,
		"does not get the shared memory or the huge pages that it asks for",
		"mount an emptyDir with medium: Memory at /dev/shm; on a node with huge pages, request some or turn off their use",
	},
	message.IPTablesModeDiffers: {
		rule.NodeLacksFeature,
		"uses iptables with nf_tables, and its node has the legacy back end or lacks a module",
		"have it use the back end that the node has, or load the modules there",
	},
	message.LimitNotRaised: {
		rule.WrongSecurityContext,
		"may not raise one of its resource limits",
		"add the capability SYS_RESOURCE, or raise that limit in the node's container runtime",
	},
	message.SysctlRefused: {
		rule.WrongSecurityContext,
		"may not change a setting of the kernel",
		"set that on the nodes or under securityContext.sysctls, or make that container privileged",
	},
	message.NoPodCIDR: {
		rule.NodeLacksFeature,
		"finds no range of pod addresses on its node",
		"give the controller manager --allocate-node-cidrs and --cluster-cidr, as kubeadm does for --pod-network-cidr",
	},
	message.NodeResolvConfMissing: {
		rule.NodeLacksFeature,
		"gets no DNS settings: the kubelet's resolvConf names a file that the node lacks",
		"start systemd-resolved on the node, or correct the kubelet's resolvConf",
	},
	message.FileSystemUnknown: {
		rule.VolumeNotMounted,
		"has a volume whose file system the node cannot mount",
		"compare its fsType with what is on the disk, and install the node's helper for it, such as nfs-common",
	},
	message.ModeTooOpen: {
		rule.FileNotAccessible,
		"refuses a file that others than its owner may read",
		"give a Secret's volume defaultMode: 0640 or 0600; on a claim, fsGroup opens the files at each start, " +
			"unless fsGroupChangePolicy is OnRootMismatch",
	},
	message.NotInCluster: {
		rule.CannotConnect,
		"does not run in a pod, or its environment has been cleared",
		"give it a kubeconfig, or keep the variables that the kubelet sets",
	},
	message.TokenRefused: {
		rule.RequestForbidden,
		"has a token that the API server no longer accepts: its ServiceAccount or the cluster's keys have been replaced",
		"delete the pod, so that it gets a new one",
	},
	message.KeyDoesNotDecrypt: {
		rule.UnusableData,
		"cannot decrypt what is stored, so its key is not the one that has encrypted that",
		"restore the earlier key; a chart that generates one makes a new one at each install",
	},
	message.HostUnset: {
		rule.BadArgument,
		"connects to a host that is not set",
		"set the address of its server; the variable may have another name in this version",
	},
	message.NoRegion: {
		rule.BadArgument,
		"is given no region of its cloud, or the wrong one",
		"set the region, as with AWS_REGION",
	},
	message.RightInDatabase: {
		rule.ServerRefuses,
		"lacks a right in its database",
		"grant it there, or make its user the owner of the database; since PostgreSQL 15, only that may create in the schema public",
	},
	message.AccessModeUnsupported: {
		rule.ClaimNeverBinds,
		"asks for an access mode that its storage does not have",
		"use ReadWriteOnce, or a StorageClass of a file server",
	},
	message.CriticalPriorityRefused: {
		rule.RefusedByCluster,
		"has a priority class that its namespace may not use",
		"give the namespace a ResourceQuota with that scope, or install it in kube-system, or take away priorityClassName",
	},
	message.NotResizable: {
		rule.RefusedByCluster,
		"changes the size of a claim whose StorageClass cannot do that",
		"keep the size, or set allowVolumeExpansion on the class if its driver has that",
	},
}

// blameKnown is silent about a message of any other kind.
func blameKnown(at finding.Site, said message.Message) graph.Result {
	known, isKnown := knownFaults[said.Kind]
	if !isKnown {
		return graph.Result{}
	}
	return blame(asCause(known.rule.On(at, "%s %s", at, known.problem)).As(finding.Error).WithFix("%s", known.fix))
}
