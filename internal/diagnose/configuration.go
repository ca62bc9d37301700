package diagnose

import (
	"cmp"
	"fmt"
	"path"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// badConfiguration leads from a file that a program refuses to the ConfigMap or Secret that holds it.
func (e examiner) badConfiguration(p program, said message.Message) graph.Result {
	word, problem, fix := said.Name, finding.Brief(said.Text), "correct that in the file"
	switch {
	case said.Is(message.ForwardLoop):
		word, problem = "forward", "queries are forwarded back to this server, in a loop"
		fix = "forward to a real upstream server; if that is /etc/resolv.conf and the node runs systemd-resolved, " +
			"set the kubelet's resolvConf to /run/systemd/resolve/resolv.conf"
	case word != "":
		problem = fmt.Sprintf("it does not know %q at that place", word)
		fix = fmt.Sprintf("move %q to its level, correct it or remove it; "+
			"the image may be of another version than the file was written for", word)
	}
	source, key := sourceOfFile(p, said.Path)
	if source.Name == "" {
		source, key = e.configMapWith(p, word)
	}
	if source.Name == "" {
		return blame(rule.BadConfiguration.On(p.site(), "%s refuses %s: %s", p, withDetail("its configuration", " ", said.Path), problem).
			WithFix("%s", fix))
	}
	at := p.site("volumeMounts")
	if object := e.get(source); object != nil {
		at = finding.Site{Object: object, Field: manifest.Field("data", key)}
	}
	return blame(rule.BadConfiguration.On(at, "%s refuses %s of %s: %s", p, cmp.Or(key, "a file"), source, problem).
		WithFix("%s", fix).
		For(finding.Target{Object: source, Name: key}))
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

// configMapWith returns the first mounted file that has a word, if any.
func (e examiner) configMapWith(p program, word string) (source manifest.Key, key string) {
	for _, mount := range p.Mounts() {
		if mount.Source.GroupKind != kube.ConfigMap || word == "" {
			continue
		}
		if object := e.get(mount.Source); object != nil {
			if field := object.Find(manifest.Field("data"), func(text string) bool { return hasWord(text, word) }); field != nil {
				return mount.Source, field.LastKey()
			}
		}
	}
	return manifest.Key{}, ""
}
