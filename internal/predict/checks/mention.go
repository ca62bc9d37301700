package checks

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A mention is a name that an object holds as a value. The kind is empty where its field does not tell what it is the name of.
type mention struct{ kind, name string }

// isUsed reports whether another object of the install may refer to one.
// A chart gives one name to objects of many kinds, so a field that is known to be for another kind does not count.
func (p *pass) isUsed(object *manifest.Object) bool {
	return p.hasUser(object, func(*manifest.Object) bool { return true })
}

// isUsedAtHome is isUsed for the objects of its own namespace.
func (p *pass) isUsedAtHome(object *manifest.Object) bool {
	return p.hasUser(object, func(user *manifest.Object) bool { return user.GetNamespace() == object.GetNamespace() })
}

func (p *pass) hasUser(object *manifest.Object, counts func(*manifest.Object) bool) bool {
	if p.mentions == nil {
		p.mentions = mentionsAmong(p.Objects)
	}
	isMentioned := func(kind string) bool {
		return slices.ContainsFunc(p.mentions[mention{kind, object.GetName()}], func(user *manifest.Object) bool {
			return user != object && counts(user)
		})
	}
	// Only a binding uses a role, and that gives the kind.
	return isMentioned(object.GroupKind().Kind) || object.GroupKind().Group != rbacv1.GroupName && isMentioned("")
}

// mentionsAmong returns the objects that hold the name of one of them.
func mentionsAmong(objects []*manifest.Object) map[mention][]*manifest.Object {
	isName := make(map[string]bool, len(objects))
	for name := range manifest.Names(objects) {
		isName[name] = true
	}
	mentions := map[mention][]*manifest.Object{}
	for _, object := range objects {
		eachValue(object.Object, "", "", func(key, kind, text string) {
			if !isName[text] || slices.Contains(localNames, key) {
				return
			}
			if kind == "" {
				kind = kindInKey(key)
			}
			mentions[mention{kind, text}] = append(mentions[mention{kind, text}], object)
		})
	}
	return mentions
}

var (
	// labelKeys hold labels, or names that are no use of an object.
	labelKeys = []string{"metadata", "labels", "matchLabels", "matchExpressions", "selector", "subjects", "namespace"}
	// localNames are the lists whose items have names that mean something only within a pod.
	localNames = []string{"containers", "initContainers", "volumes", "volumeMounts", "ports", "env"}
)

// eachValue visits the strings of unstructured content. A "name" comes with the key of its map, and with the kind beside it.
func eachValue(content any, key, kind string, visit func(key, kind, text string)) {
	switch content := content.(type) {
	case string:
		visit(key, kind, content)
	case []any:
		for _, item := range content {
			eachValue(item, key, "", visit)
		}
	case map[string]any:
		for inner, child := range content {
			if inner == "name" {
				named, _ := content["kind"].(string)
				eachValue(child, key, named, visit)
			} else if !slices.Contains(labelKeys, inner) {
				eachValue(child, inner, "", visit)
			}
		}
	}
}

// kindsByNoun are the kinds that a key such as secretName, configMapKeyRef or imagePullSecrets may end in.
var kindsByNoun = map[string]string{
	"secret": kube.Secret.Kind, "configmap": kube.ConfigMap.Kind, "service": kube.Service.Kind, "backend": kube.Service.Kind,
	"serviceaccount": kube.ServiceAccount.Kind, "claim": kube.PersistentVolumeClaim.Kind,
}

func kindInKey(key string) string {
	key = strings.ToLower(key)
	for _, suffix := range []string{"s", "name", "ref", "key"} {
		key = strings.TrimSuffix(key, suffix)
	}
	for noun, kind := range kindsByNoun {
		if strings.HasSuffix(key, noun) {
			return kind
		}
	}
	return ""
}
