package diagnose

import (
	"cmp"
	"fmt"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/rule"
)

// nodeLacks explains a program that needs something of its node. It is silent about a message of any other kind.
func nodeLacks(p program, said message.Message) graph.Result {
	because := func(problem, fix string) graph.Result {
		return blame(rule.NodeLacksFeature.On(p.site(), "%s %s", p, problem).WithFix("%s", fix))
	}
	switch said.Kind {
	case message.InstructionUnsupported:
		return because("is built for instructions that the node's processor lacks, such as "+cmp.Or(said.Name, "AVX"),
			"give a virtual machine the CPU type of its host, or use a build or an older version that does without them")
	case message.PageSizeUnsupported:
		return because("is built for smaller memory pages than the node's kernel has", "use a build for that page size, or a kernel with pages of 4 KiB")
	case message.SysctlTooLow:
		return because(fmt.Sprintf("needs %s of at least %s, and the node has %s", said.Name, said.Limit, said.Value),
			fmt.Sprintf("set %s=%s on the nodes, or turn on the chart's privileged init container that does", said.Name, said.Limit))
	case message.NodeLacksProgram:
		return because("needs "+said.Name+" on its node, which does not have it", "install that on every node, and start its service")
	case message.KernelLacksFeature:
		return because("needs what the node's kernel does not have: "+said.Name,
			"load or install that on the nodes, or choose a mode of the program that does without it")
	case message.MountNotShared:
		return because("needs mounts below "+said.Path+" to propagate, and the node's file system is not shared",
			"run `mount --make-rshared /` on the node, or turn off the mountPropagation")
	case message.HostPathReadOnly:
		return because("has the hostPath "+said.Path+", where its node is read-only", "use a path that this distribution lets pods write to, as below /var")
	case message.SeccompTooOld:
		return because("may not start threads: the seccomp profile of an old runtime refuses clone3, which the C library of its image uses",
			"upgrade the node's container runtime and libseccomp, or use an older image")
	case message.CgroupV2Unsupported:
		return because("looks for cgroup v1, and its node has v2", "use a newer release of it, or of its Java")
	case message.NoIPv6:
		return because("listens on an IPv6 address, and the node has IPv6 turned off", "have it listen on 0.0.0.0 only")
	case message.NoGPUDriver:
		return because("does not get the GPU's driver, which the NVIDIA container runtime puts into a container",
			"install the driver and a current container toolkit on the node, and set runtimeClassName: nvidia or make that the default runtime; "+
				"keep the pod off nodes without a GPU")
	case message.RuntimeHandlerMissing:
		return because(fmt.Sprintf("asks for the runtime %q, which its node does not have", said.Name),
			"add that handler to the node's container runtime, or keep the pod to the nodes that have it")
	case message.RuntimeSocketMissing:
		return because("finds no container runtime at "+said.Path,
			"set the runtime and the path of the socket that the nodes really have; k3s, RKE2 and MicroK8s have their own")
	case message.CapabilityRefused:
		return because("asks for a capability that its node gives to no container", "remove that from capabilities.add, or list those that it needs in place of privileged")
	case message.InterfaceNotFound:
		return because("finds no network interface that fits its settings on the node", "name an interface that the nodes have, or another way to detect it")
	case message.DiskFails:
		return because("gets I/O errors from the volume behind "+cmp.Or(said.Path, "its files")+": the disk has failed, or was detached while in use",
			"repair the storage, and delete the pod so that the volume is mounted again")
	default:
		return kubeletFault(p, said).Or(func() graph.Result { return securityContextFault(p, said) })
	}
}

// kubeletFault explains a program, such as metrics-server, that cannot read from the kubelets.
func kubeletFault(p program, said message.Message) graph.Result {
	because := func(problem, fix string) graph.Result {
		return blame(rule.CannotConnect.On(p.site("args"), "%s %s", p, problem).WithFix("%s", fix).For(finding.Target{Name: string(said.Kind)}))
	}
	switch said.Kind {
	case message.KubeletUntrusted:
		return because("does not trust the kubelets: their certificates are self-signed, or lack the node's address",
			"have the cluster's CA sign them, with serverTLSBootstrap: true; or skip the check, as with --kubelet-insecure-tls")
	case message.KubeletNotResolved:
		return because("calls the kubelets by the names of their nodes, which the cluster's DNS does not know",
			"have it use their addresses, as with --kubelet-preferred-address-types=InternalIP")
	case message.KubeletUnreachable:
		return because(fmt.Sprintf("cannot reach the kubelets on their port %d", said.Port),
			"open that port to pods in the nodes' firewall or security group, and see that the kubelet runs and serves it")
	default:
		return graph.Result{}
	}
}

// securityContextFault explains a program that does not go with the user or the capabilities that it is given.
func securityContextFault(p program, said message.Message) graph.Result {
	because := func(field, problem, fix string) graph.Result {
		return blame(rule.WrongSecurityContext.On(p.site("securityContext", field), "%s %s", p, problem).WithFix("%s", fix))
	}
	switch said.Kind {
	case message.CapabilityMissing:
		return because("capabilities", "lacks the capability "+said.Name, "add it to its securityContext, or turn off what needs it")
	case message.FileCapabilityDropped:
		return because("capabilities", "may not run "+cmp.Or(said.Path, "its program")+": that file asks for a capability which the container has dropped",
			"add that capability, most often NET_BIND_SERVICE, and allow privilege escalation")
	case message.WorkingDirectoryDenied:
		return because("runAsUser", "runs as a user who may not enter "+said.Path+", the working directory of its image",
			"set runAsUser and runAsGroup to the image's own user, or set workingDir: /")
	case message.RefusesRoot:
		return because("runAsUser", "runs as root, which its program refuses", "set runAsUser to the user that its image is made for")
	case message.UserNotInImage:
		return because("runAsUser", "runs as the user "+said.User+", who is not in the /etc/passwd of its image",
			"run as the user of the image, or use one that is made for any user")
	default:
		return graph.Result{}
	}
}
