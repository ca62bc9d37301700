package diagnose

import (
	"cmp"
	"fmt"
	"path"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// badConfiguration leads from a file that a program refuses to the ConfigMap or Secret that holds it.
func (e examiner) badConfiguration(p program, said message.Message) graph.Result {
	word, problem, fix := said.Name, finding.Brief(said.Text), "correct that in the file; "+mayBeOtherVersion
	switch {
	case said.Is(message.ForwardLoop):
		word, problem = "forward", "queries are forwarded back to this server, in a loop"
		fix = "forward to a real upstream server; if that is /etc/resolv.conf and the node runs systemd-resolved, " +
			"set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf"
	case word != "":
		problem = fmt.Sprintf("it does not know %q at that place", word)
		fix = fmt.Sprintf("move %q to its level, correct it or remove it; %s", word, mayBeOtherVersion)
	}
	in, isFound := e.fileNamedBy(p, said)
	if !isFound {
		in, isFound = e.inputsOf(p).with(word)
	}
	switch source, key := sourceOfFile(p, said.Path); {
	case isFound && !in.isFile:
		return blame(rule.BadArgument.On(in.at, "%s refuses %s: it does not know %q", p, in.holder, word).
			WithFix("correct or remove it; %s", mayBeOtherVersion))
	case isFound:
		found := rule.BadConfiguration.On(in.at, "%s refuses %s of %s: %s", p, in.name, in.source(), problem).WithFix("%s", fix)
		return blame(withLineOf(found, in, word, said).For(finding.Target{Object: in.source(), Name: in.name}))
	case source.Name != "":
		return blame(rule.BadConfiguration.On(p.site("volumeMounts"), "%s refuses %s of %s: %s", p, key, source, problem).
			WithFix("%s", fix).
			For(finding.Target{Object: source, Name: key}))
	}
	return e.refusedSetting(p, said).Or(func() graph.Result {
		what := withDetail("its configuration", " ", said.Path)
		return blame(rule.BadConfiguration.On(p.site(), "%s refuses %s: %s", p, what, problem).WithFix("%s", fix))
	})
}

// badSetting explains a value that a program cannot read.
func (e examiner) badSetting(p program, said message.Message) graph.Result {
	return e.refusedSetting(p, said).Or(func() graph.Result {
		setting := cmp.Or(said.Name, withDetail("a setting", " in ", said.Path))
		return blame(rule.BadArgument.On(p.site(), "%s cannot read the value of %s: %s", p, setting, finding.Brief(said.Text)).
			WithFix("%s", settingFix(said)))
	})
}

// sourceOfFile returns the ConfigMap or Secret, and the key, that a path is mounted from, if any.
func sourceOfFile(p program, file string) (source manifest.Key, key string) {
	mount, _ := p.MountOf(file)
	key = cmp.Or(mount.SubPath, path.Base(file))
	for _, item := range mount.Items {
		if path.Base(item.Path) == key {
			return mount.Source, item.Key
		}
	}
	return mount.Source, key
}
