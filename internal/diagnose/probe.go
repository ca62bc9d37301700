package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/checks"
)

// A probe is one of a container, and how it last failed.
type probe struct {
	corev1.Probe
	// kind is "startup", "liveness" or "readiness".
	kind    string
	failure event
	// kills means that it has had the container restarted.
	kills bool
}

func (p probe) String() string { return p.kind + "Probe" }

func (c container) probes() []probe {
	var probes []probe
	for i, written := range []*corev1.Probe{c.spec.StartupProbe, c.spec.LivenessProbe, c.spec.ReadinessProbe} {
		if written != nil {
			probes = append(probes, probe{Probe: *written, kind: []string{"startup", "liveness", "readiness"}[i]})
		}
	}
	return probes
}

// probeOf has only a kind and a failure where the container's spec is not known.
func (q inquiry) probeOf(c container, kind string) probe {
	p := probe{kind: kind}
	if i := slices.IndexFunc(c.probes(), func(other probe) bool { return other.kind == kind }); i >= 0 {
		p = c.probes()[i]
	}
	p.failure, _ = q.eventsOf(c).because("Unhealthy").saying(kind + " probe").last()
	return p
}

var probedPort = regexp.MustCompile(`(?:://|dial tcp |service ")[^\s/"]+:(\d+)`)

// port is 0 for a probe that runs a command.
func (p probe) port(c container) int32 {
	own := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{c.spec}}}
	switch match := probedPort.FindStringSubmatch(p.failure.Text); {
	case p.Exec != nil:
	case match != nil:
		port, _ := strconv.ParseInt(match[1], 10, 32) // 0 stands for none
		return int32(port)
	case p.HTTPGet != nil:
		return portNumber(p.HTTPGet.Port, own)
	case p.TCPSocket != nil:
		return portNumber(p.TCPSocket.Port, own)
	case p.GRPC != nil:
		return p.GRPC.Port
	}
	return 0
}

// allowance is how long the probe waits before it gives up on a new container.
func (p probe) allowance() time.Duration {
	return time.Duration(int64(p.InitialDelaySeconds)+int64(cmp.Or(p.PeriodSeconds, 10))*int64(cmp.Or(p.FailureThreshold, 3))) * time.Second
}

// killingProbe returns the probe for which the kubelet has ended a run.
func (q inquiry) killingProbe(c container, ended *corev1.ContainerStateTerminated) (probe, bool) {
	for _, kind := range []string{"startup", "liveness"} {
		p := q.probeOf(c, kind)
		kill, isSeen := q.eventsOf(c).because("Killing").saying("failed " + kind + " probe").last()
		isThisRun := !kill.time.Before(ended.StartedAt.Time) && !ended.StartedAt.IsZero()
		// The kubelet holds back events that repeat, so an earlier kill counts for a run that has ended in the same way.
		wasStopped := slices.Contains([]int32{0, 2, 137, 143, cluster.UnknownExitCode}, ended.ExitCode) && (ended.StartedAt.IsZero() || ended.FinishedAt.Sub(ended.StartedAt.Time) >= p.allowance()/2)
		if p.kills = isSeen && isThisRun || wasStopped && (isSeen || p.failure.Text != "" && kind == "liveness"); p.kills {
			return p, true
		}
	}
	return probe{}, false
}

// notReady explains a container that runs and does not pass its probes.
func (q inquiry) notReady(c container) verdict {
	kind := "readiness"
	if !ptr.Deref(c.status.Started, true) && (c.spec.StartupProbe != nil || c.object.IsPartial() && q.probeOf(c, "startup").failure.Text != "") {
		kind = "startup"
	}
	p := q.probeOf(c, kind)
	if p.failure.Text == "" && (c.spec.ReadinessProbe == nil && kind == "readiness" && !c.object.IsPartial() || !q.isOver(p.allowance(), c.startedAt())) {
		return q.wait(c.object, c.startedAt(), "the first probe of its container %q", c.spec.Name)
	}
	return q.probeFails(c, p, q.log(c, false))
}

