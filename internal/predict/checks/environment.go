package checks

import (
	"cmp"
	"strings"

	"k8s.io/kubernetes/third_party/forked/golang/expansion"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// An environment is the variables of a container, as far as they are known before it runs.
type environment struct {
	// values has each name that is defined. The value is empty if it is not known, or is a secret.
	values map[string]string
	// isComplete is false if envFrom brings names that are not known.
	isComplete bool
}

func (p *pass) environmentOf(w *simulate.Workload, container kube.Container) environment {
	env := p.importedBy(w, container)
	for _, variable := range container.Env {
		env.values[variable.Name] = env.expand(variable.Value)
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" {
			env.values[variable.Name] = w.GetNamespace()
		} else if from != nil && from.ConfigMapKeyRef != nil {
			if object, _ := p.Get(kube.Key(kube.ConfigMap, w.GetNamespace(), from.ConfigMapKeyRef.Name)); object != nil {
				env.values[variable.Name] = object.Text(manifest.Field("data", from.ConfigMapKeyRef.Key))
			}
		}
	}
	return env
}

// importedBy returns what envFrom defines.
func (p *pass) importedBy(w *simulate.Workload, container kube.Container) environment {
	env := environment{values: map[string]string{}, isComplete: true}
	for _, from := range container.EnvFrom {
		var object *manifest.Object
		if from.ConfigMapRef != nil {
			object = p.settled(kube.Key(kube.ConfigMap, w.GetNamespace(), from.ConfigMapRef.Name))
		} else if from.SecretRef != nil {
			object = p.settled(kube.Key(kube.Secret, w.GetNamespace(), from.SecretRef.Name))
		}
		if object == nil {
			env.isComplete = false
			continue
		}
		for _, key := range keysOf(object) {
			env.values[from.Prefix+key] = ""
			if from.ConfigMapRef != nil {
				env.values[from.Prefix+key] = object.Text(manifest.Field("data", key))
			}
		}
	}
	return env
}

func (e environment) has(name string) bool { _, isDefined := e.values[name]; return isDefined }

// expand does what the kubelet does, and leaves a variable whose value is not known as it is.
func (e environment) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return expansion.Expand(text, func(name string) string { return cmp.Or(e.values[name], "$("+name+")") })
}

// A word is one item of a container's command or args.
type word struct {
	text  string
	field manifest.Path
}

func wordsOf(container kube.Container) []word {
	var words []word
	for i, text := range container.Command {
		words = append(words, word{text, container.Field.Child("command").Index(i)})
	}
	for i, text := range container.Args {
		words = append(words, word{text, container.Field.Child("args").Index(i)})
	}
	return words
}

func variableField(container kube.Container, i int) manifest.Path {
	return container.Field.Child("env").Index(i).Child("value")
}
