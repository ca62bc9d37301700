package diagnose

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-dev/berth/internal/diagnose/graph"
	"github.com/berth-dev/berth/internal/evidence/message"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// namedKinds are those that a message of the kind NotFound can name.
var namedKinds = []schema.GroupKind{
	kube.Secret, kube.ConfigMap, kube.Service, kube.ServiceAccount, kube.Job, kube.Deployment, kube.StatefulSet, kube.PersistentVolumeClaim,
	kube.Namespace, kube.PriorityClass, kube.RuntimeClass, kube.StorageClass,
}

// missedIn returns the object that a message of the kind NotFound names. The API server's words seldom have the namespace.
func (d *Diagnoser) missedIn(said message.Message, namespace string) manifest.Key {
	key := manifest.Key{Name: said.Name}
	for _, kind := range namedKinds {
		if strings.EqualFold(kind.Kind, said.Resource) {
			key.GroupKind = kind
		}
	}
	if served, _ := d.Server.Resource(key.GroupKind); served.Namespaced {
		key.Namespace = cmp.Or(said.Namespace, namespace)
	}
	return key
}

func (e examiner) objectNotFound(p program, said message.Message) graph.Result {
	if message.Says(said.Text, message.ObjectForbidden) {
		return toolFault(p.workload, said, "") // admission misses it, for an object that the program creates
	}
	n := need{rule.SettingNamesMissingObject, p.settingSite(said.Name), "does not find what it needs", e.missedIn(said, p.namespace())}
	if namespace := e.namespaceInSetting(p, said.Name); namespace != "" && n.missed.Namespace != "" {
		n.missed.Namespace = namespace
	}
	if p.IsInit && p.isRunning() {
		n.rule, n.outcome = rule.WaitsForNothing, rule.WaitsIn(p.Name)
	}
	return e.absent(n)
}

func (p program) isRunning() bool {
	return slices.ContainsFunc(slices.Concat(p.Pod.Status.InitContainerStatuses, p.Pod.Status.ContainerStatuses),
		func(status corev1.ContainerStatus) bool { return status.Name == p.Name && status.State.Running != nil })
}

// namespaceInSetting returns the namespace of a setting such as --secret=NAMESPACE/NAME, if it exists.
func (e examiner) namespaceInSetting(p program, name string) string {
	field := p.settingWith(name)
	if field == nil {
		return ""
	}
	before, _, isQualified := strings.Cut(p.workload.Text(field), "/"+name)
	namespace := before[strings.LastIndexAny(before, "= ")+1:]
	if !isQualified || len(validation.IsDNS1123Label(namespace)) > 0 || e.get(kube.Key(kube.Namespace, "", namespace)) == nil {
		return ""
	}
	return namespace
}
