package diagnose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/evidence/logs"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// The ways in which operators word a status.
var (
	goodConditions = []string{"Ready", "Available", "Healthy", "Programmed", "Succeeded", "Synced", "Reconciled", "Accepted"}
	badConditions  = []string{"Stalled", "Failed", "Failure", "Error", "ReconcileError", "Degraded"}
	phaseFields    = []string{"status.phase", "status.state", "status.status", "status.health.status", "status.health"}
	soundsFailed   = regexp.MustCompile(`(?i)fail|error|degraded|invalid|denied|reject|forbidden|not ?found|unhealthy|^red$`)
	soundsBusy     = regexp.MustCompile(`(?i)pending|progress|creating|provisioning|initiali[sz]ing|starting|waiting|reconciling|installing|upgrading|updating|issuing|setting up`)
	soundsWell     = regexp.MustCompile(`(?i)^(?:ready|running|active|healthy|available|succeeded|complete\w*|bound|valid|green|deployed|ok)$|healthy state`)
)

// standingOf reads what a custom resource says of itself. The state is empty if that is nothing.
func standingOf(object *manifest.Object) (finding.State, condition) {
	for _, kind := range badConditions {
		if state := conditionOf(object, kind); state.isTrue() {
			return finding.Failing, state
		}
	}
	for _, kind := range goodConditions {
		switch state := conditionOf(object, kind); {
		case state.kind == "":
		case state.isTrue() && !state.isStale:
			return finding.Healthy, state
		case state.isFalse() && soundsFailed.MatchString(state.reason) && !state.isStale:
			return finding.Failing, state
		default:
			return finding.Starting, state
		}
	}
	for _, pattern := range phaseFields {
		field := object.Expand(pattern)[0]
		state := condition{reason: object.Text(field), message: cmp.Or(object.Text(field.Parent().Child("message")), object.Text(field.Parent().Child("reason"))), since: created(object)}
		state.seen = statusEvidence(object, field, strings.TrimSuffix(state.reason+": "+state.message, ": "))
		switch {
		case soundsWell.MatchString(state.reason):
			return finding.Healthy, state
		case soundsFailed.MatchString(state.reason):
			return finding.Failing, state
		case soundsBusy.MatchString(state.reason):
			return finding.Starting, state
		}
	}
	return "", condition{}
}

// custom examines a custom resource: what it owns, what it refers to, its operator, and what that says of it.
func (q inquiry) custom(object *manifest.Object) verdict {
	state, said := standingOf(object)
	if state == finding.Healthy && !q.isAsked {
		return healthy("is ready")
	}
	said.message = q.mask(object.GetNamespace(), said.message)
	said.seen.Text = q.mask(object.GetNamespace(), said.seen.Text)
	v := all(each(q.partsOf(object, state != finding.Healthy && state != ""), q.follow))
	if !v.isFailing() {
		v = v.and(q.operated(object, state != finding.Healthy && state != ""))
	}
	switch {
	case v.isFailing(), len(v.causes) > 0 && state != finding.Failing:
	case state == finding.Healthy:
		return healthy("is ready")
	case state == "" && v.isSound():
		return healthy("reports no state, and shows no fault")
	case state == finding.Failing, state == finding.Starting && q.isOver(patience, said.since) && said.message != "":
		v = v.and(q.ownWords(object, said))
	case v.isSound():
		v = q.wait(object, cmp.Or(said.since, created(object)), "its operator%s", strings.TrimSuffix(": "+finding.Brief(cmp.Or(said.message, said.reason)), ": "))
	}
	if state == finding.Healthy || state == "" {
		return v.saying("does not work")
	}
	return v.saying("is not ready")
}

// ownWords explains a resource by its status.
func (q inquiry) ownWords(object *manifest.Object, said condition) verdict {
	if last, isSeen := q.events(object).warnings().last(); isSeen && said.message == "" {
		said.message, said.seen = last.Text, last.evidence
	}
	var operator []container
	if operators := q.operatorsOf(object, ""); len(operators) > 0 {
		operator = q.containersIn(operators[0])
	}
	if v := toolFault(object, said.message).or(func() verdict { return q.explainFor(object, operator, logs.Read(said.message)) }); v.isFailing() {
		return v.seenIn(said.seen)
	}
	return because(said.seen.backs(ResourceNotReady.At(object, fieldNamedBy(object, said.message), "%s is not ready: %s", object, finding.Brief(cmp.Or(said.message, said.reason, said.kind))).
		WithFix("mend what its operator names; %s shows more", kubectl("describe", object))))
}

var partKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.ReplicaSet, kube.Job, kube.Pod, kube.Claim}

// partsOf returns what a resource owns. For one that is not ready, that includes other custom resources, and those that it refers to.
func (q inquiry) partsOf(object *manifest.Object, isTroubled bool) []*manifest.Object {
	kinds := partKinds
	if isTroubled {
		kinds = slices.Concat(kinds, q.relatedKinds(object))
	}
	parts := slices.Concat(each(kinds, func(kind schema.GroupKind) []*manifest.Object {
		owned := q.owned(object, kind)
		// Of runs and attempts, only the last says how things stand.
		if len(owned) > 1 && (kind == kube.Job || slices.ContainsFunc(owned, hasRevision)) {
			return []*manifest.Object{slices.MaxFunc(owned, byAge)}
		}
		return owned
	})...)
	if isTroubled {
		parts = append(parts, q.referents(object)...)
	}
	return parts
}

func hasRevision(object *manifest.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(object.GetAnnotations())), func(key string) bool { return strings.HasSuffix(key, "revision") })
}

// relatedKinds are the custom kinds from the same project as an object.
func (d *Doctor) relatedKinds(object *manifest.Object) []schema.GroupKind {
	return slices.DeleteFunc(d.customKinds(true), func(kind schema.GroupKind) bool { return domainOf(kind.Group) != domainOf(object.GroupKind().Group) })
}

// domainOf returns the part of a group that names its project: "cert-manager.io" of "acme.cert-manager.io".
func domainOf(group string) string {
	labels := strings.Split(group, ".")
	if strings.HasSuffix(group, "k8s.io") {
		return strings.Join(labels[max(0, len(labels)-3):], ".")
	}
	return strings.Join(labels[max(0, len(labels)-2):], ".")
}

// referents returns the custom resources that fields such as spec.issuerRef name, by kind and name.
func (q inquiry) referents(object *manifest.Object) []*manifest.Object {
	var found []*manifest.Object
	for field, value := range object.Leaves(manifest.Field("spec")) {
		reference := field.Parent()
		if field.LastKey() != "kind" || !strings.HasSuffix(reference.LastKey(), "Ref") {
			continue
		}
		for _, kind := range slices.Concat(q.customKinds(true), q.customKinds(false)) {
			if kind.Kind != value {
				continue
			}
			namespace := cmp.Or(object.Text(reference.Child("namespace")), object.GetNamespace())
			if resource, _ := q.Server.Resource(kind); !resource.Namespaced {
				namespace = ""
			}
			if referent := q.get(kind, namespace, object.Text(reference.Child("name"))); referent != nil {
				found = append(found, referent)
			}
		}
	}
	return found
}