var statusCode = regexp.MustCompile(`statuscode: (\d+)`)

// probeFails compares what a probe asks for with what the program says that it serves.
func (q inquiry) probeFails(c container, p probe, log runLog) verdict {
	// Until then, a program may still open its port, or deploy its paths.
	hasHadTime := p.kills || q.isOver(max(p.allowance(), moment), c.startedAt())
	v := q.probeIsBroken(c, p, log).or(func() verdict {
		if !hasHadTime {
			return verdict{}
		}
		return q.probeMisses(c, p, log)
	}).or(func() verdict { return q.notServing(c, p, log) })
	switch {
	case !v.isSilent():
	case p.kills:
		v = q.killedByProbe(c, p, log)
	case p.failure.Text == "" && c.object.IsPartial():
		v = q.cannotTell(c.object, "%s is not ready", c.object).seenIn(log.lastWords())
	case hasHadTime && q.isOver(patience/2, c.startedAt()):
		v = probeVerdict(c, p, log)
	default:
		v = starting("%s has yet to pass its %s", c, p)
	}
	if p.kills && v.message == "" {
		v = v.saying("is killed by its %s", p)
	}
	return v.seenIn(p.failure.evidence)
}

// probeIsBroken finds the faults that no time fixes.
func (q inquiry) probeIsBroken(c container, p probe, log runLog) verdict {
	failure, field := p.failure.Text, keys(p.String())
	logsPlainRequest := slices.ContainsFunc(log.Log, func(e logs.Entry) bool { return strings.Contains(e.Text(), "HTTP request to an HTTPS") })
	switch {
	case p.Exec == nil && p.port(c) == 0 && p.ProbeHandler != (corev1.ProbeHandler{}) && !c.object.IsPartial(), strings.Contains(failure, "strconv.Atoi"):
		return confirmed(q.predict([]*manifest.Object{c.owner}, checks.ProbeMissesPort), c.isMeant).or(func() verdict {
			return because(c.at(checks.ProbeMissesPort, field, "the %s of %s names a port that this container does not declare: %s", p, c, finding.Brief(logs.Innermost(failure))).WithFix("use the number of the port"))
		})
	case strings.Contains(failure, "HTTP response to HTTPS"):
		return because(c.at(ProbeFails, keys(p.String(), "httpGet", "scheme"), "the %s of %s speaks HTTPS, and the server plain HTTP", p, c).WithFix("set the probe's scheme to HTTP"))
	case logsPlainRequest && strings.Contains(failure, "statuscode: 400"), strings.Contains(failure, `malformed HTTP response "\x15`):
		return because(c.at(ProbeFails, keys(p.String(), "httpGet", "scheme"), "the %s of %s speaks plain HTTP, and the server HTTPS", p, c).WithFix("set the probe's scheme to HTTPS"))
	}
	if clue := logs.Read(failure); clue.Fault == logs.NoSuchCommand {
		return because(c.at(ProbeFails, keys(p.String(), "exec"), "the %s of %s runs %s, which its image does not have", p, c, cmp.Or(clue.Path, "a command")).WithFix("use a command that the image has, or an httpGet, tcpSocket or grpc probe"))
	}
	own := slices.DeleteFunc(log.Listeners(), func(l logs.Listener) bool { return l.Port != p.port(c) })
	if len(own) > 0 && !slices.ContainsFunc(own, func(l logs.Listener) bool { return !checks.IsLoopback(l.Host) }) && p.isRefused() && !c.Spec.HostNetwork {
		return confirmed(q.predict([]*manifest.Object{c.owner}, checks.ListensOnLoopback), c.isMeant).or(func() verdict {
			return because(c.at(checks.ListensOnLoopback, field, "the log of %s says that it listens only on loopback (%s:%d), where its %s cannot reach it", c, own[0].Host, own[0].Port, p).
				As(finding.Error).
				WithFix("have it listen on 0.0.0.0"))
		}).seenIn(log.quote(own[0].Entry))
	}
	return verdict{}
}

