package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/rule"
)

// beforeContainers explains a pod whose volumes or network are not set up. It is silent if they are.
func (e examiner) beforeContainers(p pod) graph.Result {
	if kube.ConditionOf(p.object, corev1.PodReadyToStartContainers).IsTrue() {
		return graph.Result{}
	}
	all := e.events(p.object)
	// The kubelet mounts volumes first, so any later step shows that it has.
	steps := all.withReason("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady", "Pulling", "Pulled", "Created")
	switch last, _ := steps.last(); {
	case !last.isWarning:
		return graph.Result{}
	case last.reason == "FailedCreatePodSandBox", last.reason == "NetworkNotReady":
		return e.noSandbox(p, last)
	}
	var results []graph.Result
	isExplained := map[string]bool{}
	for _, failure := range slices.Backward(all.withReason("FailedMount", "FailedAttachVolume")) {
		said, _ := message.Find(failure.Text, message.VolumeFailed)
		problem := cmp.Or(said.Detail, said.Text)
		// One that says only that the time is up comes with another that says why.
		if !isExplained[said.Name] && !message.Says(problem, message.WaitTimedOut) {
			isExplained[said.Name] = true
			results = append(results, e.notMounted(p, said.Name, message.Parse(problem)).WithOwn(failure.support))
		}
	}
	return graph.All(results).Or(func() graph.Result { return e.wait(p.object, created(p.object), "its volumes") })
}

func (e examiner) notMounted(p pod, volume string, said message.Message) graph.Result {
	at := p.siteAt(p.workload.Named("volumes", volume))
	isSource := e.missedIn(said, "").GroupKind == kube.Secret || e.missedIn(said, "").GroupKind == kube.ConfigMap
	switch {
	case said.Is(message.NotFound) && isSource, said.Is(message.KeyNotFound):
		return e.missingSource(p.workload.Object, said)
	case said.Is(message.WrongHostPathType):
		return blame(rule.VolumeNotMounted.On(at.Child("hostPath", "path"), "%s cannot start: its hostPath %s %s on the node", at, said.Path, said.Detail).
			WithFix("set the path to where this distribution has it; the type DirectoryOrCreate makes an empty folder"))
	case said.Is(message.MultiAttach) && len(e.oldPodsBeside(p)) > 0:
		return blockedRollout(p, "the volume of the new pod is attached to the node of an old pod")
	case said.Is(message.MultiAttach):
		return e.wait(p.object, created(p.object), "its volume to be detached from another node")
	case !e.isOver(provisionTime, created(p.object)):
		// Drivers register, and disks attach, while the first pods wait.
		return graph.Starting("%s waits for its volume %s: %s", p.object, volume, finding.Brief(said.Text))
	case said.Is(message.CSIDriverNotFound):
		return blame(driverNotOnNode(at, fmt.Sprintf("its volume %q", volume), said.Name))
	case said.Speaker == message.Clouds:
		return cloudFault(at, fmt.Sprintf("the driver of the volume %q", volume), said.Text)
	}
	if needed, isMissing := message.Find(said.Text, message.NamedObjectMissing); isMissing {
		found := rule.VolumeNotMounted.On(at, "%s cannot start: its volume %q needs the %s %q, which does not exist", at, volume, needed.ObjectKind, needed.Name)
		return blame(found.WithFix("create that in the pod's namespace, or correct its name"))
	}
	return blame(rule.VolumeNotMounted.On(at, "%s cannot start: its volume %q is not mounted: %s", at, volume, finding.Brief(said.Text)).
		WithFix("%s", mountFix(said)))
}

func driverNotOnNode(at finding.Site, volume, driver string) finding.Finding {
	return rule.VolumeNotMounted.On(at, "%s cannot start: the CSI driver %s of %s does not run on its node", at, driver, volume).
		WithFix("install that driver, and have its DaemonSet tolerate this node; its kubelet directory must be the node's").
		For(finding.Target{Name: driver})
}

func mountFix(said message.Message) string {
	switch reason, _ := message.Find(said.Text, message.NodeLacksProgram, message.KernelLacksFeature,
		message.ExportRefused, message.StorageUnreachable, message.LocalPathMissing); reason.Kind {
	case message.NodeLacksProgram, message.KernelLacksFeature:
		return "install the client for that storage on the nodes, such as nfs-common or open-iscsi: they lack " + reason.Name
	case message.LocalPathMissing:
		return "create that folder on the node that the PersistentVolume names; a kubelet that runs in a container must have it mounted"
	case message.ExportRefused:
		return "have the file server export that path to the nodes' addresses, and check the path and the credentials"
	case message.StorageUnreachable:
		return "let the nodes reach the file server: check its address, its port and the firewall; a node does not use the cluster's DNS"
	default:
		return remedyFor(said.Text, "fix what the message names, in the volume or on the node")
	}
}

func (e examiner) noSandbox(p pod, seen event) graph.Result {
	node, problem := p.Spec.NodeName, finding.Brief(message.Unwrap(seen.Text, message.SandboxFailed))
	if !e.isOver(2*settleTime, created(p.object)) {
		return graph.Starting("%s waits for its network: %s", p.object, problem)
	}
	return e.nodeWith(node, corev1.NodeNetworkUnavailable, readOnlyFilesystem).Or(func() graph.Result {
		fix := cmp.Or(knownFaults[message.Parse(seen.Text).Kind].fix, "repair the network plugin or the runtime on that node")
		switch said, _ := message.Find(seen.Text, message.RuntimeHandlerMissing, message.NoPodAddress, message.NetworkPluginDown); said.Kind {
		case message.RuntimeHandlerMissing:
			fix = fmt.Sprintf("add the handler %q to that node's container runtime, or keep the pod to the nodes that have it", said.Name)
		case message.NoPodAddress:
			fix = "give the node more pod addresses, or run fewer pods on it"
		case message.NetworkPluginDown:
			fix = "see why the network plugin " + said.Name + " does not work there; if it was uninstalled, delete its file in /etc/cni/net.d"
		default:
		}
		return seen.blame(rule.SandboxFails.At(p.workload.Object, nil, "%s cannot set up %s: %s", describeNode(node), p.described(), problem).
			WithFix("%s", fix).
			For(finding.Target{Object: kube.Key(kube.Node, "", node)}))
	})
}
