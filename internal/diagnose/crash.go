package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// exitCodes have what shells and the kernel mean by a code.
var exitCodes = map[int32]string{
	126: "its command cannot be executed",
	127: "a command is not found",
	132: "it uses an instruction that the node's processor lacks",
	134: "it has aborted",
	137: "it was killed",
	139: "a segmentation fault",
	143: "it was told to stop",
}

// crash explains a run that has ended, and should not have.
func (q inquiry) crash(c container, ended *corev1.ContainerStateTerminated, isPrevious bool) verdict {
	v := q.endOfRun(c, ended, isPrevious)
	symptom := "fails"
	if c.status.RestartCount > 0 {
		symptom = "keeps crashing"
	}
	if v.message != "" {
		symptom += ": it " + v.message
	}
	return v.saying("%s", symptom)
}

func (q inquiry) endOfRun(c container, ended *corev1.ContainerStateTerminated, isPrevious bool) verdict {
	seen := statusEvidence(c.object, manifest.Field("status"), q.mask(c.Namespace, ended.Message))
	switch ended.Reason {
	case "OOMKilled":
		return q.outOfMemory(c)
	case "StartError", "ContainerCannotRun":
		return q.notStarted(c, seen.Text).seenIn(seen)
	}
	if hook, hasFailed := q.eventsOf(c).because("FailedPostStartHook").last(); hasFailed && !hook.time.Before(ended.StartedAt.Time) {
		return because(hook.backs(c.at(ContainerNotStarted, keys("lifecycle", "postStart"), "%s is killed because its postStart hook fails", c).WithFix("run the hook's command by hand in that image, and mend it")))
	}
	// The container may be restarted between the two looks.
	log := q.log(c, isPrevious)
	if len(log.clues) == 0 && c.status.State.Running == nil || !log.isKnown {
		if other := q.log(c, !isPrevious); len(other.clues) > 0 || len(log.Log) == 0 && other.isKnown {
			log = other
		}
	}
	if len(log.Log) == 0 && ended.Message != "" {
		log = q.readLog(c.Namespace, cluster.Log{Text: ended.Message}, true)
	}
	if p, isKilled := q.killingProbe(c, ended); isKilled {
		return q.probeFails(c, p, log)
	}
	clue, hasClue := log.Cause()
	if hasClue && (ended.ExitCode != 0 || clue.Level >= logs.Error) {
		if v := q.explain(c, clue, log).or(func() verdict { return q.predictedCrash(c, clue) }); !v.isSilent() {
			return v.seenIn(log.quote(clue.Entry))
		}
	}
	if ended.ExitCode == 0 && (!hasClue || clue.Level < logs.Error) {
		return q.exitsAtOnce(c, log)
	}
	return q.unexplainedCrash(c, ended, log)
}

// predictedCrash asks the rules whose faults leave a known mark in the log.
func (q inquiry) predictedCrash(c container, clue logs.Clue) verdict {
	switch workload := []*manifest.Object{c.owner}; {
	case strings.Contains(clue.Text(), "tcp://"):
		return confirmed(q.predict(workload, checks.ServiceLinkOverrides), c.isMeant).or(func() verdict { return q.serviceLink(c, clue) })
	case strings.Contains(clue.Text(), "$("):
		return confirmed(q.predict(workload, checks.UndefinedVariable), c.isMeant)
	}
	return verdict{}
}

var linkAsPort = regexp.MustCompile(`(?i)(?:invalid|pars|number|integer|atoi|bad address).*tcp://\d+\.\d+\.\d+\.\d+:\d+`)

// serviceLink finds a program that has stumbled on the address that the kubelet puts into NAME_PORT.
func (q inquiry) serviceLink(c container, clue logs.Clue) verdict {
	_, address, _ := strings.Cut(clue.Text(), "tcp://")
	for _, object := range q.list(kube.Service, c.Namespace) {
		variable := checks.PortVariable(object)
		isSet := slices.ContainsFunc(c.spec.Env, func(v corev1.EnvVar) bool { return v.Name == variable })
		if ip := object.Text(manifest.Field("spec", "clusterIP")); ip != "" && strings.HasPrefix(address, ip+":") && !isSet {
			return because(checks.ServiceLinkOverrides.At(c.owner, c.specField("enableServiceLinks"), "%s reads %s, which the kubelet sets to a tcp:// address because of the Service %q", c, variable, object.GetName()).
				As(finding.Error).
				WithFix("set enableServiceLinks: false on the pod, or set %s yourself", variable))
		}
	}
	if _, areAllKnown := q.Observed.List(kube.Service, c.Namespace); !areAllKnown && linkAsPort.MatchString(clue.Text()) {
		return because(checks.ServiceLinkOverrides.At(c.owner, c.specField("enableServiceLinks"), "%s stumbles on a tcp:// address, which is what the kubelet puts into NAME_PORT for each Service of the namespace", c).
			As(finding.Error).
			WithFix("set enableServiceLinks: false on the pod, or give the Service another name"))
	}
	return verdict{}
}

