package diagnose

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

func badArgument(p program, said message.Message) graph.Result {
	name := strings.TrimLeft(said.Name, "-")
	at := p.settingSite("--"+name, "-"+name, name)
	switch said.Kind {
	case message.UnknownFlag:
		return blame(rule.BadArgument.On(at, "%s is given the argument %s, which its program does not know", p, said.Name).
			WithFix("correct or remove it; the image may be of another version than the manifest was written for"))
	case message.BadFlagValue:
		return blame(rule.BadArgument.On(at, "%s is given a value for %s that its program refuses: %s", p, said.Name, finding.Brief(said.Text)).
			WithFix("correct that value"))
	default:
		return blame(rule.BadArgument.On(at, "%s needs the setting %s, and is not given it", p, said.Name).
			WithFix("set %s on that container, through the chart's values if it comes from one", said.Name))
	}
}

// badValue explains a program that has failed on a value which the kubelet has filled in, or has left as it was written.
func (e examiner) badValue(p program, clue logs.Clue) graph.Result {
	switch said, _ := message.Find(clue.Text(), message.ServiceLinkAsPort, message.ServiceLink, message.UnexpandedVariable); said.Kind {
	case message.ServiceLinkAsPort, message.ServiceLink:
		return e.predictFor(finding.ServiceLinkInLog, p).confirm().Or(func() graph.Result { return e.serviceLink(p, said) })
	case message.UnexpandedVariable:
		return e.predictFor(finding.VariableInLog, p).confirm()
	default:
		return graph.Result{}
	}
}

// serviceLink finds a program that has failed on the address that the kubelet puts into NAME_PORT.
func (e examiner) serviceLink(p program, said message.Message) graph.Result {
	at := p.podSite("enableServiceLinks")
	for _, service := range e.find(byClusterIP, kube.Service, p.namespace(), said.Host) {
		variable := kube.PortVariable(service)
		if !slices.ContainsFunc(p.Env, func(own corev1.EnvVar) bool { return own.Name == variable }) {
			return blame(rule.ServiceLinkRead(at, variable, service.GetName()).Confirmed())
		}
	}
	if said.Is(message.ServiceLinkAsPort) && !e.knowsAll(kube.Service, p.namespace()) {
		return blame(rule.ServiceLinkRead(at, "", "").As(finding.Error))
	}
	return graph.Result{}
}

// exponentForm is how Go's templates print a number of a million or more that has come from YAML.
var exponentForm = regexp.MustCompile(`(?:^|[= ])(\d(?:\.\d+)?e\+\d\d)$`)

// numberInExponentForm finds a setting of a program that crashes which its chart has garbled.
func (e examiner) numberInExponentForm(p program) graph.Result {
	for field, text := range settingsIn(p.workload, p.Field) {
		if match := exponentForm.FindStringSubmatch(text); match != nil && !manifest.SpeaksOfSecret(settingName(p.workload, field)) {
			return blame(rule.BadArgument.On(p.site().At(field), "%s is given %s, as Helm renders a large number, and few programs read that", p, match[1]).
				WithFix("put the number in quotes in the values"))
		}
	}
	return graph.Result{}
}
