package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/toolerror"
)

// explain turns a line of a log into its cause. It is silent about a line that it makes nothing of.
func (q inquiry) explain(c container, clue logs.Clue, log runLog) verdict {
	if !clue.IsKnown() {
		return toolFault(c.owner, clue.Text())
	}
	switch clue.Fault {
	case logs.Forbidden:
		return q.forbidden(c, clue, log)
	case logs.ForbiddenSomething:
		return confirmed(q.accessFaults(c.owner), nil)
	case logs.NoSuchAPI:
		return q.noSuchAPI(c, clue)
	case logs.NoSuchObject:
		return q.noSuchObject(c, clue)
	case logs.WebhookFails:
		return q.webhookDown(c.object, clue.Name, clue.Text())
	case logs.Refused, logs.TimedOut, logs.NoSuchHost, logs.DNSDown:
		return q.connection(c, clue)
	case logs.ReadOnly, logs.NoPermission, logs.NoSuchFile, logs.IsFolder, logs.DiskFull, logs.NotPermitted:
		return q.fileFault(c, clue)
	case logs.BadConfig, logs.ForwardLoop:
		if _, isMounted := c.mountOf(clue.Path); !isMounted && toolerror.IsAboutManifest(clue.Text()) {
			return toolFault(c.owner, clue.Text())
		}
		return q.badConfiguration(c, clue)
	case logs.NoSuchCommand, logs.NoSuchLibrary, logs.WrongArchitecture:
		return q.notRunnable(c, clue)
	case logs.UnknownFlag, logs.BadFlagValue, logs.MissingSetting:
		return q.predictedCrash(c, clue).or(func() verdict { return badArgument(c, clue) })
	case logs.PortInUse, logs.PrivilegedPort:
		return q.cannotBind(c, clue)
	default:
		return plainFault(c, clue)
	}
}

// plainFault words the faults that need no look at anything else.
func plainFault(c container, clue logs.Clue) verdict {
	said := finding.Brief(clue.Text())
	switch clue.Fault {
	case logs.Escalation:
		return because(c.at(RequestForbidden, nil, "%s may not create a role or binding that grants more than it has itself: %s", c, said).
			WithFix("give its own role the rules that it hands on, or the verbs escalate and bind"))
	case logs.NoToken:
		return because(RequestForbidden.At(c.owner, c.specField("automountServiceAccountToken"), "%s has no token for the API server", c).
			WithFix("set automountServiceAccountToken: true on the pod"))
	case logs.Untrusted:
		return because(c.at(CannotConnect, nil, "%s does not trust the certificate of a server: %s", c, said).WithFix("give it the server's CA, or call the server by a name that its certificate has"))
	case logs.LoginFailed:
		return because(c.at(CannotConnect, nil, "a server refuses the login of %s: %s", c, said).
			WithFix("make the two sides' credentials agree; a database keeps the password that its volume was first set up with"))
	case logs.OutOfMemory:
		return because(c.at(OutOfMemory, keys("resources"), "%s runs out of its own heap: %s", c, said).WithFix("raise the program's heap size, and its memory limit with it"))
	case logs.TooManyFiles:
		return because(c.at(ContainerCrashes, nil, "%s has run out of file handles: %s", c, said).WithFix("raise fs.inotify.max_user_instances and max_user_watches on the node, or its limit on open files"))
	default:
		return verdict{}
	}
}