// isRefused is also true of a probe to a port whose failure is not known.
func (p probe) isRefused() bool {
	return p.Exec == nil && (p.failure.Text == "" || strings.Contains(p.failure.Text, "refused") || strings.Contains(p.failure.Text, "failed to connect"))
}

// probeMisses finds a port or a path that the server does not have.
func (q inquiry) probeMisses(c container, p probe, log runLog) verdict {
	if code := statusCode.FindStringSubmatch(p.failure.Text); code != nil && code[1][0] == '4' {
		asked := "its path"
		if p.HTTPGet != nil {
			asked = p.HTTPGet.Path
		}
		fixes := map[string]string{
			"400": "if the server speaks TLS, set the probe's scheme to HTTPS; it may also want a Host header",
			"401": "probe a path that needs no login", "403": "probe a path that needs no login",
			"404": "probe a path that the server has; a base path or prefix in its settings moves them all",
		}
		prefix := c.prefixRemark()
		found := c.at(ProbeFails, keys(p.String(), "httpGet", "path"), "the %s of %s asks for %s, and the server answers %s%s", p, c, asked, code[1], prefix).
			WithFix("%s", cmp.Or(fixes[code[1]], "probe a path that answers 200"))
		// An application server answers 404 until it has deployed its paths, which can take minutes.
		found.MayHeal = code[1] == "404" && !p.kills && prefix == "" && !q.isOver(moment, log.lastProgress())
		return because(found)
	}
	port, listeners := p.port(c), log.Listeners()
	if !p.isRefused() || port == 0 || slices.ContainsFunc(listeners, func(l logs.Listener) bool { return l.Port == port }) {
		return verdict{}
	}
	for _, l := range slices.Backward(listeners) {
		if l.IsAuxiliary || checks.IsLoopback(l.Host) && len(listeners) > 1 || c.declaresAuxiliary(l.Port) {
			continue
		}
		found := c.at(checks.ProbeMissesPort, keys(p.String()), "the %s of %s asks the port %d; the log says that the server listens on %d", p, c, port, l.Port).
			WithFix("probe the port %d, or have the program listen on %d", l.Port, port)
		if field := settingWith(c.owner, c.field, fmt.Sprint(port)); field != nil {
			found.Message += fmt.Sprintf(", although its setting %s says %d", settingName(c.owner, field), port)
			found = found.WithFix("the program does not heed that setting: see what its version calls it, or probe the port %d", l.Port)
		} else if predictions := q.predict([]*manifest.Object{c.owner}, checks.PortSettingDisagrees); len(predictions) > 0 && c.isMeant(predictions[0]) {
			found.Field, found.Location, found.Fix = predictions[0].Field, predictions[0].Location, predictions[0].Fix
		}
		return because(log.quote(l.Entry).backs(found))
	}
	return verdict{}
}

// settingName names an argument or a variable without its value, which may be a secret.
func settingName(object *manifest.Object, field manifest.Path) string {
	if field.LastKey() == "value" {
		return object.Text(field.Parent().Child("name"))
	}
	if name, _, _ := strings.Cut(object.Text(field), "="); strings.HasPrefix(name, "-") && !strings.Contains(name, " ") {
		return name
	}
	return "in " + field[len(field)-2:].String()
}

func (c container) declaresAuxiliary(port int32) bool {
	return slices.ContainsFunc(c.spec.Ports, func(declared corev1.ContainerPort) bool {
		return declared.ContainerPort == port && (strings.Contains(declared.Name, "metric") || strings.Contains(declared.Name, "jmx") || strings.Contains(declared.Name, "prom"))
	})
}

