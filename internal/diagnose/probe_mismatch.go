package diagnose

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// brokenProbe finds the faults of a probe that no time fixes.
func (e examiner) brokenProbe(p program, pr probe, log runLog) graph.Result {
	port, handler := pr.Port()
	scheme := p.site(pr.String(), "httpGet", "scheme")
	status, _ := message.Find(pr.failure.Text, message.ProbeStatusCode)
	switch {
	case handler != "" && pr.portIn(p.Container) == 0 && p.isSpecKnown(), pr.says(message.ProbePortUnknown):
		seen := rule.ProbePortUndeclared(p.site(pr.String()), p.Container, pr.Type, port.StrVal)
		return e.predictFor(finding.ProbeRefused, p).of(rule.ProbeMissesPort).confirmOr(seen)
	case pr.says(message.ServerSpeaksHTTP):
		return blame(asCause(rule.ProbeFails.On(scheme, "the %s of %s speaks HTTPS, and the server plain HTTP", pr, p)).
			WithFix("set the probe's scheme to HTTP"))
	case pr.says(message.ServerSpeaksTLS), status.Code == http.StatusBadRequest && log.says(message.PlainRequestToTLS):
		return blame(asCause(rule.ProbeFails.On(scheme, "the %s of %s speaks plain HTTP, and the server HTTPS", pr, p)).
			WithFix("set the probe's scheme to HTTPS"))
	case pr.says(message.ServerSpeaksHTTP2):
		return blame(asCause(rule.ProbeFails.On(p.site(pr.String()), "the %s of %s speaks HTTP/1, and the server only HTTP/2, as for gRPC", pr, p)).
			WithFix("use a grpc or a tcpSocket probe"))
	case pr.says(message.ServerSpeaksOther):
		return blame(asCause(rule.ProbeFails.On(p.site(pr.String()), "the %s of %s speaks HTTP, and the server on that port does not", pr, p)).
			WithFix("use a tcpSocket or an exec probe, or the port on which it serves HTTP"))
	case pr.says(message.ServerLacksGRPC):
		return blame(asCause(rule.ProbeFails.On(p.site(pr.String()), "the %s of %s asks for gRPC's health service, which that port lacks", pr, p)).
			WithFix("use an httpGet or a tcpSocket probe"))
	case pr.says(message.LoginFailed):
		return blame(asCause(rule.ProbeFails.On(p.site(pr.String()), "the %s of %s logs in with a password that its own server refuses", pr, p)).
			WithFix("set the password back to the one that the volume was first set up with, or change it in the stored data too").Transient())
	}
	if said, isMissing := message.Find(pr.failure.Text, message.CommandNotFound, message.InterpreterNotFound); isMissing {
		found := rule.ProbeFails.On(p.site(pr.String(), "exec"), "the %s of %s runs %s, which its image does not have", pr, p, cmp.Or(said.Path, "a command"))
		return blame(asCause(found).WithFix("use a command that the image has, or an httpGet, tcpSocket or grpc probe"))
	}
	if own := log.listeners().on(pr.portIn(p.Container)); own.areOnlyLoopback() && pr.isRefused() && !p.Pod.Spec.HostNetwork {
		seen := rule.OnLoopback(p.site(pr.String()), own.loopbackSign(), "its "+pr.String())
		return e.predictFor(finding.ProbeRefused, p).of(rule.ListensOnLoopback).confirmOr(seen).WithOwn(log.quote(own[0].Entry).support)
	}
	return graph.Result{}
}

// misdirectedProbe finds a port or a path that the server does not have.
func (e examiner) misdirectedProbe(p program, pr probe, log runLog) graph.Result {
	if status, _ := message.Find(pr.failure.Text, message.ProbeStatusCode); status.Code/100 == 4 {
		return e.wrongProbePath(p, pr, status.Code, log)
	}
	port, all := pr.portIn(p.Container), log.listeners()
	if own, _ := pr.Port(); pr.HTTPGet != nil && p.isSpecKnown() && !slices.Contains([]int32{0, port}, kube.PortNumber(own, p.Ports)) {
		found := rule.ProbeFails.On(p.site(pr.String()), "the %s of %s is redirected to the port %d, and fails there", pr, p, port)
		return blame(asCause(found).WithFix("have the server answer %s itself, without a redirect", pr.HTTPGet.Path))
	}
	if pr.says(message.ProbeCutOff) && len(all.on(port)) > 0 {
		found := rule.ProbeFails.On(p.site(pr.String()), "the %s of %s speaks HTTP, and the server on the port %d hangs up on that", pr, p, port)
		return blame(asCause(found).Transient().WithFix("use a tcpSocket or an exec probe or, if the server speaks TLS, the scheme HTTPS"))
	}
	if !pr.isRefused() || port == 0 || len(all.on(port)) > 0 {
		return graph.Result{}
	}
	for _, l := range slices.Backward(all) {
		isMainServer := !l.IsAuxiliary && !p.declaresAuxiliary(l.Port) && (!kube.IsLoopback(l.Host) || len(all) == 1)
		if isMainServer {
			return log.quote(l.Entry).blame(wrongProbePort(p, pr, port, l.Port))
		}
	}
	return e.boundToLoopback(p, pr, port).Or(func() graph.Result { return e.probedPortIsNotSet(p, pr, port) })
}

