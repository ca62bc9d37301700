package checks

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A setting is a flag or a variable of a container. What it means to the program can only be inferred from its name.
type setting struct {
	// name is as written, and parts are its words in lower case.
	name  string
	parts []string
	// value has its variables filled in. It is empty for a flag that has none.
	value string
	// field is lazy, since there are many settings and few findings.
	field func() manifest.Path
}

var (
	flagSyntax   = regexp.MustCompile(`(?s)^(--?[A-Za-z][\w.-]*)(?:=(.*))?$`)
	partBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func newSetting(name, value string, field func() manifest.Path) setting {
	spaced := strings.ToLower(name)
	if spaced != name && strings.ToUpper(name) != name {
		spaced = strings.ToLower(partBoundary.ReplaceAllString(name, "$1 $2"))
	}
	parts := strings.FieldsFunc(spaced, func(r rune) bool { return strings.ContainsRune(" -_.", r) })
	return setting{name: name, parts: parts, value: strings.Trim(value, `"'`), field: field}
}

func (p *pass) settingsOf(w *simulate.Workload, container kube.Container) []setting {
	return p.settings.Get(container.Container, func() []setting { return p.readSettings(w, container) })
}

func (p *pass) readSettings(w *simulate.Workload, container kube.Container) []setting {
	env := p.environmentOf(w, container)
	var settings []setting
	words := wordsOf(container)
	for i, current := range words {
		match := flagSyntax.FindStringSubmatch(current.text)
		if match == nil {
			continue
		}
		if !strings.Contains(current.text, "=") && i+1 < len(words) && !strings.HasPrefix(words[i+1].text, "-") {
			current, match[2] = words[i+1], words[i+1].text
		}
		settings = append(settings, newSetting(match[1], env.expand(match[2]), func() manifest.Path { return current.field }))
	}
	for i, variable := range container.Env {
		if variable.Value != "" {
			settings = append(settings, newSetting(variable.Name, env.values[variable.Name], func() manifest.Path { return variableField(container, i) }))
		}
	}
	return settings
}

func (s setting) has(parts ...string) bool {
	return slices.ContainsFunc(s.parts, func(part string) bool { return slices.Contains(parts, part) })
}

func (s setting) hasOnly(parts ...string) bool {
	return !slices.ContainsFunc(s.parts, func(part string) bool { return !slices.Contains(parts, part) })
}

func (s setting) endsWith(parts ...string) bool {
	return len(s.parts) > 0 && slices.Contains(parts, s.parts[len(s.parts)-1])
}

// mentionsPort reports whether a number stands anywhere in what configures a container.
func (p *pass) mentionsPort(w *simulate.Workload, container kube.Container, port int32) bool {
	texts := slices.Concat(container.Command, container.Args, slices.Collect(maps.Values(p.environmentOf(w, container).values)))
	for _, probe := range container.Probes() {
		if probe.Exec != nil {
			texts = append(texts, probe.Exec.Command...)
		}
	}
	for _, file := range p.settingsFilesOf(w, container) {
		for _, entry := range file.Entries() {
			texts = append(texts, entry.Text)
		}
	}
	number := regexp.MustCompile(fmt.Sprintf(`(^|\D)%d($|\D)`, port))
	return slices.ContainsFunc(texts, number.MatchString)
}

// settingsFilesOf returns the known ConfigMaps that a container mounts or names in a setting, and the install's Secrets that it mounts.
func (p *pass) settingsFilesOf(w *simulate.Workload, container kube.Container) []*manifest.Object {
	var files []*manifest.Object
	for _, source := range p.sourcesOf(w) {
		if !slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == source.Volume }) {
			continue
		}
		switch source.To.GroupKind {
		case kube.ConfigMap:
			object, _ := p.Get(source.To)
			files = append(files, object)
		case kube.Secret:
			files = append(files, p.Own(source.To))
		}
	}
	for _, s := range p.settingsOf(w, container) {
		files = append(files, p.Own(kube.Key(kube.ConfigMap, w.GetNamespace(), path.Base(s.value))))
	}
	return slices.DeleteFunc(files, func(file *manifest.Object) bool { return file == nil })
}

// settingValues returns those of all containers of a workload.
func (p *pass) settingValues(w *simulate.Workload) []string {
	var values []string
	for container := range w.Containers() {
		for _, s := range p.settingsOf(w, container) {
			values = append(values, s.value)
		}
	}
	return values
}
