package checks

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/kubernetes/third_party/forked/golang/expansion"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

var (
	variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
	serviceLink  = regexp.MustCompile(`_SERVICE_(HOST|PORT)|_PORT($|_\d)`)
)

func checkVariables(p *pass) {
	for _, w := range p.valid() {
		for container := range w.Containers() {
			env := p.importedBy(w, container)
			if !env.isComplete {
				continue
			}
			reported := map[string]bool{}
			check := func(text string, field manifest.Path) {
				expansion.Expand(text, func(name string) string {
					if variableName.MatchString(name) && !env.has(name) && !reported[name] && !p.isServiceLink(w, name) {
						reported[name] = true
						p.report(undefined(w, container, field, name))
					}
					return ""
				})
			}
			for i, variable := range container.Env {
				if strings.Contains(variable.Value, "$(") {
					check(variable.Value, variableField(container, i))
				}
				env.values[variable.Name] = ""
			}
			for _, word := range wordsOf(container) {
				check(word.text, word.field)
			}
		}
	}
}

func (p *pass) isServiceLink(w *simulate.Workload, name string) bool {
	at := serviceLink.FindStringIndex(name)
	if at == nil {
		return false
	}
	service := strings.ToLower(strings.ReplaceAll(name[:at[0]], "_", "-"))
	_, presence := p.Get(kube.Key(kube.Service, w.GetNamespace(), service))
	return service == "kubernetes" || presence == cluster.Present || presence == cluster.Unknown && strings.Contains(name, "_SERVICE_")
}

func undefined(w *simulate.Workload, container kube.Container, field manifest.Path, name string) finding.Finding {
	found := rule.UndefinedVariable.At(w.Object, field, "the container %q of %s gets the text $(%s), since no variable of that name is defined before it", container.Name, w, name)
	var names []string
	for _, variable := range container.Env {
		names = append(names, variable.Name)
	}
	if slices.Contains(names, name) {
		return found.WithFix("move %s up in env, above the variable that uses it", name)
	}
	if likely, isNear := suggest.Closest(name, slices.Values(names)); isNear {
		return found.WithFix("did you mean $(%s)?", likely).
			ReplacingIf(suggest.IsCertainName(name, likely, slices.Values(names)), name, likely)
	}
	return found.WithFix("define %s in the container's env; variables of the image do not count", name)
}
