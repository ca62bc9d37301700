package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// ServiceLinkOverrides reports a variable that the kubelet sets behind a program's back.
var ServiceLinkOverrides = newRule("service-link-overrides", finding.Warning, finding.Run,
	"A Service makes the kubelet set a variable that the program reads as its port",
	`For a Service named web, each pod of the namespace gets WEB_PORT=tcp://10.0.0.9:80. Berth warns if the container's command
reads that variable and nothing sets it, or if the image is of a program that is known to stumble on it.`)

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
					p.report(ServiceLinkOverrides.At(w.Object, field, "the container %q of %s reads %s, which the kubelet sets to a tcp:// address because of the Service %q", container.Name, w, name, service.Name).
						WithRelated(simulate.Where(object), "that Service is here").
						WithFix("set enableServiceLinks: false on the pod, or set %s yourself", name))
				}
			}
		}
	}
}

// PortVariable returns the variable in which the kubelet gives pods the address of a Service.
func PortVariable(service *manifest.Object) string {
	return strings.ToUpper(strings.ReplaceAll(service.GetName(), "-", "_")) + "_PORT"
}

var portVariable = regexp.MustCompile(`\w+_PORT\b`)

// portVariablesOf returns those that a container may read.
func portVariablesOf(container simulate.Container) []string {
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

func whereRead(container simulate.Container, variable string) manifest.Path {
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