func (q inquiry) outOfMemory(c container) verdict {
	limit, isLimited := c.spec.Resources.Limits[corev1.ResourceMemory]
	switch {
	case isLimited:
		return because(c.at(OutOfMemory, keys("resources", "limits", "memory"), "%s is killed for using more memory than its limit of %s", c, &limit).
			WithFix("raise its memory limit, or have the program use less"))
	case c.object.IsPartial():
		return because(c.at(OutOfMemory, nil, "%s is killed for using too much memory", c).WithFix("raise its memory limit, or have the program use less"))
	}
	return because(c.at(OutOfMemory, keys("resources"), "%s is killed because its node runs out of memory; it has no limit of its own", c).
		WithFix("have it request the memory that it uses, so that it gets a node with room"))
}

func (q inquiry) exitsAtOnce(c container, log runLog) verdict {
	if c.status.RestartCount == 0 {
		return starting("%s has exited without an error, and is to be restarted", c)
	}
	return because(log.lastWords().backs(c.at(OneShotRestarts, keys("command"), "%s exits with the code 0, and restartPolicy: Always starts it again and again", c).
		WithFix("if its work is done then, make it a Job or an init container; otherwise give it a command that stays in the foreground")))
}

// unexplainedCrash reports what is sure: how the run has ended, and the line of its log that stands out.
func (q inquiry) unexplainedCrash(c container, ended *corev1.ContainerStateTerminated, log runLog) verdict {
	how := fmt.Sprintf("exits with the code %d", ended.ExitCode)
	if meaning, isKnown := exitCodes[ended.ExitCode]; isKnown {
		how += " (" + meaning + ")"
	} else if ended.ExitCode == cluster.UnknownExitCode {
		how = "crashes"
	}
	flags := []string{"-c", c.spec.Name, "--previous"}
	if c.status.RestartCount == 0 {
		flags = flags[:2]
	}
	if c.spec.Name == "" {
		flags = flags[2:]
	}
	found, command := c.at(ContainerCrashes, nil, "%s %s", c, how), c.logCommand(flags...)
	switch clue, hasClue := log.Cause(); {
	case hasClue:
		found.Message += ": " + summaryOf(clue)
		found = log.quote(clue.Entry).backs(found.WithFix("mend what that line names; %s shows what led to it", command))
		if clue.Fault == logs.ForbiddenSomething {
			found = found.WithFix("if that is the API server, RBAC denies its ServiceAccount the request: %s shows what its roles grant", canI(c.account(), "--list"))
		}
	case len(log.Log) > 0:
		found.Message += ", and its log shows no error"
		found = log.lastWords().backs(found.WithFix("raise the program's log level, and see %s", command))
	case log.isKnown:
		found.Message += ", and logs nothing"
		found = found.WithFix("check its command and arguments, and whether it logs to a file")
	case q.Observed.Now().IsZero():
		// Whoever reports it knows that much.
		found = c.at(CauseUnknown, nil, "%s %s, and its log is not shown", c, how).WithFix("show what %s prints", command)
	default:
		found.Message += ", and its log cannot be seen"
		found = found.WithFix("see what %s shows", command)
	}
	for _, hint := range q.predict([]*manifest.Object{c.owner}, checks.MountHidesCommand, checks.UnreadableFileMode, checks.ServiceLinkOverrides, checks.UndefinedVariable, checks.PortUsedTwice, checks.SettingNamesMissingObject) {
		found = found.WithRelated(hint.Location, "this may be why: %s", hint.Message)
	}
	return becauseOf(fmt.Sprint(ContainerCrashes.Name, c.owner, c.spec.Name), found)
}

func summaryOf(clue logs.Clue) string {
	if clue.Frame == "" {
		return finding.Brief(clue.Text())
	}
	return finding.Brief(clue.Text()) + ", at " + clue.Frame
}