func (q inquiry) notRunnable(c container, clue logs.Clue) verdict {
	switch clue.Fault {
	case logs.WrongArchitecture:
		architecture := "that of its node"
		if node := q.get(kube.Node, "", c.Spec.NodeName); node != nil {
			architecture = cmp.Or(node.GetLabels()["kubernetes.io/arch"], architecture)
		}
		return because(c.at(CommandNotRunnable, keys("image"), "%s cannot run its program: it is built for another architecture than %s, or is a script without a #! line", c, architecture).
			WithFix("use a build of the image for that architecture, or keep the pod off such nodes with a nodeSelector on kubernetes.io/arch"))
	case logs.NoSuchLibrary:
		return because(c.at(CommandNotRunnable, keys("image"), "%s cannot run its program: its image lacks %s", c, clue.Name).WithFix("use an image that has it, and see that no volume is mounted over it"))
	default:
	}
	return confirmed(q.predict([]*manifest.Object{c.owner}, checks.MountHidesCommand), c.isMeant).or(func() verdict {
		command := cmp.Or(clue.Path, "its command")
		// The runtime has found the file before it says this of what the file names.
		lacksInterpreter := strings.HasPrefix(clue.Text(), "exec ") || strings.Contains(clue.Text(), "interpreter")
		if v := q.hiddenByMount(c, clue.Path); !v.isSilent() && !lacksInterpreter {
			return v
		}
		found := c.at(CommandNotRunnable, keys("command"), "%s cannot run %s: its image does not have that", c, command).WithFix("correct the command, or use an image that has it")
		switch {
		case lacksInterpreter:
			found.Message = fmt.Sprintf("%s cannot run %s: the interpreter or the loader that the file names is not in its image, or the file is for another architecture", c, command)
			found = found.WithFix("check a script's #! line, also for Windows line ends; a program may be linked against a C library that the image lacks, or be built for another processor")
		case strings.HasPrefix(clue.Path, "-"):
			found = found.WithFix("that is a flag: move it from command to args, or put the program before it")
		case strings.Contains(clue.Path, " "):
			found = found.WithFix("write the program and each argument as an item of its own")
		}
		return because(found)
	})
}

func badArgument(c container, clue logs.Clue) verdict {
	field := c.field
	for _, dashes := range []string{"--", "-", ""} {
		if written := settingWith(c.owner, c.field, dashes+strings.TrimLeft(clue.Name, "-")); written != nil {
			field = written
			break
		}
	}
	switch clue.Fault {
	case logs.UnknownFlag:
		return because(BadArgument.At(c.owner, field, "%s is given the argument %s, which its program does not know", c, clue.Name).
			WithFix("correct or remove it; the image may be of another version than the manifest was written for"))
	case logs.BadFlagValue:
		return because(BadArgument.At(c.owner, field, "%s is given a value for %s that its program refuses: %s", c, clue.Name, finding.Brief(clue.Text())).WithFix("correct that value"))
	default:
		return because(BadArgument.At(c.owner, field, "%s needs the setting %s, and is not given it", c, clue.Name).WithFix("set %s on that container", clue.Name))
	}
}

func (q inquiry) cannotBind(c container, clue logs.Clue) verdict {
	port := strings.TrimSpace("its port " + clue.Port)
	switch {
	case clue.Fault == logs.PrivilegedPort:
		return because(c.at(CannotBindPort, keys("ports"), "%s may not listen on %s: only root may use a port below 1024", c, port).
			WithFix("listen on a higher port, or add the capability NET_BIND_SERVICE"))
	case c.Spec.HostNetwork:
		return because(CannotBindPort.At(c.owner, c.specField("hostNetwork"), "%s cannot listen on %s: it has hostNetwork, and another program on the node has that port", c, port).
			WithFix("choose another port, or stop the other program"))
	}
	return confirmed(q.predict([]*manifest.Object{c.owner}, checks.PortUsedTwice), nil).or(func() verdict {
		return because(c.at(CannotBindPort, keys("ports"), "%s cannot listen on %s: it is in use already", c, port).
			WithFix("give each container of the pod, and each server in the program, a port of its own"))
	})
}

func (q inquiry) noSuchAPI(c container, clue logs.Clue) verdict {
	group, version, _ := strings.Cut(clue.Group, "/")
	name := strings.TrimSuffix(cmp.Or(clue.Kind, clue.Resource)+" of "+clue.Group, " of ")
	for _, crd := range q.list(kube.CRD, "") {
		names := manifest.Field("spec", "names")
		if crd.Text(manifest.Field("spec", "group")) != group || crd.Text(names.Child("kind")) != clue.Kind && crd.Text(names.Child("plural")) != clue.Resource {
			continue
		}
		if versions := crd.Texts("spec.versions.*.name"); version != "" && !slices.Contains(versions, version) {
			return becauseOf(name, c.at(simulate.MissingCRD, nil, "%s needs the kind %s, and the cluster has it only as %s", c, name, finding.List(versions)).
				During(finding.Run).
				WithFix("install the CRDs of the same release as the program; Helm does not upgrade a chart's crds/"))
		}
		return starting("%s has come since it was missed, and the next try is due", crd)
	}
	fix := "install its CRD, or turn off the feature that needs it"
	if _, isBuiltIn := q.Server.Resource(schema.GroupKind{Group: group, Kind: clue.Kind}); isBuiltIn || strings.HasPrefix(group, "v1") {
		fix = "if Kubernetes has removed that version, upgrade the program; otherwise install the CRD"
	}
	return becauseOf(name, c.at(simulate.MissingCRD, nil, "%s needs the kind %s, which the cluster does not serve", c, name).During(finding.Run).WithFix("%s", fix))
}

