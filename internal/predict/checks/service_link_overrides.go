package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// portVariables has the programs that read NAME_PORT as a number, by a word in the name of their image.
var portVariables = map[string]string{
	"vllm": "VLLM_PORT", "cp-kafka": "KAFKA_PORT", "cp-schema-registry": "SCHEMA_REGISTRY_PORT", "immich-server": "IMMICH_PORT",
	"paperless-ngx": "PAPERLESS_PORT", "n8n": "N8N_PORT", "verdaccio": "VERDACCIO_PORT", "searxng": "SEARXNG_PORT",
}

func checkServiceLinks(p *pass) {
	for _, w := range p.valid() {
		if !ptr.Deref(w.Pod.Spec.EnableServiceLinks, true) {
			continue
		}
		for container := range w.Containers() {
			for _, name := range portVariablesOf(container) {
				object, field := p.linkedService(w.GetNamespace(), name), whereRead(container, name)
				if object == nil || field == nil {
					continue
				}
				env, service := p.environmentOf(w, container), simulate.Stored[*corev1.Service](p.Cluster, object)
				if env.isComplete && !env.has(name) && service != nil && service.Spec.ClusterIP != corev1.ClusterIPNone && service.Spec.Type != corev1.ServiceTypeExternalName {
					p.report(rule.ServiceLinkRead(w.ContainerSite(container, field), name, service.Name).
						WithRelated(simulate.Where(object), "that Service is here"))
				}
			}
		}
	}
}

var portVariable = regexp.MustCompile(`\w+_PORT\b`)

// portVariablesOf returns those that a container may read.
func portVariablesOf(container kube.Container) []string {
	var names []string
	for _, text := range slices.Concat(container.Command, container.Args) {
		if strings.Contains(text, "_PORT") {
			names = append(names, portVariable.FindAllString(text, -1)...)
		}
	}
	for program, name := range portVariables {
		if strings.Contains(path.Base(container.Image), program) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func whereRead(container kube.Container, variable string) manifest.Path {
	for _, word := range wordsOf(container) {
		if !strings.Contains(word.text, variable) {
			continue
		}
		quoted := regexp.QuoteMeta(variable)
		// A script that assigns it, or cuts the address up, knows what it is doing.
		if regexp.MustCompile(`\$[({]?`+quoted+`\b`).MatchString(word.text) && !regexp.MustCompile(`\b`+quoted+`[=#%/]|unset .*`+quoted).MatchString(word.text) {
			return word.field
		}
	}
	for program, known := range portVariables {
		if known == variable && strings.Contains(path.Base(container.Image), program) {
			return container.Field.Child("image")
		}
	}
	return nil
}
