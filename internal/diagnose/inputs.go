package diagnose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/redact"
)

// An input is one thing that a container is given: an argument, a variable or a file.
type input struct {
	// at is where the user edits it, and holder names that place in a sentence.
	at     finding.Site
	holder string
	// name is that of the flag, the variable or the file.
	name string
	// text may be a secret, so it is searched and never shown.
	text   string
	isFile bool
}

// source returns the ConfigMap or Secret that holds the input. It has no name for one in the pod's spec.
func (in input) source() manifest.Key {
	if key := in.at.Object.Key(); key.GroupKind == kube.ConfigMap || key.GroupKind == kube.Secret {
		return key
	}
	return manifest.Key{}
}

// addressForm is a URL, or a host with or without a port. It may be the value of a flag.
var addressForm = regexp.MustCompile(`^(?:--?[\w.-]+=)?(?:[\w+:]+://(?:[^@/]*@)?([a-z][a-z0-9.-]*)(?:[:/?].*)?|([a-z][a-z0-9.-]*):\d+|([a-z][a-z0-9.-]*))$`)

// host returns that of an input which is an address. It is empty for a Secret's, which is never shown.
func (in input) host() string {
	match := addressForm.FindStringSubmatch(in.text)
	if match == nil || in.source().GroupKind == kube.Secret {
		return ""
	}
	if strings.HasSuffix(strings.ToLower(in.name), "host") {
		return match[1] + match[2] + match[3]
	}
	return match[1] + match[2] // a lone word may be anything
}

// blamedBy points a finding at the input.
func (in input) blamedBy(found finding.Finding) finding.Finding {
	found.Location = manifest.Location{}
	return found.About(in.at.Object, in.at.Field).In(in.at.Object.Locate(in.at.Field, manifest.AtValue))
}

// inputs are in the order in which they are searched: the pod's spec, the variables from other objects, and then the files.
type inputs []input

func (e examiner) inputsOf(p program) inputs {
	var all inputs
	for field, text := range settingsIn(p.workload, p.Field) {
		name := settingName(p.workload, field)
		all = append(all, input{at: p.site().At(field), holder: "the setting " + name, name: name, text: text})
	}
	for _, variable := range p.Env {
		switch from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{}); {
		case from.ConfigMapKeyRef != nil:
			all = append(all, e.keysOf(p, kube.ConfigMap, from.ConfigMapKeyRef.Name).under(from.ConfigMapKeyRef.Key, variable.Name)...)
		case from.SecretKeyRef != nil:
			all = append(all, e.keysOf(p, kube.Secret, from.SecretKeyRef.Name).under(from.SecretKeyRef.Key, variable.Name)...)
		}
	}
	for _, from := range p.EnvFrom {
		if from.ConfigMapRef != nil {
			all = append(all, e.keysOf(p, kube.ConfigMap, from.ConfigMapRef.Name)...)
		} else if from.SecretRef != nil {
			all = append(all, e.keysOf(p, kube.Secret, from.SecretRef.Name)...)
		}
	}
	for _, source := range p.fileSources() {
		for _, file := range e.keysOf(p, source.GroupKind, source.Name) {
			file.isFile = true
			all = append(all, file)
		}
	}
	return all
}

// fileSources returns the ConfigMaps and Secrets that the container mounts, and then those of its pod, which an init container may copy.
func (p program) fileSources() []manifest.Key {
	var sources []manifest.Key
	for _, mount := range p.Mounts() {
		sources = append(sources, mount.Source)
	}
	if p.workload == nil {
		return sources
	}
	for _, source := range kube.PodSources(p.workload) {
		if source.Volume != "" && source.To.GroupKind != kube.PersistentVolumeClaim && !slices.Contains(sources, source.To) {
			sources = append(sources, source.To)
		}
	}
	return sources
}

// keysOf returns those of a ConfigMap or a Secret in a program's namespace, as far as that can be read.
func (e examiner) keysOf(p program, kind schema.GroupKind, name string) inputs {
	if name == "" {
		return nil
	}
	source := e.get(kube.Key(kind, p.namespace(), name))
	if source == nil {
		return nil
	}
	var keys inputs
	entries := source.Entries()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		at := finding.Site{Object: source, Field: entries[key].Field}
		keys = append(keys, input{at: at, holder: fmt.Sprintf("the key %s of %s", key, source), name: key, text: entries[key].Text})
	}
	return keys
}

// under returns the input with one name under another, as a variable does with a key.
func (all inputs) under(key, name string) inputs {
	chosen := where(all, func(in input) bool { return in.name == key })
	for i := range chosen {
		chosen[i].name = name
	}
	return chosen
}

// with returns the first input that has a word.
func (all inputs) with(word string) (input, bool) {
	if i := slices.IndexFunc(all, func(in input) bool { return hasWord(in.text, word) }); i >= 0 {
		return all[i], true
	}
	return input{}, false
}

func (all inputs) named(pattern *regexp.Regexp) inputs {
	return where(all, func(in input) bool { return !in.isFile && pattern.MatchString(in.name) })
}

func (all inputs) String() string {
	holders := make([]string, len(all))
	for i, in := range all {
		holders[i] = in.holder
	}
	return strings.Join(slices.Compact(holders[:min(len(holders), maxInputs)]), " or ")
}

// maxInputs bounds those that a finding names as candidates.
const maxInputs = 3

var addressName = regexp.MustCompile(`(?i)host|ur[li]\b|ur[li]_|addr|dsn|endpoint|server`)

// addressInput returns the input that gives a program the host which it has failed to reach.
func (e examiner) addressInput(p program, said message.Message) (input, bool) {
	all := e.inputsOf(p)
	if said.Host != "" {
		// Two Services may be named in one pod, and one name may start another.
		return where(all, func(in input) bool { return hasHost(in.text, said.Host) }).with(said.Host)
	}
	// A host that is the value of a Secret is hidden in the log.
	secrets := where(all.named(addressName), func(in input) bool { return in.source().GroupKind == kube.Secret })
	if len(secrets) == 1 && strings.Contains(said.Text, redact.Mask) {
		return secrets[0], true
	}
	return input{}, false
}

// hasHost reports whether a setting names a host, and not only a user, a database or a scheme of that name.
func hasHost(text, host string) bool {
	asHost := `(?:^|//|@|[\s=,"'(])` + regexp.QuoteMeta(host) + `(?:$|:\d|[\s,;"'/).])`
	return hasWord(text, host) && regexp.MustCompile(asHost).MatchString(text)
}
