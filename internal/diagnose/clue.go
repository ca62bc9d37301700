package diagnose

import (
	"fmt"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/diagnose/toolerror"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// explainCause explains the entry of a log that says why a run has ended, or a rival of it that the cluster bears out better.
// It is silent if it makes nothing of either.
func (e examiner) explainCause(p program, cause logs.Clue, log runLog) graph.Result {
	results := []graph.Result{e.explainClue(p, cause, log)}
	if !results[0].FailsForAnother() {
		for _, rival := range log.clues.Rivals(cause) {
			results = append(results, e.explainClue(p, rival, log))
		}
	}
	return graph.Likeliest(results)
}

// explainClue is explain with the line as evidence.
func (e examiner) explainClue(p program, clue logs.Clue, log runLog) graph.Result {
	result := e.explain(p, clue, log).Or(func() graph.Result { return e.badValue(p, clue) })
	return result.WithOwn(withImageSkew(p)).WithOwn(log.quoteClue(clue).support).WithOwn(identifiedBy(clue.Said))
}

// identifiedBy tells apart the findings about programs that are not known, by what those have said.
func identifiedBy(said message.Message) func(finding.Finding) finding.Finding {
	return func(found finding.Finding) finding.Finding {
		if found.Object.Name == "" && found.Target == (finding.Target{}) {
			return found.For(finding.Target{Name: fmt.Sprint(said.Identity())})
		}
		return found
	}
}

// explain turns what a program has said into its cause. It is silent about what it makes nothing of.
func (e examiner) explain(p program, clue logs.Clue, log runLog) graph.Result {
	said := clue.Said
	switch said.Kind {
	case message.Forbidden:
		return e.forbidden(p, said, log.clues)
	case message.StatusForbidden:
		return e.accessFaults(p.workload).confirm()
	case message.KindNotServed:
		return e.kindNotServed(p, said)
	case message.NotFound:
		return e.objectNotFound(p, said)
	case message.WebhookCallFailed:
		return e.webhookDown(finding.Site{Object: p.source, Name: p.name}, said)
	case message.ConnectionRefused, message.ConnectionTimedOut, message.HostNotFound, message.DNSFailed:
		return e.connection(p, clue)
	case message.ReadOnlyFilesystem, message.PermissionDenied, message.NotPermitted, message.FileNotFound, message.IsDirectory, message.DiskFull:
		return e.fileFault(p, said).Or(func() graph.Result { return e.fileSetting(p, said) })
	case message.BadConfiguration, message.ForwardLoop:
		return e.badConfiguration(p, said)
	case message.CommandNotFound, message.CommandNotExecutable, message.InterpreterNotFound, message.LibraryNotFound, message.WrongArchitecture:
		return e.notRunnable(p, said)
	case message.UnknownFlag, message.BadFlagValue, message.SettingMissing:
		return e.badValue(p, clue).Or(func() graph.Result { return badArgument(p, said) })
	case message.BadSetting:
		return e.badValue(p, clue).Or(func() graph.Result { return e.badSetting(p, said) })
	case message.Unrecognized:
		return e.badValue(p, clue).Or(func() graph.Result { return e.refusedSetting(p, said) })
	case message.PortInUse, message.PrivilegedPort, message.AddressNotLocal:
		return e.cannotBind(p, said)
	default:
		return e.explainSurroundings(p, said).Or(func() graph.Result { return e.refusedDocument(p, clue, log) })
	}
}

// explainSurroundings explains what a program says of its version, its data, its servers, its cloud and its node.
func (e examiner) explainSurroundings(p program, said message.Message) graph.Result {
	switch said.Kind {
	case message.LibraryTooOld, message.RuntimeTooOld, message.TemplateOfOtherVersion, message.KubernetesUnsupported, message.UsagePrinted:
		return e.versionSkew(p, said)
	case message.DataOfOtherVersion, message.UpgradeStepSkipped, message.MigrationUnfinished, message.SchemaMissing,
		message.DataDirectoryNotEmpty, message.DataOfOtherCluster, message.DataLocked, message.DataCorrupt:
		return unusableData(p, said)
	case message.LoginFailed, message.DatabaseReadOnly, message.TooManyConnections, message.ClientNotAllowed, message.DatabaseMissing,
		message.WrongProtocol:
		return e.serverRefuses(p, said)
	case message.NotUnsealed, message.AwaitsInit, message.NoQuorum:
		return e.awaited(p).Or(func() graph.Result { return notInitialized(p, said) })
	case message.WatchNeverSynced, message.RequestRefused:
		return e.accessFaults(p.workload).confirmOr(probablyForbidden(p, said))
	default:
	}
	if said.Speaker == message.Clouds {
		return cloudFault(p.podSite("serviceAccountName"), p.name, said.Text)
	}
	return nodeLacks(p, said).Or(func() graph.Result { return plainFault(p, said) })
}

// plainFault words the faults that need no look at anything else.
func plainFault(p program, said message.Message) graph.Result {
	text := finding.Brief(said.Text)
	switch said.Kind {
	case message.Escalation:
		return blame(rule.RequestForbidden.On(p.site(), "%s may not create a role or binding that grants more than it has itself: %s", p, text).
			WithFix("give its own role the rules that it hands on, or the verbs escalate and bind"))
	case message.ForbiddenCutShort:
		return blame(rule.RequestForbidden.On(p.site(), "%s runs as %s, which may not %s %s", p, said.User, said.Verb, said.Resource).
			WithFix("bind that account to a role that allows it, or run as the account that its chart makes; the rest of the line names the scope"))
	case message.NoToken:
		return blame(rule.RequestForbidden.On(p.podSite("automountServiceAccountToken"), "%s has no token for the API server", p).
			WithFix("set automountServiceAccountToken: true on the pod"))
	case message.CertificateUntrusted:
		const giveCA = "give it the server's CA, or call the server by a name that its certificate has"
		return blame(rule.CannotConnect.On(p.site(), "%s does not trust the certificate of a server: %s", p, text).
			WithFix("%s", toolerror.CertificateFix(said.Text, giveCA)))
	case message.PluginMissing:
		return blame(rule.BadConfiguration.On(p.site("image"), "%s is set up to use the plugin %s, which its build lacks", p, said.Name).
			WithFix("use an image that has it, or turn off or rename the setting that asks for it; a new version may have dropped it"))
	case message.ListUndecodable:
		return blame(rule.VersionSkew.On(p.site("image"), "%s cannot decode the %s objects that the cluster gives it", p, said.ObjectKind).
			WithFix("use a release of it that fits the cluster and its CRDs, or correct the object whose field has another type"))
	case message.CSIDriverNotFound:
		return blame(driverNotOnNode(p.site(), "a volume", said.Name))
	case message.DriverSocketSilent:
		if p.source != nil && len(p.Pod.Spec.Containers) > 1 {
			return graph.Result{} // the driver's container is examined too
		}
		return blame(rule.ProbableCause.On(p.site(), "%s waits for the CSI driver in its pod, which is probably down", p).
			WithFix("see the log of the driver's container"))
	case message.OutOfMemory:
		return blame(rule.OutOfMemory.On(p.site("resources"), "%s runs out of its own heap: %s", p, text).
			WithFix("raise the program's heap size, and its memory limit with it"))
	case message.TooManyOpenFiles:
		return blame(asCause(rule.ContainerCrashes.On(p.site(), "%s has run out of file handles: %s", p, text)).
			WithFix("raise fs.inotify.max_user_instances and max_user_watches on the node, or its limit on open files"))
	default:
		return blameKnown(p.site(), said)
	}
}

// refusedDocument explains the error of a decoder or of the API server. The same words may be about a file that the program mounts.
func (e examiner) refusedDocument(p program, clue logs.Clue, log runLog) graph.Result {
	if said, isConfiguration := message.Find(clue.Text(), message.BadConfiguration); isConfiguration {
		if _, isMounted := p.MountOf(said.Path); isMounted {
			return e.badConfiguration(p, said)
		}
	}
	return toolFault(p.workload, clue.Said, log.clues.Origin(clue).Document())
}

// toolFault explains an error about something that could not be applied. It is silent about any other.
// The reporter may be nil, and the document is what could not be decoded, if that is known.
func toolFault(reporter *manifest.Object, said message.Message, document string) graph.Result {
	findings := toolerror.ExplainDocument(said, document)
	for i, found := range findings {
		if reporter != nil && reporter.GetName() != "" && found.Object.Kind == "" {
			findings[i] = found.About(reporter, nil)
		}
	}
	return blame(findings...)
}