// loopbackSetting is how arguments and configuration files keep a server to its own pod.
var loopbackSetting = regexp.MustCompile(`(?im)(?:(?:^|\s)(?:-l|--?(?:listen|bind))(?:[-_]?addr\w*)?|^\s*(?:bind|listen(?:_addresses)?))` +
	`[\s=]+['"]?(127\.0\.0\.1|localhost)(?::(\d+))?['"]?(?:;|$| -)`)

func (e examiner) boundToLoopback(p program, pr probe, probed int32) graph.Result {
	if pr.Exec != nil || p.Pod.Spec.HostNetwork || !pr.says(message.ProbeRefused) {
		return graph.Result{}
	}
	arguments := input{at: p.site("args"), holder: "its arguments", text: strings.Join(slices.Concat(p.Command, p.Args), " ")}
	for _, in := range append(inputs{arguments}, e.inputsOf(p)...) {
		if match := loopbackSetting.FindStringSubmatch(in.text); match != nil && (match[2] == "" || match[2] == fmt.Sprint(probed)) {
			return blame(in.blamedBy(rule.OnLoopback(p.site(), match[1]+" in "+in.holder, "its "+pr.String()).As(finding.Error)))
		}
	}
	return graph.Result{}
}

// listenSetting is how arguments and configuration files give a server its address.
var listenSetting = regexp.MustCompile(`(?im)(?:^\s*listen +|^--?[\w.-]*(?:listen|address|addr|bind)[\w.-]*=)(?:[\d.]*:|\[::\]:)?(\d{2,5})(?:$|[\s;/])`)

// probedPortIsNotSet finds a probe to a port that no setting has, of a program whose settings do say where it listens.
// That is a warning, since the program may have a default port too, and be slow to open it.
func (e examiner) probedPortIsNotSet(p program, pr probe, probed int32) graph.Result {
	all := e.inputsOf(p)
	if _, isSet := all.with(fmt.Sprint(probed)); isSet || !pr.says(message.ProbeRefused) || pr.kills && !e.hasChangedProbe(p) {
		return graph.Result{}
	}
	var served []string
	for _, in := range all {
		for _, match := range listenSetting.FindAllStringSubmatch(in.text, -1) {
			if in.source().GroupKind != kube.Secret && !slices.Contains(served, match[1]) {
				served = append(served, match[1])
			}
		}
	}
	if len(served) == 0 {
		return graph.Result{}
	}
	result := blame(rule.ProbeMissesPort.On(p.site(pr.String()), "the %s of %s asks the port %d, where nothing listens: its settings name only %s",
		pr, p, probed, finding.List(served)).
		WithFix("probe the port that the program listens on, or have it listen on %d", probed))
	if e.hasChangedProbe(p) {
		return result
	}
	return result.Doubted(mayBeSlow)
}

// probedPortHasMoved finds a probe that still asks the port which a setting had in the revision that works.
// The image is the same, so the program has nothing to migrate before it listens.
func (e examiner) probedPortHasMoved(c container, pr probe, log runLog) graph.Result {
	probed := pr.portIn(c.Container)
	if !pr.says(message.ProbeRefused) || len(log.listeners().on(probed)) > 0 || !e.isOver(settleTime/3, c.startedAt()) || !e.isReconfigured(c.program) {
		return graph.Result{}
	}
	earlier, _ := e.earlierRevision(c.workload)
	_, isInInputs := e.inputsOf(c.program).with(fmt.Sprint(probed))
	isForSidecar := settingWith(c.workload, kube.PodField(c.workload), fmt.Sprint(probed)) != nil
	if !earlier.hasWorked || isInInputs || isForSidecar {
		return graph.Result{}
	}
	changes := kube.TemplateChanges(earlier.template, c.workload)
	for field := range settingsIn(c.workload, c.Field) {
		i := slices.IndexFunc(changes, func(change kube.Change) bool { return slices.Equal(change.Field, field) })
		if i < 0 {
			continue
		}
		name := settingName(c.workload, field)
		if served, hasMoved := movedPort(changes[i], probed); hasMoved && !manifest.SpeaksOfSecret(name) {
			found := rule.ProbeMissesPort.On(c.site().At(field), "the %s of %s asks the port %d, where nothing listens: its setting %s has moved that port to %s",
				pr, c, probed, name, served)
			return blame(found.WithFix("probe the port %s, or set it back to %d", served, probed))
		}
	}
	return graph.Result{}
}

