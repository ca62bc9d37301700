package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/gitops"
)

// flux examines a Kustomization, a HelmRelease or a HelmChart in the order in which its controller stops: dependencies, source, objects.
func (q inquiry) flux(object *manifest.Object) verdict {
	said := conditionOf(object, "Ready")
	isReady := said.isTrue() && !said.isStale
	switch {
	case object.IsTrue(manifest.Field("spec", "suspend")) && !isReady:
		return because(ResourceNotReady.At(object, manifest.Field("spec", "suspend"), "%s is suspended, and is not ready", object).As(finding.Warning).WithFix("resume it")).saying("is suspended")
	case isReady && !q.isAsked:
		return healthy("is ready")
	case !isReady && said.kind == "" && object.IsPartial():
		return q.custom(object)
	case !isReady:
		if v := all(each(gitops.Needs(object), func(need gitops.Need) verdict { return q.needed(object, need) })); !v.isSound() {
			return v.saying("waits")
		}
	}
	v := all(each(q.appliedBy(object), q.follow))
	said.message, said.seen.Text = q.mask(object.GetNamespace(), said.message), q.mask(object.GetNamespace(), said.seen.Text)
	// An object that is unwell is the cause only of a wait for it.
	isWaiting := strings.Contains(said.reason, "HealthCheck") || saysWaited.MatchString(said.message)
	switch {
	case isReady && v.isFailing():
		return v.saying("is applied, and does not work")
	case isReady:
		return v.and(healthy("is ready")).saying("is ready")
	case said.isFalse() && !said.isStale && said.reason != "DependencyNotReady" && (!isWaiting || !v.isFailing()):
		v = v.and(q.ownWords(object, said))
	case v.isSound():
		v = q.wait(object, cmp.Or(said.since, created(object)), "Flux%s", strings.TrimSuffix(": "+finding.Brief(said.message), ": "))
	}
	return v.saying("is not ready")
}

var saysWaited = regexp.MustCompile(`deadline exceeded|time(d )?out|stalled resources|not ready|hooks? failed|failed (pre|post)-`)

// needed examines a dependency or a source. Ten objects that wait for one have one cause.
func (q inquiry) needed(object *manifest.Object, need gitops.Need) verdict {
	other, presence := q.Observed.Get(need.Key)
	switch {
	case presence == cluster.Absent && need.IsOwn:
		return verdict{}
	case presence == cluster.Absent:
		rule := finding.SourceUnavailable
		if need.Key.GroupKind == object.GroupKind() {
			rule = gitops.MissingDependency
		}
		fix := "create it, or correct the name"
		if likely, isNear := suggest.Closest(need.Key.Name, manifest.Names(q.list(need.Key.GroupKind, need.Key.Namespace))); isNear {
			fix = "did you mean " + likely + "?"
		}
		return becauseOf(need.Key.String(), rule.At(object, need.Field, "%s waits for %s, which does not exist", object, need.Key).WithFix("%s", fix))
	case other == nil, conditionOf(other, "Ready").isTrue(), need.Key.Group == "", other.Text(manifest.Field("spec", "type")) == "oci":
		return verdict{}
	case q.cameFrom(need.Key):
		return q.cycle(object, need)
	}
	return q.follow(other)
}

func (q inquiry) cycle(object *manifest.Object, need gitops.Need) verdict {
	var names []string
	for _, key := range q.path[slices.Index(q.path, need.Key):] {
		names = append(names, key.Name)
	}
	found := gitops.DependencyCycle.At(object, need.Field, "%s is never applied: it is in the cycle %s → %s", object, strings.Join(names, " → "), need.Key.Name).WithFix("remove one of these dependencies")
	slices.Sort(names)
	return becauseOf(found.Rule+strings.Join(names, " "), found)
}

