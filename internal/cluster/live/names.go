package live

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
)

// KindNamed resolves a kind as kubectl does: "deploy", "Deployment", "deployments.apps" or "deployments.v1.apps".
// Of several with one name, it takes the first that the cluster lists, which puts the built-in ones first.
func (c *Cluster) KindNamed(name string) (kind schema.GroupKind, isNamespaced bool, err error) {
	word, group, _ := strings.Cut(strings.ToLower(name), ".")
	known := map[string]bool{}
	for _, kind := range c.apis.kinds {
		api := c.apis.byKind[kind]
		words := append([]string{api.Name, api.SingularName, strings.ToLower(api.Kind)}, api.ShortNames...)
		version, rest, _ := strings.Cut(group, ".")
		if slices.Contains(words, word) && word != "" && (strings.HasPrefix(api.Group, group) || slices.Contains(api.versions, version) && api.Group == rest) {
			return kind, api.Namespaced, nil
		}
		for _, other := range words {
			known[other] = true
		}
	}
	if likely, isNear := suggest.Closest(word, maps.Keys(known)); isNear && !known[word] {
		return kind, false, fmt.Errorf("the cluster has no kind %q: did you mean %s?", name, likely)
	}
	return kind, false, fmt.Errorf(`the cluster has no kind %q: "kubectl api-resources" lists them`, name)
}