var prefixSetting = regexp.MustCompile(`(?i)^-*[\w.-]*(?:base|context|root|sub|route|url|path)[-_.]?(?:path|prefix|url)=/[\w/.-]*$`)

// prefixRemark names a setting that moves the server's paths.
func (c container) prefixRemark() string {
	settings := slices.Clone(c.spec.Args)
	for _, variable := range c.spec.Env {
		settings = append(settings, variable.Name+"="+variable.Value)
	}
	if i := slices.IndexFunc(settings, prefixSetting.MatchString); i >= 0 {
		return "; it has the setting " + settings[i]
	}
	return ""
}

// notServing looks in the log for what keeps a program from serving.
func (q inquiry) notServing(c container, p probe, log runLog) verdict {
	if !p.kills {
		if v := q.presentTrouble(c); !v.isSilent() {
			return v
		}
	} else if clue, hasClue := log.Cause(); hasClue {
		if v := q.explain(c, clue, log).seenIn(log.quote(clue.Entry)); !v.isSilent() {
			return v
		}
	}
	for _, entry := range slices.Backward(log.Log) {
		if strings.Contains(strings.ToLower(entry.Text()), "acquired lease") || p.isRefused() && p.failure.Text != "" {
			break
		}
		if clue := entry.Clue(); clue.Fault == logs.AwaitsLease && q.isOver(moment/2, c.startedAt()) {
			return q.awaitsLease(c, clue).seenIn(log.quote(entry))
		}
	}
	return verdict{}
}

func (q inquiry) killedByProbe(c container, p probe, log runLog) verdict {
	if !p.isRefused() || slices.ContainsFunc(log.Listeners(), func(l logs.Listener) bool { return l.Port == p.port(c) }) {
		return probeVerdict(c, p, log)
	}
	return confirmed(q.predict([]*manifest.Object{c.owner}, checks.PortSettingDisagrees, checks.ListensOnLoopback, checks.ProbeMissesPort), c.isMeant).or(func() verdict {
		fix := "add a startupProbe that allows for the whole start, or raise initialDelaySeconds"
		if p.kind == "startup" {
			fix = "raise the failureThreshold of the startupProbe"
		}
		after := ""
		if p.PeriodSeconds > 0 {
			after = fmt.Sprintf(" within %d s", int(p.allowance().Seconds()))
		}
		return because(log.lastWords().backs(c.at(ProbeKillsSlowStart, keys(p.String()), "%s is killed by its %s%s, before it listens on the port %d", c, p, after, p.port(c)).
			WithFix("%s; if it should be up by then, check the port", fix)))
	})
}

// probeVerdict reports what is sure: how the probe fails, and the line of the log that stands out.
func probeVerdict(c container, p probe, log runLog) verdict {
	_, failure, _ := strings.Cut(p.failure.Text, ": ")
	found := c.at(ProbeFails, keys(p.String()), "%s fails its %s", c, p).WithFix("see why the program does not answer it: %s", c.logCommand())
	found.MayHeal = !p.kills // the program may only be slow to start
	switch {
	case strings.Contains(failure, "deadline exceeded"), strings.Contains(failure, "timed out"), strings.Contains(failure, "Timeout"):
		found.Message += strings.TrimSuffix(fmt.Sprintf(": no answer comes within its timeoutSeconds of %d", p.TimeoutSeconds), " of 0")
		found = found.WithFix("raise timeoutSeconds, or give the container more CPU")
	case p.isRefused() && p.port(c) != 0 && failure != "":
		found.Message += fmt.Sprintf(": nothing listens on the port %d", p.port(c))
	case failure != "":
		found.Message += ": " + finding.Brief(failure)
	}
	if clue, hasClue := log.Cause(); hasClue {
		found.Message += "; its log says: " + finding.Brief(clue.Text())
		return because(log.quote(clue.Entry).backs(found))
	}
	return because(log.lastWords().backs(found))
}