// appliedBy returns what can be unhealthy among the objects of an inventory or, without one, among those with a release's labels.
func (q inquiry) appliedBy(object *manifest.Object) []*manifest.Object {
	var keys []manifest.Key
	for _, id := range object.Texts("status.inventory.entries.*.id") {
		if parts := strings.Split(id, "_"); len(parts) == 4 {
			keys = append(keys, kube.Key(schema.GroupKind{Group: parts[2], Kind: parts[3]}, parts[0], parts[1]))
		}
	}
	if !gitops.IsAtHome(object) {
		return nil
	}
	// A failed first run leaves no inventory, and a HelmRelease may have none at all.
	parts := q.existing(keys)
	group, namespace := object.GroupKind().Group, cmp.Or(object.Text(manifest.Field("spec", "targetNamespace")), object.GetNamespace())
	if object.GroupKind() == kube.FluxRelease || len(keys) == 0 && object.GroupKind() == kube.Kustomization {
		marks := labels.Set{group + "/name": object.GetName(), group + "/namespace": object.GetNamespace()}
		for _, part := range q.everything(namespace, marks.AsSelector()) {
			if !slices.Contains(keys, part.Key()) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// existing leaves out the kinds that have no health, so that they are not read.
func (q inquiry) existing(keys []manifest.Key) []*manifest.Object {
	return slices.DeleteFunc(each(keys, func(key manifest.Key) *manifest.Object {
		resource, _ := q.Server.Resource(key.GroupKind)
		if resource.Definition == nil && !slices.Contains(localKinds, key.GroupKind) && !slices.Contains(callerKinds, key.GroupKind) && !slices.Contains(routeKinds, key.GroupKind) || q.cameFrom(key) {
			return nil
		}
		return q.get(key.GroupKind, key.Namespace, key.Name)
	}), func(object *manifest.Object) bool { return object == nil })
}

// application examines the resources in an Application's status, and then what Argo CD says.
func (q inquiry) application(object *manifest.Object) verdict {
	var keys []manifest.Key
	for _, item := range slices.Concat(object.Expand("status.resources.*"), object.Expand("status.operationState.syncResult.resources.*")) {
		text := func(key string) string { return object.Text(item.Child(key)) }
		if key := kube.Key(schema.GroupKind{Group: text("group"), Kind: text("kind")}, text("namespace"), text("name")); !slices.Contains(keys, key) && gitops.IsAtHome(object) {
			keys = append(keys, key)
		}
	}
	v := all(each(q.existing(keys), q.follow))
	if field := complaintOf(object, v.isFailing()); field != nil {
		message := q.mask(object.GetNamespace(), object.Text(field))
		v = v.and(q.ownWords(object, condition{message: message, seen: statusEvidence(object, field, message)}))
	}
	switch {
	case v.isFailing():
		return v.saying("is not healthy")
	case v.isSound():
		return q.custom(object)
	}
	return v
}

// complaintOf returns the field with an error of Argo CD's own. A failed operation may only repeat that of a resource.
func complaintOf(application *manifest.Object, hasFailingResource bool) manifest.Path {
	for item := range application.Items(manifest.Field("status", "conditions")) {
		if kind := application.Text(item.Child("type")); strings.HasSuffix(kind, "Error") && (kind != "SyncError" || !hasFailingResource) {
			return item.Child("message")
		}
	}
	operation := manifest.Field("status", "operationState")
	if soundsFailed.MatchString(application.Text(operation.Child("phase"))) && !hasFailingResource && application.Text(manifest.Field("status", "sync", "status")) != "Synced" {
		return operation.Child("message")
	}
	return nil
}

// gitOpsObjectOf names the object of Flux or Argo CD that has applied another, if any.
func (d *Doctor) gitOpsObjectOf(object *manifest.Object) string {
	marks := object.GetLabels()
	for _, kind := range []schema.GroupKind{kube.FluxRelease, kube.Kustomization} {
		if name := marks[kind.Group+"/name"]; name != "" {
			return kube.Key(kind, marks[kind.Group+"/namespace"], name).String()
		}
	}
	name, _, _ := strings.Cut(cmp.Or(object.GetAnnotations()["argocd.argoproj.io/tracking-id"], marks["argocd.argoproj.io/instance"]), ":")
	// Helm sets the default label too, so it counts only with Argo CD among the object's writers.
	if name == "" && slices.ContainsFunc(object.Managers, func(manager string) bool { return strings.HasPrefix(manager, "argocd-") }) {
		name = marks["app.kubernetes.io/instance"]
	}
	if name == "" {
		return ""
	}
	return "Application " + strings.Replace(name, "_", "/", 1)
}