// ownPort is a number that follows no name of another host.
var ownPort = regexp.MustCompile(`(?:^|[\s=]|(?:^|[\s=]|0\.0\.0\.0|\]):)(\d{2,5})\b`)

// movedPort returns the port that a setting has in place of another, if that is all that has changed in it.
func movedPort(change kube.Change, from int32) (string, bool) {
	for _, match := range ownPort.FindAllStringSubmatchIndex(change.After, -1) {
		start, end := match[2], match[3]
		if change.After[:start]+fmt.Sprint(from)+change.After[end:] == change.Before {
			return change.After[start:end], true
		}
	}
	return "", false
}

// hasChangedProbe reports whether the revision that fails has other probes or ports than one that works.
func (e examiner) hasChangedProbe(p program) bool {
	if p.workload == nil {
		return false
	}
	earlier, isSuspect := e.earlierRevision(p.workload)
	return isSuspect && earlier.hasWorked && slices.ContainsFunc(kube.TemplateChanges(earlier.template, p.workload), func(change kube.Change) bool {
		return change.IsBelow("port", "containerPort")
	})
}

func wrongProbePort(p program, pr probe, probed, served int32) finding.Finding {
	fact := fmt.Sprintf("the %s of %s asks the port %d; the log says that the server listens on %d", pr, p, probed, served)
	at := p.site(pr.String())
	if field := p.settingWith(fmt.Sprint(probed)); field != nil {
		return rule.ProbeMissesPort.On(at, "%s, although its setting %s says %d", fact, settingName(p.workload, field), probed).
			WithFix("the program does not heed that setting: see what its version calls it, or probe the port %d", served)
	}
	if field := p.settingWith(fmt.Sprint(served)); field != nil {
		return rule.ProbeMissesPort.On(at.At(field), "%s", fact).
			WithFix("set %s to the port %d, or probe the port %d", settingName(p.workload, field), probed, served)
	}
	return rule.ProbeMissesPort.On(at, "%s", fact).WithFix("probe the port %d, or have the program listen on %d", served, probed)
}

func (p program) declaresAuxiliary(port int32) bool {
	return slices.ContainsFunc(p.Ports, func(declared corev1.ContainerPort) bool {
		has := func(word string) bool { return strings.Contains(declared.Name, word) }
		return declared.ContainerPort == port && (has("metric") || has("jmx") || has("prom"))
	})
}

var statusFixes = map[int32]string{
	http.StatusBadRequest:   "if the server speaks TLS, set the probe's scheme to HTTPS; it may also want a Host header",
	http.StatusUnauthorized: "probe a path that needs no login",
	http.StatusForbidden:    "probe a path that needs no login",
	http.StatusNotFound:     "probe a path that the server has; a base path or prefix in its settings moves them all",
}

func (e examiner) wrongProbePath(p program, pr probe, code int32, log runLog) graph.Result {
	asked := "its path"
	setting, prefix := p.prefixSetting()
	if pr.HTTPGet != nil {
		asked = pr.HTTPGet.Path
	}
	if code == http.StatusNotFound && prefix != "" && !kube.IsAtOrBelow(asked, prefix) {
		found := rule.ProbeFails.On(p.settingSite(setting), "the %s of %s asks for %s and gets 404: the setting %s moves the server's paths below %s",
			pr, p, asked, setting, prefix)
		return blame(asCause(found).WithFix("probe %s, or have the server keep its own paths at the root", path.Join(prefix, asked)))
	}
	found := rule.ProbeFails.On(p.site(pr.String(), "httpGet", "path"), "the %s of %s asks for %s, and the server answers %d", pr, p, asked, code).
		WithFix("%s", cmp.Or(statusFixes[code], "probe a path that answers 200"))
	// An application server answers 404 until it has deployed its paths, which can take minutes.
	if code == http.StatusNotFound && !pr.kills && !e.isOver(settleTime, log.lastProgress()) {
		return blame(found.Transient())
	}
	return blame(asCause(found))
}

var pathPrefix = regexp.MustCompile(`(?i)^(-*[\w.-]*(?:base|context|root|sub|route|url|path|external)[-_.]?(?:path|prefix|url))=(?:https?://[^/@]+)?(/\w[\w/.-]*)$`)

// prefixSetting returns the name of a setting that moves the server's paths, and where to. Both are empty if there is none.
func (p program) prefixSetting() (name, prefix string) {
	settings := slices.Clone(p.Args)
	for _, variable := range p.Env {
		settings = append(settings, variable.Name+"="+variable.Value)
	}
	for _, setting := range settings {
		if match := pathPrefix.FindStringSubmatch(setting); match != nil {
			return match[1], strings.TrimSuffix(match[2], "/")
		}
	}
	return "", ""
}