var namedKinds = []schema.GroupKind{kube.Secret, kube.ConfigMap, kube.Service, kube.ServiceAccount, kube.Namespace, kube.Job, kube.Deployment, kube.StatefulSet, kube.Claim}

// kindNamed takes a resource of a NoSuchObject clue, each of which is in namedKinds.
func kindNamed(resource string) schema.GroupKind {
	return namedKinds[max(0, slices.IndexFunc(namedKinds, func(kind schema.GroupKind) bool { return strings.EqualFold(kind.Kind, resource) }))]
}

func (q inquiry) noSuchObject(c container, clue logs.Clue) verdict {
	n := need{checks.SettingNamesMissingObject, c.owner, settingWith(c.owner, c.field, clue.Name), kube.Key(kindNamed(clue.Resource), c.Namespace, clue.Name), "does not find what it needs"}
	// The API server's words do not have the namespace.
	if before, _, isQualified := strings.Cut(c.owner.Text(n.field), "/"+clue.Name); isQualified && n.field != nil && !strings.HasSuffix(before, ")") {
		if written := before[strings.LastIndexAny(before, "= ")+1:]; q.get(kube.Namespace, "", written) != nil {
			n.to.Namespace = written
		}
	}
	if n.to.GroupKind == kube.Namespace {
		n.to.Namespace = ""
	}
	if c.isInit && c.status.State.Running != nil {
		n.rule, n.outcome = checks.WaitsForNothing, fmt.Sprintf("waits for ever in its container %q", c.spec.Name)
	}
	return q.absent(n)
}

// presentTrouble explains the last known fault that a running container still logs. It is silent if there is none.
func (q inquiry) presentTrouble(c container) verdict {
	log := q.log(c, false)
	for _, clue := range slices.Backward(log.clues) {
		isLastWord := clue.Line == log.Log[len(log.Log)-1].Line
		if !clue.IsKnown() || clue.Fault == logs.AwaitsLease || !isLastWord && !logs.StillRecurs(log.repeats(clue), q.Observed.Now()) {
			continue
		}
		if v := q.explain(c, clue, log); !v.isSilent() {
			return v.seenIn(log.quote(clue.Entry))
		}
	}
	return verdict{}
}

// troubleWhileReady finds a program that passes its probes and cannot do its work.
// Sound programs log all kinds of errors, so only refusals of the API server that go on count.
func (q inquiry) troubleWhileReady(c container) verdict {
	if q.SkipsReadyPods || c.isInjected || c.account().Name == "default" && !q.isAsked {
		return verdict{}
	}
	log := q.log(c, false)
	for _, clue := range slices.Backward(log.clues) {
		repeats := log.repeats(clue)
		if clue.Fault != logs.Forbidden && clue.Fault != logs.NoSuchAPI || len(repeats) < 2 && !q.Observed.Now().IsZero() || !logs.StillRecurs(repeats, q.Observed.Now()) {
			continue
		}
		v := q.explain(c, clue, log).seenIn(log.quote(clue.Entry))
		if clue.Fault == logs.NoSuchAPI || clue.Resource == "events" {
			v = v.doubted("the pod is ready, and may do without that")
		}
		if len(v.causes) > 0 {
			return v.saying("is ready, and cannot do its work")
		}
	}
	if v := q.reconcilerErrors(c, log); len(v.causes) > 0 {
		if !q.Observed.Now().IsZero() {
			v = v.doubted("the pod itself is ready")
		}
		return v.saying("is ready, and fails at some of its work")
	}
	// Someone has picked this log to show.
	if q.Observed.Now().IsZero() {
		return q.loneLog(c, log).doubted("the pod itself is ready")
	}
	return verdict{}
}
