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
		"looks for the in-cluster configuration, and does not run in a pod or has had its environment cleared",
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
	message.BPFNotPermitted: {
		rule.WrongSecurityContext,
		"may not load its eBPF maps and programs",
		"make it privileged, or add BPF, PERFMON and SYS_RESOURCE; SELinux or a kernel in lockdown refuses that too",
	},
	message.BPFProgramRefused: {
		rule.NodeLacksFeature,
		"has an eBPF program that the node's kernel rejects: that lacks a feature, or BTF that fits",
		"use a release of it that supports this kernel, or a newer kernel",
	},
	message.RuntimeAPIDiffers: {
		rule.VersionSkew,
		"speaks another version of the runtime's API than the node's container runtime serves",
		"upgrade the older of the two; in containerd, also see that the cri plugin is not disabled",
	},
	message.BridgeMisaddressed: {
		rule.NodeLacksFeature,
		"cannot set up the network of pods: the node's bridge has no address, or one of another range",
		"have the network plugin give the bridge its address; delete a bridge that an earlier network or cluster has left",
	},
	message.NetworkPluginNotInstalled: {
		rule.NodeLacksFeature,
		"needs a CNI plugin that is not in the node's folder of those",
		"install the CNI plugins on the node, into the folder that its runtime uses; k3s and others have their own",
	},
	message.SandboxImageNotPulled: {
		rule.ImageNotPulled,
		"needs the pause image, which its node cannot pull",
		"let the node reach that registry, or set the runtime's sandbox_image to a mirror",
	},
	message.TokenRequestsOff: {
		rule.UnavailableAPI,
		"needs a projected ServiceAccount token, which this API server does not issue",
		"give the API server --service-account-issuer and --service-account-signing-key-file, or upgrade Kubernetes",
	},
	message.NameUnset: {
		rule.BadArgument,
		"asks the API server for an object by an empty name or namespace",
		"set the variable or flag that it takes that from; those such as POD_NAME, POD_NAMESPACE and NODE_NAME come from a fieldRef",
	},
	message.SelfLinkGone: {
		rule.VersionSkew,
		"relies on selfLink, which Kubernetes has not set since 1.20",
		"use a newer image of it",
	},
	message.AggregationOff: {
		rule.UnavailableAPI,
		"is an aggregated API server, and the cluster is not set up for those",
		"give kube-apiserver --requestheader-client-ca-file and the other flags of the aggregation layer",
	},
	message.OwnerFinalizersForbidden: {
		rule.RequestForbidden,
		"may not update the finalizers of an object's owner, which this cluster requires for blockOwnerDeletion",
		"add update on the owner's subresource finalizers to its role",
	},
	message.WindowsLineEnds: {
		rule.CommandNotRunnable,
		"runs a script that has Windows line ends",
		"convert it to LF, and keep git's autocrlf from changing it",
	},
	message.LoginMethodUnsupported: {
		rule.VersionSkew,
		"has a database driver that is too old for the way in which the server checks passwords",
		"use an image with a newer driver, or give that user the older method, md5 or mysql_native_password",
	},
	message.NoPodNetwork: {
		rule.SandboxFails,
		"finds no pod network on its node: no network plugin has written its configuration there",
		"install a network plugin, or see why its pod on that node does not run; it must write to the CNI folder that the runtime reads",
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
